"""How well scores rank each gene's or assay's variants. Columns: name, outcome and the scores."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, values
from spectralbio.stats.bootstrap import Estimate, mean_estimate
from spectralbio.stats.outcome import Outcome


@dataclass(frozen=True)
class Benchmark:
    variants: int
    mean: dict[str, float]
    gain: Estimate  # of the second score over the first, resampling genes or assays
    each: dict[str, dict[str, float]]


def outcome_of(rows: pl.DataFrame) -> Outcome:
    return Outcome(values(rows, "outcome"), binary=rows["outcome"].is_in([0.0, 1.0]).all())


def judge(table: pl.DataFrame, scores: Mapping[str, str], settings: Statistics) -> Benchmark:
    """AUC for labels, Spearman's correlation for measurements. `scores` names the columns."""
    each = {
        rows["name"][0]: {
            name: outcome_of(rows).value(values(rows, column)) for name, column in scores.items()
        }
        for rows in table.partition_by("name", maintain_order=True)
    }
    metrics: Scores = np.array([list(one.values()) for one in each.values()])
    return Benchmark(
        variants=table.height,
        mean=dict(zip(scores, metrics.mean(0).tolist(), strict=True)),
        gain=mean_estimate(metrics[:, 1] - metrics[:, 0], settings),
        each=each,
    )


@dataclass(frozen=True)
class Ranking:
    groups: int  # the genes with both classes, or the assays
    mean: float
    pooled: float | None  # over all rows at once; assays share no scale


def mean_and_pooled(table: pl.DataFrame, column: str) -> Ranking:
    groups = table.select("name", "outcome", column).partition_by("name", maintain_order=True)
    each = [
        outcome_of(rows).value(values(rows, column))
        for rows in groups
        if rows["outcome"].n_unique() > 1
    ]
    whole = outcome_of(table)
    return Ranking(
        len(each),
        float(np.mean(each)),
        whole.value(values(table, column)) if whole.binary else None,
    )
