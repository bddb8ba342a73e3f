"""Our own tables as input. Where `gene` and `variant` are not all that a row was judged by, the
column `read_as` carries the rest, so that the same rules reach the same statuses again."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

import polars as pl
from pydantic import TypeAdapter, ValidationError

from spectralbio.readers.changes import Change, parse_change
from spectralbio.readers.columns import cells
from spectralbio.status import Kind

READ_AS = "read_as"
_CHANGES = TypeAdapter(tuple[Change, ...])

Row = tuple[Change, ...]


def is_own_output(table: pl.DataFrame) -> bool:
    titles = set(table.columns)
    return titles >= {"gene", "variant", "status"} and bool(titles & {"ll_unmasked", "frob_dist"})


def read_as_column(rows: Sequence[Row], genes: Iterable[str | None]) -> pl.Series | None:
    """None if the rows' labels and `genes`, as they are written, say it all."""
    if all(_goes_without_saying(*pair) for pair in set(zip(rows, genes, strict=True))):
        return None
    return pl.Series(READ_AS, map(cache(_as_json), rows), pl.String)


def restored(table: pl.DataFrame, rows: Sequence[Row]) -> list[Row]:
    """What `read_as` says, except where someone has since edited the variant."""
    if READ_AS not in table.columns:
        return list(rows)

    @cache
    def restore(row: Row, carried: str, variant: str) -> Row:
        with suppress(ValidationError):
            changes = _CHANGES.validate_json(carried)
            # A leading quote is what keeps a spreadsheet from running the cell.
            if any(change.label.lstrip("'") == variant.lstrip("'") for change in changes):
                return changes
        return row

    return list(map(restore, rows, *(cells(table, c) for c in (READ_AS, "variant")), strict=True))


def _goes_without_saying(row: Row, gene: str | None) -> bool:
    change, *others = row
    if others or change.transcript or change.gene_id or change.protein_length or change.offset:
        return False
    if change.gene and change.gene.upper() != (gene or "").upper():
        return False
    if change.kind is Kind.OK:
        return True
    again = parse_change(change.text)
    return (again.status, again.site, again.edit) == (change.status, change.site, change.edit)


def _as_json(row: Row) -> str:
    def said(change: Change) -> dict[str, object]:
        given, unsaid = change._asdict(), Change._field_defaults
        return {k: v for k, v in given.items() if k not in unsaid or v != unsaid[k]}

    return json.dumps(list(map(said, row)), separators=(",", ":"))
