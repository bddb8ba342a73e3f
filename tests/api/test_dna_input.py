"""DNA changes and MANE's sequences, through the library's calls."""

import polars as pl
import pytest
from reference_files import (
    SWISSPROT,
    fasta_record,
    made_up_gene,
    random_protein,
    real_genes,
    write_gzip,
    write_mane,
)
from support import EXAMPLE, uniprot_entry

from spectralbio import SpectralBioError, scan, scan_all, score
from spectralbio.api.reference import install_reference
from spectralbio.reference.local.folder import Reference
from spectralbio.scoring.context import with_context

KIND = pl.col("status").str.extract("^([^:]*)")
ONE = random_protein(60, 1)
LONGER = ONE[:10] + random_protein(20, 2)[1:] + ONE[29] + ONE[10:]  # both have that residue 30


@pytest.fixture(scope="module")
def genes(pinned):
    return [gene for gene in real_genes(pinned) if gene.symbol in ("TP53", "BRCA1", "CFTR")]


@pytest.fixture
def label(genes, tmp_path):
    write_mane(tmp_path / "source", genes)
    return install_reference(tmp_path / "source")


@pytest.fixture
def scored(tiny, tmp_path):
    """Score a list, or a file's text, and check that our output reads back the same."""

    def run(variants, **options):
        if isinstance(variants, str):
            (tmp_path / "in.txt").write_text(variants)
            variants = tmp_path / "in.txt"
        result = score(variants, model=tiny, out=tmp_path / "out.tsv", **options)
        again = score(tmp_path / "out.tsv", model=tiny, **options)
        same = ("gene", "variant", "status", "near_splice_site", "sequence_source")
        assert again.select(same).rows() == result.select(same).rows()
        return result

    return run


def gist(table):
    return table.select("gene", "variant", KIND).rows()


def test_every_form_is_translated_without_the_network(label, scored, services):
    forms = [
        "BRCA1:c.5095C>T",
        "NM_007294.3:c.5095C>T",
        "chr17:g.43063931G>A",
        "17-43063931-G-A",
        "NC_000017.11:43063930:G:A",
        "BRCA1:R1699W",
    ]
    result = scored(forms)
    assert gist(result) == [("BRCA1", "R1699W", "ok")] * len(forms)
    assert result["input"].to_list() == forms
    assert result.select("sequence_source", "local_reference").unique().rows() == [
        ("MANE NP_009225.1", label)
    ]
    assert services.requests == []


def test_other_changes_get_their_true_status(label, scored):
    expected = {
        "TP53:c.524G>A": ("R175H", "ok"),
        "TP53:c.523_524delinsAA": ("R175N", "ok"),
        "TP53:c.525C>T": (None, "synonymous"),
        "TP53:c.586C>T": (None, "stop-gain"),
        "TP53:c.524del": (None, "frameshift"),
        "TP53:c.375+1G>A": (None, "splice change"),
        "TP53:c.375+50G>A": (None, "intronic"),
        "TP53:c.*6del": (None, "UTR"),
        "TP53:c.523_525del": ("R175del", "insertion or deletion"),
        "TP53:c.523_528dup": ("R175_C176dup", "insertion or deletion"),
        "TP53:c.525_526insTGG": ("R175_C176insW", "insertion or deletion"),
        "TP53:c.523_528delinsTGG": ("R175_C176delinsW", "insertion or deletion"),
        "TP53:c.743T>A": (None, "reference base mismatch"),
        "NM_000546.5:c.524del": (None, "a DNA change, not translated"),
        "17-100-A-G": (None, "outside genes"),
    }
    assert scored(list(expected)).select("variant", KIND).rows() == [
        (variant or text, kind) for text, (variant, kind) in expected.items()
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("c.524G>A\n", {"gene": "TP53"}),
        ("c.524G>A\n", {"transcript": "NM_000546.6"}),
        ("c.524G>A\n", {"fasta": EXAMPLE / "TP53.fasta"}),
        ("gene,cDNA\nTP53,c.524G>A\n", {}),
        ("transcript,variant\nNM_000546.6,c.524G>A\n", {}),
        ("Chr,Start,Ref,Alt,note\nchr17,7675088,C,T,x\n", {}),
        ("chrom,pos,ref,alt,variant\n17,7675088,C,T,rs28934578\n", {}),
        ("gene,cDNA,chr,pos_hg19,ref,alt\nTP53,c.524G>A,17,7578406,C,T\n", {}),
        # The DNA settles a protein change that is numbered on a shorter isoform.
        ("gene,variant,chrom,pos,ref,alt\nTP53,R43H,17,7675088,C,T\n", {}),
        # A protein change does not depend on the assembly.
        ("gene,variant,chrom,pos,ref,alt,build\nTP53,R175H,17,7578406,C,T,37\n", {}),
    ],
)
def test_tables_name_the_gene_in_many_ways(text, options, label, scored, services):
    assert gist(scored(text, **options)) == [("TP53", "R175H", "ok")]
    assert services.requests == []


