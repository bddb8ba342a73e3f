import logging
from itertools import product

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics.pairwise import cosine_similarity
from support import EXAMPLE, SEQUENCE, made_up_protein, substitutions, tiny_model, uniprot_entry

from spectralbio import SpectralBioError, scan, score
from spectralbio.constants import default_score
from spectralbio.stats.outcome import Outcome
from spectralbio.study.inputs.authors import Authors

GIST = pl.col("status").str.extract("^(.*?)(?:;| and this| encodes|$)")
VCF = (
    "##fileformat=VCFv4.2\n"
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="VEP. Format: '
    'Allele|Consequence|SYMBOL|Feature|HGVSp|Protein_position|Amino_acids|CANONICAL">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        ("paper-frozen", {"score": "0.749751552795031", "frob_dist": "0.620932"}),
        ("paper", {"score": "0.7373"}),
    ],
)
def test_tp53_from_live_weights(inputs, weights, protocol, expected):
    weights("150M")
    cohort = Authors(inputs).panel().filter(gene="TP53").select("gene", "variant", "label")
    result = score(cohort, fasta=EXAMPLE / "TP53.fasta", protocol=protocol)
    for column, printed in expected.items():
        auc = Outcome(result["label"].to_numpy()).value(result[column].to_numpy())
        assert f"{auc:.{len(printed) - 2}f}" == printed


def test_positions_count_from_one(tmp_path, tiny):
    (tmp_path / "p.fasta").write_text(">p\nMKTAY\n")
    result = score(
        ["M1A", "Y5A", "K1A", "Y6A"], fasta=tmp_path / "p.fasta", protocol="paper", model=tiny
    )
    assert result.columns[2:] == [
        "score",
        "frob_dist",
        "trace_ratio",
        "sps_log",
        "ll_proper",
        "status",
        "near_splice_site",
        "sequence_source",
        "local_reference",
    ]
    assert result["status"].to_list() == [
        "ok",
        "ok",
        "position 1 is M, not K",
        "position 6 is outside the protein (1-5)",
    ]
    assert result["score"].is_null().to_list() == [False, False, True, True]


def test_every_row_returns_in_order_with_the_users_columns(fasta, tiny):
    rows = {
        "Gene": ["demo", "DEMO", "OTHER", "DEMO", "DEMO", None, "P12345"],
        "variant": ["p.Lys2Ala", "M1V", "K2A", "K2*", "K2A:T3P", "K2A", "T3P"],
        "score": list(range(7)),
        "score_input": list("abcdefg"),
    }
    result = score(pl.DataFrame(rows), fasta=fasta, model=tiny)
    assert [status.split(":")[0] for status in result["status"]] == [
        *("ok", "start-loss", "other gene", "stop-gain", "multi-residue", "no gene given", "ok")
    ]
    assert set(score(["DEMO:K2A", "K2A"], fasta=fasta, model=tiny)["score"]) == {result["score"][0]}
    theirs = ["Gene_input", "variant_input", "score_input_input", "score_input"]
    assert result.select(theirs).rows() == pl.DataFrame(rows).rows()


def test_the_pair_is_scaled_per_protein_and_needs_two_rows(tmp_path, tiny):
    (tmp_path / "p.fasta").write_text(
        "".join(f">{name}\n{SEQUENCE}\n" for name in ("AA", "BB", "CC"))
    )
    changes = substitutions(SEQUENCE, 9)
    table = pl.DataFrame({"gene": ["AA", "BB"] * 4 + ["CC"], "variant": changes})
    result = score(table, fasta=tmp_path / "p.fasta", protocol="paper", model=tiny)
    for gene in ("AA", "BB"):
        parts = result.filter(gene=gene).select("frob_dist", "ll_proper").to_numpy()
        expected = (parts - parts.min(0)) / np.ptp(parts, 0) @ [0.55, 0.45]
        np.testing.assert_allclose(result.filter(gene=gene)["score"], expected)
    assert result["status"][-1].startswith("too few to scale")
    with pytest.raises(SpectralBioError, match="too few to scale"):
        score(table.tail(1), fasta=tmp_path / "p.fasta", protocol="paper", model=tiny)


def test_a_likelihood_score_ignores_the_rest_of_the_file(tmp_path, tiny, monkeypatch):
    sequence = made_up_protein(2100)
    (tmp_path / "p.fasta").write_text(f">p\n{sequence}\n")
    whole = scan(tmp_path / "p.fasta", model=tiny)
    for position in (2, 530, 1022, 1060, 2100):
        monkeypatch.setenv("SPECTRALBIO_CACHE", str(tmp_path / str(position)))
        row = whole.filter(position=position).row(3, named=True)
        alone = score(row["variant"], fasta=tmp_path / "p.fasta", model=tiny)
        assert alone["score"][0] == pytest.approx(row["score"], abs=1e-5)


