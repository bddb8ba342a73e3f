import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import THREE

from spectralbio import variants as v
from spectralbio.errors import SpectralBioError
from spectralbio.readers.changes import parse_change
from spectralbio.readers.classification import classify, stars
from spectralbio.reference.fasta import Fasta
from spectralbio.status import Kind


@given(st.permutations(v.RESIDUES), st.integers(1, 40000), st.booleans())
def test_every_spelling_gives_the_same_substitution(residues, position, lower):
    wild_type, mutant = residues[:2]
    short, long = f"{wild_type}{position}{mutant}", f"{THREE[wild_type]}{position}{THREE[mutant]}"
    for text in (
        short,
        long,
        f" p.{short}\xa0",
        f"p.({long})",
        f"(p.{long})",
        f"\u200b{short}\ufeff",
        *(f"c.524G>A{mark}p.{long}" for mark in ("/", ";", ",", ", ", "|", " / ")),
        f"{short} (c.524G>A)",
        f"TP53 p.({long}) (c.524G>A)",
        f"TP53:{short}",
        f"TP53 p.{long}",
        f"NP_000537.3:p.{long}",
        f"NP_000537.3(TP53):p.({long})",
        f"NM_000546.6(TP53):c.524G>A (p.{long})",
        f"NM_000546.6(TP53):c.470_471delinsGT (p.{long})",
    ):
        change = parse_change(text.lower() if lower else text)
        assert (change.kind, str(change.edit)) == (Kind.OK, short), text


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Kind.STOP_GAIN, ["R175*", "R175X", "p.Arg175Ter", "NM_1.1(A):c.1A>T (p.Lys1Ter)"]),
        (Kind.SYNONYMOUS, ["R175R", "p.Arg175=", "p.Arg175%3D", "p.=", "p.(=)", "_wt"]),
        (Kind.FRAMESHIFT, ["R175fs", "p.Arg175ProfsTer5", "p.(R175Pfs*5)"]),
        (Kind.START_LOSS, ["p.Met1?", "p.0", "p.0?"]),
        (Kind.STOP_LOSS, ["p.Ter394GlnextTer9", "*394Q"]),
        (Kind.INDEL, ["p.Phe508del", "p.Lys2_Gly3insAla", "p.Ala3dup", "p.Lys2_Gly5del"]),
        (
            Kind.MULTI_RESIDUE,
            ["R175H:G245S", "R175H, G245S", "R175H/G245S", "p.[Arg175His;Gly245Ser]"],
        ),
        (Kind.MULTI_RESIDUE, ["p.Gln348_Pro349delinsHisSer", "R175H G245S", "A2G:K5R:T9A"]),
        (Kind.NON_STANDARD, ["U46C", "R175J", "p.Sec46Cys"]),
        (Kind.MULTI_RESIDUE, ["R175H-R273H", "R175H_R273H", "TP53:R175H:R273H"]),
        (Kind.NO_PROTEIN_CHANGE, ["p.?"]),
        (Kind.SPLICE, ["X307_splice", "p.X33_splice"]),
        (Kind.DNA, ["c.524G>A", "NM_007294.3(BRCA1):c.*6207C>T", "C1R:c.524G>A", "c.G524A"]),
        (Kind.DNA, ["chr17:g.43063931G>A", "17-43063931-G-A", "524G>A", "c.5C>T (p.?)"]),
        (Kind.UNREADABLE, ["R175H, c.733G>A", "c.524G>A;p.R175H, c.733G>A;p.G245S"]),
        (Kind.NO_VARIANT, ["", "NA", "-", "WT"]),
        (
            Kind.UNREADABLE,
            ["0", "175H", "R175", "hello world", "=1+1", "R-5H", "R1" + "7" * 5000 + "H"],
        ),
    ],
)
def test_what_is_not_missense_is_named(kind, texts):
    assert {text: parse_change(text).kind for text in texts} == dict.fromkeys(texts, kind)


def test_names_in_a_variant_are_kept():
    assert parse_change("NM_000546.6(TP53):c.5G>A (p.Arg2His)")[3:5] == ("TP53", "NM_000546.6")
    assert parse_change("C1R:V50D")[2:4] == (v.Edit(50, "V", "D"), "C1R")
    assert parse_change("HLA-A:V50D").gene == "HLA-A"
    assert parse_change("H3-3A:K28M")[2:4] == (v.Edit(28, "K", "M"), "H3-3A")
    assert parse_change("TP53:NM_000546:exon5:c.G524A:p.R175H")[3:5] == ("TP53", "NM_000546")
    assert parse_change("chr17:g.43063931G>A").gene is None


@given(st.text("RHp.()175:;_ *=", max_size=20) | st.text(max_size=20))
def test_any_text_gets_a_kind(text):
    change = parse_change(text)
    assert (change.kind == Kind.OK) == (change.edit is not None)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("pathogenic", ["Pathogenic/Likely pathogenic", "LP/P", "1", "TRUE", "Likely_pathogenic"]),
        ("pathogenic", ["Pathogenic; risk factor", "Pathogenic, other"]),
        ("benign", ["G: Likely benign", "Benign(Last reviewed: Jan 12, 2015)", "LB/B", "false"]),
        ("unlabelled", ["Conflicting classifications of pathogenicity", "VUS-mid", "US", "", "-"]),
        (
            "unlabelled",
            ["Conflicting interpretations of pathogenicity; other", "Benign;Pathogenic"],
        ),
        ("unlabelled", ["Pathogenic, low penetrance", "N/A", "not provided", "drug response"]),
        ("unknown", ["Some future term", "not pathogenic", "Pathogenic; something new"]),
    ],
)
def test_classifications_match_whole_terms(expected, texts):
    assert {text: classify(text) for text in texts} == dict.fromkeys(texts, expected)


def test_stars_survive_the_change_of_wording():
    assert stars("criteria provided, conflicting interpretations") == 1
    assert stars("criteria provided, conflicting classifications") == 1
    assert [stars(s) for s in ("practice guideline", "no assertion criteria provided")] == [4, 0]


def read_fasta(tmp_path, text):
    (tmp_path / "in.fasta").write_bytes(text.encode())
    return Fasta(tmp_path / "in.fasta")


@pytest.mark.parametrize("text", [">p\nmktlUX", ">p x\r\nMK\r\n\r\nTL UX*\r\n", "\ufeff>P\rMKTLUX"])
def test_sequences_are_normalised(tmp_path, text):
    assert read_fasta(tmp_path, text).find("p").sequence == "MKTLUX"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("MKJL", "'J' at position 3"),
        ("MK*L", r"'\*' at position 3"),
        ("", "no sequence"),
        ("ACGT" * 20, "DNA or RNA"),
        ("A" * 100_001, "more than 100,000 residues"),
    ],
    ids=["J", "stop", "empty", "DNA", "too long"],
)
def test_a_bad_sequence_is_named_and_spoils_no_other(tmp_path, body, problem):
    fasta = read_fasta(tmp_path, f">good\nMKT\n>odd\n{body}\n")
    assert fasta.find("good").sequence == "MKT"
    with pytest.raises(SpectralBioError, match=f"odd in .*{problem}"):
        fasta.find("odd")


def test_two_isoforms_of_a_gene_are_told_apart_by_accession(tmp_path):
    fasta = read_fasta(tmp_path, ">sp|Q1|A GN=ABC\nMKT\n>sp|Q1-2|A GN=ABC\nMT\n")
    assert fasta.find("Q1-2").sequence == "MT"
    with pytest.raises(SpectralBioError, match="2 sequences named ABC"):
        fasta.find("ABC")
