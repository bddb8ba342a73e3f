"""On the anchor gene, do covariance and likelihood do better together than apart?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.constants import Score, Statistics
from spectralbio.stats.blend import min_max, values
from spectralbio.stats.nested import AlphaSweep, Nested, nested_cv, sweep_alpha
from spectralbio.stats.outcome import roc_curve
from spectralbio.stats.permutation import Null, label_null
from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.inputs.evidence import scored
from spectralbio.study.params import load_params
from spectralbio.study.scores import Counts, count, labels, pair
from spectralbio.study.workspace import (
    INPUTS,
    REPORTS,
    STUDY_COHORT,
    Group,
    feature_path,
    read_cohort,
    write_metrics,
    write_tsv,
)

FEATURES = ("frob_dist", "trace_ratio", "sps_log", "ll_proper", "ll_crude")


@dataclass(frozen=True)
class ShuffledContext:
    runs: dict[str, float]
    mean: float
    sd: float
    drop: float


@dataclass(frozen=True)
class Anchor:
    counts: Counts
    pair_auc_unrounded: float
    auc: dict[str, float]
    gain_over_likelihood: float
    gain_over_covariance: float
    stated_radius_pair_auc: float | None
    alpha_sweep: AlphaSweep
    nested: Nested
    label_null: Null
    shuffled_context: ShuffledContext | None
    roc: dict[str, list[tuple[float, float]]]


def analyse_anchor(
    table: pl.DataFrame,
    at_stated_radius: pl.DataFrame | None,
    shuffled: Sequence[pl.DataFrame],
    weights: Score,
    settings: Statistics,
) -> Anchor:
    def pair_auc(rows: pl.DataFrame) -> float:
        return labels(rows).value(pair(rows, weights.alpha))

    outcome = labels(table)
    scores = {name: values(table, name) for name in FEATURES if not table[name].has_nulls()}
    scores["pair"] = pair(table, weights.alpha)
    if weights.triple.keys() <= scores.keys():
        parts = [weight * min_max(scores[name]) for name, weight in weights.triple.items()]
        scores["triple"] = np.sum(parts, axis=0)
    auc = {name: outcome.value(score) for name, score in scores.items()}
    covariance, likelihood = scores["frob_dist"], scores["ll_proper"]
    return Anchor(
        counts=count(table),
        pair_auc_unrounded=auc["pair"],
        auc=auc,
        gain_over_likelihood=auc["pair"] - auc["ll_proper"],
        gain_over_covariance=auc["pair"] - auc["frob_dist"],
        stated_radius_pair_auc=None if at_stated_radius is None else pair_auc(at_stated_radius),
        alpha_sweep=sweep_alpha(outcome, covariance, likelihood, settings),
        nested=nested_cv(outcome, covariance, likelihood, weights.alpha, settings),
        label_null=label_null(outcome, scores["pair"], settings),
        shuffled_context=_shuffled(list(map(pair_auc, shuffled)), auc["pair"]),
        roc={name: roc_curve(outcome, scores[name]) for name in ("pair", "frob_dist", "ll_proper")},
    )


def _shuffled(aucs: list[float], intact: float) -> ShuffledContext | None:
    if not aucs:
        return None
    mean = float(np.mean(aucs))
    runs = {str(number): auc for number, auc in enumerate(aucs, 1)}
    return ShuffledContext(runs, mean, float(np.std(aucs)), intact - mean)


def anchor() -> None:
    """The anchor gene: features, pair, α, nested CV and both negative controls."""
    params, cohort = load_params(), read_cohort(STUDY_COHORT)
    layers, gene = params.score.layers, cohort.facts.roles.anchor
    rows, settings = cohort.of(gene), (params.score, params.statistics)
    shuffled = [
        scored(rows, feature_path(Group.ANCHOR, "shuffled", seed), layers)
        for seed in params.shuffle_seeds
    ]
    stated = scored(rows, feature_path(Group.PANEL), layers)
    ours = analyse_anchor(evidence.recomputed(layers).of(gene), stated, shuffled, *settings)

    paper = evidence.replayed()
    their_gene, rerun = paper.facts.roles.anchor, Authors(INPUTS).tp53_rerun("150M")
    their_stated = rerun if their_gene in rerun["gene"] else None
    theirs = analyse_anchor(paper.of(their_gene), their_stated, [], *settings)
    write_metrics("anchor", {"replayed": {their_gene: theirs}, "recomputed": {gene: ours}})

    corners = [(name, *corner) for name, curve in ours.roc.items() for corner in curve]
    roc = pl.DataFrame(corners, ["score", "fpr", "tpr"], orient="row")
    write_tsv(REPORTS / "plots/roc.tsv", roc.filter(score="pair").drop("score"))
    plateau = pl.DataFrame(ours.alpha_sweep.curve, ["alpha", "auc"], orient="row")
    write_tsv(REPORTS / "plots/alpha.tsv", plateau)