def test_the_likelihood_scores_follow_their_definition(fasta, tmp_path):
    sequence, model = f"A{SEQUENCE[1:20]}U{SEQUENCE[21:]}", str(tmp_path / "model.pt")
    fasta.write_text(f">p\n{sequence}\n")
    oracle = tiny_model("esm2", model)
    result = scan(fasta, model=model)
    assert set(result.filter(position=21)["status"]) == {"non-standard residue"}
    tokens = oracle.alphabet.get_batch_converter()([("p", sequence)])[2]
    states = oracle(tokens, repr_layers=[3])["representations"][3][0, 1:-1].detach().numpy()
    likeness = cosine_similarity(states - states.mean(0))[17]
    sites = result.group_by("position").agg(pl.mean("ll_unmasked")).drop_nulls()
    others = sites.filter(pl.col("position") != 18)
    weights = np.exp(likeness[others["position"] - 1] / 0.12)
    peers, at_site = np.average(others["ll_unmasked"], weights=weights), result.filter(position=18)
    np.testing.assert_allclose(at_site["score"], at_site["ll_unmasked"] + peers, atol=1e-4)
    assert result["percentile_benign"].is_null().all()

    masked = scan(fasta, model=model, protocol="masked").filter(position=18)
    own = (masked["ll_masked"] + at_site["ll_unmasked"]) / 2
    np.testing.assert_allclose(masked["score"], own + peers, atol=1e-4)


def test_a_lone_residue_is_its_own_peer(fasta, tiny):
    fasta.write_text(">p\nKU\n")
    row = score("K1A", fasta=fasta, model=tiny).row(0, named=True)
    assert row["ll_peers"] == pytest.approx(row["ll_site"], abs=1e-5)


@pytest.mark.slow
def test_the_default_model_gives_percentiles(weights):
    weights("650M")
    hotspot, common = score(["R175H", "P72R"], fasta=EXAMPLE / "TP53.fasta").rows(named=True)
    assert hotspot["score"] > common["score"]
    for row, name in product((hotspot, common), ("benign", "pathogenic")):
        quantiles_below = sum(
            quantile < row["likelihood"]
            for quantile in default_score().percentiles.model_dump()[name]
        )
        assert row[f"percentile_{name}"] == pytest.approx(quantiles_below, abs=1)


@pytest.mark.parametrize(
    ("shift", "cause"),
    [(-1, "counted from 0"), (1, "offset of one"), (120, "-120 .* another isoform")],
)
def test_a_wrong_numbering_is_diagnosed_and_its_chance_matches_are_not_scored(
    tmp_path, tiny, shift, cause
):
    sequence = made_up_protein(400)
    (tmp_path / "p.fasta").write_text(f">p\n{sequence}\n")
    shifted = [f"{v[0]}{int(v[1:-1]) + shift}{v[-1]}" for v in substitutions(sequence, 200)]
    with pytest.raises(SpectralBioError, match=f"other numbering.*{cause}"):
        score(shifted, fasta=tmp_path / "p.fasta", model=tiny)


def test_a_vcf_row_takes_the_transcript_that_fits(fasta, tiny, tmp_path):
    records = [
        ("C,T", "C|missense|DEMO|NM_2.1|NP_2:p.Trp9Ala|||YES,C|missense|DEMO|NM_1.1|p.Lys2Ala|||,"
         "T|synonymous|DEMO|NM_1.1|NP_1:p.Lys2%3D|||"),
        ("G", "G|missense|DEMO|NM_1.1||3/70|T/P|"),
        ("G", "G|missense|DEMO|NM_3.1||3/55|T/P|"),
        ("G", "G|intron|DEMO|NM_1.1||||"),
        ("G", "G|missense|DEMO|NM_4.1|p.Ala4Gly|||,G|intron|DEMO|NM_2.1||||YES"),
        ("G", "G|missense|DEMO|NM_5.1|p.Ala4Gly|||,G|missense|DEMO|NM_6.1|p.Ala7Gly|||"),
        ("G", "G|missense|DEMO|NM_7.1|p.Ala4Gly|||,G|missense|DEMO|NM_8.1|p.Ala7Gly|||YES"),
    ]  # fmt: skip
    lines = [f"1\t5\t.\tA\t{alt}\t.\t.\tDP=3;CSQ={notes}\n" for alt, notes in records]
    (tmp_path / "in.vcf").write_text(VCF + "".join(lines))
    result = score(tmp_path / "in.vcf", fasta=fasta, model=tiny)
    assert result.select("ALT", "variant", "transcript", GIST).rows() == [
        ("C", "K2A", "NM_1.1", "ok"),
        ("T", "p.Lys2=", "NM_1.1", "synonymous"),
        ("G", "T3P", "NM_1.1", "ok"),
        ("G", "T3P", "NM_3.1", "other isoform: NM_3.1 has 55 residues"),
        ("G", None, "NM_1.1", "no protein change"),
        ("G", "A4G", "NM_4.1", "other isoform: nothing shows that NM_4.1"),
        ("G", "A4G", "NM_5.1", "ambiguous: A4G and A7G fit, on different transcripts"),
        ("G", "A7G", "NM_8.1", "ok"),
    ]


