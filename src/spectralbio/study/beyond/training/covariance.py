"""Covariance's best chance: its per-layer features beside the calibrated score, on the panel."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.features.layout import PER_LAYER
from spectralbio.scoring.calibrated.combiner import Level, predict
from spectralbio.scoring.calibrated.tables import Features
from spectralbio.stats.blend import Scores, values
from spectralbio.stats.bootstrap import Estimate
from spectralbio.study.beyond.judging import judge
from spectralbio.study.beyond.training.fit import fit_regression, gene_weights
from spectralbio.study.params import Params

_OFFERED = {"frob_dist": ("frob_dist",), "every covariance feature": PER_LAYER[:-1]}
_STRONGER = 30  # the second penalty tried, as a multiple of the combiners' own
_SMALLEST = 1e-9


@dataclass(frozen=True)
class Offer:
    level: str
    features: str
    penalty: float  # the better of two on these same genes, so `gain` is optimistic
    baseline: float
    gain: Estimate


def try_covariance(panel: pl.DataFrame, stored: pl.DataFrame, params: Params) -> list[Offer]:
    """Each gene is scored by a regression fitted on the others."""
    table = panel.join(stored.rename({"gene": "name"}), ["name", "variant"], maintain_order="left")
    if table["name"].n_unique() < 2:  # a snapshot's panel need not hold the paper's variants
        return []
    offers = []
    for level in (Level.SEQUENCE, Level.BOTH):
        score = values(table, level)
        for name, columns in _OFFERED.items():
            terms = {"score": np.log(score / (1 - score))} | {
                f"{column}_{layer}": np.log(one + _SMALLEST)
                for column in columns
                for layer, one in enumerate(values(table, column).T)
            }
            tried = []
            for penalty in (params.training.penalty, _STRONGER * params.training.penalty):
                both = table.with_columns(added=_leaving_one_out(table, terms, penalty))
                found = judge(both, {"alone": level, "added": "added"}, params.statistics)
                tried.append(Offer(level.value, name, penalty, found.mean["alone"], found.gain))
            offers.append(max(tried, key=lambda offer: offer.gain.value))
    return offers


def _leaving_one_out(table: pl.DataFrame, terms: Features, penalty: float) -> Scores:
    labels, weights, scores = values(table, "outcome"), gene_weights(table), np.empty(table.height)
    for gene in table["name"].unique(maintain_order=True):
        own = (table["name"] == gene).to_numpy()
        others = {name: one[~own] for name, one in terms.items()}
        fitted = fit_regression(others, labels[~own], weights[~own], penalty)
        scores[own] = predict(fitted, terms)[own]
    return scores
