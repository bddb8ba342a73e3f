"""Where the variants are in a sheet of someone's own, found by title and by content."""

import re
from collections.abc import Sequence

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.changes import parse_change
from spectralbio.readers.columns import (
    CLINVAR_NAMES,
    GENE_NAMES,
    MUTANT_NAMES,
    POSITION_NAMES,
    VARIANT_NAMES,
    WILD_TYPE_NAMES,
    cells,
    chosen_column,
    columns_named,
    is_variant,
    listed,
    sample,
)
from spectralbio.readers.coordinates import coordinate_columns
from spectralbio.readers.layouts import Places, titled
from spectralbio.readers.residues import residue_code
from spectralbio.status import Kind

_ABOUT_DNA = r"\w*(dna|nucleotide|cds|base)\w*|nt\w*|hgvs(c|g|nt)"
_ABOUT_RESIDUES = r"\w*(aa|res|amino|protein)\w*"
_NAME_THE_FOUR = "give four columns titled chromosome, position, ref and alt"
_MOSTLY_VARIANTS = 0.3


def variant_places(table: pl.DataFrame, choice: str | None) -> Places:
    """One column of changes, or three of wild types, positions and mutants; or none, where
    genome coordinates are all there is."""
    if choice:
        names = [choice] if choice in table.columns else choice.split(",")
        if len(names) not in (1, 3):
            raise SpectralBioError("--variant-column takes one name, or wild type,position,mutant")
        columns = [chosen_column(table, name) for name in names]
    else:
        columns = _named_variant_column(table) or _residue_columns(table) or _by_content(table)
        if not columns:
            return {}
    fields = ["change"] if len(columns) == 1 else ["wild_type", "position", "mutant"]
    return {field: [column] for field, column in zip(fields, columns, strict=True)}


def is_sample_by_gene(table: pl.DataFrame) -> bool:
    """cBioPortal's download with a column of mutations for each gene."""
    return table.columns[:2] == ["STUDY_ID", "SAMPLE_ID"] and not columns_named(
        table, VARIANT_NAMES + GENE_NAMES
    )


def _protein_change_share(table: pl.DataFrame, column: str) -> float:
    found = sample(table, column)
    changes = [cell for cell in found if is_variant(cell) and parse_change(cell).kind != Kind.DNA]
    return len(changes) / max(1, len(found))


def _named_variant_column(table: pl.DataFrame) -> list[str]:
    # A column of ClinVar's names, kept in a sheet, still outranks its "Protein change".
    for column in columns_named(table, CLINVAR_NAMES):
        if any(parse_change(cell).transcript for cell in sample(table, column)):
            return [column]
    named = columns_named(table, VARIANT_NAMES)
    return _one_of(table, [column for column in named if _protein_change_share(table, column)])


def _holding_changes(table: pl.DataFrame) -> list[str]:
    # G524A under "cDNA" is a change of a base.
    excluded = {*columns_named(table, GENE_NAMES), *titled(table.columns, _ABOUT_DNA)}
    others = [column for column in table.columns if column not in excluded]
    return [c for c in others if _protein_change_share(table, c) >= _MOSTLY_VARIANTS]


def _by_content(table: pl.DataFrame) -> list[str]:
    if is_sample_by_gene(table):
        raise SpectralBioError(
            f"this is a matrix of samples by genes ({listed(table.columns[2:])}): "
            "choose one gene's column with --variant-column"
        )
    if found := _one_of(table, _holding_changes(table)) or _dna_column(table):
        return found
    if coordinate_columns(table):
        return []
    if found := columns_named(table, VARIANT_NAMES)[:1]:
        return found
    if _is_matrix(table):
        raise SpectralBioError(
            "this is a matrix of positions by amino acids: "
            "reshape it to one variant a row, such as R175H"
        )
    if titled(table.columns, "chr(om(osome)?)?") and titled(table.columns, r"(pos|start)\w*"):
        raise SpectralBioError(f"the variants are genome coordinates: {_NAME_THE_FOUR}")
    raise SpectralBioError(
        f"no column holds variants such as R175H (the columns are {listed(table.columns)}): "
        "name it with --variant-column"
    )


def _dna_column(table: pl.DataFrame) -> list[str]:
    """The column with most DNA changes. One that is titled as the variant's wins a tie."""
    columns = dict.fromkeys([*columns_named(table, VARIANT_NAMES), *table.columns])
    counts = {
        column: sum(parse_change(cell).kind is Kind.DNA for cell in sample(table, column))
        for column in columns
    }
    best = max(counts, key=counts.__getitem__)
    return [best] if counts[best] > _MOSTLY_VARIANTS * len(sample(table, best)) else []


def _is_matrix(table: pl.DataFrame) -> bool:
    axis = [t for t in table.columns if residue_code(t) or re.fullmatch(r"[A-Z]?\d+", t)]
    return len(axis) >= 3 and 2 * len(axis) > table.width


def _one_of(table: pl.DataFrame, columns: list[str]) -> list[str]:
    """The fullest of several columns, provided that they never disagree."""
    if len(columns) < 2:
        return columns
    read = {c: list(map(parse_change, cells(table, c))) for c in columns}
    # An indel has several spellings, so only substitutions can show that two columns differ.
    rows = zip(*read.values(), strict=True)
    if any(len({one.edit for one in row if one.kind is Kind.OK}) > 1 for row in rows):
        raise SpectralBioError(
            f"{listed(columns)} hold different variants: choose one with --variant-column"
        )
    return [max(columns, key=lambda column: sum(bool(one.edit) for one in read[column]))]


def _residue_columns(table: pl.DataFrame) -> list[str]:
    def mostly(names: Sequence[str], residues: bool) -> list[str]:
        for column in columns_named(table, names):
            found = sample(table, column)
            fits = [residue_code(c) if residues else re.fullmatch(r"\d+(\.0)?", c) for c in found]
            if 2 * sum(map(bool, fits)) > len(found):
                return [column]
        return []

    wild_type = mostly((*WILD_TYPE_NAMES, "residue"), residues=True)
    position, mutant = mostly(POSITION_NAMES, residues=False), mostly(MUTANT_NAMES, residues=True)
    if not (wild_type and position and mutant):
        return []
    letters = sample(table, wild_type[0]) + sample(table, mutant[0])
    bases = sum(bool(re.fullmatch("[ACGTU]+", cell.upper())) for cell in letters)
    # An alanine scan has a base's letter in half of its cells, and a list of bases may have an N.
    if bases < 0.9 * len(letters) or titled(wild_type + mutant, _ABOUT_RESIDUES):
        return wild_type + position + mutant
    if _holding_changes(table) or _dna_column(table) or coordinate_columns(table):
        return []
    raise SpectralBioError(
        f"{listed(wild_type + mutant)} hold DNA bases: {_NAME_THE_FOUR}; "
        "or, if they are amino acids, name the three columns with --variant-column"
    )
