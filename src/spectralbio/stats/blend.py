"""The paper's score: a layer mean, min-max scaling and a weighted sum."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Scores = NDArray[np.float64]


def min_max(values: Scores, fitted_on: Scores | None = None) -> Scores:
    """Scale so that `fitted_on` (by default the values) spans 0 to 1. Constants become 0."""
    reference = values if fitted_on is None else fitted_on
    scaled: Scores = (values - reference.min()) / (np.ptp(reference) or 1.0)
    return scaled


def mix(covariance: Scores, likelihood: Scores, alpha: float | Scores) -> Scores:
    """Weigh two scaled scores. An array of weights gives a row for each."""
    weight = np.asarray(alpha)[..., None]
    return np.asarray(weight * covariance + (1 - weight) * likelihood)


def pair_score(covariance: Scores, likelihood: Scores, alpha: float | Scores) -> Scores:
    return mix(min_max(covariance), min_max(likelihood), alpha)


def values(table: pl.DataFrame, column: str) -> Scores:
    return table[column].to_numpy().astype(np.float64)
