import numpy as np
import polars as pl
import pytest
from support import PARAMS, made_up_protein, substitutions

from spectralbio.execution.parts import substitution_frame
from spectralbio.study.beyond.fair import (
    against_baseline,
    contrast_repair,
    revisit_flagship,
    substitution_costs,
)
from spectralbio.study.paper.pool import contrast_pool
from spectralbio.study.paper.screen import chance_discoveries, screen_regimes
from spectralbio.variants import parse_substitution

SETTINGS = PARAMS.statistics.model_copy(
    update={"resamples": 200, "permutations": 200, "repeats": 1}
)


@pytest.fixture(scope="module")
def table():
    """Covariance tells the label and nothing else does."""
    rng, changes = np.random.default_rng(0), substitutions(made_up_protein(200), 600)
    rows = substitution_frame(list(map(parse_substitution, changes)))
    label = rng.integers(0, 2, 600)
    return rows.with_columns(
        pl.Series("variant", changes),
        pl.Series("gene", ["A", "B", "C"] * 200),
        **{name: rng.normal(size=600) for name in ("ll_proper", "esm1v", "score", "noise")},
        label=label,
        frob_dist=3 * label + rng.normal(size=600),
        length=200,
        rank=1,
    )


def test_covariance_and_a_useless_rival_are_told_apart(table):
    tests = against_baseline(table, "score", {"rival": "noise"}, 0.55, SETTINGS)
    gains = [test.by_residue.gain.value for test in tests.genes.values()]
    assert tests.pooled["covariance"].value == pytest.approx(np.mean(gains))
    assert [tests.pooled[name].sign for name in ("covariance", "rival")] == [
        "positive",
        "ambiguous",
    ]
    assert [test.q for test in tests.genes.values()] == pytest.approx([2 / 201] * 3)


def test_a_rival_is_paired_with_covariance_at_its_own_weight(table):
    rivals = {"twin": "frob_dist", "useless": "noise"}
    same = against_baseline(table, "score", rivals, 0.55, SETTINGS).over_covariance
    assert (same["twin"].low, same["twin"].high, same["useless"].sign) == (0, 0, "negative")
    light = against_baseline(table, "score", rivals, 0.55, SETTINGS, rival_alpha=0.05)
    assert light.over_covariance["twin"].sign == "negative"


def test_start_loss_rows_are_left_out(table):
    rows = table.with_columns(position=pl.when(pl.int_range(600) < 7).then(1).otherwise("position"))
    found = revisit_flagship(rows, 0.55, SETTINGS)
    assert found.start_loss_variants == 7
    assert (
        found.without_start_loss == revisit_flagship(table[7:], 0.55, SETTINGS).without_start_loss
    )


def test_shuffled_labels_pass_fewer_regimes_than_a_real_signal(table):
    screening = screen_regimes(table, table, PARAMS.screen)
    chance = chance_discoveries(screening, PARAMS.screen, SETTINGS)
    assert chance.passing > 100
    assert 0 < chance.false_discovery_rate < 0.5

    pool = contrast_pool(screening, "to_basic__AND__high_disagreement_q75", PARAMS.screen.pool)
    candidates = pool.filter(role="candidate")["variant"]
    assert len(candidates) == PARAMS.screen.pool.rescued
    assert not candidates.str.contains("[KRH]$").any()


def test_repair_on_one_scale():
    def pool(large):
        roles = ["candidate"] * 6 + ["control"] * 6
        shifts = {"small": [2.0] * 6 + [1.0] * 6, "large": [large] * 6 + [10.0] * 6}
        return pl.DataFrame({"gene": "A", "role": roles, **shifts})

    found = contrast_repair(pool(5.0), pool(20.0), SETTINGS)
    assert (found.regime.small, found.regime.large) == pytest.approx((np.log(2), -np.log(2)))
    assert (found.regime.p, found.contrast.p) == (2 / 64, 1)
    assert found.p < 0.02


def test_a_conservative_change_costs_less():
    changes = pl.DataFrame({"wild_type": ["I", "W"], "mutant": ["V", "D"]})
    assert substitution_costs(changes).to_list() == [-3, 4]
