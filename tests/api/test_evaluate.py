import json
import shutil
import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from python_calamine import CalamineWorkbook
from reference_files import made_up_gene, write_mane
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from support import EXAMPLE, ROOT, SEQUENCE, substitutions, succeed, uniprot_entry

from spectralbio import SpectralBioError, evaluate, scan, score
from spectralbio.api.reference import install_reference
from spectralbio.constants import default_score
from spectralbio.evaluation.regions import stretches
from spectralbio.evaluation.shortlist import shortlist
from spectralbio.features.model import Model

POSITION = pl.col("variant").str.extract(r"\d+", 0).cast(int)


@pytest.fixture
def scored(fasta, tiny):
    return score(substitutions(SEQUENCE, 300), fasta=fasta, model=tiny).select(
        "variant", own="score"
    )


@pytest.fixture
def labelled(scored):
    """The labels follow the score up to residue 35, and run against it from there on."""
    is_high = pl.col("own") > pl.median("own")
    return scored.select("variant", label=(is_high == (POSITION <= 35)).cast(int))


def regions_of(result, name="DEMO"):
    return {region.name: region for region in result.proteins[name].findings.regions}


def test_the_page_says_where_the_score_fails(labelled, fasta, tiny, tmp_path):
    labelled.write_csv(tmp_path / "mine.csv")
    (tmp_path / "d.txt").write_text("head\t1\t20\nhead\t21\t35\nspeck\t2\t2\n")
    options = {"fasta": fasta, "model": tiny, "domains": tmp_path / "d.txt"}
    result = evaluate(tmp_path / "mine.csv", out=tmp_path / "out", **options)
    found, regions = result.proteins["DEMO"], regions_of(result)
    auc = roc_auc_score(labelled["label"], result.scores["score"])
    for words in (f"AUC {auc:.3f} (95% interval", "'label' of mine.csv", "not in our training"):
        assert words in found.verdict
    assert {name: (r.score and r.score.value, r.trust) for name, r in regions.items()} == {
        "head": (1, "holds"),
        "speck": (None, "too few to tell"),
        "all domains together": (1, "holds"),
        "outside the domains": (0, "do not trust"),
    }
    assert found.caution.startswith("Do not trust the score outside the domains (AUC 0.000).")
    saved = json.loads((tmp_path / "out/metrics.json").read_text())
    assert saved["proteins"]["DEMO"]["verdict"] == found.verdict
    assert (list(saved["sequences"]), saved["reference"]) == (["DEMO"], "none")
    assert evaluate(labelled.reverse(), **options).proteins["DEMO"].findings == found.findings


def test_it_makes_the_passes_and_the_scores_of_score(labelled, fasta, tiny, tmp_path, monkeypatch):
    expected = score(labelled, fasta=fasta, model=tiny)
    monkeypatch.setattr(Model, "engine", lambda *_: pytest.fail("a pass that score did not make"))
    result = evaluate(labelled, fasta=fasta, model=tiny, out=tmp_path)
    assert_frame_equal(result.scores.drop("region", "outcome"), expected)


def test_repeating_a_residues_story_does_not_narrow_the_interval(fasta, tiny):
    every = scan(fasta, model=tiny).drop_nulls("score")
    rows = every.select("variant", label=pl.col("position") % 2)
    found = evaluate(rows, fasta=fasta, model=tiny).proteins["DEMO"].findings.score
    draws = np.random.default_rng(0).integers(0, rows.height, (60, rows.height))
    by_variant = [roc_auc_score(rows["label"][d], every["score"][d]) for d in draws]
    assert found.high - found.low > 1.5 * 3.92 * np.std(by_variant)


def test_measurements_run_either_way_and_show_the_odd_site(scored, fasta, tiny):
    top = scored.group_by(at=POSITION).agg(pl.mean("own")).sort("own")["at"][-1]
    rows = scored.select(
        "variant", fitness=pl.when(top == POSITION).then(99).otherwise(-pl.col("own"))
    )
    found = evaluate(rows, fasta=fasta, model=tiny).proteins["DEMO"].findings
    assert (found.metric, found.higher_is) == ("Spearman", "fit")
    assert found.score.value == pytest.approx(-spearmanr(rows["fitness"], scored["own"])[0])
    assert found.discordant_sites[5].site == f"{SEQUENCE[top - 1]}{top}"
    wrong = evaluate(rows, fasta=fasta, model=tiny, higher_is="damaging").proteins["DEMO"]
    assert wrong.findings.trust == "do not trust"
    noise = rows.with_columns(fitness=np.random.default_rng(0).normal(size=300))
    assert "either direction" in evaluate(noise, fasta=fasta, model=tiny).proteins["DEMO"].verdict


