"""The default score through the API: with a made-up combiner on the tiny model, and as shipped."""

import logging

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from reference_files import made_up_mammals, substituted, write_swissprot, write_ucsc
from support import EXAMPLE, SEQUENCE, made_up_protein, substitutions

import spectralbio
from spectralbio.reference.local.install import install
from spectralbio.scoring import methods
from spectralbio.scoring.calibrated.combiner import Level


def install_homologs(folder, *, mammals=True, swissprot=True):
    folder.mkdir()
    if mammals:
        write_ucsc(folder, {SEQUENCE: dict.fromkeys(made_up_mammals(SEQUENCE), SEQUENCE)})
    if swissprot:
        relative = substituted(SEQUENCE, [30, 50])
        write_swissprot(folder, [SEQUENCE, f"{relative[:4]}W{relative[5:]}", made_up_protein(90)])
    install(folder)


def test_without_a_reference_it_says_once_what_that_would_add(trained, fasta, caplog):
    caplog.set_level(logging.INFO, "spectralbio")
    variants = substitutions(SEQUENCE, 40)
    table = spectralbio.score([*variants, "K2*"], fasta=fasta, **trained)
    assert caplog.text.count("reference install") == 1
    assert "from 0.600 to 0.700" in caplog.text
    assert table.row(-1, named=True)["acmg"] is None
    table = table.head(-1)
    assert set(table["evidence"]) == {"sequence"}
    assert table["score"].is_between(0, 1, "none").all()
    expected = [2 if score >= 0.7 else -1 if score <= 0.3 else 0 for score in table["score"]]
    assert table["acmg_points"].to_list() == expected
    assert dict(table["acmg_points", "acmg"].rows()) == {
        -1: "BP4 supporting",
        0: "indeterminate",
        2: "PP3 moderate",
    }

    before = spectralbio.score(variants, fasta=fasta, protocol="likelihood", **trained)
    kept = table.drop("score").rename({"likelihood": "score"}).select(before.columns)
    assert_frame_equal(kept, before, abs_tol=1e-4)


@pytest.mark.parametrize(
    ("mammals", "swissprot", "level"),
    [(True, False, Level.MAMMALS), (False, True, Level.SWISSPROT), (True, True, Level.BOTH)],
)
def test_it_uses_the_homologs_that_are_installed(
    trained, fasta, tmp_path, mammals, swissprot, level
):
    alone = spectralbio.score(["Y5W", "Y5C"], fasta=fasta, **trained)
    install_homologs(tmp_path / "files", mammals=mammals, swissprot=swissprot)
    table = spectralbio.score(["Y5W", "Y5C"], fasta=fasta, **trained)
    assert table["evidence"].to_list() == [level, level]
    assert (table["score"][0] < alone["score"][0] - 0.01) == swissprot
    assert ("W is in 1 of 1 homolog and Y in none" in table["reason"][0]) == swissprot
    assert ("invariant in" in table["reason"][1]) == mammals


def test_a_protein_that_the_reference_lacks_scores_as_without_one(trained, tmp_path):
    sequence = made_up_protein(80, seed=5)
    (fasta := tmp_path / "other.fasta").write_text(f">OTHER\n{sequence}\n")
    alone = spectralbio.scan(fasta, **trained)
    install_homologs(tmp_path / "files")
    columns = ["score", "evidence", "reason"]
    assert_frame_equal(spectralbio.scan(fasta, **trained)[columns], alone[columns])


def test_a_score_does_not_depend_on_the_other_rows_or_tiles(trained, tmp_path):
    sequence = made_up_protein(2500).replace("W", "U", 1)
    (fasta := tmp_path / "long.fasta").write_text(f">LONG\n{sequence}\n")
    every = spectralbio.scan(fasta, **trained).drop_nulls("score")
    for row in every.filter(pl.col("position").is_in([3, 900, 2500]), mutant="K").iter_rows(
        named=True
    ):
        alone = spectralbio.score([row["variant"]], fasta=fasta, **trained)
        assert alone["score"][0] == pytest.approx(row["score"], abs=1e-6)


def test_parts_of_another_reference_are_not_reused(trained, fasta, tmp_path):
    parts = spectralbio.scan_all(fasta, out=tmp_path / "all", **trained).collect()
    scan = spectralbio.scan(fasta, **trained).drop_nulls("score")
    assert_frame_equal(parts["variant", "score", "reason"], scan["variant", "score", "reason"])
    install_homologs(tmp_path / "files")
    with pytest.raises(spectralbio.SpectralBioError, match="another job"):
        spectralbio.scan_all(fasta, out=tmp_path / "all", **trained)


def test_a_model_without_a_combiner_gets_exact_likelihood_and_is_told(tiny):
    method = methods.choose_method(None, tiny, None)
    assert (method.protocol.name, method.model.precision) == ("likelihood", "exact")
    assert "trained for 650M and 150M" in method.note
    with pytest.raises(spectralbio.SpectralBioError, match="--protocol likelihood"):
        methods.choose_method("calibrated", tiny, None)


def test_only_the_calibrated_score_is_fast_by_default():
    names = (None, "likelihood", "masked", "paper", "paper-frozen")
    chosen = [methods.choose_method(name, None, None) for name in names]
    assert [one.model.precision for one in chosen] == ["fast", *["exact"] * 4]
    assert (chosen[0].protocol.name, chosen[0].model.name) == ("calibrated", "650M")


@pytest.mark.slow
def test_the_shipped_score_tells_known_variants_apart_in_either_precision(weights):
    options = {"model": str(weights("150M"))}  # a local copy is known by its content
    fast, exact = (
        spectralbio.scan(EXAMPLE / "TP53.fasta", precision=precision, **options).drop_nulls("score")
        for precision in (None, "exact")
    )
    assert (fast["score"] - exact["score"]).abs().quantile(0.99) < 0.02
    points = dict(exact["variant", "acmg_points"].rows())
    assert min(points["R175H"], points["R273C"]) > 0 > points["P72R"]
