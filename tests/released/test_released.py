"""The files in 0.1.0/ were written by commit 11913c3 with the 8M model. Never rewrite them."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import SEQUENCE

import spectralbio
from spectralbio.execution.parts import PART_NAMES, Scorer, listed_parts, read_part
from spectralbio.features.model import Model
from spectralbio.features.store import read_features
from spectralbio.features.windows import Span
from spectralbio.files import read_json
from spectralbio.scoring.protocols import zero_shot_protocols
from spectralbio.variants import Protein, parse_substitution

RELEASED = Path(__file__).parent / "0.1.0"
FASTA = RELEASED / "short.fasta"


@pytest.fixture
def no_weights(monkeypatch):
    monkeypatch.setattr(Model, "engine", lambda *_: pytest.fail("it was recomputed"))


@pytest.mark.parametrize("protocol", ["likelihood", "paper"])
def test_cache_entries_give_the_same_scores(protocol, no_weights, tmp_path, monkeypatch):
    monkeypatch.setenv(
        "SPECTRALBIO_CACHE", str(shutil.copytree(RELEASED / "cache", tmp_path / "c"))
    )
    now = spectralbio.score(["K2A", "T3P"], fasta=FASTA, model="8M", protocol=protocol)
    then = pl.read_csv(RELEASED / f"{protocol}.tsv", separator="\t")
    assert_frame_equal(now.select(then.columns), then, check_dtypes=False)


def test_a_feature_table_opens_under_the_same_keys():
    table, model = read_features(RELEASED / "features.parquet"), Model("8M")
    edits = map(parse_substitution, table["variant"])
    windows = [Span(5, 5).window(SEQUENCE, edit.start, edit.alternate) for edit in edits]
    assert table["key"].to_list() == list(map(model.key, windows))
    assert table["frob_dist"].to_numpy().shape == (2, 6)


@pytest.mark.parametrize("protocol", ["likelihood", "paper"])
def test_a_scans_parts_are_kept(protocol, no_weights, tmp_path):
    folder = shutil.copytree(RELEASED / f"parts-{protocol}", tmp_path / "parts")
    then = pl.read_parquet(list(folder.glob(PART_NAMES)))
    now = spectralbio.scan_all(FASTA, out=folder, model="8M", protocol=protocol).collect()
    assert_frame_equal(now.select(then.columns), then)


@pytest.mark.parametrize("variants", [["K2A"], ["K2A", "T3P"]])
def test_a_lists_parts_are_found(variants):
    protocol = zero_shot_protocols()["likelihood"]
    parts = listed_parts(Protein("SHORT", "MKTAYI"), map(parse_substitution, variants), protocol)
    (path,) = Scorer(protocol, Model("8M")).files(RELEASED / "parts-listed", parts)
    assert read_part(path)["variant"].to_list() == variants


def test_a_bundle_verifies():
    assert "metrics" in spectralbio.verify(RELEASED / "bundle")


def assert_holds(now, then):
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, float):
        assert np.isclose(now, then, atol=1e-3)
    elif isinstance(then, list):
        assert len(now) == len(then)
    else:
        assert now == then


def test_an_audit_still_writes_every_released_metric(weights, tmp_path):
    weights("8M")
    bundle = RELEASED / "bundle"
    spectralbio.audit(
        bundle / "variants.tsv", fasta=bundle / "sequence.fasta", model="8M", out=tmp_path
    )
    assert_holds(read_json(tmp_path / "metrics.json"), read_json(RELEASED / "audit_metrics.json"))
