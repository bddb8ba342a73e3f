"""The paper's score: a layer mean, min-max scaling and a weighted sum."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spectralbio.errors import SpectralBioError
from spectralbio.features.layout import PER_LAYER, SCALARS

Scores = NDArray[np.float64]


def layer_means(features: pl.DataFrame, layers: str) -> pl.DataFrame:
    """Replace each per-layer array by its mean over `all`, `top_half` or `lastN` layers."""
    means = []
    for name in PER_LAYER:
        values = features[name].to_numpy().astype(np.float64)
        means.append(pl.Series(name, values[:, _first_layer(layers, values.shape[1]) :].mean(1)))
    return features.with_columns(*means, pl.col(SCALARS).cast(pl.Float64))


def _first_layer(layers: str, depth: int) -> int:
    if layers in ("all", "top_half"):
        return 0 if layers == "all" else depth // 2
    if (count := int(layers.removeprefix("last"))) > depth:
        raise SpectralBioError(f"layers is {layers}, but the model has only {depth}")
    return depth - count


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
