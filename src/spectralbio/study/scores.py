"""The table that analyses take: a row per labelled substitution, in the order that it is judged.

Columns: gene, variant, wild_type, position, mutant, label, and whichever of frob_dist, ll_proper,
trace_ratio, sps_log, ll_crude and esm1v the source has.
"""

from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, pair_score, values
from spectralbio.stats.bootstrap import Comparison, compare
from spectralbio.stats.outcome import Outcome

_FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True)
class Counts:
    total: int
    pathogenic: int
    benign: int


@dataclass(frozen=True)
class Subset:
    counts: Counts
    auc: Comparison | None  # None where a class has fewer than three variants


def count(table: pl.DataFrame) -> Counts:
    pathogenic = int(table["label"].sum())
    return Counts(table.height, pathogenic, table.height - pathogenic)


def labels(table: pl.DataFrame) -> Outcome:
    return Outcome(values(table, "label"))


def pair(table: pl.DataFrame, alpha: float, likelihood: str = "ll_proper") -> Scores:
    return pair_score(values(table, "frob_dist"), values(table, likelihood), alpha)


def by_gene(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = table.partition_by("gene", maintain_order=True)
    return {part["gene"][0]: part for part in parts}


def judge_subset(rows: pl.DataFrame, settings: Statistics) -> Subset:
    """The `pair` column, scaled on the whole gene, against window likelihood."""
    counts = count(rows)
    if min(counts.pathogenic, counts.benign) < _FEWEST_OF_A_CLASS:
        return Subset(counts, None)
    scores = values(rows, "pair"), values(rows, "ll_proper")
    return Subset(counts, compare(labels(rows), *scores, settings))
