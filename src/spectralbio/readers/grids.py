"""Delimited text and workbooks as tables of text, with the header found wherever it is."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import Columns, listed
from spectralbio.readers.content import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, SEPARATORS, check_limit
from spectralbio.readers.headers import (
    Row,
    aligned,
    has_variant,
    header_index,
    holds_variants,
    is_header,
    is_known_header,
)

_HEAD_ROWS = 200
_CHUNK_CELLS = 500_000


class Grid(NamedTuple):
    table: pl.DataFrame
    rows_above_header: int = 0


class _Fit(NamedTuple):
    """What speaks for a separator, the weightiest first. Spaces part words too, so prove less."""

    shows_a_layout: bool
    surely_parts_titles: bool
    rows_with_variants: int
    parts_titles: bool
    rows_of_usual_width: int


def read_delimited(text: str, name: str, columns: Columns | None = None) -> Grid:
    if text.startswith("### LOVD-version"):
        raise SpectralBioError(
            f"{name} is a LOVD download, which holds several tables: "
            "save its Variants_On_Transcripts section as a table of its own"
        )
    csv.field_size_limit(MAX_BYTES)
    lines = filter(str.strip, io.StringIO(text[:2_000_000], newline=""))
    head = list(islice((line for line in lines if not line.startswith("## ")), _HEAD_ROWS))
    separator = max(SEPARATORS, key=lambda separator: _fit(head, separator))
    return _grid(_split(text, separator, name), name, _chosen_titles(columns))


def read_workbook(content: bytes, name: str, columns: Columns) -> Grid:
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

        titles, sheet = book.sheet_names, columns.sheet
        if sheet and sheet not in titles:
            raise SpectralBioError(f"{name} has no sheet {sheet!r}, only {listed(titles)}")
        choices = [sheet] if sheet else titles
        filled = [t for t in choices if len(choices) == 1 or holds_variants(_head(rows(t)))]
        if len(filled) > 1:
            raise SpectralBioError(f"{name} has variants in {listed(filled)}: choose with --sheet")
        return _grid(rows((filled or titles)[0]), name, _chosen_titles(columns))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SpectralBioError(f"{name} is not a workbook that can be read: {error}") from error


def table_of(header: Sequence[str], rows: Iterable[Row], name: str) -> pl.DataFrame:
    """Keep every cell: short rows are padded, and long ones gain columns."""
    chunks, rows, count = list[pl.DataFrame](), iter(rows), 0
    while chunk := list(islice(rows, _CHUNK_CELLS // max(10, len(header)))):
        width = max(len(header), *map(len, chunk))
        check_limit(count := count + len(chunk), MAX_ROWS, "rows", name)
        columns = zip(*(row + [""] * (width - len(row)) for row in chunk), strict=True)
        frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
        chunks.append(frame.select(pl.all().replace("", None)))
    return titled_table(header, chunks, name)


def titled_table(header: Sequence[str], chunks: list[pl.DataFrame], name: str) -> pl.DataFrame:
    """Join chunks whose columns are numbered. Titles become unique, and a column that has neither
    a title nor a cell goes."""
    if not chunks:
        raise SpectralBioError(f"{name} has a header but no rows")
    table = pl.concat(chunks, how="diagonal")
    titles = [*(title.strip() for title in header), *[""] * (table.width - len(header))]
    kept: dict[str, pl.Series] = {}
    folded: set[str] = set()
    for number, (title, column) in enumerate(zip(titles, table, strict=True), 1):
        if title or column.null_count() < table.height:
            kept[claim_name(title or f"column_{number}", folded, f"_{number}")] = column
    return pl.DataFrame(kept)


def claim_name(name: str, folded: set[str], suffix: str) -> str:
    """A name that is not yet in `folded`, and now is. Spreadsheets ignore case, so this does."""
    while name.casefold() in folded:
        name += suffix
    folded.add(name.casefold())
    return name


def _chosen_titles(columns: Columns | None) -> list[str]:
    return [title for title in (columns.variant, columns.gene) if title] if columns else []


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    """A quotation mark opens a cell, unless it is a ditto mark or would swallow other rows."""
    record: list[str] = []  # the lines that the reader has taken for its next row
    width = 0

    def literal(line: str) -> Row:
        return line.rstrip("\r\n").split(separator)

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            record.append(line)
            if '"' in line and len(record) == 1 and len(cells := literal(line)) == width:
                dittos = [cell.strip() == '"' for cell in cells]
                if sum(dittos) == line.count('"'):
                    line = line.replace('"', '""""')
            yield line

    def is_a_row(line: str) -> bool:
        return len(literal(line)) >= width and has_variant(literal(line))

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            rows = [next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if len(record) > 1:
                line = reader.line_num - len(record) + 1
                raise SpectralBioError(
                    f"{name}, line {line}: a cell opens a quotation mark that does not close it"
                ) from error
            rows = [literal(record[0])]
        if len(record) > 1 and is_a_row(record[0]) and any(map(is_a_row, record[1:])):
            rows = list(map(literal, record))
        record.clear()
        width = len(rows[0]) or width
        yield from rows


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    rows = [row[:MAX_COLUMNS] for row in rows]
    widths = Counter(map(len, rows)).most_common(1)
    usual = widths[0][0] if widths else 0
    named = [len(row) for row in rows if is_header(row)]
    # Below a one-word header, "K2A,T3P" is a double mutant and not two columns.
    splits = usual > 1 and separator != " " and (not named or max(named) > 1)
    steady = sum(len(row) == usual for row in rows) if splits else 0
    has_titles = usual > 1 and usual in named
    return _Fit(
        shows_a_layout=separator != " " and any(map(is_known_header, rows)),
        surely_parts_titles=separator != " " and has_titles,
        rows_with_variants=sum(map(has_variant, rows)),
        parts_titles=has_titles,
        rows_of_usual_width=steady,
    )


def _grid(rows: Iterable[Row], name: str, chosen: Collection[str]) -> Grid:
    def checked(row: Row) -> Row:
        check_limit(len(row), MAX_COLUMNS, "columns", name)
        return row

    rows = filter(_filled, map(checked, rows))
    # VEP describes each of its columns above the header, at any length.
    skipped = 0
    for row in rows:
        if not row[0].startswith("## "):
            rows = chain([row], rows)
            break
        skipped += 1
    head = _head(rows)
    if not head:
        raise SpectralBioError(f"{name} is empty")
    at = header_index(head, chosen)
    if at is None:
        return Grid(table_of([], chain(head, rows), name), skipped)
    below = head[at + 1 :]
    table = table_of(aligned(head[at], below, name), chain(below, rows), name)
    return Grid(table, rows_above_header=skipped + at)


def _head(rows: Iterable[Row]) -> list[Row]:
    return list(islice(filter(_filled, rows), _HEAD_ROWS))


def _filled(row: Row) -> bool:
    return bool("".join(row).strip())


def _cell_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
