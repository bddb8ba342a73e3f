"""The whole study on made-up ClinVar snapshots, from the 8M model's weights and with no store."""

import gzip
import hashlib
import re

import pytest
from repository import Repository, stages_run
from support import (
    clinvar_row,
    made_up_protein,
    substitutions,
    tiny_model,
    uniprot_entry,
    variant_summary,
)

from spectralbio.files import read_json

pytestmark = pytest.mark.slow
# MECP2's transcript encodes its second isoform; GBA is now GBA1; FLG has no entry of its own.
GENES = {"FLG": "NM_002016.2", "MECP2": "NM_001110792.2", "GBA": "NM_000157.4", "NEWGENE": "NM_9.1"}
ASSAY = "SUMO1_HUMAN_Weile_2017"
SEQUENCES = {gene: made_up_protein(60, seed) for seed, gene in enumerate(GENES)}


def snapshot(variants, renamed=None):
    rows = []
    for rank, (gene, transcript) in enumerate(GENES.items()):
        changes = substitutions(SEQUENCES[gene], 100)[: variants - 2 * rank]
        classes = [("Benign", "Pathogenic")[number % 2] for number in range(len(changes))]
        extra = [("M1V", "Pathogenic"), (f"{SEQUENCES[gene][8]}9*", "Some future term")]
        symbol = (renamed or {}).get(gene, gene)
        for change in [*zip(changes, classes, strict=True), *extra]:
            rows.append(clinvar_row(len(rows) + 1, symbol, *change, transcript, GeneID=rank + 1))
    return gzip.compress(variant_summary(rows))


def rows_computed(log, table):
    return int(re.search(rf"{table}\.parquet: (\d+) of", log)[1])


def test_two_snapshots_and_the_ways_they_fail(tmp_path, services, inputs, weights, open_page):
    weights("8M")
    tiny_model("esm1v", tmp_path / "esm1v.pt")
    services.entries = [
        uniprot_entry("P11362", "FGFR1", "MWSW", ["FLG"]),
        uniprot_entry(
            "P51608", "MECP2", "MVAG" + SEQUENCES["MECP2"], [], {GENES["MECP2"]: "P51608-2"}
        ),
        uniprot_entry("P51608-2", "MECP2", SEQUENCES["MECP2"]),
        uniprot_entry("P04062", "GBA1", SEQUENCES["GBA"], ["GBA"], features=[("<b>Barrel", 5, 50)]),
        uniprot_entry("Q00001", "NEWGENE", SEQUENCES["NEWGENE"]),
    ]
    first, second = snapshot(30), snapshot(34, {"GBA": "GBA1"})
    services.files["/2024/variant_summary_2024-05.txt.gz"] = first
    services.mishaps = ["drop"]
    env = {"SPECTRALBIO_MIRROR": str(inputs)}
    repo = Repository(tmp_path / "first", env, without=("data/store", "reports"))
    repo.set(
        clinvar={"months": ["2024-05"], "archive_url": services.url},
        features={"model": "8M", "radius": 6},
        statistics={"resamples": 50, "permutations": 50, "repeats": 1},
        panel={"size": 3, "min_total": 20, "min_per_class": 10},
        study={"strata": "GBA"},
        strata={"domains": {}},
        shuffle_seeds=[1],
        checkpoints=["8M"],
        sweep={"models": ["8M"], "radii": [3], "layers": ["last4"], "computed": {"8M": [3]}},
        screen={"model": "8M"},
        likelihood={"model": "8M"},
        training={"models": []},
        benchmarks={
            "min_per_class": 50,
            "assays": [ASSAY],
            "reproduced": [ASSAY],
            "covariance_per_class": 2,
        },
    )
    assert rows_computed(repo.do("dvc repro"), "panel/panel") > 70
    cohort = repo.metrics("support")["recomputed"]
    assert cohort["snapshot"]["sha256"] == hashlib.sha256(first).hexdigest()
    assert cohort["selection"]["ranks"] == {"MECP2": 2, "GBA": 3, "NEWGENE": 4}
    assert "no reviewed human protein named FLG" in cohort["selection"]["passed_over"]["FLG"]
    assert cohort["sequences"]["MECP2"]["accession"] == "P51608-2"
    assert cohort["funnel"] == {"stop-gain": 3, "start-loss": 3, "kept": 28 + 26 + 24}
    assert cohort["unknown_terms"] == {"Some future term": 4}
    assert "recomputed" not in repo.metrics("augmentation")
    assert not read_json(repo.path / "reports/claims.json")["paper_parameters"]
    text = open_page(repo.path / "reports/index.html").inner_text("main")
    assert all(words in text for words in ("2024-05 snapshot", "The funnel", "<b>Barrel 5-50"))
    assert "ok  metrics" in repo.do("spectralbio verify reports/release/mecp2")

    repo.do("dvc push")
    stored = [path.read_bytes() for path in (repo.path / "data/store").rglob("*") if path.is_file()]
    assert first not in stored
    assert not any(SEQUENCES["GBA"].encode() in content for content in stored)
    repo.commit()

    repo.set(clinvar={"months": ["2024-05", "2025-02"]})
    assert "no snapshot for 2025-02: 404" in repo.fail("dvc repro")
    services.files["/variant_summary_2025-02.txt.gz"], services.mishaps = second, [b"moved"]
    assert "not a variant_summary file" in repo.fail("dvc repro")
    assert (repo.path / "data/snapshots/2024-05/variant_summary.txt.gz").read_bytes() == first
    repo.do("git checkout params.yaml")

    clone = Repository(
        tmp_path / "clone", env | {"SPECTRALBIO_CACHE": str(tmp_path / "cold")}, repo.path
    )
    clone.do("dvc pull --allow-missing")
    clone.set(
        clinvar={"months": ["2024-05", "2025-02"]}, esm1v={"members": [str(tmp_path / "esm1v.pt")]}
    )
    log = clone.do("dvc repro")
    assert rows_computed(log, "anchor") == 4
    assert 8 <= rows_computed(log, "panel/panel") <= 12  # near the end, the two windows are one
    assert rows_computed(log, "long_context/panel") == 12
    drift = clone.metrics("drift")["recomputed"]["genes"]
    assert {gene: (d["added"], d["withdrawn"]) for gene, d in drift.items()} == (
        dict.fromkeys(["MECP2", "GBA1", "NEWGENE"], (4, 0))
    )
    assert set(clone.metrics("augmentation")["recomputed"]) == set(drift)
    assert clone.metrics("screen")["recomputed"]["regimes"] > 30
    assert "esm1v.parquet: 1 rows match" in clone.do("spectralbio-stage spot-check --rows 1")
    assert "clinvar.months" in clone.do("dvc params diff")
    assert "cohort.variants" in clone.do("dvc metrics diff")
    assert stages_run(clone.do("dvc repro")) == set()
