"""Which of a file's first rows is its header, and how it lines up with the rows below."""

import re
from collections.abc import Collection, Iterable

from spectralbio.errors import SpectralBioError
from spectralbio.readers.changes import parse_change
from spectralbio.readers.columns import (
    GENE_NAMES,
    HEADER_NAMES,
    MUTANT_NAMES,
    POSITION_NAMES,
    WILD_TYPE_NAMES,
    is_variant,
    plain_name,
)
from spectralbio.readers.layouts import recognise
from spectralbio.readers.residues import residue_code
from spectralbio.status import Kind

Row = list[str]


def header_index(head: list[Row], chosen: Collection[str] = ()) -> int | None:
    """`chosen` are the titles that the user has named."""
    with_variants = [i for i, row in enumerate(head) if has_variant(row)]
    # A title may mention one variant; above a real header there are never two.
    before_second_variant = range(with_variants[1] if len(with_variants) > 1 else len(head))
    by_choice = [i for i in before_second_variant if any(c.strip() in chosen for c in head[i])]
    if named := by_choice or [i for i in before_second_variant if is_header(head[i])]:
        return _first_of_fullest(head, named)
    if not with_variants:
        return _first_of_fullest(head, range(len(head)))
    first = with_variants[0]
    columns = [i for i, cell in enumerate(head[first]) if is_variant(cell)]
    # A cell line such as T47D can head a column, but has no variants below it.
    below = [row[i] for row in head[first + 1 :] for i in columns if i < len(row)]
    if below and _has_column_name(head[first]) and not has_variant(below):
        return first
    above = [i for i in range(first) if not _is_data(head[i], columns[0])]
    remarks = [i for i in above[:-1] if head[i][0].startswith("#")]
    above = [i for i in above if i not in remarks]
    return _first_of_fullest(head, above) if above else None


def aligned(header: Row, rows: list[Row], name: str) -> Row:
    """R writes a name before each row, and no title for them. So where every row has one cell
    more than the header, the titles must show whether that is the first cell or the last."""
    if len(header) < 2 or {len(row) for row in rows} != {len(header) + 1}:
        return header
    if len({row[0] for row in rows}) < len(rows) or not any(row[-1].strip() for row in rows):
        return header
    shifted = ["", *header]
    if not (lead := _titles_that_fit(shifted, rows) - _titles_that_fit(header, rows)):
        raise SpectralBioError(
            f"{name} has {len(header)} titles for {len(shifted)} columns: add the missing one"
        )
    return shifted if lead > 0 else header


def holds_variants(head: list[Row]) -> bool:
    return any(map(has_variant, head)) or any(
        is_header(row) and _filled_cells(row) >= 3 for row in head[:-1]
    )


def is_header(row: Row) -> bool:
    return (_has_column_name(row) or is_known_header(row)) and not has_variant(row)


def is_known_header(row: Row) -> bool:
    return len(row) > 1 and bool(recognise(row))


def has_variant(row: Row) -> bool:
    return any(map(is_variant, row))


def _first_of_fullest(head: list[Row], candidates: Iterable[int]) -> int:
    """The first, since a row taken for a title is lost, and a title taken for a row is not."""
    return max(candidates, key=lambda i: _filled_cells(head[i]))


def _is_data(row: Row, column: int) -> bool:
    """Whether the cell above the variants is a mistyped one, or says that there is none."""
    cell = "".join(row[column : column + 1]).strip()
    if site := re.fullmatch(r"(?:[pc]\.)?([A-Za-z]*)\d+\S*", cell):
        return not site[1] or bool(residue_code(site[1]))
    return bool(cell) and parse_change(cell).kind is Kind.NO_VARIANT


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_column_name(row: Row) -> bool:
    # A whole line such as "hgvs,p" is not one name, though it would be without its comma.
    names = (plain_name(cell) for cell in row if not re.search("[\t,;|]", cell))
    return not HEADER_NAMES.isdisjoint(names)


def _titles_that_fit(header: Row, rows: list[Row]) -> int:
    def fits(name: str, cell: str) -> bool:
        if residue_code(cell):
            return name in WILD_TYPE_NAMES + MUTANT_NAMES
        if name in POSITION_NAMES:
            return cell.strip().isdecimal()
        if name in GENE_NAMES:
            return cell[:1].isalpha() and not is_variant(cell)
        return name in HEADER_NAMES and is_variant(cell)

    names = list(map(plain_name, header))
    return sum(sum(map(fits, names, row, strict=False)) for row in rows)
