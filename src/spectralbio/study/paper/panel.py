"""Gene by gene, does the pair beat window likelihood, and which genes meet the promotion rule?"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import values
from spectralbio.stats.bootstrap import Comparison, compare
from spectralbio.stats.nested import Nested, meets_promotion_rule, nested_cv
from spectralbio.study.inputs import evidence
from spectralbio.study.params import load_params
from spectralbio.study.scores import Counts, by_gene, count, labels, pair
from spectralbio.study.workspace import write_metrics

VERDICTS = ("positive", "negative", "ambiguous")


@dataclass(frozen=True)
class GeneResult:
    counts: Counts
    covariance_auc: float
    auc: Comparison
    nested: Nested
    meets_promotion_rule: bool


@dataclass(frozen=True)
class Panel:
    genes: dict[str, GeneResult]
    mean_auc: dict[str, float]
    verdicts: dict[str, int]
    promoted: list[str]  # anchors are not candidates
    promoted_count: int


def analyse_gene(table: pl.DataFrame, alpha: float, settings: Statistics) -> GeneResult:
    outcome = labels(table)
    covariance, likelihood = values(table, "frob_dist"), values(table, "ll_proper")
    comparison = compare(outcome, pair(table, alpha), likelihood, settings)
    nested = nested_cv(outcome, covariance, likelihood, alpha, settings)
    promoted = meets_promotion_rule(comparison, nested)
    return GeneResult(count(table), outcome.value(covariance), comparison, nested, promoted)


def analyse_panel(
    table: pl.DataFrame, anchors: Collection[str], alpha: float, settings: Statistics
) -> Panel:
    genes = {gene: analyse_gene(rows, alpha, settings) for gene, rows in by_gene(table).items()}
    results = genes.values()
    promoted = sorted(g for g in genes if genes[g].meets_promotion_rule and g not in anchors)
    return Panel(
        genes=genes,
        mean_auc={
            "ll_proper": float(np.mean([result.auc.baseline.value for result in results])),
            "frob_dist": float(np.mean([result.covariance_auc for result in results])),
            "pair": float(np.mean([result.auc.candidate.value for result in results])),
        },
        verdicts={name: sum(r.auc.verdict == name for r in results) for name in VERDICTS},
        promoted=promoted,
        promoted_count=len(promoted),
    )


def panel() -> None:
    """Each gene's verdict, nested audit and promotion."""
    params = load_params()
    settings = (params.panel.anchors, params.score.alpha, params.statistics)
    inputs = evidence.both(params.score.layers)
    write_metrics("panel", {name: analyse_panel(e.panel, *settings) for name, e in inputs.items()})
