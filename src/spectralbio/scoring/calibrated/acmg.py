"""A score as points of evidence in the ACMG/AMP scheme: PP3 for pathogenic, BP4 for benign."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spectralbio.stats.blend import Scores

_STRENGTHS = {1: "supporting", 2: "moderate", 3: "moderate+", 4: "strong"}
WORDING = {0: "indeterminate"} | {
    sign * points: f"{code} {strength}"
    for sign, code in ((1, "PP3"), (-1, "BP4"))
    for points, strength in _STRENGTHS.items()
}


def points_of(scores: Scores, thresholds: Mapping[int, float]) -> NDArray[np.int64]:
    """The most points whose threshold each score reaches: upwards, or downwards for benign."""
    points = np.zeros(len(scores), np.int64)
    for earned in sorted(thresholds, key=abs):
        points[np.sign(earned) * (scores - thresholds[earned]) >= 0] = earned
    return points


def with_wording(table: pl.DataFrame) -> pl.DataFrame:
    """Add `acmg`. We do not model splicing, so nothing near a splice site gets benign points."""
    points = pl.col("acmg_points")
    if "near_splice_site" in table.columns:
        points = pl.when("near_splice_site").then(points.clip(0)).otherwise(points)
    return table.with_columns(acmg_points=points, acmg=points.replace_strict(WORDING, default=None))
