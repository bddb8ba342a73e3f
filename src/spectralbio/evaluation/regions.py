"""The parts of a protein in which a score is judged apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from spectralbio.readers.domains import Span
from spectralbio.stats.blend import Scores

INSIDE, OUTSIDE = "all domains together", "outside the domains"
CONSTRAINED, TOLERANT = "more constrained", "more tolerant"
_WIDEST_GAP = 60  # residues without a variant, of which nothing is known
_SMOOTHED_OVER = 15  # residues: the standard deviation of the weights


class Regions(NamedTuple):
    source: Literal["file", "UniProt", "scores"]
    spans: Sequence[Span]

    def by_name(self) -> dict[str, list[tuple[int, int]]]:
        found = defaultdict(list)
        for span in self.spans:
            found[span.name].append((span.start, span.end))
        return found

    def members(self, positions: pl.Series) -> dict[str, NDArray[np.bool_]]:
        """Which of the positions each region holds. Every position is in at least one."""
        at = positions.to_numpy()
        found = {
            name: np.any([(start <= at) & (at <= end) for start, end in spans], axis=0)
            for name, spans in self.by_name().items()
        }
        if self.source == "scores":
            return found
        inside = np.any(list(found.values()), axis=0)
        return found | ({INSIDE: inside} if len(found) > 1 else {}) | {OUTSIDE: ~inside}

    def names(self, positions: pl.Series) -> list[list[str]]:
        members = self.members(positions)
        members.pop(INSIDE, None)
        rows = np.column_stack(list(members.values())).tolist()
        return [[name for name, is_in in zip(members, row, strict=True) if is_in] for row in rows]


def stretches(rows: pl.DataFrame) -> Regions:
    """Constrained and tolerant runs of the table's sites. No outcome has a say in them, and
    `ll_site`, where there is one, does not depend on which mutants were listed."""
    column = "ll_site" if "ll_site" in rows.columns and rows["ll_site"].count() else "score"
    sites = rows.group_by("position").agg(pl.col(column).sort().mean()).sort("position")
    positions = sites["position"].to_numpy()
    totals = np.zeros((2, positions[-1] + 1))
    totals[0, positions], totals[1, positions] = sites[column].to_numpy(), 1
    sums, weights = gaussian_filter1d(totals, _SMOOTHED_OVER, mode="constant")[:, positions]
    smooth = sums / weights
    is_high = smooth > _dividing_value(smooth)
    breaks = 1 + np.flatnonzero(np.diff(is_high) | (np.diff(positions) > _WIDEST_GAP))
    spans = [
        Span(CONSTRAINED if high[0] else TOLERANT, int(run[0]), int(run[-1]))
        for run, high in zip(np.split(positions, breaks), np.split(is_high, breaks), strict=True)
    ]
    return Regions("scores", spans)


def _dividing_value(values: Scores) -> float:
    """The top of the lower group, where two groups differ most (Otsu's rule)."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    if not len(below):
        return float(ordered[0])
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * below[::-1])
    return float(ordered[between.argmax()])
