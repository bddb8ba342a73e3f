"""Colours and marks. A score has the same colour whatever the protein or region."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from spectralbio.scoring.calibrated.acmg import WORDING
from spectralbio.scoring.calibrated.protocol import CalibratedProtocol
from spectralbio.scoring.protocols import Protocol

_STOPS = np.array([[44, 111, 176], [247, 247, 244], [184, 50, 24]])
_STEPS = 40
# Likelihood has no ends. Its midpoint here is where the tune genes' two classes meet.
_LIKELIHOOD_TOP = 30.0
NO_SCORE = "#aab1ba"


def _colour(share: float) -> str:
    return "#" + "".join(f"{round(np.interp(share, [0, 0.5, 1], c)):02x}" for c in _STOPS.T)


PALETTE = [_colour(step / _STEPS) for step in range(_STEPS + 1)]


class Mark(NamedTuple):
    path: str  # about the origin
    fill: str
    stroke: str


# Each differs from the others in both shape and colour.
MARKS = {
    "pathogenic": Mark("M0-5.5 5.5 0 0 5.5-5.5 0z", "#111111", "#ffffff"),
    "benign": Mark("M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z", "#12a05c", "#ffffff"),
    "unlabelled": Mark("M0-4.5 4.5 3.5-4.5 3.5z", "#ffd21f", "#4a3b00"),
    "measured": Mark("M-1.2-1.2h2.4v2.4h-2.4z", "#1c2430", "none"),
}


def mark_kind(label: pl.Expr, measurement: pl.Expr) -> pl.Expr:
    named = label.replace_strict({1.0: "pathogenic", 0.0: "benign"}, default=None)
    other = pl.when(measurement.is_null()).then(pl.lit("unlabelled")).otherwise(pl.lit("measured"))
    return named.fill_null(other)


class Band(NamedTuple):
    points: int
    low: float
    high: float

    @property
    def name(self) -> str:
        return WORDING[self.points]

    @property
    def colour(self) -> str:
        return _colour(0.5 + self.points / 8) if self.points else "#e6e9ed"


@dataclass(frozen=True)
class Scale:
    """It starts at zero. `bands` has those of each level of evidence that the rows have."""

    top: float
    meaning: str
    is_open: bool = False  # scores can lie beyond the ends
    bands: dict[str, list[Band]] = field(default_factory=dict)

    @property
    def ticks(self) -> dict[float, str]:
        low, high = ("≤ ", "≥ ") if self.is_open else ("", "")
        return {0: f"{low}0", self.top / 2: f"{self.top / 2:g}", self.top: f"{high}{self.top:g}"}

    def colour(self, score: float) -> str:
        if np.isnan(score):
            return NO_SCORE
        return PALETTE[int(min(max(score / self.top, 0), 1) * _STEPS + 0.5)]

    @property
    def palette(self) -> list[str]:
        return PALETTE


def scale_of(protocol: Protocol, scores: pl.DataFrame) -> Scale:
    if isinstance(protocol, CalibratedProtocol):
        levels = scores.drop_nulls("acmg")["evidence"].unique().sort()
        bands = {level: _bands(protocol.trained.combiners[level].thresholds) for level in levels}
        return Scale(1, "Calibrated score", bands=bands)
    if protocol.is_scaled:
        return Scale(1, "Score, scaled over these rows")
    return Scale(_LIKELIHOOD_TOP, "Likelihood score", is_open=True)


def _bands(thresholds: dict[int, float]) -> list[Band]:
    edges = [0.0, *(thresholds[points] for points in sorted(thresholds)), 1.0]
    return [
        Band(points, *ends)
        for points, ends in zip(sorted([0, *thresholds]), pairwise(edges), strict=True)
    ]
