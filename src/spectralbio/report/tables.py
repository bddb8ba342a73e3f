"""Write a table as TSV, CSV, Parquet or xlsx. A user's text never becomes a formula."""

import io
import math
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError

FORMATS = (".tsv", ".txt", ".csv", ".parquet", ".xlsx")
_XLSX_ROWS, _XLSX_CELL = 1_048_575, 32_767
_CELLS_AT_ONCE = 4_000_000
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
    return b"".join(table_pieces(table, suffix))


def table_pieces(
    table: pl.DataFrame | Iterable[pl.DataFrame], suffix: str = ".tsv"
) -> Iterator[bytes]:
    """Of a table, or of its blocks of rows. Text comes some rows at a time, so that a large table
    is never held twice."""
    blocks = iter([table] if isinstance(table, pl.DataFrame) else table)
    buffer, suffix = io.BytesIO(), suffix.lower()
    if suffix == ".parquet":
        _write_parquet(blocks, buffer)
    elif suffix == ".xlsx":
        _write_xlsx(_flat(pl.concat(blocks)), buffer)
    else:
        for number, block in enumerate(blocks):
            yield from _text_pieces(block, "," if suffix == ".csv" else "\t", titled=not number)
    yield buffer.getvalue()


def _write_parquet(blocks: Iterator[pl.DataFrame], buffer: io.BytesIO) -> None:
    first, second = next(blocks), next(blocks, None)
    if second is None:
        first.write_parquet(buffer)
        return
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(buffer, first.head(0).to_arrow().schema, compression="zstd") as writer:
        for block in chain([first, second], blocks):
            writer.write_table(block.to_arrow())


def _text_pieces(table: pl.DataFrame, separator: str, *, titled: bool) -> Iterator[bytes]:
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    defused = pl.when(risky).then("'" + text).otherwise(text).name.keep()
    titles = pl.DataFrame({"title": table.columns}).select(defused).to_series().to_list()
    step = max(1, _CELLS_AT_ONCE // table.width)
    for start in range(0, max(1, table.height), step):
        rows = _flat(table.slice(start, step))
        rows.columns = list(map(str, range(rows.width)))  # a title such as "*" is no pattern
        rows = rows.with_columns(defused)
        rows.columns = titles
        yield rows.write_csv(separator=separator, include_header=titled and not start).encode()


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """Whatever Parquet can hold beyond numbers and truth values becomes text."""

    def flat(column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean):
            return column
        if column.dtype == pl.Categorical:
            return column.cast(pl.String)
        return pl.Series(
            column.name, [v if v is None else str(v) for v in column.to_list()], pl.String
        )

    return pl.DataFrame([flat(column) for column in table])


def _write_xlsx(table: pl.DataFrame, buffer: io.BytesIO) -> None:
    from xlsxwriter.exceptions import FileCreateError

    for column in table.select(pl.col(pl.String)):
        if (column.str.len_chars() > _XLSX_CELL).any():
            raise SpectralBioError(
                f"{column.name!r} has text too long for xlsx: write TSV or Parquet"
            )
        if column.str.contains(_PLAIN_NUMBER).all() and all(map(_reads_back, column.drop_nulls())):
            table = table.with_columns(column.cast(pl.Float64))
    try:
        with tempfile.TemporaryDirectory() as scratch:
            _write_sheet(table, buffer, scratch)
    except (OSError, FileCreateError) as error:
        raise SpectralBioError(
            f"cannot write xlsx through the temporary folder ({error}): "
            "free some space, set TMPDIR, or write TSV"
        ) from error


def _reads_back(number: str) -> bool:
    """Not so 12E45 or 1.10, which may well be ids."""
    return number in (shortest := repr(float(number)), shortest.removesuffix(".0"))


def _write_sheet(table: pl.DataFrame, buffer: io.BytesIO, scratch: str) -> None:
    from xlsxwriter import Workbook

    with Workbook(buffer, {"constant_memory": True, "tmpdir": scratch}) as book:
        sheet = book.add_worksheet("scores")
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(chain([table.columns], table.iter_rows())):
            for place, cell in enumerate(cells):
                if isinstance(cell, str) or (isinstance(cell, float) and not math.isfinite(cell)):
                    sheet.write_string(row, place, str(cell))
                elif cell is not None:
                    sheet.write(row, place, cell)
