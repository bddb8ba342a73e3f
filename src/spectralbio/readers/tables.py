"""A user's variants, in whatever form they come."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers import content
from spectralbio.readers.annotations import Annotation, worth_keeping
from spectralbio.readers.changes import Change, parse_change
from spectralbio.readers.columns import (
    Columns,
    cells,
    chosen_column,
    first_filled,
    is_variant,
    sample,
)
from spectralbio.readers.content import Opened
from spectralbio.readers.coordinates import Allele, alleles_of, assembly_of_table
from spectralbio.readers.dna import assembly_of_header
from spectralbio.readers.grids import Grid, read_delimited, read_workbook
from spectralbio.readers.identifiers import identifier_places
from spectralbio.readers.layouts import Layout, Places, recognise, with_titles
from spectralbio.readers.own_output import is_own_output, restored
from spectralbio.readers.parquet import read_parquet
from spectralbio.readers.sheets import is_sample_by_gene, variant_places
from spectralbio.readers.vcf import VCF_MAGIC, Vcf, is_vcf, open_vcf, read_vcf
from spectralbio.status import Kind

Variants = str | PathLike[str] | Sequence[str] | pl.DataFrame

_SHEET = Layout("a sheet of someone's own", (), {})
_IN_VEP_EXTRA = ("SYMBOL", "HGVSp", "HGVSc", "ENSP", "MANE_SELECT", "MANE", "CANONICAL", "PICK")


@dataclass(frozen=True)
class VariantTable:
    """The user's columns, and each row's change: several where a row names several transcripts."""

    columns: pl.DataFrame
    changes: list[tuple[Change, ...]]
    notes: tuple[str, ...] = ()
    is_vcf: bool = False
    alleles: pl.DataFrame | None = None  # each row's genome coordinates, as Allele's fields
    assembly: str | None = None  # if the file names one

    def with_offset(self, offset: int) -> VariantTable:
        if not offset:
            return self
        shifted = cache(lambda row: tuple(change.with_offset(offset) for change in row))
        return replace(self, changes=list(map(shifted, self.changes)))


def open_variants(variants: Variants | Opened) -> Opened | Sequence[str] | pl.DataFrame:
    if isinstance(variants, str) and is_variant(variants) and not Path(variants).exists():
        return [variants]
    if not isinstance(variants, str | PathLike):
        return variants
    if ":" in str(path := Path(variants)) and not path.exists():
        raise SpectralBioError(f"{path} is neither a file nor a variant such as TP53:R175H")
    return content.open_file(path)


def vcf_table(vcf: Vcf, name: str) -> VariantTable:
    columns, changes = read_vcf(vcf, name)
    assembly = assembly_of_header(vcf.meta)
    return VariantTable(columns, changes, (), True, alleles_of(columns[:, :5]), assembly)


def read_variants(
    variants: Variants | Opened,
    columns: Columns | None = None,
    known: Container[str] = (),
    symbols: Container[str] = (),
) -> VariantTable:
    """Read a path, `-`, a frame, or variants written out. The names of the run's proteins
    (`known`) and of all genes (`symbols`) help to spot a gene column."""
    columns = columns or Columns()
    variants = open_variants(variants)
    if isinstance(variants, pl.DataFrame):
        name, found = "the table", Grid(variants)
    elif isinstance(variants, Opened):
        name = content.display_name(variants.path)
        if isinstance(read := _read_file(variants, name, columns), VariantTable):
            return read
        found = read
    elif variants:
        changes: list[tuple[Change, ...]] = [(parse_change(text),) for text in variants]
        # A DNA change's row shows the protein change, so what was asked is kept beside it.
        has_dna = any(change.kind is Kind.DNA for (change,) in changes)
        return VariantTable(pl.DataFrame({"input": list(variants)} if has_dna else None), changes)
    else:
        raise SpectralBioError("no variants given")

    content.check_limit(found.table.height, content.MAX_ROWS, "rows", name)
    if not found.table.height:
        raise SpectralBioError(f"{name} has no rows")
    try:
        changes = _changes(found.table, columns, known, symbols)
    except SpectralBioError as error:
        raise SpectralBioError(f"{name}: {error}") from error
    skipped = found.rows_above_header
    notes = (f"{name}: skipped {skipped} line(s) above the header",) if skipped else ()
    alleles = None if is_own_output(found.table) else alleles_of(found.table)
    return VariantTable(found.table, changes, notes, False, alleles, assembly_of_table(found.table))


def _read_file(file: Opened, name: str, columns: Columns) -> Grid | VariantTable:
    start, blocks = file.start, content.read_blocks(file.path, file.blocks())
    if start.startswith(content.PARQUET_MAGIC):
        return Grid(read_parquet(b"".join(blocks), name))
    if start.startswith(content.WORKBOOK_MAGIC):
        return read_workbook(b"".join(blocks), name, columns)
    if start.startswith(VCF_MAGIC):
        lines = content.lines_of(content.decode(block, name) for block in blocks)
    elif is_vcf(text := content.whole_text(blocks, name)):
        lines = content.lines_of([text])
    else:
        return read_delimited(with_titles(text), name, columns)
    return vcf_table(open_vcf(lines, name), name)


def _changes(
    table: pl.DataFrame, columns: Columns, known: Container[str], symbols: Container[str]
) -> list[tuple[Change, ...]]:
    table = _with_vep_extra(table)
    is_ours = is_own_output(table) and columns.variant in (None, "variant")
    ours = {"change": ["variant"], "gene": ["gene"]}
    layout, places = (_SHEET, ours) if is_ours else _layout(table, columns.variant)
    is_coordinates = not places
    if columns.gene:
        places["gene"] = [chosen_column(table, columns.gene)]
    places |= identifier_places(table, places, known, symbols)
    given = {field: first_filled(table, own) for field, own in places.items()}
    if is_sample_by_gene(table) and "gene" not in given and "change" in places:
        given["gene"] = pl.repeat(places["change"][0], table.height, eager=True)
    if is_coordinates and (alleles := alleles_of(table)) is not None:
        written = (str(Allele(*fields)) if any(fields) else "" for fields in alleles.iter_rows())
        given["dna"] = pl.Series(written, dtype=pl.String)

    @cache
    def read(*row: str) -> tuple[Change, ...]:
        return worth_keeping(layout.changes(Annotation(**dict(zip(given, row, strict=True)))))

    rows = list(map(read, *given.values(), strict=True))
    return restored(table, rows) if is_ours else rows


def _layout(table: pl.DataFrame, choice: str | None) -> tuple[Layout, Places]:
    """A known layout, unless its changes are empty or the user points at other columns."""
    if layout := recognise(table.columns):
        places = layout.places(table.columns)
        if not choice and _holds_changes(table, layout, places):
            return layout, places
        chosen = variant_places(table, choice) if choice else {}
        if chosen.get("change", [None])[0] in places.get("change", ()):
            return layout, places | chosen
    return _SHEET, variant_places(table, choice)


def _holds_changes(table: pl.DataFrame, layout: Layout, places: Places) -> bool:
    written = (cell for column in places.get("change", ()) for cell in sample(table, column))
    entries = (entry for cell in written for entry in layout.unpack(Annotation(change=cell)))
    return any(is_variant(entry.change) or entry.amino_acids for entry in entries) or any(
        sample(table, column) for column in places.get("amino_acids", ())
    )


def _with_vep_extra(table: pl.DataFrame) -> pl.DataFrame:
    """VEP's default table packs its optional columns into one, as KEY=VALUE pairs."""
    if not {"Extra", "Feature"} <= set(table.columns):
        return table
    extra = cells(table, "Extra")
    keys = (key for key in _IN_VEP_EXTRA if key not in table.columns)
    found = (extra.str.extract(f"(?:^|;){key}=([^;]*)").alias(key) for key in keys)
    return table.with_columns(column for column in found if column.count())
