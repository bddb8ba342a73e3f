"""A row is scored only when its protein and its numbering are established."""

import polars as pl
import pytest
from support import SEQUENCE, made_up_protein, uniprot_entry

from spectralbio import SpectralBioError, scan
from spectralbio.api.common import read_table
from spectralbio.reference.proteins import Proteins
from spectralbio.scoring.placement import place


def kinds(variants, *reference, **options):
    proteins = Proteins(*reference, **options)
    table = read_table(variants, None, proteins, 0)
    return [row.status.kind for row in place(table.changes, proteins, score_start_loss=False)[0]]


def change(sequence, position, shift=0):
    wild_type = sequence[position - 1]
    return f"{wild_type}{position + shift}{'W' if wild_type != 'W' else 'A'}"


def test_a_lone_variant_on_another_transcript_needs_the_option(fasta):
    rows = ["NM_1.1:K2A", "NM_1.1:T3*", "NM_2.1:K2C"]
    assert kinds(rows, fasta) == ["ok", "stop-gain", "other isoform"]
    assert kinds(rows, fasta, transcript="NM_2") == ["other isoform", "stop-gain", "ok"]


@pytest.mark.parametrize("ids", [("ENSG1", "ENSG2"), ("ENST1", "ENST2"), ("NP_1", "NP_2")])
def test_of_two_paralogs_that_both_fit_neither_is_taken(fasta, ids):
    table = pl.DataFrame({"variant": ["K2A", "T3P"] * 2, "id": sorted(ids * 2)})
    assert kinds(table, fasta) == ["other gene"] * 4
    assert kinds(table.head(2), fasta) == ["ok"] * 2


def test_a_long_perfect_fit_outranks_a_short_one(fasta):
    rows = [f"ENST1:{change(SEQUENCE, position)}" for position in range(2, 30)]
    assert kinds([*rows, "ENST2:K2A", "ENST2:T3P"], fasta) == ["ok"] * 28 + ["other gene"] * 2


def test_only_a_gene_makes_the_unnamed_rows_of_a_list_doubtful(fasta):
    assert kinds(["maybe K2A", "T3P", "A4G"], fasta) == ["other gene", "ok", "ok"]
    assert kinds(["KRAS K2A", "T3P", "A4G"], fasta) == ["other gene", *["no gene given"] * 2]


def test_an_intron_counts_only_on_the_proteins_own_transcript(fasta, tmp_path):
    notes = [
        "intron|DEMO||pc,missense|DEMO|ENST1|pc|+|2K>2A|5A>C",
        "missense|DEMO|ENST1|pc|+|3T>3P|5A>C",
        "intron|DEMO|ENST1|pc,missense|DEMO|ENST2|pc|+|4A>4G|5A>C",
    ]
    (tmp_path / "in.vcf").write_text(
        '##fileformat=VCFv4.2\n##INFO=<ID=BCSQ,Description="Format: '
        'Consequence|gene|transcript|biotype|strand|amino_acid_change|dna_change">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(f"1\t5\t.\tA\tC\t.\t.\tBCSQ={note}\n" for note in notes)
    )
    assert kinds(tmp_path / "in.vcf", fasta) == ["ok", "ok", "no protein change"]


def test_lengths_tell_unnamed_isoforms_apart(fasta):
    table = pl.DataFrame({"Amino_acids": ["K/A", "T/P"], "Protein_position": ["2/70", "3/55"]})
    assert kinds(table, fasta) == ["ok", "other isoform"]


def test_a_transcript_column_is_found_under_any_title_and_in_any_form(fasta):
    for title, names in {
        "x": ["NM_1:c.4A>G", "NM_1:c.7A>C", "NM_2:c.11C>G"],
        "isoform": ["a", "a", "b"],
        "uniprot": ["P12345", "P12345", "P12345-2"],
    }.items():
        table = pl.DataFrame({"gene": "DEMO", "variant": ["K2A", "T3P", "A4G"], title: names})
        assert kinds(table, fasta) == ["ok", "ok", "other isoform"], title


@pytest.mark.parametrize("prefix", ["", "NM_1:"])
def test_no_chance_match_beyond_an_inserted_exon_is_scored(tmp_path, prefix):
    sequence = made_up_protein(900)
    (tmp_path / "p.fasta").write_text(f">p\n{sequence}\n")
    shared = [prefix + change(sequence, position) for position in range(2, 600)]
    moved = [prefix + change(sequence, position, 21) for position in range(600, 870)]
    found = kinds(shared + moved, tmp_path / "p.fasta")
    assert set(found[:590]) == {"ok"}
    assert set(found[598:]) == {"wild-type mismatch", "other numbering"}


def test_one_differing_residue_spoils_no_other_row(fasta):
    rows = [f"NM_1:{change(SEQUENCE, position)}" for position in range(2, 30)]
    rows[10] = "NM_1:W12A"
    assert kinds(rows, fasta) == ["ok"] * 10 + ["wild-type mismatch"] + ["ok"] * 17


@pytest.fixture
def uniprot(services):
    transcripts = {"NM_1.1": "P12345-1", "NM_2.1": "P12345-2"}
    services.entries = [
        uniprot_entry("P12345", "DEMO", SEQUENCE, transcripts=transcripts),
        uniprot_entry("P12345-2", "DEMO", "MWW" + SEQUENCE),
        uniprot_entry("P54321", "ELSE", SEQUENCE),
    ]


def test_a_transcript_that_uniprot_lacks_must_be_confirmed(uniprot):
    assert kinds(["NM_1.1(DEMO):K2A"]) == ["ok"]
    assert kinds(["NM_9.1(DEMO):K2A"]) == ["other isoform"]
    assert kinds(["DEMO:K2A"], transcript="NM_9.1") == ["other isoform"]
    assert kinds(["NM_9.1(DEMO):K2A", "NM_9.1(DEMO):T3P"]) == ["ok", "ok"]


def test_the_option_selects_an_isoform(uniprot, tiny):
    assert kinds(["W2A", "NM_1.1:K2A"], transcript="NM_2") == ["ok", "other isoform"]
    assert scan("DEMO", transcript="NM_2", region=(2, 2), model=tiny)["wild_type"][0] == "W"
    with pytest.raises(SpectralBioError, match="does not list NM_9"):
        scan("DEMO", transcript="NM_9", model=tiny)


def test_an_untitled_column_of_symbols_is_the_gene(uniprot):
    table = pl.DataFrame({"x": ["ELSE"], "variant": ["K2A"]})
    assert kinds(table, gene="DEMO") == ["other gene"]


def test_marks_on_a_scan_take_the_offset(fasta, tiny, tmp_path):
    scan(fasta, variants=["K1A"], offset=1, region=(2, 3), model=tiny, out=tmp_path / "out")
    assert "K2A" in (tmp_path / "out/report.html").read_text()
