"""Public files pinned by URL and SHA-256, taken from a local mirror when one has them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pooch
import requests

from spectralbio.errors import SpectralBioError
from spectralbio.files import cache_root, write_bytes
from spectralbio.reference.web import TIMEOUT_SECONDS, describe
from spectralbio.study.params import load_params
from spectralbio.study.workspace import INPUTS, PINS


class Pin(NamedTuple):
    name: str
    url: str
    sha256: str


def read_pins(path: Path) -> list[Pin]:
    return [Pin(**row) for row in pl.read_csv(path, separator="\t").iter_rows(named=True)]


def obtain(pin: Pin, mirrors: Iterable[Path]) -> Path:
    """A local file with the pinned hash."""
    if override := os.environ.get("SPECTRALBIO_MIRROR"):
        mirrors = map(Path, override.split(os.pathsep))
    for copy in (mirror / pin.name for mirror in mirrors):
        if copy.is_file() and pooch.file_hash(copy) == pin.sha256:
            return copy
    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        folder = cache_root() / "pinned"
        return Path(pooch.retrieve(pin.url, pin.sha256, pin.sha256, folder, downloader=download))
    except (requests.RequestException, ValueError) as error:
        failed = isinstance(error, requests.RequestException) and describe(error)
        reason = failed or "its SHA-256 is not the pinned one"
        raise SpectralBioError(
            f"cannot get {pin.name} from {pin.url} ({reason}), and no mirror has an intact copy: "
            "set SPECTRALBIO_MIRROR to a folder that has"
        ) from error


def inputs() -> None:
    """Copy or download the pinned public files."""
    mirrors = load_params().mirrors
    for pin in read_pins(PINS):
        write_bytes(INPUTS / pin.name, obtain(pin, mirrors).read_bytes())
