"""Does covariance add to the ESM-1v ensemble?"""

from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import min_max, values
from spectralbio.stats.bootstrap import Comparison, compare
from spectralbio.stats.nested import AlphaSweep, sweep_alpha
from spectralbio.stats.outcome import roc_curve
from spectralbio.stats.permutation import AlignmentNulls, alignment_nulls
from spectralbio.study.inputs import evidence
from spectralbio.study.params import load_params
from spectralbio.study.scores import Counts, by_gene, count, labels, pair
from spectralbio.study.workspace import write_metrics


@dataclass(frozen=True)
class Augmentation:
    counts: Counts
    auc: Comparison
    alpha_sweep: AlphaSweep
    nulls: AlignmentNulls
    roc: dict[str, list[tuple[float, float]]]


def analyse_augmentation(table: pl.DataFrame, alpha: float, settings: Statistics) -> Augmentation:
    outcome, augmented = labels(table), pair(table, alpha, "esm1v")
    covariance, esm1v = (min_max(values(table, name)) for name in ("frob_dist", "esm1v"))
    return Augmentation(
        counts=count(table),
        auc=compare(outcome, augmented, esm1v, settings),
        alpha_sweep=sweep_alpha(outcome, covariance, esm1v, settings),
        nulls=alignment_nulls(outcome, covariance, esm1v, alpha, settings),
        roc={"augmented": roc_curve(outcome, augmented), "esm1v": roc_curve(outcome, esm1v)},
    )


def augmentation() -> None:
    """Covariance on top of the ESM-1v ensemble."""
    params = load_params()
    results = {
        name: {
            gene: analyse_augmentation(rows, params.score.alpha, params.statistics)
            for gene, rows in by_gene(table).items()
        }
        for name, table in evidence.augmented(evidence.both(params.score.layers)).items()
    }
    write_metrics("augmentation", results)