def test_predictors_are_compared_on_the_rows_that_both_have(labelled, scored, fasta, tiny):
    rows = labelled.with_columns(
        sift=pl.when(POSITION > 20).then(0.9 - 0.8 * pl.col("label")),
        score=scored["own"],
        rare=pl.when(POSITION == 5).then(0.5),
    )
    result = evaluate(rows, fasta=fasta, model=tiny, compare=["SIFT", "score", "rare"])
    sift, same, rare = result.proteins["DEMO"].findings.compared
    shared = result.scores.drop_nulls("sift")
    assert (sift.theirs.value, sift.higher_is, sift.gain.sign) == (1, "fit", "negative")
    assert sift.counts["with_outcome"] == shared.height < 300
    assert sift.ours.value == pytest.approx(roc_auc_score(shared["label"], shared["score"]))
    assert same.ours.value == result.proteins["DEMO"].findings.score.value
    assert "too few labels" in rare.note


def test_the_shortlist_ranks_each_unlabelled_variant_once(tmp_path, tiny):
    (fasta := tmp_path / "p.fasta").write_text(f">=1+1\n{SEQUENCE}\n")
    variants = ["K2A", "K2W", "p.Lys2Trp", "T3P", "T3P", "A4G", "K2*", "K2C"]
    rows = pl.DataFrame({"variant": variants, "label": [1, None, None, 0, None, None, None, 0]})
    result = evaluate(rows, fasta=fasta, model=tiny, out=tmp_path)
    assert "too few labels" in result.proteins["=1+1"].verdict
    assert result.scores.height == 8
    listed = result.shortlist
    assert listed["score"].is_sorted(descending=True)
    assert set(listed["variant", "same_residue", "rows_in_scores"].rows()) == {
        ("K2W", "K2A pathogenic; K2C benign", "2, 3"),
        ("A4G", None, "6"),
    }
    sheet = CalamineWorkbook.from_path(tmp_path / "shortlist.xlsx").get_sheet_by_name(
        "shortlist", load_merged_cells=False
    )
    titles, first, _ = sheet.to_python()
    assert titles == listed.columns
    assert first[:4] == [1, "=1+1", listed["variant"][0], pytest.approx(listed["score"][0])]


def test_a_change_near_a_splice_site_speaks_for_its_substitution():
    ours = pl.DataFrame({"near_splice_site": [False, True, None], "acmg_points": [-2, 0, -2]})
    ours = ours.with_columns(gene=pl.lit("G"), variant=pl.lit("K2A"), score=0.1, outcome=None)
    context = pl.DataFrame({"trust_in_region": ["holds"], "same_residue": [""]})
    listed = shortlist(ours, pl.Series([0, 0, 0]), context)
    assert listed["near_splice_site", "acmg_points"].rows() == [(True, 0)]


def test_stretches_follow_the_sites_and_stop_where_nothing_is_known():
    rows = pl.DataFrame({"position": [*range(1, 301), 900]})
    rows = rows.with_columns(ll_site=pl.col("position").is_between(101, 200) * 5.0)
    assert [tuple(span) for span in stretches(rows).spans] == [
        ("more tolerant", 1, pytest.approx(100, abs=2)),
        ("more constrained", pytest.approx(101, abs=2), pytest.approx(200, abs=2)),
        ("more tolerant", pytest.approx(201, abs=2), 300),
        ("more tolerant", 900, 900),
    ]


def test_uniprot_is_asked_for_domains_only_if_it_gave_the_sequence(labelled, fasta, tiny, services):
    features = [("Lobe 1", 2, 10), ("Lobe 2", 20, 35)]
    services.entries = [uniprot_entry("P12345", "DEMO", SEQUENCE, features=features)]
    alone = evaluate(labelled, fasta=fasta, model=tiny)
    assert set(regions_of(alone)) == {"more constrained", "more tolerant"}
    assert not services.requests
    assert regions_of(evaluate(labelled, gene="DEMO", model=tiny))["Lobe"].spans == [
        (2, 10),
        (20, 35),
    ]


def test_with_mane_nothing_is_sent_and_splice_sites_are_flagged(labelled, tiny, services, tmp_path):
    write_mane(tmp_path / "source", [made_up_gene("DEMO", SEQUENCE)])
    label = install_reference(tmp_path / "source")
    rows = labelled.with_columns(label=pl.when(pl.int_range(300) % 2 == 0).then("label"))
    result = evaluate(rows, gene="DEMO", model=tiny, out=tmp_path)
    assert not services.requests
    assert set(result.shortlist["near_splice_site"]) == {True, False}
    saved = json.loads((tmp_path / "metrics.json").read_text())
    assert saved["sequences"]["DEMO"].startswith("MANE NP_")
    page = (tmp_path / "report.html").read_text()
    assert saved["reference"] == label
    assert all(words in page for words in (label, saved["sequences"]["DEMO"]))


