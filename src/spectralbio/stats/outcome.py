"""What a score is judged against: labels by AUC, measurements by Spearman's correlation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from spectralbio.stats.blend import Scores

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Outcome:
    """Higher is more damaging. Labels are 1 and 0."""

    values: Scores
    binary: bool = True

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> Outcome:
        return Outcome(self.values[rows], self.binary)

    def metric(self, scores: Scores) -> Scores:
        """One value for each row of [..., variants] scores."""
        return self._from_ranks(rankdata(scores, axis=-1), np.ones(len(self)))

    def value(self, scores: Scores) -> float:
        return float(self.metric(scores))

    def weighted_metric(self, scores: Scores, counts: Scores) -> Scores:
        """One value for each row of [resamples, variants] counts; NaN where it is undefined."""
        return self._from_ranks(_weighted_ranks(scores, counts), counts)

    def _from_ranks(self, ranks: Scores, counts: Scores) -> Scores:
        total = counts.sum(-1)
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.binary:
                positives = (counts * self.values).sum(-1)
                wins = (counts * self.values * ranks).sum(-1) - positives * (positives + 1) / 2
                return np.asarray(wins / (positives * (total - positives)))
            middle = (total[..., None] + 1) / 2
            x, y = ranks - middle, _weighted_ranks(self.values, counts) - middle
            # A constant score says nothing, as it does with an AUC of one half.
            spread_x = np.maximum((counts * x * x).sum(-1), 1e-12)
            return np.asarray(
                (counts * x * y).sum(-1) / np.sqrt(spread_x * (counts * y * y).sum(-1))
            )


def _weighted_ranks(values: Scores, counts: Scores) -> Scores:
    """Mid-ranks as if each value were repeated `counts` times, with one sort for all rows."""
    order = np.argsort(values)
    _, starts, tie_of = np.unique(values[order], return_index=True, return_inverse=True)
    tied = np.add.reduceat(counts[..., order], starts, axis=-1)
    return np.asarray((tied.cumsum(-1) - (tied - 1) / 2)[..., tie_of[np.argsort(order)]])


def roc_curve(outcome: Outcome, scores: Scores, points: int = 200) -> list[tuple[float, float]]:
    """(false positive rate, true positive rate) corners, thinned to about `points`."""
    order = np.argsort(-scores, kind="stable")
    last_of_tie = np.r_[np.diff(scores[order]) != 0, True]
    labels = outcome.values[order]
    hits, misses = (np.r_[0, side.cumsum()[last_of_tie]] for side in (labels, 1 - labels))
    kept = np.unique(np.linspace(0, len(hits) - 1, points).round().astype(int))
    rates = np.column_stack([misses[kept] / misses[-1], hits[kept] / hits[-1]]).round(4)
    return [(x, y) for x, y in rates.tolist()]
