"""Scores that earn each number of ACMG points, by the method of Pejaver et al. (2022)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.constants import Statistics
from spectralbio.scoring.calibrated.acmg import points_of
from spectralbio.stats.blend import Scores, values
from spectralbio.stats.bootstrap import resampled_counts
from spectralbio.study.params import Training

POINTS = (1, 2, 3, 4)
_GRID = np.linspace(0, 1, 1001).round(3)
_FEWEST_LABELLED, _LEAST_UNLABELLED_SHARE = 100, 0.03
_CONSERVATIVE_PERCENT = 95


@dataclass(frozen=True)
class Band:
    points: int
    threshold: float
    pathogenic: int
    benign: int
    needed: float
    likelihood_ratio: float  # infinite where one class is absent
    offered: bool


def needed_ratio(points: int, settings: Training) -> float:
    return float(settings.very_strong_odds ** (points / 8))


def find_thresholds(
    table: pl.DataFrame, settings: Training, statistics: Statistics
) -> dict[int, float]:
    """`table` has gene, score and outcome, which is null for the unlabelled rows."""
    labelled, unlabelled = table.drop_nulls("outcome"), table.filter(pl.col("outcome").is_null())
    scores, labels = values(labelled, "score"), values(labelled, "outcome")
    inside = np.abs(scores[:, None] - _GRID) <= _half_widths(scores, values(unlabelled, "score"))
    # Whole genes are resampled, since a gene's variants are not independent.
    counts = np.vstack(
        list(resampled_counts(labelled["gene"].rank("dense").to_numpy() - 1, statistics))
    )
    pathogenic, benign = (
        (own @ inside) / own.sum(1, keepdims=True)
        for own in (counts * labels, counts * (1 - labels))
    )
    thresholds = {}
    for sign, for_it, against, inwards in (
        (1, pathogenic, benign, slice(None, None, -1)),
        (-1, benign, pathogenic, slice(None)),
    ):
        for points in POINTS:
            holds = (for_it >= needed_ratio(points, settings) * against)[:, inwards]
            reach = np.logical_and.accumulate(holds, 1).sum(1)
            if steps := int(np.percentile(reach, 100 - _CONSERVATIVE_PERCENT, method="lower")):
                thresholds[sign * points] = float(_GRID[inwards][steps - 1])
    return dict(sorted(thresholds.items()))


def _half_widths(labelled: Scores, unlabelled: Scores) -> Scores:
    """Of the narrowest window with enough of both kinds. One that an end cuts needs fewer."""
    widths = _GRID[1:, None]
    within_range = (np.minimum(_GRID + widths, 1) - np.maximum(_GRID - widths, 0)) / (2 * widths)

    def count(scores: Scores) -> Scores:
        ordered = np.sort(scores)
        return np.asarray(
            ordered.searchsorted(_GRID + widths) - ordered.searchsorted(_GRID - widths)
        )

    enough = (count(labelled) >= _FEWEST_LABELLED * within_range) & (
        count(unlabelled) >= _LEAST_UNLABELLED_SHARE * len(unlabelled) * within_range
    )
    enough[-1] = True
    return np.asarray(widths[enough.argmax(0), 0])


def check_bands(
    scores: Scores, labels: Scores, thresholds: dict[int, float], settings: Training
) -> list[Band]:
    """Each band's likelihood ratio on other genes, strongest first. A band that falls short, or
    that no variant reaches, is not offered, and its variants join the next weaker one."""
    offered, bands = dict(thresholds), []
    for points in sorted(thresholds, key=abs, reverse=True):
        inside = points_of(scores, offered) == points
        pathogenic, benign = int(labels[inside].sum()), int((1 - labels[inside]).sum())
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = float((pathogenic / labels.sum()) / (benign / (1 - labels).sum()))
        needed = needed_ratio(points, settings)
        if not (holds := ratio >= needed if points > 0 else ratio <= needed):
            del offered[points]
        bands.append(Band(points, thresholds[points], pathogenic, benign, needed, ratio, holds))
    return sorted(bands, key=lambda band: band.points)
