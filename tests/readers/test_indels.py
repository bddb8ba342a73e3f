"""Indels and several substitutions: what is read, and that equal proteins get one edit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spectralbio.readers.annotations import Annotation, change_of
from spectralbio.readers.changes import parse_change
from spectralbio.status import Kind
from spectralbio.variants import Edit

PROTEIN = "MKGINSAAAQWL"


def applied(edit, sequence):
    for part in reversed(edit.parts):
        sequence = sequence[: part.start - 1] + part.alternate + sequence[part.end :]
    return sequence


def made(change):
    assert not change.edit.mismatch(PROTEIN)
    return applied(change.edit.canonical(PROTEIN), PROTEIN)


@pytest.mark.parametrize(
    ("protein", "texts"),
    [
        ("MKGINSAAQWL", ["A7del", "p.Ala8del", "p.(Ala9del)", "p.A7delA", "GENE:a7del", "A7del1"]),
        ("MKGAAQWL", ["I4_A7del", "p.I4_A7delINSA", "NP_1.1:p.Ile4_Ala7del", "P.ILE4_ALA7DEL"]),
        ("MKGAAAQWL", ["I4_A7delinsA", "I4_A7DELINSA", "p.I4_A7>A", "I4_A7delINSAinsA"]),
        ("MKAGINSAAAQWL", ["K2_G3insA", "p.Lys2_Gly3insAla", "K2_G3insAla", "P.LYS2_GLY3INSALA"]),
        ("MKALAGINSAAAQWL", ["K2_G3insALA", "k2_g3insala", "p.Lys2_Gly3insAlaLeuAla"]),
        ("MKGINGINSAAAQWL", ["G3_N5dup", "p.Gly3_Asn5dup", "p.G3_N5dupGIN", "K2_G3insGIN"]),
        ("MHGINSAAAQCL", ["K2H:W11C", "W11C:K2H", "p.[Lys2His;Trp11Cys]", "GENE:K2H:W11C"]),
        ("MHGINSAAAQCL", ["p.[(Lys2His;Trp11Cys)]", "NP_1.1:p.[K2H; W11C]", "K2H:G3=:W11C"]),
        ("MHSINSAAAQWL", ["K2H:G3S", "p.Lys2_Gly3delinsHisSer", "c.4_9delinsCATTCT p.K2_G3>HS"]),
    ],
)
def test_each_spelling_makes_its_protein(protein, texts):
    assert {text: made(parse_change(text)) for text in texts} == dict.fromkeys(texts, protein)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Kind.MULTI_RESIDUE, ["p.[Lys2His];[Trp11Cys]", "p.[Lys2His(;)Trp11Cys]", "K2H:K2A"]),
        (Kind.MULTI_RESIDUE, ["K2H, W11C", "K2H/W11C", "K2H W11C", "K2H;W11C", "K2H:W11U"]),
        (Kind.INDEL, ["K2_G5insA", "K2_G3ins5", "A7[5]", "A7_K2del", "K2_G3del5", "K2_G3delAA"]),
        (Kind.INDEL, ["K2_G3insXaa", "K2_G3insAlx", "K2_G999999del", "K2insA", "K2del:W11C"]),
        (Kind.STOP_GAIN, ["K2_G3insTer", "p.Lys2delinsAla*", "K2_G3insA*", "K2H:W11*"]),
        (Kind.FRAMESHIFT, ["p.Lys2fs", "p.Lys2AlafsTer5"]),
    ],
)
def test_what_does_not_establish_one_protein_has_no_edit(kind, texts):
    found = {text: parse_change(text)[1:3] for text in texts}
    assert found == dict.fromkeys(texts, (kind, None))


@pytest.mark.parametrize(
    ("fields", "protein"),
    [
        ({"amino_acids": "K/KLYS", "position": "2"}, "MKLYSGINSAAAQWL"),
        ({"amino_acids": "-/LA", "position": "2-3/12"}, "MKLAGINSAAAQWL"),
        ({"amino_acids": "GI/-", "position": "3-4"}, "MKNSAAAQWL"),
        ({"amino_acids": "KG/HS", "position": "2-3"}, "MHSINSAAAQWL"),
        ({"change": "p.Ala7[4]", "amino_acids": "A/AA", "position": "7"}, "MKGINSAAAAQWL"),
        ({"wild_type": "K", "position": "2", "mutant": "del"}, "MGINSAAAQWL"),
    ],
)
def test_an_annotators_fields_make_their_protein(fields, protein):
    assert made(change_of(Annotation(**fields))) == protein


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"amino_acids": "-/LA", "position": "2"}, Kind.INDEL),
        ({"amino_acids": "-/X", "position": "2-3"}, Kind.FRAMESHIFT),
        (
            {"change": "p.Lys2del", "consequence": "splice_donor_variant&inframe_deletion"},
            Kind.SPLICE,
        ),
    ],
)
def test_fields_that_say_something_else_have_no_edit(fields, kind):
    assert change_of(Annotation(**fields))[1:3] == (kind, None)


@given(st.text("AQ", min_size=4, max_size=12), st.data())
def test_a_protein_has_one_canonical_edit_whose_name_reads_back(tail, data):
    sequence = f"M{tail}"
    start = data.draw(st.integers(2, len(sequence)))
    old = sequence[start - 1 :][: data.draw(st.integers(1, 4))]
    edit = Edit(start, old, data.draw(st.text("AQ", max_size=5)))
    mutant, canonical = applied(edit, sequence), edit.canonical(sequence)
    assert canonical == Edit(1, sequence, mutant).canonical(sequence)
    assert (applied(canonical, sequence) if canonical else sequence) == mutant
    if canonical:
        assert parse_change(str(canonical)).edit.canonical(sequence) == canonical
