import gzip

import polars as pl
import pytest
from support import PARAMS, SUMMARY_COLUMNS, clinvar_row, run, succeed, variant_summary

from spectralbio import SpectralBioError, cohort
from spectralbio.reference import clinvar
from spectralbio.reference.clinvar import scan_clinvar
from spectralbio.reference.cohort import count_support
from spectralbio.study.paper.drift import analyse_drift, classes_of, with_current_symbols

EXPERT = "reviewed by expert panel"
# Each row, and why it is dropped.
FATES = [
    (("K2A", "Pathogenic"), {}, "a better-reviewed row has this protein change"),
    (("K2A", "Likely pathogenic"), {"ReviewStatus": EXPERT, "PhenotypeList": 'a "stray'}, None),
    (("T3P", "Benign; other"), {"OriginSimple": ""}, None),
    (("T3P", "Uncertain significance"), {"ReviewStatus": EXPERT}, "neither pathogenic nor benign"),
    (("A4G", "Benign"), {}, "opposite labels for one protein change"),
    (("A4G", "Pathogenic"), {}, "opposite labels for one protein change"),
    (("Y5C", "Pathogenic"), {"Assembly": "GRCh37"}, "not on GRCh38"),
    (("Y5D", "Pathogenic"), {"Type": "Indel"}, "not a single nucleotide variant"),
    (("Y5E", "Pathogenic"), {"OriginSimple": "somatic"}, "not germline"),
    (("Y5Y", "Benign"), {}, "no substitution of one residue"),
    (("Y5*", "Pathogenic"), {}, "stop-gain"),
    (("M1V", "Pathogenic"), {}, "start-loss"),
    (("Y5F", "Conflicting classifications of pathogenicity"), {}, "neither pathogenic nor benign"),
    (("Y5G", "VUS-mid"), {}, "neither pathogenic nor benign"),
    (("Y5H", "Some future term"), {}, "unknown classification term"),
    (("Y5I", "Benign", "NM_000002.1"), {}, "on a minor transcript"),
    (("W6A", "Benign"), {}, "wild type does not match the sequence"),
]
ROWS = [clinvar_row(n, "DEMO", *row, **cells) for n, (row, cells, _) in enumerate(FATES, 1)]


@pytest.fixture
def write(tmp_path):
    def write_(rows, *columns):
        (tmp_path / "summary.gz").write_bytes(gzip.compress(variant_summary(rows, *columns)))
        return tmp_path / "summary.gz"

    return write_


def test_every_dropped_row_has_its_reason(write, fasta, tmp_path):
    out = tmp_path / "cohort.tsv"
    log = succeed("spectralbio", "cohort", write(ROWS), "--fasta", fasta, "-o", out)
    assert pl.read_csv(out, separator="\t")[:, :5].rows() == [
        ("DEMO", "K2A", 1, 3, 1002),
        ("DEMO", "T3P", 0, 1, 1003),
    ]
    dropped = pl.read_csv(tmp_path / "cohort.dropped.tsv", separator="\t")
    expected = {number: reason for number, (*_, reason) in enumerate(FATES, 1) if reason}
    assert dict(dropped["allele_id", "reason"].rows()) == expected
    assert "'Some future term' in 1 row" in log


def test_options(write):
    path = write([*ROWS, clinvar_row(99, "ELSE", "K2A", "Benign")])
    assert cohort(path, min_stars=2)["variant"].to_list() == ["K2A"]
    assert cohort(path, gene="demo", start_loss=True)["variant"].to_list() == [
        "M1V",
        "K2A",
        "T3P",
        "W6A",
    ]
    result = run("spectralbio", "cohort", path, "--gene", "NONE")
    assert (result.returncode, result.stdout) == (2, "")
    assert "18 not named on NONE" in result.stderr


