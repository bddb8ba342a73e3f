"""The vectorised statistics against plain loops over scikit-learn and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test, spearmanr
from sklearn.metrics import roc_auc_score
from support import PARAMS

from spectralbio.stats import bootstrap
from spectralbio.stats.bootstrap import Bootstrap, compare
from spectralbio.stats.nested import nested_cv, sweep_alpha
from spectralbio.stats.outcome import Outcome, roc_curve
from spectralbio.stats.permutation import alignment_nulls, label_null, sign_flip_p

SETTINGS = PARAMS.statistics.model_copy(update={"resamples": 100, "permutations": 100})


def sample(seed, size=40):
    rng = np.random.default_rng(seed)
    labels = np.arange(size) % 2.0
    noise = rng.normal(size=size // 2).round(1).repeat(2)  # the same in both classes
    return labels, (labels + rng.normal(size=size)).round(1), noise


@given(st.integers(0, 1000))
def test_metrics_with_ties_and_weights(seed):
    labels, scores, measured = sample(seed)
    counts = np.random.default_rng(seed).integers(0, 4, 40)
    rows = np.repeat(np.arange(40), counts)
    for outcome, oracle in (
        (Outcome(labels), roc_auc_score),
        (Outcome(measured, binary=False), lambda a, b: spearmanr(a, b)[0]),
    ):
        assert outcome.value(scores) == pytest.approx(oracle(outcome.values, scores))
        expected = oracle(outcome.values[rows], scores[rows])
        assert outcome.weighted_metric(scores, counts[None]) == pytest.approx([expected])
    x, y = np.transpose(roc_curve(Outcome(labels), scores))
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("chunk", [1_000_000, 30])
def test_the_bootstrap_is_the_papers_loop(monkeypatch, chunk):
    monkeypatch.setattr(bootstrap, "_CHUNK_VALUES", chunk)
    labels, good, noise = (values[:5] for values in sample(1))
    rng, gains = np.random.default_rng(42), []
    for _ in range(100):
        rows = rng.integers(0, 5, 5)
        if len(set(labels[rows])) == 2:
            gains.append(
                roc_auc_score(labels[rows], good[rows]) - roc_auc_score(labels[rows], noise[rows])
            )
    assert len(gains) < 100
    gain = compare(Outcome(labels), good, noise, SETTINGS).gain
    assert [gain.low, gain.high] == pytest.approx(np.percentile(gains, [2.5, 97.5]))


def test_copies_at_a_residue_do_not_narrow_its_interval():
    labels, scores, _ = sample(2)
    once = Bootstrap(Outcome(labels), {"s": scores}, SETTINGS).estimate("s")
    copies = Outcome(labels.repeat(9)), {"s": scores.repeat(9)}, SETTINGS
    grouped, naive = Bootstrap(*copies, np.arange(40).repeat(9)), Bootstrap(*copies)
    assert vars(grouped.estimate("s")) == pytest.approx(vars(once))
    assert naive.estimate("s").low > once.low + 0.03


def test_nulls_tell_signal_from_noise():
    labels, good, noise = sample(3, 300)
    outcome = Outcome(labels)
    assert label_null(outcome, good, SETTINGS).p == 1 / 101
    assert label_null(outcome, noise, SETTINGS).p > 0.05
    assert alignment_nulls(outcome, good, noise, 0.55, SETTINGS).covariance.p == 1 / 101
    assert alignment_nulls(outcome, noise, good, 0.55, SETTINGS).covariance.p > 0.05


def test_alpha_goes_to_the_informative_score():
    labels, good, noise = sample(4, 300)
    assert nested_cv(Outcome(labels), good, noise, 0.55, SETTINGS).alpha_mean > 0.7
    assert nested_cv(Outcome(labels), noise, good, 0.55, SETTINGS).alpha_mean < 0.3
    assert sweep_alpha(Outcome(labels), good, noise, SETTINGS).best_alpha > 0.7


def test_the_sign_flip_test_is_exact():
    differences = np.random.default_rng(5).normal(0.4, 1, 9)
    expected = permutation_test((differences,), np.mean, permutation_type="samples").pvalue
    assert sign_flip_p(differences, SETTINGS) == pytest.approx(expected)
    assert sign_flip_p(np.ones(30), SETTINGS) == 1 / 101
