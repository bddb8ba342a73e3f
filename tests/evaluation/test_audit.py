import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from support import SEQUENCE, substitutions

from spectralbio import SpectralBioError, audit, scan, score

ATTACK = "<img src=x onerror=alert(1)></script>"


@pytest.fixture
def table(fasta, tiny):
    """Variants with their covariance, so that an outcome can be planted on it."""
    scored = score(substitutions(SEQUENCE, 120), fasta=fasta, model=tiny, protocol="paper")
    return scored.select("variant", signal="frob_dist")


def labelled(table):
    return table.select("variant", label=(pl.col("signal") > pl.median("signal")).cast(int))


def test_a_planted_signal_is_found(table, fasta, tiny, tmp_path, open_page):
    rows = pl.concat(
        [
            labelled(table).cast(str),
            pl.DataFrame({"variant": ["M1V", "K2W"], "label": ["1", ATTACK]}),
        ]
    )
    result = audit(rows, fasta=fasta, model=tiny, out=tmp_path)
    found, scores = result.proteins["DEMO"], result.scores.drop_nulls("outcome")
    assert "improves window likelihood" in found.verdict
    assert "improves long-context likelihood" in found.verdict
    assert found.findings.baselines["window"].meets_promotion_rule
    for column, estimate in found.findings.scores.items():
        assert estimate.value == pytest.approx(roc_auc_score(scores["outcome"], scores[column]))
    assert result.scores["status"][-2:].to_list() == ["start-loss", "ok"]
    assert result.scores["pair"][-1] is not None
    saved = json.loads((tmp_path / "metrics.json").read_text())
    assert saved["proteins"]["DEMO"]["verdict"] == found.verdict

    for width in (1100, 390):
        page = open_page(tmp_path / "report.html", width)
        assert page.inner_text(".verdict") == found.verdict
        assert ATTACK in page.inner_text(".notice")
        assert (page.locator("svg").count(), page.locator("img").count()) == (4, 0)


def test_noise_is_not_called_a_gain_and_row_order_does_not_matter(table, fasta, tiny):
    rows = table.select("variant", label=np.random.default_rng(0).integers(0, 2, 120))
    found = audit(rows, fasta=fasta, model=tiny).proteins["DEMO"]
    assert "improves" not in found.verdict
    assert audit(rows.reverse(), fasta=fasta, model=tiny).proteins["DEMO"] == found


def test_measurements_give_one_answer_whichever_way_they_run(
    table, fasta, tiny, tmp_path, open_page
):
    damage = score(table, fasta=fasta, model=tiny).select("variant", measurement="score")
    damage = damage.with_columns(pl.col("measurement") + np.random.default_rng(0).normal(0, 1, 120))
    up = audit(damage, fasta=fasta, model=tiny, out=tmp_path).proteins["DEMO"]
    down = audit(damage.with_columns(-pl.col("measurement")), fasta=fasta, model=tiny).proteins[
        "DEMO"
    ]
    assert (up.findings.higher_is, down.findings.higher_is) == ("damaging", "fit")
    assert up.verdict == down.verdict
    assert "Spearman" in open_page(tmp_path / "report.html").inner_text(".verdict")

    noise = table.select("variant", measurement=np.random.default_rng(0).normal(size=120))
    assert "--higher-is" in audit(noise, fasta=fasta, model=tiny).proteins["DEMO"].note
    assert audit(noise, fasta=fasta, model=tiny, higher_is="fit").proteins["DEMO"].verdict


def test_too_few_labels_give_no_verdict_and_opposite_ones_cancel(fasta, tiny, tmp_path, open_page):
    rows = pl.DataFrame(
        {"variant": ["K2A", "K2A", "T3P", "T3P", "A4G"], "label": [1, 0, 1, 1, None]}
    )
    result = audit(rows, fasta=fasta, model=tiny, out=tmp_path)
    assert result.proteins["DEMO"].verdict is None
    assert result.scores["score"].count() == 5
    text = open_page(tmp_path / "report.html").inner_text("main")
    assert "too few labels (1 pathogenic, 0 benign)" in text
    assert "1 substitution(s) with opposite labels" in text


def test_a_region_is_inclusive_and_checked(fasta, tiny):
    assert set(scan(fasta, region=(10, 12), model=tiny)["position"]) == {10, 11, 12}
    with pytest.raises(SpectralBioError, match=r"not within DEMO \(1-70\)"):
        scan(fasta, region=(60, 71), model=tiny)


def test_an_overlay_with_blank_and_other_genes_does_not_stop_the_scan(fasta, tiny, tmp_path):
    mine = ["DEMO:K2A", "OTHER:K2A", "T3P"]
    result = scan(fasta, region=(2, 3), model=tiny, variants=mine, out=tmp_path)
    assert result["score"].count() == 2 * 19
    assert "no gene given" in (tmp_path / "report.html").read_text()
