"""Permutation nulls and the exact sign-flip test."""

from dataclasses import dataclass

import numpy as np

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, mix
from spectralbio.stats.bootstrap import chunk_sizes
from spectralbio.stats.outcome import Outcome

_BINS = 30
_MOST_EXACT_PAIRS = 20
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Null:
    observed: float
    mean: float
    sd: float
    min: float
    max: float
    p: float
    histogram: list[int]  # equal bins from min to max


@dataclass(frozen=True)
class AlignmentNulls:
    """The blend's gain over the baseline when one of its parts is shuffled."""

    covariance: Null
    baseline: Null


def label_null(outcome: Outcome, scores: Scores, settings: Statistics) -> Null:
    rng = np.random.default_rng(settings.seed)
    null = [
        outcome.metric(rng.permuted(np.tile(scores, (size, 1)), axis=1))
        for size in chunk_sizes(settings.permutations, len(scores))
    ]
    return _summary(outcome.value(scores), np.concatenate(null))


def alignment_nulls(
    outcome: Outcome, covariance: Scores, baseline: Scores, alpha: float, settings: Statistics
) -> AlignmentNulls:
    """Both scores come scaled. Each replicate shuffles covariance and then the baseline."""
    rng, alone = np.random.default_rng(settings.seed), outcome.value(baseline)
    without_covariance, without_baseline = [], []
    for size in chunk_sizes(settings.permutations, 2 * len(outcome)):
        shuffled = rng.permuted(np.tile([covariance, baseline], (size, 1, 1)), axis=2)
        other_covariance, other_baseline = shuffled[:, 0], shuffled[:, 1]
        without_covariance.append(outcome.metric(mix(other_covariance, baseline, alpha)) - alone)
        without_baseline.append(
            outcome.metric(mix(covariance, other_baseline, alpha)) - outcome.metric(other_baseline)
        )
    observed = outcome.value(mix(covariance, baseline, alpha)) - alone
    return AlignmentNulls(
        _summary(observed, np.concatenate(without_covariance)),
        _summary(observed, np.concatenate(without_baseline)),
    )


def sign_flip_p(differences: Scores, settings: Statistics) -> float:
    """Two-sided. Exact up to 20 pairs, and sampled beyond."""
    observed = abs(differences.sum()) - _ROUNDING
    if len(differences) > _MOST_EXACT_PAIRS:
        shape = (settings.permutations, len(differences))
        signs = np.random.default_rng(settings.seed).choice([-1, 1], shape)
        return _tail(np.abs(signs @ differences), observed)
    sums = np.zeros(1)
    for difference in differences:
        sums = np.concatenate([sums + difference, sums - difference])
    return float((np.abs(sums) >= observed).mean())


def mean_difference_p(first: Scores, second: Scores, settings: Statistics) -> float:
    """Two-sided, by shuffling which group each value belongs to."""
    pooled = np.tile(np.r_[first, second], (settings.permutations, 1))
    shuffled = np.random.default_rng(settings.seed).permuted(pooled, axis=1)
    null = shuffled[:, : len(first)].mean(1) - shuffled[:, len(first) :].mean(1)
    return _tail(np.abs(null), abs(first.mean() - second.mean()) - _ROUNDING)


def _tail(null: Scores, observed: float) -> float:
    return float(((null >= observed).sum() + 1) / (len(null) + 1))


def _summary(observed: float, null: Scores) -> Null:
    low, high = float(null.min()), float(null.max())
    histogram = np.histogram(null, _BINS)[0].tolist()
    return Null(
        observed, float(null.mean()), float(null.std()), low, high, _tail(null, observed), histogram
    )
