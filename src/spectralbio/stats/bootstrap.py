"""Percentile intervals. Scores resampled together share their indices, so gains are paired."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores
from spectralbio.stats.outcome import Indices, Outcome

_CHUNK_VALUES = 1_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def sign(self) -> str:
        return "positive" if self.low > 0 else "negative" if self.high < 0 else "ambiguous"


@dataclass(frozen=True)
class Comparison:
    baseline: Estimate
    candidate: Estimate
    gain: Estimate
    verdict: str


class Bootstrap:
    """With `groups`, whole groups are drawn: the substitutions at one residue, say."""

    def __init__(
        self,
        outcome: Outcome,
        scores: Mapping[str, Scores],
        settings: Statistics,
        groups: Indices | None = None,
    ) -> None:
        self._confidence = settings.confidence
        self._values = {name: outcome.value(score) for name, score in scores.items()}
        group_of = np.arange(len(outcome)) if groups is None else np.unique_inverse(groups)[1]
        replicates = np.hstack(
            [
                [outcome.weighted_metric(score, counts) for score in scores.values()]
                for counts in resampled_counts(group_of, settings)
            ]
        )
        defined = ~np.isnan(replicates).any(0)
        self._replicates = dict(zip(scores, replicates[:, defined], strict=True))

    def estimate(self, name: str) -> Estimate:
        return interval(self._values[name], self._replicates[name], self._confidence)

    def gains(self, candidate: str, baseline: str) -> tuple[float, Scores]:
        """The observed gain, and each resample's."""
        return (
            self._values[candidate] - self._values[baseline],
            self._replicates[candidate] - self._replicates[baseline],
        )

    def compare(self, candidate: str, baseline: str) -> Comparison:
        gain = interval(*self.gains(candidate, baseline), self._confidence)
        return Comparison(self.estimate(baseline), self.estimate(candidate), gain, gain.sign)


def compare(
    outcome: Outcome, candidate: Scores, baseline: Scores, settings: Statistics
) -> Comparison:
    scores = {"candidate": candidate, "baseline": baseline}
    return Bootstrap(outcome, scores, settings).compare("candidate", "baseline")


def interval(value: float, replicates: Scores, confidence: float) -> Estimate:
    low, high = np.quantile(replicates, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate(value, float(low), float(high))


def pooled(gains: Sequence[tuple[float, Scores]], confidence: float) -> Estimate:
    """The mean over genes that were each resampled on their own."""
    shortest = min(len(replicates) for _, replicates in gains)
    means = np.mean([replicates[:shortest] for _, replicates in gains], 0)
    return interval(float(np.mean([value for value, _ in gains])), means, confidence)


def mean_estimate(values: Scores, settings: Statistics) -> Estimate:
    """The mean of one value for each gene, resampling the genes."""
    means = [
        counts @ values / len(values)
        for counts in resampled_counts(np.arange(len(values)), settings)
    ]
    return interval(float(values.mean()), np.concatenate(means), settings.confidence)


def two_sided_p(replicates: Scores) -> float:
    beyond = min((replicates <= 0).sum(), (replicates >= 0).sum())
    return min(1.0, 2 * float(beyond + 1) / (len(replicates) + 1))


def chunk_sizes(replicates: int, variants: int) -> list[int]:
    """Split replicates so that memory stays bounded however many variants there are."""
    step = max(1, _CHUNK_VALUES // variants)
    return [min(step, replicates - done) for done in range(0, replicates, step)]


def resampled_counts(group_of: Indices, settings: Statistics) -> Iterator[Scores]:
    rng, groups = np.random.default_rng(settings.seed), group_of.max() + 1
    for size in chunk_sizes(settings.resamples, len(group_of)):
        drawn = rng.integers(0, groups, (size, groups)) + groups * np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=size * groups).reshape(size, groups)
        yield counts[:, group_of].astype(np.float64)
