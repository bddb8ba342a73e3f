"""Where a score falls among the benign and the pathogenic variants of the tune genes."""

import numpy as np
import polars as pl

from spectralbio.constants import Percentiles

LEVELS = np.arange(101)
PERCENTILE_COLUMNS = ("percentile_benign", "percentile_pathogenic")


def percentiles(scores: pl.Series, weights: str, known: Percentiles) -> list[pl.Series]:
    """Null for other weights than the reference's, whose scores have another scale."""
    return [
        pl.Series(
            column, np.interp(scores.to_numpy(), quantiles, LEVELS).round(1), nan_to_null=True
        )
        if weights == known.weights
        else pl.repeat(None, len(scores), dtype=pl.Float64, eager=True).alias(column)
        for column, quantiles in zip(
            PERCENTILE_COLUMNS, (known.benign, known.pathogenic), strict=True
        )
    ]