@pytest.mark.parametrize("with_hgvs", [True, False])
def test_a_vep_table_is_not_scored_where_another_isoform_fits_by_chance(
    fasta, tiny, tmp_path, with_hgvs
):
    rows = [
        ("ENST1", "2", "K/A", "YES", "p.Lys2Ala", "ok"),
        ("ENST2", "4", "A/G", "-", "p.Ala4Gly", "other isoform: nothing shows that ENST2"),
        ("ENST3", "3/55", "T/P", "-", "p.Thr3Pro", "other isoform: ENST3 has 55 residues"),
        ("ENST4", "3/70", "T/P", "-", "p.Thr3Pro", "ok"),
        ("ENST5", "5", "Y/F", "-", "p.Tyr5Phe", "other isoform: nothing shows that ENST5"),
        ("ENST5", "6", "W/F", "-", "p.Trp6Phe", "position 6 is I, not W"),
        ("ENST6", "5", "Y/F", "-", "p.Tyr5Phe", "ok"),
        ("ENST6", "6", "I/F", "-", "p.Ile6Phe", "ok"),
        ("ENST1", "6", "I", "YES", "p.Ile6%3D", "synonymous"),
        ("ENST1", "-", "-", "YES", "-", "no variant given"),
    ]
    lines = [
        "## ENSEMBL VARIANT EFFECT PREDICTOR",
        "#Uploaded_variation\tGene\tSYMBOL\tFeature\tProtein_position\tAmino_acids\tCANONICAL\tHGVSp",
        *("\t".join(["rs1", "ENSG1", "DEMO", *r[:4], r[4] if with_hgvs else "-"]) for r in rows),
    ]
    (tmp_path / "vep.txt").write_text("\n".join(lines))
    result = score(tmp_path / "vep.txt", fasta=fasta, model=tiny)
    assert result.select(GIST).to_series().to_list() == [row[-1] for row in rows]


def test_a_real_export_keeps_its_neighbours_apart(pinned, inputs, tiny, caplog):
    caplog.set_level(logging.INFO)
    score(pinned("clinvar/web_MSH2.txt"), fasta=inputs / "uniprot/MSH2.fasta", model=tiny)
    assert "470 row(s): " in caplog.text
    assert "3 other gene" in caplog.text


def test_lookups_send_only_identifiers_and_follow_the_transcript(services, tiny):
    services.entries = [
        uniprot_entry("Q96SD1", "DCLRE1C", "MA" + SEQUENCE, transcripts={"NM_9.1": "Q96SD1-2"}),
        uniprot_entry("Q96SD1-2", "DCLRE1C", SEQUENCE),
    ]
    table = {
        "gene": ["DCLRE1C", "DCLRE1C", "DCLRE1C", "NOSUCH", "Jane Doe"],
        "variant": ["K4A", "NM_9.2(DCLRE1C):c.4A>G (p.Lys2Glu)", "K2E", "K2E", "K2E"],
        "patient": "secret",
    }
    assert [s[:22] for s in score(pl.DataFrame(table), model=tiny)["status"]] == [
        *("ok", "ok", "position 2 is A, not K", "UniProt has no reviewe", "'Jane Doe' is not a ge")
    ]
    sent = " ".join(path for path, _ in services.requests)
    assert not any(word in sent for word in ("secret", "Jane", "K4A", "K2E"))
    services.requests.clear()
    assert score("DCLRE1C:K4A", model=tiny)["status"][0] == "ok"
    assert not services.requests


def test_gene_names_the_one_protein_of_a_fasta_file(tmp_path, tiny, services):
    (tmp_path / "p.fasta").write_text(f">NP_000001.2 some protein\n{SEQUENCE}\n")
    with pytest.raises(SpectralBioError, match="DEMO is not in the FASTA"):
        score("DEMO:K2A", fasta=tmp_path / "p.fasta", model=tiny)
    result = score(["DEMO:K2A", "ELSE:K2A"], fasta=tmp_path / "p.fasta", gene="DEMO", model=tiny)
    assert result["status"].to_list() == ["ok", "other gene: ELSE"]
    assert not services.requests


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".parquet", ".xlsx"])
def test_text_never_becomes_a_formula(fasta, tiny, tmp_path, suffix):
    notes = ["=1+1", "@SUM(A1)", "{=A1}", "-2+3", "-1.5", "007"]
    table = pl.DataFrame({"variant": ["K2A", "=A1"] * 3, "=head": notes, "n": list("123456")})
    out = tmp_path / f"out{suffix}"
    result = score(table, fasta=fasta, model=tiny, out=out)
    if suffix == ".parquet":
        assert pl.read_parquet(out).equals(result)
    elif suffix == ".xlsx":
        rows = (
            CalamineWorkbook.from_path(out)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
        assert [row[-2] for row in rows] == ["=head", *notes]
        assert (rows[1][2], rows[1][-1]) == (pytest.approx(result["score"][0]), 1)
    else:
        written = pl.read_csv(out, separator="," if suffix == ".csv" else "\t")
        assert written["'=head"].to_list() == [
            "'=1+1",
            "'@SUM(A1)",
            "{=A1}",
            "'-2+3",
            "-1.5",
            "007",
        ]
        assert written["variant"][1] == "'=A1"
