"""A user's file as bytes or text, within the size limits."""

import gzip
import io
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from ftfy import guess_bytes

from spectralbio.errors import SpectralBioError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 3_000_000
MAX_COLUMNS = 5_000
STANDARD_INPUT = Path("-")
GZIP_MAGIC = b"\x1f\x8b"


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def check_limit(amount: int, limit: int, unit: str, name: str) -> None:
    if amount > limit:
        raise SpectralBioError(f"{name} has more than {limit:,} {unit}: split it")


def read_content(path: Path) -> bytes:
    """The bytes of a file or of standard input, unzipped if gzipped."""
    name = display_name(path)
    if path == STANDARD_INPUT:
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        check_limit(path.stat().st_size, MAX_BYTES, "bytes", name)
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    if content.startswith(GZIP_MAGIC):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise SpectralBioError(f"{name} is a damaged gzip file: {error}") from error
    check_limit(len(content), MAX_BYTES, "bytes", name)
    return content


def decode(content: bytes, name: str) -> str:
    """By fixed rules: a statistical guess goes wrong, since variants do not read like prose."""
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := guess_bytes(content)[0]):
            return text.removeprefix("\ufeff")
    raise SpectralBioError(f"{name} is not text that can be read: save it as UTF-8")