def test_layouts_and_chunks_give_equal_records(write, monkeypatch):
    expected = scan_clinvar(write(ROWS)).records.drop("clinvar_id")
    monkeypatch.setattr(clinvar, "_CHUNK_BYTES", 700)
    shuffled = [SUMMARY_COLUMNS[0], *SUMMARY_COLUMNS[:0:-1]]
    for columns in (SUMMARY_COLUMNS[:30], SUMMARY_COLUMNS[:34], shuffled):
        assert scan_clinvar(write(ROWS, columns)).records.drop("clinvar_id").equals(expected)
    with pytest.raises(SpectralBioError, match="lacks ClinVar's Assembly column"):
        scan_clinvar(write(ROWS, [name for name in SUMMARY_COLUMNS if name != "Assembly"]))


def test_support_counts_stop_gains_only_on_request(write):
    stops = [clinvar_row(n, "DEMO", f"K{n}*", "Pathogenic") for n in (2, 3, 4)]
    records = scan_clinvar(write([*stops, clinvar_row(5, "DEMO", "K2A", "Pathogenic")])).records
    papers_way = PARAMS.cohort.model_copy(update={"count_stop_gains": True})
    assert count_support(records, PARAMS.cohort).rows() == [("DEMO", 1, 0)]
    assert count_support(records, papers_way).rows() == [("DEMO", 4, 0)]


def test_drift_follows_a_renamed_gene_and_ignores_new_wording(write):
    def records(gene, classes):
        rows = [clinvar_row(n, gene, *pair, GeneID=2629) for n, pair in enumerate(classes.items())]
        return scan_clinvar(write(rows)).records

    conflict = "Conflicting {} of pathogenicity"
    earlier = records(
        "GBA",
        {"K2A": "Benign", "K2C": "Benign", "K2D": "Benign", "K2E": "Uncertain significance"}
        | {"K2F": conflict.format("interpretations")},
    )
    later = records(
        "GBA1",
        {"K2A": "Likely benign", "K2C": "Pathogenic", "K2E": "Pathogenic", "K2G": "Benign"}
        | {"K2F": conflict.format("classifications")},
    )
    scored = pl.DataFrame({"variant": ["K2A", "K2C", "K2E", "K2G"], "label": [0, 1, 1, 0]})
    scored = scored.with_columns(gene=pl.lit("GBA1"), frob_dist="label", ll_proper="label")
    before = classes_of(with_current_symbols(earlier, later))
    drift = analyse_drift(before, classes_of(later), scored, 0.55, PARAMS.statistics)["GBA1"]
    assert (drift.unchanged, drift.added, drift.withdrawn) == (1, 1, 1)
    assert drift.reclassified == {"benign to pathogenic": 1, "unlabelled to pathogenic": 1}
    assert drift.newly_classified.counts.total == 2


@pytest.mark.parametrize(
    ("name", "gene", "fewest"),
    [
        ("web_TP53.txt", "TP53", 300),
        ("web_MSH2.txt", "MSH2", 380),
        ("web_BRCA1_2021_all_classes.txt", "BRCA1", 250),
    ],
)
def test_real_exports_agree_with_the_papers_labels(pinned, inputs, name, gene, fewest):
    from spectralbio.study.inputs.authors import Authors

    ours = cohort(pinned(f"clinvar/{name}"), fasta=inputs / f"uniprot/{gene}.fasta")
    shared = ours.join(Authors(inputs).panel(), ["gene", "variant"])
    assert ours.height > fewest
    assert shared.height > 200
    assert (shared["label"] == shared["label_right"]).all()


@pytest.mark.parametrize("name", ["variant_summary_30col.txt.gz", "variant_summary_head_43col.txt"])
def test_real_summaries_lose_no_row(pinned, name):
    content = pinned(f"clinvar/{name}").read_bytes()
    lines = (gzip.decompress(content) if name.endswith(".gz") else content).splitlines()
    found = scan_clinvar(pinned(f"clinvar/{name}"))
    assert found.records.height + found.dropped.height == len(lines) - 1
    assert found.records.height
    assert not found.unknown_terms
