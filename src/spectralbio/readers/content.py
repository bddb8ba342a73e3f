"""The one place where a file is unpacked and its bytes become text, within the size limits."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ftfy import guess_bytes
from xopen import xopen

from spectralbio.errors import SpectralBioError

MAX_BYTES = 1_000_000_000
MAX_LINE_BYTES = 32_000_000
MAX_ROWS = 3_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
SEPARATORS = "\t,;| "
STANDARD_INPUT = Path("-")
PARQUET_MAGIC = b"PAR1"
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_BYTES = 8_000_000


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def check_limit(amount: int, limit: int, unit: str, name: str) -> None:
    if amount > limit:
        raise SpectralBioError(f"{name} has more than {limit:,} {unit}: split it")


def is_binary(start: bytes) -> bool:
    return start.startswith((PARQUET_MAGIC, *WORKBOOK_MAGIC))


def stream_blocks(
    path: Path,
    name: str,
    size: int = _BLOCK_BYTES,
    advance: Callable[[float], None] | None = None,
) -> Generator[bytes]:
    """Whole lines of a file of any size, unpacked. `advance` is told of the file's bytes read."""
    with ExitStack() as stack:
        file = sys.stdin.buffer
        if path != STANDARD_INPUT:
            # By its descriptor, since xopen would believe a name over the content.
            descriptor = stack.enter_context(path.open("rb")).fileno()
            file = stack.enter_context(open(descriptor, "rb", closefd=False))
        stream, done, is_text = xopen(file, "rb", threads=0), 0, None
        while True:
            try:
                block, rest_of_line = stream.read(size), stream.readline(MAX_LINE_BYTES + 1)
            except Exception as error:  # each kind of compression has errors of its own
                raise SpectralBioError(
                    f"{name} is cut short, or is a damaged gzip or other packed file: {error}"
                ) from error
            if not block:
                return
            is_text = not is_binary(block) if is_text is None else is_text
            if is_text and b"\r" not in rest_of_line:
                check_limit(len(rest_of_line), MAX_LINE_BYTES, "bytes in one line", name)
            yield block + rest_of_line
            if advance:
                advance(file.tell() - done)
                done = file.tell()


class Opened(NamedTuple):
    """A file whose first block has been looked at. Standard input cannot be opened again."""

    path: Path
    start: bytes
    rest: Iterator[bytes]

    def blocks(self) -> Iterator[bytes]:
        return chain([self.start], self.rest)


def open_file(path: Path) -> Opened:
    rest = stream_blocks(path, display_name(path))
    return Opened(path, next(rest, b""), rest)


def read_blocks(path: Path, blocks: Iterable[bytes] | None = None) -> Generator[bytes]:
    """The blocks of a file that is small enough for its rows to be held in memory."""
    name, size = display_name(path), 0
    if path != STANDARD_INPUT:
        check_limit(path.stat().st_size, MAX_BYTES, "bytes", name)
    for block in blocks or stream_blocks(path, name):
        check_limit(size := size + len(block), MAX_BYTES, "bytes", name)
        yield block


def whole_text(blocks: Iterable[bytes], name: str) -> str:
    """Counting as it goes, so that a table far beyond the limits is refused before it is parsed."""
    content, marks = io.BytesIO(), Counter[str]()
    for block in blocks:
        marks.update({mark: block.count(mark.encode()) for mark in f"\n\r{SEPARATORS}"})
        # Half, to leave room for titles and empty lines. Rows are counted exactly later.
        check_limit(max(marks["\n"], marks["\r"]) // 2, MAX_ROWS, "rows", name)
        check_limit(max(marks.values()), MAX_CELLS, "cells", name)
        content.write(block)
    return decode(content.getvalue(), name)


def read_text(path: Path) -> str:
    return decode(b"".join(read_blocks(path)), display_name(path))


def lines_of(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from (line.rstrip("\n") for line in io.StringIO(text, newline=None))


def decode(content: bytes, name: str) -> str:
    """By fixed rules: a statistical guess goes wrong, since variants do not read like prose."""
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := guess_bytes(content)[0]):
            return text.removeprefix("\ufeff")
    raise SpectralBioError(f"{name} is not text that can be read: save it as UTF-8")
