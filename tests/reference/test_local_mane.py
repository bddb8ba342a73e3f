import pytest
from reference_files import installed_in, made_up_gene, random_protein, write_mane

from spectralbio.readers.dna import parse_dna
from spectralbio.reference.local.effects import Effect


def gene_with(symbol, number, codons, **options):
    """Its coding bases are exactly `codons`, after 12 of UTR, in exons of 40."""
    bases = codons.replace(" ", "")
    gene = made_up_gene(symbol, "M" * (len(bases) // 3 - 1), number, **options)
    return gene._replace(rna=f"{'C' * 12}{bases}{'C' * 12}")


# Its first intron lies between c.28 and c.29, at 1040 to 1069.
DEMO = gene_with("Demo", 1, "ATG GCA AAA GAA TGG CAT TTT GGT CTG CAG CAG GAT TAC TAA")
CLINICAL = gene_with("Demo", 2, "ATG GTA TAC TAA", start=1200)._replace(
    status="MANE Plus Clinical", number=1
)
LONG = random_protein(30, 0)
GENES = [
    CLINICAL,
    DEMO,
    gene_with("SELENO", 3, "CTG GCA TGA GAA TAA", start=3000),
    gene_with("BROKEN", 4, "ATG GCA TAA GAA TAA", start=4000),
    made_up_gene("LNC", LONG, 5, start=5000)._replace(
        coding=range(0), ids=("NR_5.1", "", "ENST5.1", "")
    ),
    made_up_gene("LEFT", LONG, 6, start=6000, exon=200),
    made_up_gene("RIGHT", "MKKKK", 7, start=6090, strand="-", utr=30, exon=200),
    made_up_gene("PATCHED", "MKW", 8)._replace(chromosome="chr9_KN196479v1_fix"),
    DEMO._replace(symbol="SHORT", ids=("NM_9.1", "", "", ""), chromosome="chr2", number=9)._replace(
        rna=DEMO.rna[1:]
    ),
]


@pytest.fixture(scope="module")
def mane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mane")
    write_mane(folder, GENES)
    return installed_in(folder).mane


def outcomes(mane, text):
    return [
        str(found.edit.canonical(found.transcript.protein) if found.edit else found.effect)
        for found in mane.translate(parse_dna(text))
    ]


@pytest.mark.parametrize("name", ["demo", "DEMO", "HGNC:1", "ENSG00000000001", "ENSG00000000001.2"])
def test_a_gene_gives_select_then_plus_clinical(mane, name):
    found = [(t.gene, t.is_select, t.protein) for t in mane.find(name)]
    assert found == [("Demo", True, "MAKEWHFGLQQDY"), ("Demo", False, "MVY")]


def test_an_id_in_any_version_gives_its_transcript(mane):
    for name in CLINICAL.ids:
        for spelling in (name, name[:-2].lower(), f"{name[:-2]}.99"):
            assert [transcript.ids for transcript in mane.find(spelling)] == [CLINICAL.ids]
    assert mane.find("NM_777") == mane.find("") == mane.with_protein("") == []


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ("4_5delinsTT", "A2L"),
        ("6_7delinsTC", "K3Q"),
        ("5_7delinsTTC", "A2V:K3Q"),
        ("7_9del", "K3del"),
        ("7_9dup", "K3dup"),
        ("14G>A", Effect.STOP_GAIN),
        ("41A>G", Effect.SYNONYMOUS),
        ("42A>C", Effect.STOP_LOSS),
        ("2T>C", Effect.START_LOSS),
        ("-20_5del", Effect.START_LOSS),
        ("35_*30del", Effect.STOP_LOSS),
        ("5del", Effect.FRAMESHIFT),
        ("-1C>T", Effect.UTR),
        ("-20_-3del", Effect.UTR),
        ("*1C>T", Effect.UTR),
        ("-124C>T", Effect.OUTSIDE_GENES),
        ("28+1G>A", Effect.SPLICE_SITE),
        ("29-2A>G", Effect.SPLICE_SITE),
        ("27_29del", Effect.SPLICE_SITE),
        ("28+1_28+2insA", Effect.SPLICE_SITE),
        ("28+2_28+3insA", Effect.INTRONIC),
        ("28+9del", Effect.INTRONIC),
        ("29-3_29-1delAGC", "Q11del"),  # the exon starts with the same bases
        ("29-3_29-1delTAG", Effect.SPLICE_SITE),
        ("4G=", Effect.NO_CHANGE),
        ("4delinsG", Effect.NO_CHANGE),
        ("4_5ins12", Effect.UNSPECIFIED),
        ("4T>A", Effect.REF_MISMATCH),
        ("4_6delGCC", Effect.REF_MISMATCH),
        ("43C>A", Effect.BAD_POSITION),
        ("20+1G>A", Effect.BAD_POSITION),
        ("28+99G>A", Effect.BAD_POSITION),
        ("4_9delGCA", Effect.BAD_POSITION),
        ("4_9insA", Effect.BAD_POSITION),
        ("9_4del", Effect.BAD_POSITION),
    ],
)
def test_each_change_gets_its_true_effect(mane, change, outcome):
    assert outcomes(mane, f"NM_000001.2:c.{change}") == [outcome]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NM_000001.1:c.4G>A", ["A2T"]),
        ("NM_000001.1:c.4T>A", [Effect.UNKNOWN_VERSION]),
        ("NM_000001.1:c.7_9del", [Effect.UNKNOWN_VERSION]),
        ("NM_000001.1:c.7_9delAAA", ["K3del"]),
        ("NM_000001:c.7_9del", ["K3del"]),
        ("NM_777.1(DEMO):c.4G>A", [Effect.NOT_IN_MANE]),
        ("c.4G>A", [Effect.NOT_IN_MANE]),
        ("DEMO:c.4G>A", ["A2T", "V2I"]),
        ("DEMO:c.5T>A", ["V2E"]),
        ("DEMO:c.5G>A", [Effect.REF_MISMATCH]),
        ("SELENO:c.10G>A", ["E4K"]),
        ("SELENO:c.9A>T", ["U3C"]),
        ("SELENO:c.6_10delinsTTGAA", ["E4K"]),
        ("SELENO:c.10G>T", [Effect.STOP_GAIN]),
        ("SELENO:c.1C>A", [Effect.SYNONYMOUS]),
        ("SELENO:c.2T>A", [Effect.START_LOSS]),
        ("BROKEN:c.4G>A", [Effect.UNTRANSLATABLE]),
        ("SHORT:c.4G>A", [Effect.UNTRANSLATABLE]),
        ("chr1:g.5020del", [Effect.NON_CODING]),
        ("chr1:g.5055del", [Effect.INTRONIC]),
        ("chr1:g.6095del", [Effect.FRAMESHIFT, Effect.UTR]),
        ("chr3:g.1016G>A", [Effect.OUTSIDE_GENES]),
        ("chrM:g.1016G>A", [Effect.NOT_IN_MANE]),
        ("1-900-G-<DEL>", [Effect.UNSPECIFIED]),
        ("1-1015-G-*", [Effect.NO_CHANGE]),
        ("1-1014-GG-GA", ["A2T"]),
        ("1-1014-TG-TA", [Effect.REF_MISMATCH]),
        ("NC_000001.11:g.1015G>A", ["A2T"]),
        ("NC_000001.10:g.1015G>A", [Effect.OTHER_ASSEMBLY]),
        ("PATCHED:c.7T>C", ["W3R"]),
    ],
)
def test_names_versions_and_unusual_genes(mane, text, expected):
    assert outcomes(mane, text) == expected


def test_a_mismatch_is_told_in_the_strand_of_the_input(mane):
    (found,) = mane.translate(parse_dna("1-6137-G-C"))  # the A of RIGHT's ATG
    assert found.detail == "the reference has T, not G"


def test_a_codon_is_near_a_splice_site_if_any_of_its_bases_is(mane):
    protein = mane.find("DEMO")[0].protein
    assert [at for at in range(1, 14) if mane.near_splice_site(protein, at)] == [9, 10, 11]
    assert mane.near_splice_site(protein, 7, 8, 9)
    assert mane.near_splice_site(f"{protein}A", 9) is None
