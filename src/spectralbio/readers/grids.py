"""Delimited text and workbooks as tables of text, with the header found wherever it is."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import listed
from spectralbio.readers.content import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, check_limit
from spectralbio.readers.headers import (
    Row,
    aligned,
    has_variant,
    header_index,
    holds_variants,
    is_header,
)

_HEAD_ROWS = 200
_CHUNK_ROWS = 50_000
_SEPARATORS = "\t,;| "


class Grid(NamedTuple):
    table: pl.DataFrame
    rows_above_header: int = 0


def read_delimited(text: str, name: str) -> Grid:
    check_limit(max(text.count("\n"), text.count("\r")), MAX_ROWS, "rows", name)
    csv.field_size_limit(MAX_BYTES)
    head = list(islice(filter(str.strip, io.StringIO(text[:2_000_000], newline="")), _HEAD_ROWS))
    separator = max(_SEPARATORS, key=lambda separator: _fit(head, separator))
    return _grid(_split(text, separator, name), name)


def read_workbook(content: bytes, name: str, sheet: str | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            unpacked = sum(i.file_size for i in zipfile.ZipFile(io.BytesIO(content)).infolist())
            check_limit(unpacked, MAX_BYTES, "bytes when unpacked", name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))

        def rows(title: str) -> Iterator[Row]:
            found = book.get_sheet_by_name(title, load_merged_cells=True)
            cells = found.to_python(skip_empty_area=False)
            # A gene's name is often merged down beside its variants.
            for (top, column), (bottom, _) in found.merged_cell_ranges:
                for row in cells[top + 1 : bottom + 1]:
                    row[column : column + 1] = cells[top][column : column + 1]
            return ([_cell_text(cell) for cell in row] for row in cells)

        titles = book.sheet_names
        if sheet and sheet not in titles:
            raise SpectralBioError(f"{name} has no sheet {sheet!r}, only {listed(titles)}")
        choices = [sheet] if sheet else titles
        filled = [t for t in choices if len(choices) == 1 or holds_variants(_head(rows(t)))]
        if len(filled) > 1:
            raise SpectralBioError(f"{name} has variants in {listed(filled)}: choose with --sheet")
        return _grid(rows((filled or titles)[0]), name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SpectralBioError(f"{name} is not a workbook that can be read: {error}") from error


def table_of(header: Sequence[str], rows: Iterable[Row], name: str) -> pl.DataFrame:
    """Keep every cell: short rows are padded, and long ones gain columns."""
    chunks, rows = list[pl.DataFrame](), iter(rows)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        width = max(len(header), *map(len, chunk))
        check_limit(width, MAX_COLUMNS, "columns", name)
        check_limit(len(chunks) * _CHUNK_ROWS + len(chunk), MAX_ROWS, "rows", name)
        columns = zip(*(row + [""] * (width - len(row)) for row in chunk), strict=True)
        chunks.append(pl.DataFrame({str(i): column for i, column in enumerate(columns)}))
    if not chunks:
        raise SpectralBioError(f"{name} has a header but no rows")
    table = pl.concat(chunks, how="diagonal").select(pl.all().replace("", None))
    titles = [*(title.strip() for title in header), *[""] * (table.width - len(header))]
    kept: dict[str, pl.Series] = {}
    for number, (title, column) in enumerate(zip(titles, table, strict=True), 1):
        if title or column.null_count() < table.height:
            kept[unused_name(title or f"column_{number}", kept, f"_{number}")] = column
    return pl.DataFrame(kept)


def unused_name(name: str, taken: Iterable[str], suffix: str) -> str:
    """Spreadsheets ignore letter case in headers, so this does too."""
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name += suffix
    return name


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            yield row
            line = reader.line_num
    except csv.Error as error:
        raise SpectralBioError(
            f"{name}, line {line + 1}: a cell opens a quotation mark that does not close it"
        ) from error


def _fit(lines: list[str], separator: str) -> tuple[int, bool, int]:
    """A separator is right if it sets the variants apart, or else the header's names."""
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    widths = Counter(map(len, rows)).most_common(1)
    usual = widths[0][0] if widths else 0
    named = [len(row) for row in rows if is_header(row)]
    # Below a one-word header, "K2A,T3P" is a double mutant and not two columns.
    splits = usual > 1 and separator != " " and (not named or max(named) > 1)
    steady = sum(len(row) == usual for row in rows) if splits else 0
    return sum(map(has_variant, rows)), usual > 1 and usual in named, steady


def _grid(rows: Iterable[Row], name: str) -> Grid:
    rows = filter(_filled, rows)
    head = _head(rows)
    if not head:
        raise SpectralBioError(f"{name} is empty")
    at = header_index(head)
    if at is None:
        return Grid(table_of([], chain(head, rows), name))
    below = head[at + 1 :]
    table = table_of(aligned(head[at], below, name), chain(below, rows), name)
    return Grid(table, rows_above_header=at)


def _head(rows: Iterable[Row]) -> list[Row]:
    return list(islice(filter(_filled, rows), _HEAD_ROWS))


def _filled(row: Row) -> bool:
    return any(map(str.strip, row))


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
