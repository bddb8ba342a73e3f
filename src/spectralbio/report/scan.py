"""The page of a scan: a heat map that the browser draws, a strip at a time."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from spectralbio.report.pages import render
from spectralbio.status import OK, Status
from spectralbio.variants import Protein, parse_substitution

# Hydrophobic, aromatic, polar, charged, and the two that break helices.
_ROW_ORDER = "AVILMFWYCSTNQHKRDEGP"
_LISTED = 500


class Marked(NamedTuple):
    variant: str
    label: float | None
    status: Status


def scan_page(protein: Protein, scores: pl.DataFrame, marked: Sequence[Marked], method: str) -> str:
    positions = scores["position"].to_numpy()
    first, last = int(positions.min()), int(positions.max())
    grid = np.full((last - first + 1, len(_ROW_ORDER)), np.nan)
    rows = scores["mutant"].replace_strict({r: row for row, r in enumerate(_ROW_ORDER)}).to_numpy()
    grid[positions - first, rows] = scores["score"].to_numpy().round(3)

    score_of = dict(
        scores.filter(pl.col("variant").is_in([m.variant for m in marked]))[
            "variant", "score"
        ].rows()
    )
    shown = {m: score_of[m.variant] for m in marked if m.status == OK and m.variant in score_of}
    hidden = Counter(
        "outside the region" if m.status == OK else str(m.status) for m in marked if m not in shown
    )
    data = {
        "first": first,
        "sequence": protein.sequence[first - 1 : last],
        "residues": _ROW_ORDER,
        "scores": np.where(np.isnan(grid), None, grid).tolist(),  # type: ignore[call-overload]
        "range": np.nanpercentile(grid, [2, 98]).tolist(),
        "marks": [
            [(edit := parse_substitution(m.variant)).start, edit.alternate, m.label] for m in shown
        ],
    }
    return render(
        "scan.html",
        protein=protein,
        method=method,
        first=first,
        last=last,
        scored=scores["score"].count(),
        data=data,
        marked=len(marked),
        shown=len(shown),
        listed=sorted(shown.items(), key=lambda item: -item[1])[:_LISTED],
        hidden=hidden.most_common(_LISTED),
    )
