import pytest

from spectralbio.readers.dna import (
    GRCH37,
    GRCH38,
    OTHER_ASSEMBLY,
    Bases,
    CodingChange,
    GenomeChange,
    Operation,
    Site,
    assembly_of_header,
    is_another_assembly,
    parse_allele,
    parse_dna,
)

G_TO_A = Bases(Operation.REPLACE, "G", "A")


@pytest.mark.parametrize(
    ("text", "gene", "transcript"),
    [
        ("c.524G>A", None, None),
        (" tp53 c.524 g > a", "TP53", None),
        ("TP53:c.524G>A", "TP53", None),
        ("TP53 (c.524G>A)", "TP53", None),
        ("SNHG19:c.524G>A", "SNHG19", None),
        ("NM_000546.6:c.524G>A", None, "NM_000546.6"),
        ("ENST00000269305:c.524G>A:p.R175H", None, "ENST00000269305"),
        ("NM_000546.6(TP53):c.524G>A (p.Arg175His)", "TP53", "NM_000546.6"),
        ("NC_000017.11(NM_000546.6):c.524G>A", None, "NM_000546.6"),
        ("GRCh38(NM_000546.6):c.524G>A", None, "NM_000546.6"),
        ("TP53:NM_000546:exon5:c.G524A:p.R175H", "TP53", "NM_000546"),
    ],
)
def test_cdna_names(text, gene, transcript):
    assert parse_dna(text) == CodingChange(Site(524), Site(524), G_TO_A, gene, transcript)


@pytest.mark.parametrize(
    ("text", "start", "end", "bases"),
    [
        ("-14G>A", Site(-14), Site(-14), G_TO_A),
        ("-28-1G>A", Site(-28, -1), Site(-28, -1), G_TO_A),
        ("93+1_*6-2del", Site(93, 1), Site(6, -2, True), Bases(Operation.REPLACE)),
        ("68_69delAG", Site(68), Site(69), Bases(Operation.REPLACE, "AG")),
        ("4_6del3", Site(4), Site(6), Bases(Operation.REPLACE, "NNN")),
        ("4_5delinsTT", Site(4), Site(5), Bases(Operation.REPLACE, "", "TT")),
        ("4_5delAGinsT", Site(4), Site(5), Bases(Operation.REPLACE, "AG", "T")),
        ("5266dupC", Site(5266), Site(5266), Bases(Operation.DUPLICATE, "C")),
        ("4_5insGCA", Site(4), Site(5), Bases(Operation.INSERT, "", "GCA")),
        ("4_5ins12", Site(4), Site(5), Bases(Operation.UNSPECIFIED)),
        ("4_9inv", Site(4), Site(9), Bases(Operation.INVERT)),
        ("4G=", Site(4), Site(4), Bases(Operation.NONE, "G")),
    ],
)
def test_cdna_changes(text, start, end, bases):
    assert parse_dna(f"c.{text}") == CodingChange(start, end, bases)


@pytest.mark.parametrize(
    ("text", "assembly"),
    [
        ("chr17:g.43063931G>A", None),
        ("chr17:43,063,931 G>A", None),
        ("17:43063931:G>A", None),
        ("17-43063931-G-A", None),
        ("17:43063931:G:A", None),
        ("17\t43063931\tG\tA", None),
        ("17_43063931_G/A", None),
        ("chr17_43063931_G_A_hg38", GRCH38),
        ("NC_000017.11:g.43063931G>A", GRCH38),
        ("NC_000017.11:43063930:G:A", GRCH38),
        ("NC_000017.10:g.43063931G>A", GRCH37),
        ("NC_000017.9:g.43063931G>A", OTHER_ASSEMBLY),
        ("chr17(GRCh37):g.43063931G>A", GRCH37),
        ("hg19:17-43063931-G-A", GRCH37),
    ],
)
def test_genome_forms(text, assembly):
    assert parse_dna(text) == GenomeChange("17", 43063931, 43063931, G_TO_A, assembly)


@pytest.mark.parametrize(
    "text",
    [
        *("", "R175H", "C61G", "p.Cys61Gly", "TP53:G245S", "c.0G>A", "c.5G>Z", "c.5dupinsA"),
        *("c.[5G>A;9C>T]", "c.5G>A c.9C>T", "c.5G>A;9C>T", "chr1:g.9_5del", "1-0-G-A", "1-5-G-Z"),
    ],
)
def test_other_texts_are_not_dna(text):
    assert parse_dna(text) is None


@pytest.mark.parametrize(
    ("ref", "alt", "end", "bases"),
    [
        ("gca", "g", 102, Bases(Operation.REPLACE, "GCA", "G")),
        ("GCA", "-", 102, Bases(Operation.REPLACE, "GCA")),
        ("-", "T", 101, Bases(Operation.INSERT, "", "T")),
        ("G", "*", 100, Bases(Operation.NONE, "G")),
        ("G", "<NON_REF>", 100, Bases(Operation.NONE, "G")),
        ("G", "<DUP:TANDEM>", 100, Bases(Operation.UNSPECIFIED, "G")),
        ("G", "G]17:198982]", 100, Bases(Operation.UNSPECIFIED, "G")),
        ("G", "GNNT", 100, Bases(Operation.UNSPECIFIED, "G")),
    ],
)
def test_alleles(ref, alt, end, bases):
    expected = GenomeChange("X", 100, end, bases)
    assert parse_allele("chrX", "100", ref, alt) == parse_dna(f"23:100:{ref}:{alt}") == expected


@pytest.mark.parametrize(
    ("lines", "assembly"),
    [
        (["##reference=GRCh38"], GRCH38),
        (["##reference=file:///data/human_g1k_v37.fasta"], GRCH37),
        (["##reference=/runs/ab37c/genome.fa"], None),
        (["##reference=hg38.fa", "##contig=<ID=chr17,length=81195210>"], GRCH37),
        (["##reference=hg19.fa", "##contig=<ID=chr17,length=83257441>"], None),
        (["##reference=hg19.fa", "##contig=<ID=chr17>"], GRCH37),
        (["##reference=chm13v2.fa", "##contig=<ID=chr17,length=84276897>"], OTHER_ASSEMBLY),
        (["##contig=<ID=NC_000017.10>"], GRCH37),
        (["##contig=<ID=1,assembly=b37>"], GRCH37),
        (['##INFO=<ID=OLD,Description="Position in GRCh37">'], None),
    ],
)
def test_a_header_tells_its_assembly(lines, assembly):
    assert assembly_of_header(lines) == assembly


def test_chance_fits_do_not_pass_for_grch38_nor_slips_for_grch37():
    for fitting, mismatched in [(0, 1), (1, 1), (2, 4), (250, 750)]:
        assert is_another_assembly(fitting, mismatched)
    for fitting, mismatched in [(0, 0), (1, 0), (2, 1), (20, 3), (900, 100)]:
        assert not is_another_assembly(fitting, mismatched)
