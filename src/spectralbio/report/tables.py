"""Write a table as TSV, CSV, Parquet or xlsx. A user's text never becomes a formula."""

import io
import math
from itertools import chain
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError

FORMATS = (".tsv", ".txt", ".csv", ".parquet", ".xlsx")
_XLSX_ROWS, _XLSX_CELL = 1_048_575, 32_767
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^\s*([-+=]|[-+]?[\d.,]+([eE][-+]?\d+)?%?)\s*$"
# Numbers that a spreadsheet gives back as they were written: no leading zeros, no long ids.
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,10})(\.\d+)?([eE][-+]?\d{1,2})?$"


def check_format(path: Path, rows: int = 0) -> None:
    if path.suffix.lower() not in FORMATS:
        raise SpectralBioError(f"cannot write {path}: end its name with {', '.join(FORMATS)}")
    if path.suffix.lower() == ".xlsx" and rows > _XLSX_ROWS:
        raise SpectralBioError(
            f"xlsx holds {_XLSX_ROWS:,} rows, not {rows:,}: write TSV or Parquet"
        )


def table_bytes(table: pl.DataFrame, suffix: str = ".tsv") -> bytes:
    buffer, suffix = io.BytesIO(), suffix.lower()
    if suffix == ".parquet":
        table.write_parquet(buffer)
    elif suffix == ".xlsx":
        _write_xlsx(_flat(table), buffer)
    else:
        table = _flat(table)
        table = table.with_columns(_defused(column) for column in table.select(pl.col(pl.String)))
        table.columns = _defused(pl.Series(table.columns)).to_list()
        table.write_csv(buffer, separator="," if suffix == ".csv" else "\t")
    return buffer.getvalue()


def _defused(texts: pl.Series) -> pl.Series:
    text = pl.first()
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    defused = pl.when(risky).then("'" + text).otherwise(text)
    return texts.to_frame().select(defused).to_series().alias(texts.name)


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """Whatever Parquet can hold beyond numbers and truth values becomes text."""

    def flat(column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean):
            return column
        return pl.Series(
            column.name, [v if v is None else str(v) for v in column.to_list()], pl.String
        )

    return pl.DataFrame([flat(column) for column in table])


def _write_xlsx(table: pl.DataFrame, buffer: io.BytesIO) -> None:
    from xlsxwriter import Workbook

    for column in table.select(pl.col(pl.String)):
        if (column.str.len_chars() > _XLSX_CELL).any():
            raise SpectralBioError(
                f"{column.name!r} has text too long for xlsx: write TSV or Parquet"
            )
        if column.str.contains(_PLAIN_NUMBER).all():
            table = table.with_columns(column.cast(pl.Float64))
    with Workbook(buffer, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("scores")
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(chain([table.columns], table.iter_rows())):
            for place, cell in enumerate(cells):
                if isinstance(cell, str) or (isinstance(cell, float) and not math.isfinite(cell)):
                    sheet.write_string(row, place, str(cell))
                elif cell is not None:
                    sheet.write(row, place, cell)
