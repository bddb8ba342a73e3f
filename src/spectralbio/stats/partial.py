"""Rank correlation with a third quantity held fixed."""

import numpy as np
from scipy.stats import rankdata

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores
from spectralbio.stats.bootstrap import Estimate, interval, resampled_counts, two_sided_p


def partial_spearman(columns: Scores, settings: Statistics) -> tuple[Estimate, float]:
    """Of the first two of three columns: its estimate and two-sided p, from resampled rows."""
    ranks = rankdata(columns.T, axis=1)

    def correlation(counts: Scores) -> Scores:
        centred = ranks - (counts @ ranks.T / len(columns))[..., None]
        moments = np.einsum("rn,rin,rjn->ijr", counts, centred, centred)
        with np.errstate(divide="ignore", invalid="ignore"):
            left = moments[:2, :2] - moments[:2, 2, None] * moments[2, :2] / moments[2, 2]
            # A constant quantity is related to nothing.
            ratio = left[0, 1] / np.sqrt(left[0, 0] * left[1, 1])
        return np.asarray(np.nan_to_num(ratio, posinf=0, neginf=0))

    draws = np.concatenate(
        [correlation(one) for one in resampled_counts(np.arange(len(columns)), settings)]
    )
    observed = float(correlation(np.ones((1, len(columns))))[0])
    return interval(observed, draws, settings.confidence), two_sided_p(draws)
