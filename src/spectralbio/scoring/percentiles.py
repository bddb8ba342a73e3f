"""Where a score falls among the benign and the pathogenic variants of the tune genes."""

from functools import cache
from typing import Any

import numpy as np
import polars as pl

from spectralbio.files import PACKAGE_DATA, read_json

LEVELS = np.arange(101)
CLASSES = ("benign", "pathogenic")


@cache
def reference() -> Any:
    """The packaged copy of what the `benchmarks` stage finds."""
    return read_json(PACKAGE_DATA / "percentiles.json")


def percentiles(scores: pl.Series, weights: str) -> list[pl.Series]:
    """Null for other weights than the reference's, whose scores have another scale."""
    known = reference()
    return [
        pl.Series(f"percentile_{name}", np.interp(scores.to_numpy(), known[name], LEVELS).round(1))
        if weights == known["weights"]
        else pl.repeat(None, len(scores), dtype=pl.Float64, eager=True).alias(f"percentile_{name}")
        for name in CLASSES
    ]
