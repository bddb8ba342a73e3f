"""Several substitutions in one allele, and indels, through the API."""

import polars as pl
import pytest
from support import SEQUENCE, substitutions

from spectralbio import evaluate, score

# SEQUENCE starts MKTAYIAKQRQISFVKSHFSRQLEERLG.


def test_an_allele_is_harmless_only_if_each_of_its_substitutions_is(trained, fasta):
    both = ["Y5W:I6K", "p.[Ile6Lys;Tyr5Trp]", "Y5_I6delinsWK"]
    table = score([*both, "Y5W", "I6K"], fasta=fasta, **trained)
    one, other = table["score"][3:]
    assert table["score"][:3].to_list() == [pytest.approx(1 - (1 - one) * (1 - other))] * 3
    assert table["kind", "acmg"].row(0) == ("multiple substitutions", None)


def test_what_cannot_be_scored_says_why_and_says_it_again(trained, fasta, tmp_path):
    expected = {
        "Y5W:I6K": "ok",
        "Y5del": "insertion or deletion",
        "Y5W:K7W": "position 7 is A, not K",
        "M1V:Y5W": "start-loss",
        "Y5Y:I6I": "synonymous",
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
    moved = score(["Y3W:I4K"], fasta=fasta, offset=2, **trained)
    assert moved["score"].equals(score(["Y5W:I6K"], fasta=fasta, **trained)["score"])


def test_evaluate_judges_and_ranks_each_kind_apart(trained, fasta, tmp_path, open_page):
    single = substitutions(SEQUENCE, 22)
    doubles = [f"{residue}{at}W:V70A" for at, residue in enumerate(SEQUENCE[:23], 1)][1:]
    table = pl.DataFrame({"variant": doubles + single, "label": ([0, 1] * 10 + [None] * 2) * 2})
    found = evaluate(table, fasta=fasta, out=tmp_path / "out", **trained)
    counts = {name: one.counts["scored"] for name, one in found.proteins.items()}
    assert counts == {"DEMO": 22, "DEMO (multiple substitutions)": 22}
    alone = evaluate(table[22:], fasta=fasta, **trained)
    assert found.proteins["DEMO"].verdict == alone.proteins["DEMO"].verdict
    assert found.shortlist["rank"].to_list() == [1, 2, 1, 2]
    assert "ranked on its own" in open_page(tmp_path / "out/report.html").inner_text("body")
