import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr
from support import PARAMS, made_up_protein

from spectralbio.stats.partial import partial_spearman
from spectralbio.study.beyond.gene_table import BASELINES, PROPERTIES, low_complexity_share
from spectralbio.study.beyond.properties import relate


def test_the_partial_correlation_is_the_textbooks():
    x, y, z = np.random.default_rng(0).normal(size=(3, 60)).cumsum(0)[::-1]
    (_, xy, xz), (_, _, yz), _ = spearmanr([x, y, z], axis=1).statistic
    estimate, p = partial_spearman(np.column_stack([x, y, z]), PARAMS.statistics)
    assert estimate.value == pytest.approx((xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2)))
    assert (estimate.sign, p < 0.01) == ("positive", True)


def test_only_a_relation_beyond_the_baseline_that_holds_on_the_test_genes_is_confirmed():
    rng, is_test = np.random.default_rng(0), np.arange(300) % 2 == 1
    figures = [f"{name}_{one}" for name in BASELINES for one in ("auc", "gain", "blosum_gain")]
    genes = {name: rng.normal(size=300) for name in (*PROPERTIES, *figures)}
    genes["context_gain"] -= genes["window_auc"]
    genes["window_gain"] += genes["length"] - genes["window_auc"]
    genes["calibrated_gain"] += np.where(is_test, -1, 1) * genes["homolog_depth"]
    table = pl.DataFrame(genes | {"set": np.where(is_test, "test", "tune")})
    relations = relate(table, PARAMS.statistics)
    assert len(relations) == 21
    assert [(one.property, one.baseline) for one in relations if one.confirmed] == [
        ("length", "window")
    ]
    assert {one.property for one in relations if one.q < 0.05} >= {"length", "homolog_depth"}
    assert relate(table.head(30), PARAMS.statistics) == []


def test_low_complexity_is_the_share_of_repetitive_windows():
    assert low_complexity_share("QP" * 50 + made_up_protein(100)) == pytest.approx(0.5, abs=0.03)
