"""An HTTP session that backs off when a service is busy, and downloads that resume."""

import time
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from spectralbio.errors import SpectralBioError
from spectralbio.progress import log, progress_bar

TIMEOUT_SECONDS = (10, 60)
_FRUITLESS_TRIES = 3
_MOST_TRIES = 50
_BLOCK_BYTES = 1 << 16


def patient_session() -> requests.Session:
    retry = Retry(
        total=6,
        connect=1,
        read=2,
        other=0,
        backoff_factor=0.5,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
    )
    session = requests.Session()
    session.headers["User-Agent"] = "spectralbio"
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def describe(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"status {error.response.status_code}"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "no connection"
    return "the reply broke off"


def download(url: str, partial: Path) -> bool:
    """False if there is no such file. A try that gets further does not count as a failure."""
    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.touch()
    fruitless = 0
    for _ in range(_MOST_TRIES):
        before = partial.stat().st_size
        try:
            return _continue(url, partial)
        except requests.RequestException as error:
            reason = describe(error)
            fruitless = 0 if partial.stat().st_size > before else fruitless + 1
            if error.response is not None or fruitless == _FRUITLESS_TRIES:
                break
            log.info("%s: %s; resuming", url, reason)
            time.sleep(fruitless)
    raise SpectralBioError(f"cannot download {url} ({reason}): rerun to resume")


def _continue(url: str, partial: Path) -> bool:
    have = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with patient_session().get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
        if reply.status_code in (404, 416):  # 416: nothing is left to get
            return reply.status_code == 416
        reply.raise_for_status()
        left = int(reply.headers.get("Content-Length", 0)) or None
        mode = "ab" if reply.status_code == 206 else "wb"
        with partial.open(mode) as file, progress_bar(url.rpartition("/")[2], left) as advance:
            for block in reply.iter_content(_BLOCK_BYTES):
                advance(file.write(block))
    return True