def test_another_genes_change_is_not_put_on_the_chosen_transcript(label, scored):
    result = scored("gene,cDNA\nTP53,c.524G>A\nBRCA1,c.5095C>T\n", transcript="NM_000546.6")
    assert gist(result) == [("TP53", "R175H", "ok"), ("BRCA1", "R1699W", "other isoform")]


def test_dna_that_contradicts_the_protein_change_withholds_it(label, scored):
    result = scored("gene,variant,cDNA\nTP53,R175H,c.524G>T\nTP53,R248Q,c.743G>A\n")
    assert gist(result) == [("TP53", "R175H", "ambiguous"), ("TP53", "R248Q", "ok")]


def test_coordinates_overrule_a_protein_change_only_if_their_base_fits(label, scored):
    rows = ["R273H,17,7675088,C,T", "R175H,17,7675088,C,T", "R248Q,17,7680000,C,T"]
    result = scored("\n".join(["variant,chrom,pos,ref,alt", *rows]), gene="TP53")
    assert result.select("variant", KIND).rows() == [
        ("R273H", "ambiguous"),
        ("R175H", "ok"),
        ("R248Q", "ok"),
    ]


def test_a_base_that_fits_among_many_that_do_not_is_withheld(label, scored):
    result = scored(["TP53:c.524G>A", "TP53:c.743T>A", "TP53:c.586A>T", "BRCA1:c.5095C>T"])
    assert [kind for _, _, kind in gist(result)][::3] == ["other numbering", "ok"]


@pytest.mark.parametrize(
    "text",
    [
        "NC_000017.10:g.7675088C>T\n",
        "17-7675088-C-T\n17-7675089-T-A\n17-7675090-A-C\n",
        "chrom,pos,ref,alt,NCBI_Build\n17,7675088,C,T,GRCh37\n",
    ],
)
def test_grch37_stops_the_run(text, label, scored):
    with pytest.raises(SpectralBioError, match=r"GRCh37.*lift"):
        scored(text)


def test_without_mane_a_row_names_the_command(scored, fasta):
    result = scored(["K2A", "c.5A>G"], fasta=fasta)
    assert "spectralbio reference install" in result["status"][1]
    assert result["near_splice_site"].to_list() == [None, None]


def test_near_a_splice_site_goes_by_the_dna_or_else_by_the_codon(label, scored):
    near = {
        "BRCA1:R1495K": True,
        "BRCA1:E1559K": True,
        "BRCA1:R1699W": False,
        "BRCA1:c.4484G>A": True,
        "BRCA1:E1494K": True,
        "BRCA1:c.4480G>A": False,  # the same change, five bases from the edge
    }
    assert scored(list(near))["near_splice_site"].to_list() == list(near.values())


def test_no_benign_points_near_a_splice_site(label):
    reference = Reference.open()
    brca1 = reference.mane.find("BRCA1")[0].protein
    splicing = [(brca1, 1495), (brca1, 1699), True, ("MKT", 2)]
    table = pl.DataFrame({"acmg_points": [-2, -2, 2, -1]})
    assert with_context(table, reference, [None] * 4, splicing).select("acmg").rows() == [
        ("indeterminate",),
        ("BP4 moderate",),
        ("PP3 moderate",),
        ("BP4 supporting",),
    ]


def install_made_up(folder, genes, canonical=None):
    write_mane(folder, genes)
    if canonical:
        header = "sp|P11111|ONE_HUMAN A protein OS=Homo sapiens OX=9606 GN=ONE PE=1"
        write_gzip(folder / SWISSPROT, fasta_record(header, canonical))
    return install_reference(folder)


def on(sequence, *positions):
    return [
        f"ONE:{sequence[at - 1]}{at}{'W' if sequence[at - 1] != 'W' else 'A'}" for at in positions
    ]


