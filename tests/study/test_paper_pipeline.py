"""The committed study, as a researcher meets it in a fresh clone."""

import json
import os
import shutil

import polars as pl
import pytest
from repository import Repository, stages_run
from support import PARAMS, ROOT

from spectralbio.features.store import drifted_columns, read_features, write_features
from spectralbio.files import PACKAGE_DATA, read_json
from spectralbio.study.features.covariance import changes_of
from spectralbio.study.features.likelihoods import Scored
from spectralbio.study.spot_check import draw_samples

pytestmark = pytest.mark.slow
ANALYSES = {
    "anchor",
    "augmentation",
    "panel",
    "candidate",
    "sweep",
    "strata",
    "fair",
    "drift",
    "properties",
}
SUMMARIES = {"claims", "headlines", "release", "report"}


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory, inputs):
    """Pulled and reproduced with the results deleted first, and with no way to load a model."""
    blocked = tmp_path_factory.mktemp("blocked")
    (blocked / "torch.py").write_text("raise ImportError('this stage must not need torch')")
    env = {
        "SPECTRALBIO_MIRROR": str(inputs),
        "SPECTRALBIO_CACHE": str(blocked / "cache"),
        "PYTHONPATH": os.pathsep.join([str(blocked), str(ROOT / "src")]),
    }
    clone = Repository(tmp_path_factory.mktemp("clone"), env)
    clone.do("dvc pull")
    shutil.rmtree(clone.path / "reports")
    clone.log = clone.do("dvc repro")
    return clone


@pytest.fixture
def clone(rebuilt, tmp_path):
    copy = Repository.__new__(Repository)
    copy.path, copy.env = shutil.copytree(rebuilt.path, tmp_path / "clone"), dict(rebuilt.env)
    return copy


def from_weights(clone):
    tables = clone.path.glob("data/features/*/*.parquet")
    return {path for path in tables if not path.name.startswith("homologs")}


def test_every_analysis_reruns_and_the_lock_is_current(rebuilt):
    ran = stages_run(rebuilt.log)
    assert (
        ran
        >= ANALYSES
        | {"screen", "repair", "benchmarks", "train", "calibrated", "default_score"}
        | {"train_indels", "indels"}
        | SUMMARIES
    )
    assert not any(stage.startswith("features") for stage in ran)
    assert rebuilt.do("git status --short") == "", "dvc.lock or reports/ is stale: run dvc repro"


def test_the_table_of_genes_agrees_with_the_stages_that_judge_them(rebuilt):
    genes = pl.read_csv(rebuilt.path / "reports/genes.tsv", separator="\t")
    panel, calibrated = (
        read_json(rebuilt.path / f"reports/metrics/{name}.json")["recomputed"]
        for name in ("panel", "calibrated")
    )
    assert genes["gene"].n_unique() == genes.height == 172
    assert dict(genes.filter(set="panel")["verdict"].value_counts().rows()) == panel["verdicts"]
    test = calibrated["650M"]["sets"]["test"]["all"]["scores"]["sequence + Swiss-Prot + mammals"]
    assert genes.filter(set="test")["calibrated_auc"].mean() == pytest.approx(test["mean"], 1e-4)


def test_the_bundles_verify_and_the_plots_show(rebuilt, tmp_path):
    for gene in ("tp53", "brca2"):
        assert "ok  metrics" in rebuilt.do(f"spectralbio verify reports/release/{gene}")
    summary = read_json(rebuilt.path / "reports/release/tp53/summary.json")
    assert summary["pair_auc_unrounded"] == 0.749751552795031
    rebuilt.do(f"dvc plots show -o {tmp_path}")
    assert "ROC curve of the pair" in (tmp_path / "index.html").read_text()


def test_alpha_and_layers_need_no_model(clone):
    clone.set(score={"alpha": 0.3, "layers": "last8"})
    assert stages_run(clone.do("dvc repro")) == ANALYSES | SUMMARIES
    assert "score.alpha" in clone.do("dvc params diff")
    moved = clone.do("dvc metrics diff")
    assert "anchor.pair_auc" in moved
    assert len(moved.splitlines()) < 40
    ledger = read_json(clone.path / "reports/claims.json")
    assert ledger["changed_parameters"] == ["score.alpha: 0.55 → 0.3", "score.layers: all → last8"]
    page = (clone.path / "reports/index.html").read_text()
    assert "no longer the paper's" in page
    assert "α = 0.55" not in page


def test_the_radius_reruns_features_but_not_the_sweeps(clone):
    clone.set(features={"radius": 20})
    stale = set(json.loads(clone.do("dvc status --json")))
    assert {"features_panel", "features_anchor"} <= stale
    assert not {"features_sweep", "cohorts"} & stale


def test_the_store_matches_the_weights_and_drift_is_caught(clone, weights):
    weights("150M")
    weights("650M")
    del clone.env["PYTHONPATH"]
    log = clone.do("spectralbio-stage spot-check")
    assert log.count("rows match") == len(from_weights(clone))
    assert "rescored" in clone.do("spectralbio verify reports/release/brca2 --live 2")
    path = clone.path / "data/features/panel/panel.parquet"
    write_features(path, read_features(path).with_columns(pl.col("frob_dist") * 1.01))
    assert "frob_dist in data/features/panel" in clone.fail("spectralbio-stage spot-check --rows 1")


def test_the_spot_checks_rows_would_show_an_error_of_one_percent(rebuilt, monkeypatch):
    monkeypatch.chdir(rebuilt.path)
    samples = {sample.path: sample for sample in draw_samples(PARAMS, 3)}
    assert {rebuilt.path / path for path in samples} == from_weights(rebuilt)
    for path, sample in samples.items():
        stored, rounded = sample.features, sample.rounded
        for name in stored.columns:
            column = pl.col(name)
            wrong = stored.with_columns(column * 1.01)
            if path.parent.name == "indels":  # a term can be near zero, which no factor moves
                wrong = stored.with_columns(column + 0.01 * column.abs().clip(1))
            assert drifted_columns(wrong, stored, rounded) == [name]
    for sequence, change in changes_of(samples[Scored.PANEL.path].rows, Scored.PANEL.sequences):
        assert 0 < len(sequence) - PARAMS.likelihood.tile < change.start <= PARAMS.likelihood.tile


def test_the_spot_check_needs_every_table(clone):
    (clone.path / "data/features/sweep/650M_80.parquet").unlink()
    assert "650M_80.parquet is missing" in clone.fail("spectralbio-stage spot-check")


def test_the_package_ships_the_default_score_that_the_stage_wrote():
    assert read_json(PACKAGE_DATA / "default_score.json") == read_json(
        ROOT / "reports/default_score.json"
    )


def test_masking_one_residue_at_a_time_gives_proteingyms_correlations(rebuilt):
    found = rebuilt.metrics("benchmarks")
    ours = found["recomputed"]["one_at_a_time"]["each"]
    assert len(ours) == 3
    for assay, correlations in ours.items():
        published = found["quoted"]["each"][assay]["esm2_650m"]
        assert correlations["masked"] == pytest.approx(published, abs=0.01)


def test_the_store_is_small_and_holds_only_our_features():
    objects = [path for path in (ROOT / "data/store").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in objects) < 40_000_000
    for path in (path for path in objects if path.suffix != ".dir"):
        if path.read_bytes().startswith(b"{"):
            assert set(read_json(path)) == {"identities", "probe", "combiners"}
        else:
            assert not {"label", "outcome", "sequence", "esm1v"} & set(read_features(path).columns)