def test_a_real_entrys_interactions_are_not_domains(pinned, services, tiny, tmp_path):
    services.entries = [json.loads(pinned("formats/uniprot_P04637.json").read_text())]
    scan("TP53", model=tiny, region=(300, 393), out=tmp_path)
    figure = (tmp_path / "protein.svg").read_text()
    assert "Oligomerization" in figure
    assert "Interaction" not in figure


def test_several_proteins_are_judged_apart(labelled, tiny, tmp_path):
    trained = next(iter(default_score().training_genes))
    (fasta := tmp_path / "p.fasta").write_text(f">{trained}\n{SEQUENCE}\n>FEW\nMKTA\n")
    few = pl.DataFrame({"variant": ["K2A"], "label": [1], "gene": ["FEW"]})
    rows = pl.concat([few, labelled.with_columns(gene=pl.lit(trained))])
    result = evaluate(rows, fasta=fasta, model=tiny, out=tmp_path)
    assert f"On {trained}, which was in our training set" in result.proteins[trained].verdict
    assert [path.name for path in tmp_path.glob("*.svg")] == [f"{trained}.protein.svg"]
    assert "No verdict for FEW" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "domains", "cause"),
    [
        ({"compare": "nope"}, None, "no column 'nope'"),
        ({"compare": "variant"}, None, "needs numbers"),
        ({"compare": "label", "outcome_column": "label"}, None, "is the outcome"),
        ({"region": (60, 71)}, None, "not within DEMO"),
        ({"higher_is": "up"}, None, "fit or damaging"),
        ({}, "name,start,end\nlong,1,71", "long 1-71 is not within DEMO"),
        ({}, "name,start,end\nshort,1", "not a name, a start and an end"),
        ({}, "gene,name,start,end\nELSE,a,1,2", "no domain of DEMO"),
        ({}, "", "needs the columns"),
    ],
)
def test_bad_input_stops_before_the_model(
    fasta, tiny, tmp_path, monkeypatch, options, domains, cause
):
    monkeypatch.setattr(Model, "engine", lambda *_: pytest.fail("the model ran"))
    if domains is not None:
        (tmp_path / "d.csv").write_text(domains)
        options = {"domains": tmp_path / "d.csv"}
    rows = pl.DataFrame({"variant": ["K2A", "T3P"], "label": [1, 0]})
    with pytest.raises(SpectralBioError, match=cause):
        evaluate(rows, fasta=fasta, model=tiny, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_only_its_own_untouched_files_are_replaced(fasta, tiny, tmp_path):
    rows, out = pl.DataFrame({"variant": ["K2A", "T3P"], "label": [1, None]}), tmp_path / "out"
    written = []
    for _ in range(2):
        evaluate(rows, fasta=fasta, model=tiny, out=out)
        written.append({path: path.read_bytes() for path in out.iterdir()})
    assert written[0] == written[1]
    # As a spreadsheet program would save it.
    with (
        zipfile.ZipFile(out / "shortlist.xlsx") as ours,
        zipfile.ZipFile(tmp_path / "saved", "w", zipfile.ZIP_DEFLATED) as saved,
    ):
        for name in ours.namelist():
            saved.writestr(name, ours.read(name))
    for path, content in written[0].items():
        path.write_bytes((tmp_path / "saved").read_bytes())
        with pytest.raises(SpectralBioError, match=f"{path.name} exists"):
            evaluate(rows, fasta=fasta, model=tiny, out=out)
        path.write_bytes(content)


@pytest.mark.slow
def test_the_demo_runs_over_an_audit_and_names_its_page(tiny, tmp_path):
    (demo := tmp_path / "demo").mkdir()
    shutil.copyfile(ROOT / "tests/released/0.1.0/audit_metrics.json", demo / "metrics.json")
    shutil.copy(EXAMPLE / "BRCA1_variants.tsv", demo)
    recipe = (ROOT / "Makefile").read_text().partition("\ndemo:")[2].partition("\n\n")[0]
    copy, judge = (line.split()[1:] for line in recipe.replace("\\\n", "").splitlines()[1:])
    succeed("spectralbio", *copy, cwd=tmp_path)
    assert "demo/evaluation/report.html\n" in succeed(
        "spectralbio", *judge, "--model", tiny, cwd=tmp_path
    )
    page = (demo / "evaluation/report.html").read_text()
    assert all(words in page for words in ("Y465D, G552V, G960D", "BRCT", "outside the domains"))
