"""A user's variants, in whatever form they come."""

import io
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.annotations import MAIN_TRANSCRIPT_FLAGS, protein_length
from spectralbio.readers.changes import Change, parse_change
from spectralbio.readers.columns import (
    Columns,
    cells,
    cells_named,
    columns_named,
    is_variant,
    protein_names,
    transcript_names,
    variant_texts,
)
from spectralbio.readers.content import MAX_ROWS, check_limit, decode, display_name, read_content
from spectralbio.readers.grids import Grid, read_delimited, read_workbook
from spectralbio.readers.vcf import is_vcf, read_vcf
from spectralbio.variants import TRANSCRIPT

Variants = str | PathLike[str] | Sequence[str] | pl.DataFrame

_UNFLAGGED = r"(?i)^([-.0]?|n/?a|no|false)$"
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class VariantTable:
    """The user's columns, and each row's change: several where a VCF names several transcripts."""

    columns: pl.DataFrame
    changes: list[tuple[Change, ...]]
    notes: tuple[str, ...] = ()
    is_vcf: bool = False


def read_variants(
    variants: Variants, columns: Columns | None = None, known: Container[str] = ()
) -> VariantTable:
    """Read a path, `-`, a frame, or variants written out. `known` helps to spot a gene column."""
    columns = columns or Columns()
    if isinstance(variants, pl.DataFrame):
        return _from_grid(Grid(variants), "the table", columns, known)
    if isinstance(variants, str) and is_variant(variants) and not Path(variants).exists():
        variants = [variants]
    if not isinstance(variants, str | PathLike):
        if not variants:
            raise SpectralBioError("no variants given")
        return VariantTable(pl.DataFrame(), [(parse_change(text),) for text in variants])

    name = display_name(Path(variants))
    if ":" in name and not Path(variants).exists():
        raise SpectralBioError(f"{name} is neither a file nor a variant such as TP53:R175H")
    content = read_content(Path(variants))
    if content.startswith(b"PAR1"):
        grid = Grid(_read_parquet(content, name))
    elif content.startswith(_WORKBOOK_MAGIC):
        grid = read_workbook(content, name, columns.sheet)
    elif is_vcf(text := decode(content, name)):
        return VariantTable(*read_vcf(text, name), is_vcf=True)
    else:
        grid = read_delimited(text, name)
    return _from_grid(grid, name, columns, known)


def _read_parquet(content: bytes, name: str) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(io.BytesIO(content))
        check_limit(table.select(pl.len()).collect().item(), MAX_ROWS, "rows", name)
        return table.collect()
    except pl.exceptions.PolarsError as error:
        raise SpectralBioError(f"{name} is a damaged Parquet file: {error}") from error


def _from_grid(grid: Grid, name: str, columns: Columns, known: Container[str]) -> VariantTable:
    table = grid.table
    check_limit(table.height, MAX_ROWS, "rows", name)
    if not table.height:
        raise SpectralBioError(f"{name} has no rows")
    try:
        texts = variant_texts(table, columns.variant)
        genes = protein_names(table, columns.gene, known)
    except SpectralBioError as error:
        raise SpectralBioError(f"{name}: {error}") from error

    @cache
    def read(text: str, gene: str, transcript: str, position: str, is_minor: bool) -> tuple[Change]:
        change = parse_change(text)
        if TRANSCRIPT.fullmatch(gene):
            gene, transcript = "", gene
        gene, transcript = change.gene or gene, change.transcript or transcript
        annotated = change._replace(
            gene=gene or None,
            transcript=transcript or None,
            protein_length=protein_length(position) if transcript else None,
            is_minor=is_minor,
        )
        return (annotated,)

    transcripts, positions = transcript_names(table), cells_named(table, ["proteinposition"])
    given = (genes, transcripts, positions, _on_minor_transcript(table, genes, transcripts))
    skipped = grid.rows_above_header
    notes = (f"{name}: skipped {skipped} line(s) above the header",) if skipped else ()
    return VariantTable(table, list(map(read, texts, *given)), notes)


def _on_minor_transcript(
    table: pl.DataFrame, genes: pl.Series, transcripts: pl.Series
) -> pl.Series:
    """VEP gives a variant a row for each transcript, and may flag its gene's main one."""
    if not (flags := columns_named(table, MAIN_TRANSCRIPT_FLAGS)):
        return pl.repeat(False, table.height, eager=True)
    flagged = pl.any_horizontal(~cells(table, flag).str.contains(_UNFLAGGED) for flag in flags)
    rows = pl.DataFrame({"gene": genes, "transcript": transcripts}).with_columns(flagged=flagged)
    has_main = pl.col("flagged").any()
    is_minor = has_main.over("gene") & ~has_main.over("transcript") & (pl.col("transcript") != "")
    return rows.select(is_minor).to_series()
