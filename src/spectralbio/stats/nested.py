"""Choosing the weight α of covariance: on the whole table, and by nested cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, min_max, mix, pair_score
from spectralbio.stats.bootstrap import Comparison
from spectralbio.stats.outcome import Indices, Outcome

_EVEN = 0.5
_TIE_DIGITS = 12


@dataclass(frozen=True)
class AlphaSweep:
    """The best α is picked on the rows that it is judged on, so `best` is optimistic."""

    best_alpha: float
    best: float
    curve: list[tuple[float, float]]


@dataclass(frozen=True)
class Nested:
    """Means over the held-out folds."""

    folds: int
    tuned: float
    fixed: float
    even: float
    likelihood: float
    covariance: float
    alpha_mean: float
    alpha_sd: float
    alphas: list[float]


def alpha_grid(settings: Statistics) -> Scores:
    return np.arange(0, 1 + 1e-9, settings.alpha_step).round(10)


def sweep_alpha(
    outcome: Outcome, covariance: Scores, likelihood: Scores, settings: Statistics
) -> AlphaSweep:
    grid = alpha_grid(settings)
    metrics = outcome.metric(pair_score(covariance, likelihood, grid))
    curve = list(zip(grid.tolist(), metrics.tolist(), strict=True))
    return AlphaSweep(*curve[metrics.argmax()], curve)


def nested_cv(
    outcome: Outcome, covariance: Scores, likelihood: Scores, alpha: float, settings: Statistics
) -> Nested:
    grid = alpha_grid(settings)

    def held_out(train: Indices, test: Indices, alphas: Scores) -> Scores:
        scaled = [min_max(values[test], values[train]) for values in (covariance, likelihood)]
        return outcome.take(test).metric(mix(scaled[0], scaled[1], alphas))

    chosen, results = [], []
    for seed in range(settings.seed, settings.seed + settings.repeats):
        for fold, (train, test) in enumerate(_folds(outcome, settings.outer_folds, seed), 1):
            inner = _folds(outcome.take(train), settings.inner_folds, seed + fold)
            tried = np.array([held_out(train[fit], train[check], grid) for fit, check in inner])
            tried = np.nan_to_num(tried)  # a fold of equal measurements favours no α
            mean, spread = tried.mean(0).round(_TIE_DIGITS), tried.std(0).round(_TIE_DIGITS)
            chosen.append(float(grid[np.lexsort((grid, spread, -mean))[0]]))
            results.append(held_out(train, test, np.array([chosen[-1], alpha, _EVEN, 0, 1])))
    tuned, fixed, even, likelihood_only, covariance_only = np.nanmean(results, 0).tolist()
    return Nested(
        folds=len(chosen),
        tuned=tuned,
        fixed=fixed,
        even=even,
        likelihood=likelihood_only,
        covariance=covariance_only,
        alpha_mean=float(np.mean(chosen)),
        alpha_sd=float(np.std(chosen)),
        alphas=chosen,
    )


def _folds(outcome: Outcome, count: int, seed: int) -> Iterator[tuple[Indices, Indices]]:
    from sklearn.model_selection import KFold, StratifiedKFold  # slow, and most stages need none

    splitter = StratifiedKFold if outcome.binary else KFold
    yield from splitter(count, shuffle=True, random_state=seed).split(
        outcome.values, outcome.values
    )


def meets_promotion_rule(comparison: Comparison, nested: Nested) -> bool:
    return comparison.gain.low > 0 and nested.fixed > nested.likelihood
