"""In-frame indels and several substitutions through the API."""

import polars as pl
import pytest
from reference_files import made_up_gene, substituted, write_mane, write_swissprot
from support import EXAMPLE, SEQUENCE, substitutions

from spectralbio import evaluate, score
from spectralbio.reference.local.install import install

# SEQUENCE starts MKTAYIAKQRQISFVKSHFSRQLEERLG.
SAME = ["E24del", "p.Glu25del", "L23_E24delinsL", "E24_R26delinsER"]


def test_equal_proteins_get_one_score_and_a_kind_but_no_points(trained, fasta):
    table = score(["Y5W", *SAME, "E24dup", "E25_R26insE", "Y5delinsW"], fasta=fasta, **trained)
    assert table["kind"].to_list() == ["missense", *["in-frame indel"] * 6, "missense"]
    assert table["score"].rle_id().to_list() == [0, 1, 1, 1, 1, 2, 2, 3]
    assert table["score"][0] == table["score"][-1]
    indels = table.filter(kind="in-frame indel")
    assert indels["score"].is_between(0, 1, "none").all()
    assert (
        indels.select(pl.col("^(acmg|percentile|likelihood).*$").count()).sum_horizontal()[0] == 0
    )
    assert table["reason"][1].startswith("E25del removes 1 residue in a repeat")
    assert score(["E24del"], fasta=fasta, **trained)["score"][0] == table["score"][1]


def test_an_allele_is_harmless_only_if_each_of_its_substitutions_is(trained, fasta):
    both = ["Y5W:I6K", "p.[Ile6Lys;Tyr5Trp]", "Y5_I6delinsWK"]
    table = score([*both, "Y5W", "I6K"], fasta=fasta, **trained)
    one, other = table["score"][3:]
    assert table["score"][:3].to_list() == [pytest.approx(1 - (1 - one) * (1 - other))] * 3
    assert table["kind", "acmg"].row(0) == ("multiple substitutions", None)


def test_what_cannot_be_scored_says_why_and_says_it_again(trained, fasta, tmp_path):
    expected = {
        "Y5del": "ok",
        "Y5_K7del": "position 7 is A, not K",
        "Y5W:K7W": "position 7 is A, not K",
        "V70_V71insA": "position 71 is outside the protein (1-70)",
        "M1del": "start-loss",
        "M1V:Y5W": "start-loss",
        "Y5Y:I6I": "synonymous",
        "K2_E52del": "insertion or deletion: more than 50 residues change",
        "K2_A51del": "ok",
        "Y5W, I6K": "multi-residue: if they are in one allele, write them as R175H:R273H",
        "Y5fs": "frameshift",
    }
    first = score(list(expected), fasta=fasta, out=tmp_path / "1.tsv", **trained)
    for table in (first, score(tmp_path / "1.tsv", fasta=fasta, **trained)):
        assert dict(table["variant", "status"].rows()) == expected


def test_the_zero_shot_protocols_keep_their_statuses(trained, fasta):
    table = score(["Y5W", "Y5del", "Y5W:I6K"], fasta=fasta, protocol="likelihood", **trained)
    assert table["status"].to_list() == ["ok", "insertion or deletion", "multi-residue"]


def test_an_offset_moves_every_part(trained, fasta):
    moved = score(["Y3W:I4K", "Y3_I4del"], fasta=fasta, offset=2, **trained)
    assert moved["score"].equals(score(["Y5W:I6K", "Y5_I6del"], fasta=fasta, **trained)["score"])


def test_dna_and_protein_give_one_score_and_must_agree(trained, tmp_path):
    write_mane(tmp_path, [made_up_gene("ONE", SEQUENCE)])
    install(tmp_path)
    changes = ["c.70_72del", "E24del", "c.70_72del (p.Glu24del)", "c.70_72del (p.Tyr5del)"]
    table = score([*changes, "A7_Q9del"], gene="ONE", **trained)
    assert table["score"][:3].to_list() == [table["score"][1]] * 3
    assert table["status"][3].startswith("ambiguous")
    assert table["near_splice_site"].gather([1, 4]).to_list() == [False, True]


def test_indels_use_swissprot(trained, fasta, tmp_path):
    write_swissprot(tmp_path, [substituted(SEQUENCE, [5, 30, 50])])
    install(tmp_path)
    assert score(["Y5del"], fasta=fasta, **trained)["evidence"][0] == "sequence + Swiss-Prot"


def test_evaluate_judges_and_ranks_each_kind_apart(trained, fasta, tmp_path, open_page):
    deletions = [f"{residue}{at}del" for at, residue in enumerate(SEQUENCE[:23], 1)][1:]
    variants = [*deletions, *substitutions(SEQUENCE, 22), "Y5W:I6K"]
    table = pl.DataFrame({"variant": variants, "label": ([0, 1] * 10 + [None] * 2) * 2 + [None]})
    found = evaluate(table, fasta=fasta, out=tmp_path / "out", **trained)
    counts = {name: one.counts["scored"] for name, one in found.proteins.items()}
    assert counts == {"DEMO": 22, "DEMO (in-frame indels)": 22, "DEMO (multiple substitutions)": 1}
    alone = evaluate(table[22:44], fasta=fasta, **trained)
    assert found.proteins["DEMO"].verdict == alone.proteins["DEMO"].verdict
    assert found.shortlist["rank"].to_list() == [1, 2, 1, 2, 1]
    assert found.scores.filter(kind="in-frame indel")["outcome"].count() == 20
    assert "ranked on its own" in open_page(tmp_path / "out/report.html").inner_text("body")


@pytest.mark.slow
def test_the_shipped_score_tells_a_deletion_in_the_core_from_one_in_a_tail(weights):
    weights("150M")
    core, tail = score(["I255del", "A78del"], fasta=EXAMPLE / "TP53.fasta", model="150M")["score"]
    assert core > 0.5 > tail
