"""A table's columns: their titles, and their cells as text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.changes import BLANKS, INVISIBLE, parse_change
from spectralbio.status import Kind


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


VARIANT_NAMES = _names(
    "variant variants hgvsp hgvspro hgvspshort mutant mutation mutations proteinchange aachange "
    "aminoacidchange proteinvariant substitution aasubstitution hgvs"
)
CLINVAR_NAMES = _names("name variation")
POSITION_NAMES = _names(
    "proteinposition aaposition aapos position pos residuenumber resnum resid site codon residue"
)
WILD_TYPE_NAMES = _names(
    "wtaa aawt refaa aaref wildtype wildtypeaa wt wtresidue wildtyperesidue refresidue original "
    "from reference ref"
)
MUTANT_NAMES = _names(
    "mutaa aamut mtaa altaa aaalt mutantaa mutant mut mt mutresidue mutantresidue altresidue "
    "mutation substitution variant new to alternate alt"
)
GENE_NAMES = _names("gene genesymbol genename symbol hugosymbol hgncsymbol genes")
HEADER_NAMES = frozenset(VARIANT_NAMES + CLINVAR_NAMES + POSITION_NAMES + GENE_NAMES)
_SAMPLE = 300


@dataclass(frozen=True)
class Columns:
    """Settles what a file leaves ambiguous. `variant` may be "wild type,position,mutant"."""

    variant: str | None = None
    gene: str | None = None
    sheet: str | None = None


@lru_cache(maxsize=8192)
def plain_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def columns_named(table: pl.DataFrame, names: Iterable[str]) -> list[str]:
    """The columns that have one of these plain names, in the order of the names."""
    return [column for name in names for column in table.columns if plain_name(column) == name]


def chosen_column(table: pl.DataFrame, name: str) -> str:
    if name in table.columns:
        return name
    for column in columns_named(table, [plain_name(name)]):
        return column
    raise SpectralBioError(f"no column {name!r}; the columns are {listed(table.columns)}")


def cells(table: pl.DataFrame, column: str) -> pl.Series:
    """A column as trimmed text, with "" for nothing."""
    series = table[column]
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object, pl.Duration):
        return pl.repeat("", table.height, eager=True)
    texts = series.cast(pl.String).fill_null("")
    return texts.str.replace_all(INVISIBLE.pattern, "").str.strip_chars()


def first_filled(table: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """For each row, the first of these columns' cells that says something."""
    found = cells(table, columns[0])
    for column in columns[1:]:
        found = cells(table, column).zip_with(found.is_in(BLANKS), found)
    return found


def sample(table: pl.DataFrame, column: str) -> list[str]:
    """Some of a column's filled cells, from top to bottom."""
    values = cells(table, column)
    values = values.filter(~values.is_in(BLANKS))
    return values.gather_every(max(1, len(values) // _SAMPLE)).to_list()


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", …" if names[most:] else "")


def is_variant(cell: str) -> bool:
    return bool(re.search(r"\d", cell)) and parse_change(cell).kind != Kind.UNREADABLE
