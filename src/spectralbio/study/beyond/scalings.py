"""Other ways to reduce the per-layer features, and which of them adds most to likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, pair_score, values
from spectralbio.stats.bootstrap import Estimate, mean_estimate
from spectralbio.stats.nested import alpha_grid
from spectralbio.study.beyond.judging import outcome_of
from spectralbio.study.scores import by_gene

_SCALINGS: dict[str, Callable[[Scores, Scores], Scores]] = {
    "layer_mean": lambda frob, norm: frob.mean(1),
    "log_relative_shift": lambda frob, norm: np.log((frob / norm).mean(1)),
    "mean_log_shift": lambda frob, norm: np.log(frob).mean(1),
    "log_last_layer_shift": lambda frob, norm: np.log(frob[:, -1]),
}
# How far the states themselves move. It uses no covariance, so it cannot be the best form of it.
RIVAL = "log_last_layer_displacement"


@dataclass(frozen=True)
class Trial:
    alone: float
    alpha: float  # the best above zero on these same genes, so `gain` is optimistic
    gain: Estimate


@dataclass(frozen=True)
class Trials:
    variants: int
    baseline: float
    best: str
    scalings: dict[str, Trial]
    rival: Trial


def rescaled(features: pl.DataFrame) -> pl.DataFrame:
    """gene, variant and a column for each scaling, and for the rival."""
    layers = [values(features, name) for name in ("frob_dist", "cov_norm")]
    columns = [pl.Series(name, reduce(*layers)) for name, reduce in _SCALINGS.items()]
    rival = pl.Series(RIVAL, np.log(values(features, "hidden_dist")[:, -1]))
    return features.select("gene", "variant", *columns, rival)


def try_scalings(table: pl.DataFrame, settings: Statistics) -> Trials:
    """`table` has outcome, score and the columns of `rescaled`."""
    alphas, trials = alpha_grid(settings), {}
    genes = list(by_gene(table).values())
    for name in (*_SCALINGS, RIVAL):
        curves = np.array(
            [
                outcome_of(rows).metric(
                    pair_score(values(rows, name), values(rows, "score"), alphas)
                )
                for rows in genes
            ]
        )
        best = 1 + int(curves[:, 1:].mean(0).round(10).argmax())
        gain = mean_estimate(curves[:, best] - curves[:, 0], settings)
        alone = np.mean([outcome_of(rows).value(values(rows, name)) for rows in genes])
        trials[name] = Trial(float(alone), float(alphas[best]), gain)
    rival = trials.pop(RIVAL)
    winner = max(trials, key=lambda name: trials[name].gain.value)
    return Trials(table.height, float(curves[:, 0].mean()), winner, trials, rival)
