"""A VCF of any size, a block of records at a time. It is spooled, so it can be read twice."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO

import polars as pl
from isal import isal_zlib

from spectralbio.errors import SpectralBioError
from spectralbio.readers import content
from spectralbio.readers.coordinates import Allele
from spectralbio.readers.vcf import Vcf, open_vcf

FIXED_FIELDS = 8
# Each byte is one character in this encoding, so any text comes back as it was.
VERBATIM = "latin-1"
_MOST_RECORDS = 40_000  # in a block; each takes a few kB while its fields are written
_PLACES = dict(zip(Allele._fields, (0, 1, 3, 4), strict=True))


@dataclass(frozen=True)
class SpooledVcf:
    name: str
    header: Vcf  # in VERBATIM, and without its records
    spool: IO[bytes]
    sizes: list[int]  # of the packed blocks

    def blocks(self, *, verbatim: bool = False) -> Iterator[pl.Series]:
        """The records' lines."""
        self.spool.seek(0)
        for size in self.sizes:
            block = isal_zlib.decompress(self.spool.read(size))
            text = block.decode(VERBATIM) if verbatim else content.decode(block, self.name)
            lines = pl.Series("line", [text]).str.split("\n").explode()
            lines = lines.filter(lines.str.strip_chars(" \t") != "")
            for start in range(0, len(lines), _MOST_RECORDS):
                yield lines.slice(start, _MOST_RECORDS)


def _split_header(file: content.Opened) -> tuple[Vcf, Iterator[bytes]]:
    """The header, and the blocks of records below it."""
    name, head, first = content.display_name(file.path), b"", b""
    blocks = (block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for block in file.blocks())
    for block in blocks:
        content.check_limit(len(head := head + block), content.MAX_BYTES, "bytes of header", name)
        if (titles := head.find(b"\n#CHROM\t")) >= 0:
            end = head.find(b"\n", titles + 1) + 1 or len(head)
            head, first = head[:end], head[end:]
            break
    header = open_vcf(head.decode(VERBATIM).split("\n"), name)
    content.check_limit(len(header.titles), content.MAX_COLUMNS, "columns", name)
    return header, filter(None, chain([first], blocks))


@contextmanager
def spooled(file: content.Opened) -> Iterator[SpooledVcf]:
    header, blocks = _split_header(file)
    with tempfile.TemporaryFile(buffering=0) as spool:
        sizes = [_keep(isal_zlib.compress(block, 1), spool) for block in blocks]
        yield SpooledVcf(content.display_name(file.path), header, spool, sizes)


def _keep(packed: bytes, spool: IO[bytes]) -> int:
    written = 0
    try:
        while written < len(packed):
            written += spool.write(packed[written:])
    except OSError as error:
        raise SpectralBioError(
            f"cannot keep the VCF in the temporary folder ({error.strerror}): "
            "free some space, or set TMPDIR"
        ) from error
    return written


def fields_of(lines: pl.Series, count: int) -> pl.DataFrame:
    """Columns numbered from 0. The last holds all that remains of a line."""
    fields = lines.str.splitn("\t", count).struct.unnest()
    fields.columns = list(map(str, range(count)))
    return fields


def alleles_in(lines: pl.Series) -> pl.DataFrame:
    """A row for each allele, as `read_vcf` has, with the number of its `record` in the block.
    A record that is cut short has one row, without an `alt`."""
    fields = fields_of(lines, FIXED_FIELDS)
    alleles = fields.select(**{name: str(place) for name, place in _PLACES.items()})
    is_whole = fields[:, FIXED_FIELDS - 1].is_not_null()
    alleles = alleles.with_columns(alt=pl.when(is_whole).then(pl.col("alt").str.split(",")))
    return alleles.with_row_index("record").explode("alt")
