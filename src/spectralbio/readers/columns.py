"""Which columns hold the variants, found by name and by content."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.annotations import change_text
from spectralbio.readers.changes import INVISIBLE, parse_change, residue_code
from spectralbio.status import Kind
from spectralbio.variants import SYMBOL, TRANSCRIPT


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
_PROTEIN_NAMES = _names("protein proteinname proteinid uniprot uniprotid uniprotaccession target")
_TRANSCRIPT_NAMES = _names("transcript transcriptid refseq feature")
_CHROMOSOME_NAMES = _names("chr chrom chromosome")
_VEP_NAMES = _names("aminoacids proteinposition consequence")
HEADER_NAMES = frozenset(VARIANT_NAMES + CLINVAR_NAMES + POSITION_NAMES + GENE_NAMES)
_SAMPLE = 300


@dataclass(frozen=True)
class Columns:
    """Settles what a file leaves ambiguous. `variant` may be "wild type,position,mutant"."""

    variant: str | None = None
    gene: str | None = None
    sheet: str | None = None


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
        return _blanks(table)
    texts = series.cast(pl.String).fill_null("")
    return texts.str.replace_all(INVISIBLE.pattern, "").str.strip_chars()


def cells_named(table: pl.DataFrame, names: Iterable[str]) -> pl.Series:
    """The first column that has one of these plain names, or blanks."""
    for column in columns_named(table, names):
        return cells(table, column)
    return _blanks(table)


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", …" if names[most:] else "")


def is_variant(cell: str) -> bool:
    return parse_change(cell).kind not in (Kind.UNREADABLE, Kind.NO_VARIANT) and bool(
        re.search(r"\d", cell)
    )


def variant_texts(table: pl.DataFrame, choice: str | None) -> pl.Series:
    """Each row's variant, from one column, from three, or from VEP's two."""
    if choice:
        names = [choice] if choice in table.columns else choice.split(",")
        if len(names) not in (1, 3):
            raise SpectralBioError("--variant-column takes one name, or wild type,position,mutant")
        columns = [chosen_column(table, name) for name in names]
    elif not (columns := _named_variant_column(table) or _residue_columns(table)):
        residues, positions, consequences = (cells_named(table, [name]) for name in _VEP_NAMES)
        if (residues.str.contains("/") & (positions != "")).any():
            return pl.Series(map(change_text, residues, positions, consequences))
        columns = _by_content(table)
    if len(columns) == 1:
        return cells(table, columns[0])
    wild_type, position, mutant = (cells(table, column) for column in columns)
    return wild_type + position.str.strip_suffix(".0") + mutant


def protein_names(table: pl.DataFrame, choice: str | None, known: Container[str]) -> pl.Series:
    """Each row's gene or accession; blanks if no column holds them.

    Looking like a symbol is not enough: sample ids do too, and must not be sent to UniProt.
    """
    if choice:
        return cells(table, chosen_column(table, choice))
    if titled := columns_named(table, GENE_NAMES):
        # VEP's tables and MAF files have an id under "Gene", and the symbol in another column.
        return cells(table, min(titled, key=lambda column: _holds_gene_ids(table, column)))
    for column in table.columns:
        sample = _sample(table, column)
        identifiers = all(SYMBOL.fullmatch(c) or TRANSCRIPT.fullmatch(c) for c in sample)
        named = plain_name(column) in _PROTEIN_NAMES and not any(map(is_variant, sample))
        if identifiers and any(named or (len(cell) > 1 and cell in known) for cell in sample):
            return cells(table, column)
    return _blanks(table)


def transcript_names(table: pl.DataFrame) -> pl.Series:
    names = cells_named(table, _TRANSCRIPT_NAMES)
    return names.set(~names.str.contains(f"(?i)^{TRANSCRIPT.pattern}$"), "")


def _blanks(table: pl.DataFrame) -> pl.Series:
    return pl.repeat("", table.height, eager=True)


def _sample(table: pl.DataFrame, column: str) -> list[str]:
    values = cells(table, column)
    values = values.filter(values != "")
    return values.gather_every(max(1, len(values) // _SAMPLE)).to_list()


def _holds_gene_ids(table: pl.DataFrame, column: str) -> bool:
    return all(re.fullmatch(r"(ENSG|HGNC:)?[\d.]+|-", cell) for cell in _sample(table, column))


def _protein_change_share(table: pl.DataFrame, column: str) -> float:
    sample = _sample(table, column)
    changes = [
        c for c in sample if is_variant(c) and parse_change(c).kind != Kind.NO_PROTEIN_CHANGE
    ]
    return len(changes) / max(1, len(sample))


def _named_variant_column(table: pl.DataFrame) -> list[str]:
    # ClinVar's "Protein change" lists every isoform; its name gives the one that it is on.
    for column in columns_named(table, CLINVAR_NAMES):
        if any(parse_change(cell).transcript for cell in _sample(table, column)):
            return [column]
    named = columns_named(table, VARIANT_NAMES)
    return _one_of(table, [column for column in named if _protein_change_share(table, column)])


def _by_content(table: pl.DataFrame) -> list[str]:
    others = [c for c in table.columns if plain_name(c) not in GENE_NAMES]
    found = _one_of(table, [c for c in others if _protein_change_share(table, c) >= 0.3])
    if found := found or columns_named(table, VARIANT_NAMES)[:1]:
        return found
    if any(is_variant(cell) for column in others for cell in _sample(table, column)):
        raise SpectralBioError(
            "the variants are given as DNA changes: add protein changes such as p.Arg175His"
        )
    raise SpectralBioError(
        f"no column holds variants such as R175H (the columns are {listed(table.columns)}): "
        "name it with --variant-column"
    )


def _one_of(table: pl.DataFrame, columns: list[str]) -> list[str]:
    """The fullest of several columns, provided that they never disagree."""
    if len(columns) < 2:
        return columns
    read = {c: [parse_change(cell).edit for cell in cells(table, c)] for c in columns}
    if any(len(set(filter(None, row))) > 1 for row in zip(*read.values(), strict=True)):
        raise SpectralBioError(
            f"{listed(columns)} hold different variants: choose one with --variant-column"
        )
    return [max(columns, key=lambda column: sum(map(bool, read[column])))]


def _residue_columns(table: pl.DataFrame) -> list[str]:
    def mostly(names: Sequence[str], residues: bool) -> list[str]:
        for column in columns_named(table, names):
            sample = _sample(table, column)
            fits = [residue_code(c) if residues else re.fullmatch(r"\d+(\.0)?", c) for c in sample]
            if 2 * sum(map(bool, fits)) > len(sample):
                return [column]
        return []

    wild_type = mostly((*WILD_TYPE_NAMES, "residue"), residues=True)
    position, mutant = mostly(POSITION_NAMES, residues=False), mostly(MUTANT_NAMES, residues=True)
    if not (wild_type and position and mutant):
        return []
    letters = set("".join(_sample(table, wild_type[0]) + _sample(table, mutant[0])).upper())
    genomic = columns_named(table, _CHROMOSOME_NAMES) or plain_name(mutant[0]) == "alt"
    if letters <= set("ACGT") and genomic:
        if any(_protein_change_share(table, column) >= 0.3 for column in table.columns):
            return []
        raise SpectralBioError(
            f"{listed(wild_type + mutant)} hold DNA bases: add protein changes such as "
            "p.Arg175His or, if they are amino acids, name the columns with --variant-column"
        )
    return wild_type + position + mutant
