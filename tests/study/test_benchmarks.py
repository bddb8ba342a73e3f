import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from support import PARAMS

from spectralbio.errors import SpectralBioError
from spectralbio.scoring import percentiles
from spectralbio.study.beyond.default_score import score_quantiles
from spectralbio.study.beyond.judging import judge
from spectralbio.study.beyond.scalings import rescaled, try_scalings
from spectralbio.study.inputs.benchmarks import assay_measurements, clinical_labels, split_of

SETTINGS = PARAMS.statistics


def test_the_split_is_the_parity_of_the_first_byte():
    # The SHA-256 of "a" starts with ca, and that of "3" with 4e; of "1" with 6b.
    assert [split_of(name) for name in ("a", "3", "1")] == ["tune", "tune", "test"]


def test_clinical_labels_are_distinct_and_fit_their_sequences(inputs):
    rows = clinical_labels(inputs)
    assert not rows["gene", "variant"].is_duplicated().any()
    assert all(s[p - 1] == v[0] for s, p, v in rows["sequence", "position", "variant"].rows())
    assert "EXT1" in rows["gene"]
    assert "MECP2" not in rows["gene"]  # numbered on another isoform


def test_an_assay_has_its_own_sequence_and_higher_is_damaging(inputs):
    rows = assay_measurements(inputs, "P53_HUMAN_Giacomelli_2018_WT_Nutlin")
    assert rows["sequence"][0][71] == "R"
    assert rows.filter(variant="R175H")["outcome"].item() > rows["outcome"].median()
    with pytest.raises(SpectralBioError, match="not pinned"):
        assay_measurements(inputs, "NO_SUCH")


def test_labels_are_judged_by_auc_and_measurements_by_rank_correlation():
    a, b, measured = np.random.default_rng(0).normal(size=(3, 80))
    outcome = np.r_[measured[:40] > 0, measured[40:]]
    table = pl.DataFrame({"name": ["G"] * 40 + ["S"] * 40, "outcome": outcome, "a": a, "b": b})
    found = judge(table, {"old": "a", "new": "b"}, SETTINGS)
    assert found.each["G"]["new"] == pytest.approx(roc_auc_score(outcome[:40], b[:40]))
    assert found.each["S"]["old"] == pytest.approx(spearmanr(outcome[40:], a[40:])[0])
    gains = sorted(one["new"] - one["old"] for one in found.each.values())
    assert [found.gain.low, found.gain.high] == pytest.approx(gains)


def test_the_form_that_carries_the_signal_wins_and_a_stronger_rival_stays_a_rival():
    rng = np.random.default_rng(0)
    label, (frob, norm, distance) = rng.integers(0, 2, 300), rng.lognormal(size=(3, 300, 4))
    frob[:, -1] *= np.exp(2 * label)
    distance[:, -1] *= np.exp(4 * label)
    names = {"gene": ["A", "B", "C"] * 100, "variant": "K2A"}
    features = pl.DataFrame(names | {"frob_dist": frob, "cov_norm": norm, "hidden_dist": distance})
    table = rescaled(features).with_columns(outcome=1.0 * label, score=rng.normal(size=300))
    trials = try_scalings(table, SETTINGS)
    assert trials.best == "log_last_layer_shift"
    assert trials.rival.gain.value > trials.scalings[trials.best].gain.value
    assert trials.scalings[trials.best].gain.low > 0.2


def test_percentiles_invert_the_quantiles_and_stop_at_the_ends():
    table = pl.DataFrame({"outcome": [0.0] * 11 + [1.0] * 11, "score": [*range(11), *range(5, 16)]})
    benign, pathogenic = percentiles.percentiles(
        pl.Series([-3, 6.05, 99], strict=False), "w", score_quantiles(table, "w")
    )
    assert (benign.to_list(), pathogenic.to_list()) == ([0, 60.5, 100], [0, 10.5, 100])
