"""An HTTP session that backs off when a service is busy."""

import requests
from requests.adapters import HTTPAdapter, Retry

TIMEOUT_SECONDS = (10, 60)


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
