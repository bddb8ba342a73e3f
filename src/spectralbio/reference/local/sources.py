"""Streaming the published files from which the parts are built."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spectralbio.errors import SpectralBioError
from spectralbio.progress import progress_bar
from spectralbio.readers.content import stream_blocks

_BLOCK_BYTES = 1 << 20
_LONGEST_RECORD = 1 << 26


class SourceError(SpectralBioError):
    """A published file is damaged, or is something else."""

    def __init__(self, path: Path, problem: object) -> None:
        super().__init__(f"{path.name} is not whole or not that file ({problem}): get it again")
        self.path = path


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Blame the file when its content cannot be parsed."""
    try:
        yield
    except (ValueError, LookupError) as error:
        raise SourceError(path, str(error)[:100]) from error


def records(path: Path, separator: str) -> Iterator[str]:
    """The text between separators. Reading to the end checks a gzip's length and checksum."""
    rest = ""
    for block in _blocks(path):
        *whole, rest = (rest + block.decode("latin-1").replace("\r", "")).split(separator)
        if len(rest) > _LONGEST_RECORD:
            raise SourceError(path, "a record does not end")
        yield from filter(None, whole)
    if rest.strip():
        yield rest


def fasta_records(path: Path) -> Iterator[tuple[str, str]]:
    """Each header, and its sequence."""
    found = records(path, "\n>")
    record = next(found, "")
    if not record.startswith(">"):
        raise SourceError(path, "it is not FASTA")
    while record:
        header, _, body = record.removeprefix(">").partition("\n")
        yield header, body.replace("\n", "").upper()
        record = next(found, "")


def _blocks(path: Path) -> Iterator[bytes]:
    with progress_bar(f"Indexing {path.name}", path.stat().st_size) as advance:
        try:
            yield from stream_blocks(path, "it", _BLOCK_BYTES, advance)
        except (SpectralBioError, OSError, EOFError) as error:
            raise SourceError(path, error) from error
