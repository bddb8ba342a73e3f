"""A user's variants, with their labels and measurements, to be marked on a scan."""

from collections import Counter
from contextlib import suppress

import polars as pl

from spectralbio.api.common import OUR_COLUMNS
from spectralbio.api.outcomes import distinct_outcomes
from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import cells, listed
from spectralbio.readers.outcomes import Outcomes, read_labels, read_outcomes
from spectralbio.readers.own_output import is_own_output
from spectralbio.readers.tables import VariantTable
from spectralbio.reference.proteins import Proteins
from spectralbio.report.scan import Overlay
from spectralbio.scoring.placement import place
from spectralbio.scoring.protocols import Protocol
from spectralbio.scoring.table import Plan
from spectralbio.status import OK, Kind, Status
from spectralbio.variants import Protein

_DECIMAL = r"^[-+−<>]?\d*[.,]\d+([eE][-+]?\d+)?$"


def read_overlay(
    table: VariantTable, proteins: Proteins, target: Protein, method: Protocol, choice: str | None
) -> Overlay:
    rows, notes = place(table.changes, proteins, score_start_loss=method.scores_start_loss)
    statuses = [
        row.status if row.protein in (None, target) else Status(Kind.OTHER_ISOFORM) for row in rows
    ]
    edits = Counter(row.edit for row in rows if row.edit and row.protein == target)
    found, unread = _outcomes(table.columns, choice)
    notes = [*notes, *table.notes, *unread]
    marks = pl.DataFrame(
        {"variant": list(map(str, edits)), "rows": list(edits.values())},
        {"variant": pl.String, "rows": pl.Int64},
    ).with_columns(labels=pl.lit(None, pl.Float64), measurements=pl.lit(None, pl.Float64))
    for outcomes in found.values() if edits else ():
        distinct, said = distinct_outcomes(Plan(rows, {target: list(edits)}, []), outcomes)
        marks = marks.with_columns(distinct["outcome"].alias(outcomes.kind))
        notes += said
    measured = found["measurements"].column if "measurements" in found else None
    unplaced = Counter(str(status) for status in statuses if status != OK)
    return Overlay(marks, measured, unplaced, notes)


def _outcomes(table: pl.DataFrame, choice: str | None) -> tuple[dict[str, Outcomes], list[str]]:
    """By kind, since a table may have both; and notes. A plain list of variants has neither."""
    found: dict[str, Outcomes] = {}
    with suppress(SpectralBioError):
        labels = read_labels(table, OUR_COLUMNS)
        found["labels"] = Outcomes("label", "labels", labels, Counter())
    try:
        outcomes = read_outcomes(table, choice, OUR_COLUMNS)
        found[outcomes.kind] = outcomes
    except SpectralBioError:
        if choice:
            raise
    ours = OUR_COLUMNS if is_own_output(table) else ()
    numeric = [
        name
        for name in table.columns
        if name not in ours and cells(table, name).str.contains(_DECIMAL).any()
    ]
    if choice or "measurements" in found or not numeric:
        return found, []
    with suppress(SpectralBioError):
        beside = read_outcomes(pl.DataFrame([table[name] for name in numeric]), None)
        return {beside.kind: beside} | found, []
    return found, [
        f"the numbers in {listed(numeric)} are not shown: name one column with --outcome-column"
    ]
