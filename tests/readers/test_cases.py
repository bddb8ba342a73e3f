"""Small files in the layouts of real ones, each of which invites a wrong result."""

import csv
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from support import EXAMPLE

from spectralbio import Columns, SpectralBioError, audit, score
from spectralbio.readers.outcomes import read_outcomes
from spectralbio.readers.tables import read_variants

CASES = Path(__file__).parent / "cases"
EXPECTED = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
TP53 = EXAMPLE / "TP53.fasta"


def arguments(case):
    option, _, value = case["options"].partition(" ")
    if option == "--offset":
        return {"offset": int(value)}
    return {"columns": Columns(variant=value)} if option else {}


def fasta_of(case):
    return next(p for folder in (CASES, EXAMPLE) if (p := folder / case["fasta"]).exists())


@pytest.mark.parametrize("case", [c for c in EXPECTED if c["scored"]], ids=lambda c: c["file"])
def test_only_the_right_variants_are_scored_and_scoring_again_agrees(case, tiny, tmp_path):
    shared = {"fasta": fasta_of(case), "model": tiny}
    first = score(CASES / case["file"], out=tmp_path / "1.tsv", **shared, **arguments(case))
    assert first.filter(status="ok")["variant"].to_list() == case["scored"].split()
    assert first["score"].count() == len(case["scored"].split())
    second = score(tmp_path / "1.tsv", out=tmp_path / "2.xlsx", **shared)
    third = score(tmp_path / "2.xlsx", **shared)
    with_options = score(tmp_path / "1.tsv", **shared, **arguments(case))
    for again in (second, third, with_options):
        assert again["variant", "status"].rows() == first["variant", "status"].rows()


@pytest.mark.parametrize("case", [c for c in EXPECTED if c["error"]], ids=lambda c: c["file"])
def test_a_file_with_nothing_to_score_names_the_cause(case, tiny):
    with pytest.raises(SpectralBioError, match=case["error"]):
        score(CASES / case["file"], fasta=fasta_of(case), model=tiny)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("split_by_bcftools.vcf", ["ok", "stop-gain"]),
        ("vep_insertions.tsv", ["ok", *["insertion or deletion"] * 7]),
        ("annovar_multianno.txt", ["ok", "ok", "ok", "no protein change"]),
        ("two_codon_one_change.tsv", ["ok", "ok", "ok", "multi-residue"]),
        ("underscore_and_doubles.txt", ["ok", "ok", "multi-residue", "multi-residue", "ok"]),
        ("splice_notation.tsv", ["splice change", "ok", "splice change"]),
        ("first_row_becomes_header.csv", ["no variant given", "ok", "ok", "ok"]),
        ("one_genomic_row.txt", ["ok", "ok", "a DNA change, not translated"]),
        ("sample_by_gene_matrix.tsv", ["ok", "no variant given"] * 2 + ["ok", "multi-residue"]),
    ],
)
def test_the_other_rows_have_their_true_kind(name, kinds):
    columns = Columns(variant="TP53") if "matrix" in name else None
    assert [row[0].kind for row in read_variants(CASES / name, columns).changes] == kinds


def test_a_matrix_of_genes_is_read_only_for_the_gene_that_is_asked_for(tiny):
    matrix = CASES / "sample_by_gene_matrix.tsv"
    with pytest.raises(SpectralBioError, match="samples by genes"):
        score(matrix, fasta=TP53, model=tiny)
    with pytest.raises(SpectralBioError, match="other gene"):
        score(matrix, fasta=TP53, model=tiny, columns=Columns(variant="BRCA1"))


def test_ids_that_look_like_numbers_stay_as_written(tiny, tmp_path):
    score(CASES / "ids_like_numbers.tsv", fasta=TP53, model=tiny, out=tmp_path / "out.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[-1] for row in rows] == ["id", "12E45", "1.10"]


@pytest.mark.parametrize(
    ("higher_is", "damaging"), [(None, 0), ("fit", 0), ("damaging", 1)], ids=str
)
def test_a_binary_fitness_is_oriented(tiny, higher_is, damaging):
    scores = audit(
        CASES / "binary_fitness.csv",
        fasta=EXAMPLE / "BRCA1.fasta",
        outcome_column="DMS_score_bin",
        higher_is=higher_is,
        model=tiny,
    ).scores
    assert scores.filter(outcome=1)["DMS_score_bin"].to_list() == [str(damaging)] * 3


def test_any_column_of_ones_can_mean_fit_but_words_cannot():
    flipped = read_outcomes(pl.DataFrame({"label": [1, 0, None]}), None, higher_is="fit")
    assert flipped.values.to_list() == [0, 1, None]
    with pytest.raises(SpectralBioError, match="leave out --higher-is"):
        read_outcomes(pl.DataFrame({"label": ["Benign"]}), None, higher_is="fit")


def test_a_class_of_consequences_is_not_taken_for_labels():
    found = read_outcomes(read_variants(CASES / "dms_class_column.tsv").columns, None)
    assert (found.column, found.kind) == ("score", "measurements")


def test_labels_beside_a_score_are_a_question(tiny):
    with pytest.raises(SpectralBioError, match="'ClinVar', 'score' could each be"):
        audit(CASES / "score_and_labels.csv", fasta=TP53, model=tiny)