def test_a_variant_in_two_genes_has_a_row_for_each(tmp_path, scored):
    one = made_up_gene("ONE", ONE)
    two = one._replace(symbol="TWO", ids=made_up_gene("TWO", ONE, 2).ids, number=2)
    install_made_up(tmp_path / "source", [one, two])
    at = one.coding[4]
    change = f"1,{one.positions()[at]},{one.rna[at]},{'C' if one.rna[at] != 'C' else 'T'}"
    result = scored(f"chrom,pos,ref,alt,id\n{change},a\n1,5,A,G,b\n")
    assert result.select("gene", KIND, "id").rows() == [
        ("ONE", "ok", "a"),
        ("TWO", "ok", "a"),
        (None, "outside genes", "b"),
    ]


@pytest.mark.slow
def test_wild_types_choose_between_mane_and_the_canonical_sequence(tmp_path, scored, services):
    install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)], LONGER)
    differ = [at for at in range(31, 61) if ONE[at - 1] != LONGER[at - 1]][:2]
    alike = 30
    for sequence, source in ((ONE, "MANE NP_000001.1"), (LONGER, "UniProt P11111")):
        result = scored(on(sequence, *differ, alike))
        assert result["sequence_source"].to_list() == [source] * 3
    assert scored(on(ONE, 5, alike)).select(KIND).rows() == [("ok",), ("ambiguous",)]
    assert services.requests == []


def test_without_the_canonical_sequence_most_wild_types_must_fit(tmp_path, scored):
    install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)])
    with pytest.raises(SpectralBioError, match="most wild types do not"):
        scored(on(LONGER, 30, 70, 75))


def test_select_and_plus_clinical_can_both_fit_a_coding_position(tmp_path, scored):
    select = made_up_gene("ONE", ONE)
    clinical = made_up_gene("ONE", LONGER, 2, start=5000)._replace(status="MANE Plus Clinical")
    install_made_up(tmp_path / "source", [select, clinical])
    base = select.rna[select.coding[4]]  # a codon's second base, which the residue fixes
    change = f"c.5{base}>{'C' if base != 'C' else 'T'}"
    result = scored([f"ONE:{change}", f"NM_000002:{change}", *on(LONGER, 70, 75)])
    assert result.select(KIND, "sequence_source").rows() == [
        ("ambiguous", None),
        *[("ok", "MANE NP_000002.1")] * 3,
    ]


def test_a_cached_uniprot_reply_keeps_a_rows_meaning(tmp_path, scored, services):
    services.entries = [uniprot_entry("P11111", "ONE", LONGER)]
    before = scored(on(LONGER, 70, 75))
    install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)])
    services.requests.clear()
    assert scored(on(LONGER, 70, 75))["score"].equals(before["score"])
    assert services.requests == []


def test_only_what_mane_lacks_goes_to_uniprot(tmp_path, scored, services):
    services.entries = [uniprot_entry("P22222", "TWO", LONGER)]
    install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)])
    result = scored([*on(ONE, 5), on(LONGER, 70)[0].replace("ONE", "TWO")])
    assert result["sequence_source"].to_list() == ["MANE NP_000001.1", "UniProt P22222"]


def test_scans_mark_the_same_sites_and_references_do_not_mix(tmp_path, tiny):
    (fasta := tmp_path / "one.fasta").write_text(f">ONE\n{ONE}\n")
    scan_all(fasta, out=tmp_path / "before", model=tiny)
    label = install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)])
    with pytest.raises(SpectralBioError, match="another job"):
        scan_all(fasta, out=tmp_path / "before", model=tiny)
    parts = scan_all(fasta, out=tmp_path / "after", model=tiny).collect()
    one = scan("ONE", model=tiny).filter(status="ok")
    assert one["near_splice_site"].equals(parts["near_splice_site"])
    assert set(one.filter("near_splice_site")["position"]) >= {9, 10, 11}
    assert parts["local_reference"].unique().to_list() == [label]


@pytest.mark.slow
def test_the_calibrated_score_loses_only_its_benign_points_near_a_splice_site(tmp_path, weights):
    weights("150M")
    (fasta := tmp_path / "one.fasta").write_text(f">ONE\n{ONE}\n")
    before = scan(fasta, model="150M")["acmg_points"]
    install_made_up(tmp_path / "source", [made_up_gene("ONE", ONE)])
    after = scan(fasta, model="150M")
    near = after["near_splice_site"].fill_null(False)
    assert before.filter(near).min() < 0
    assert after["acmg_points"].equals(before.clip(0).zip_with(near, before))
    assert not after.filter(near)["acmg"].str.contains("BP4").any()
