"""Columns of chromosome, position, ref and alt, and the assembly that a table says they are on."""

from typing import NamedTuple

import polars as pl

from spectralbio.readers.columns import cells
from spectralbio.readers.dna import GRCH37, GRCH38, GenomeChange, assembly_named, parse_allele
from spectralbio.readers.layouts import titled

_ON = r"(hg\d\d|grch\d\d|b3[78])?"
_TITLES = (
    f"{_ON}(chr|chrom|chromosome)(name)?{_ON}",
    f"positionvcf {_ON}(genomic)?pos(ition)?{_ON} {_ON}(chromosome)?start(pos(ition)?)?{_ON}",
    f"referenceallelevcf {_ON}ref(erence)?(allele|base)?{_ON}",
    f"alternateallelevcf {_ON}(alt(ernat(iv)?e)?|var)(allele|base)?{_ON} variantallele "
    "tumorseqallele2",
)
_BUILDS = "(ncbi|genome)?(build|assembly)(version)? (reference)?genome(version)?"


class Allele(NamedTuple):
    chromosome: str
    position: str
    ref: str
    alt: str

    def __str__(self) -> str:
        return "-".join(self)

    def parsed(self) -> GenomeChange | None:
        return parse_allele(*self)


def coordinate_columns(table: pl.DataFrame) -> list[str]:
    """All four, or none."""
    found = [titled(table.columns, patterns) for patterns in _TITLES]
    return [own[0] for own in found] if all(found) else []


def alleles_of(table: pl.DataFrame) -> pl.DataFrame | None:
    """A column for each of Allele's fields."""
    if not (columns := coordinate_columns(table)):
        return None
    found = {f: cells(table, column) for f, column in zip(Allele._fields, columns, strict=True)}
    return pl.DataFrame(found | {"position": found["position"].str.strip_suffix(".0")})


def assembly_of_table(table: pl.DataFrame) -> str | None:
    """By the titles of the coordinates, or a column such as a MAF's NCBI_Build. If rows differ,
    the table is not on GRCh38."""
    said = coordinate_columns(table)
    for column in titled(table.columns, _BUILDS):
        said += cells(table, column).unique().to_list()
    named = {{"37": GRCH37, "38": GRCH38}.get(text) or assembly_named(text) for text in said}
    return min(filter(None, named), key=lambda name: (name == GRCH38, name), default=None)
