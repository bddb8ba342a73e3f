"""Each known tool's layout, as the tool writes it."""

import pytest

from spectralbio.readers.tables import read_variants

MISSENSE = ("TP53", "ENST1", "R175H")
TABLES = {
    "SnpSift, several transcripts": (
        "CHROM~ANN[*].GENE~ANN[*].FEATUREID~ANN[*].EFFECT~ANN[*].HGVS_P~ANN[*].AA_LEN\n"
        "17~TP53,TP53,WRAP53~ENST1,ENST2,ENST3~missense_variant,missense_variant,"
        "upstream_gene_variant~p.Arg175His,p.Arg43His,.~393,261,-1",
        [[MISSENSE, ("TP53", "ENST2", "R43H")]],
    ),
    "SnpEff, two codons": (
        "Gene_Name~Feature_ID~Annotation~HGVS.p\nTP53~ENST1~missense_variant~p.Arg175His\n"
        "TP53~ENST1~missense_variant~p.ArgArg174ArgHis",
        [[MISSENSE]] * 2,
    ),
    "InterVar": (
        "#Chr~Ref.Gene~Func.refGene~ExonicFunc.refGene~AAChange.ensGene~AAChange.refGene\n"
        "17~TP53~exonic~nonsynonymous SNV~.~TP53:NM_1:exon5:c.G524A:p.R175H,\n"
        "17~TP53~exonic~frameshift deletion~.~TP53:NM_1:exon5:c.524delG:p.R175P\n"
        "17~TP53~splicing~.~.~.",
        [
            [("TP53", "NM_1", "R175H")],
            [("TP53", "NM_1", "frameshift")],
            [("TP53", None, "splice change")],
        ],
    ),
    "ANNOVAR, without titles": (
        "line1~nonsynonymous SNV~TP53:NM_1:exon5:c.G524A:p.R175H,~17~5~5~C~T",
        [[("TP53", "NM_1", "R175H")]],
    ),
    "MAF": (
        "#version 2.4\nHugo_Symbol~Entrez_Gene_Id~Variant_Classification~HGVSp_Short~Transcript_ID"
        "~Gene\nTP53~7157~Missense_Mutation~p.R175H~ENST1~ENSG1\n"
        "TP53~7157~Splice_Site~p.T125M~ENST1~ENSG1\nTP53~7157~3'UTR~~ENST1~ENSG1",
        [
            [MISSENSE],
            [("TP53", "ENST1", "splice change")],
            [("TP53", "ENST1", "no protein change")],
        ],
    ),
    "cBioPortal": (
        "Gene~Protein Change~Mutation Type~HGVSc\nTP53~R175H~Missense_Mutation~ENST1:c.524G>A",
        [[MISSENSE]],
    ),
    "gnomAD": (
        "Transcript~HGVS Consequence~Protein Consequence~Transcript Consequence~VEP Annotation\n"
        "ENST1~p.Arg175His~p.Arg175His~c.524G>A~missense_variant\n"
        "ENST1~c.375+9G>A~~c.375+9G>A~intron_variant",
        [[(None, "ENST1", "R175H")], [(None, "ENST1", "no protein change")]],
    ),
    "ICGC": (
        "consequence_type~aa_mutation~transcript_affected\nmissense_variant~RR174RH~ENST1\n"
        "inframe_insertion~L194LYS~ENST1",
        [[(None, "ENST1", "R175H")], [(None, "ENST1", "insertion or deletion")]],
    ),
    "VEP without consequences, under a long preamble": (
        "## Field : what it is\n" * 250 + "#Uploaded_variation~Protein_position~Amino_acids\n"
        "a~194~L/LYS\nb~175~R/X\nc~174-175~RR/R*",
        [[(None, None, kind)] for kind in ("insertion or deletion", "frameshift", "stop-gain")],
    ),
    "MaveDB, nucleotides only in one row": (
        "accession~hgvs_nt~hgvs_pro\na~NA~p.Arg175His\nb~c.9A>G~NA",
        [[(None, None, "R175H")], [(None, None, "a DNA change, not translated")]],
    ),
    "a sheet that only has ProteinGym's titles": (
        "wt~position~mutant~DMS_score\nR~175~H~0.1",
        [[(None, None, "R175H")]],
    ),
}
VEP = '##INFO=<ID=CSQ,Description="Format: Allele|HGVSp|ALLELE_NUM">'
BCSQ = (
    '##INFO=<ID=BCSQ,Description="Format: '
    'Consequence|gene|transcript|biotype|strand|amino_acid_change|dna_change">'
)
ANNOVAR = "##INFO=<ID=ExonicFunc.refGene,Number=.>\n##INFO=<ID=AAChange.refGene,Number=.>"
RECORDS = {
    "split, with stale allele numbers": (
        VEP,
        "G~A~CSQ=C|p.Arg213Gly|1,A|p.Arg213Ter|2",
        ["stop-gain"],
    ),
    "annotated, with nothing on the protein": (VEP, "G~A~CSQ=A||1", ["no protein change"]),
    "another allele's annotation only": (
        VEP,
        "G~A~CSQ=C|p.Arg213Gly|1",
        ["a DNA change, not translated"],
    ),
    "an insertion spelt like its neighbour": (
        VEP,
        "G~GT~CSQ=T|p.Arg213Ser|1",
        ["a DNA change, not translated"],
    ),
    "two alleles that --minimal spells alike": (
        VEP,
        "CG~TG,CT~CSQ=T|p.Arg175His|1,T|p.Arg175Ser|2",
        ["R175H", "R175S"],
    ),
    "bcftools, two alleles": (
        BCSQ,
        "G~A,C~BCSQ=missense|G|T1|pc|-|213R>213G|5G>C,stop_gained|G|T1|pc|-|213R>213*|5G>A",
        ["stop-gain", "R213G"],
    ),
    "bcftools, a haplotype": (BCSQ, "G~A~BCSQ=missense|G|T1|pc|-|2R>2K|5G>A+6C>A", ["ambiguous"]),
    "bcftools, its second record": (BCSQ, "G~A~BCSQ=@4", ["ambiguous"]),
    "ANNOVAR, two alleles": (
        ANNOVAR,
        "G~A,C~AAChange.refGene=G:NM_1:exon1:c.C5T:p.R213X;ALLELE_END;"
        "AAChange.refGene=G:NM_1:exon1:c.C5G:p.R213G;ALLELE_END",
        ["stop-gain", "R213G"],
    ),
}


def read(tmp_path, text):
    (tmp_path / "in").write_text(text.replace("~", "\t"))
    return read_variants(tmp_path / "in").changes


@pytest.mark.parametrize(("text", "expected"), TABLES.values(), ids=TABLES)
def test_tables(tmp_path, text, expected):
    rows = read(tmp_path, text)
    assert [
        [(c.gene, c.transcript, str(c.edit if c.kind == "ok" else c.kind)) for c in r] for r in rows
    ] == expected


@pytest.mark.parametrize(("meta", "record", "expected"), RECORDS.values(), ids=RECORDS)
def test_each_allele_has_its_own_change(tmp_path, meta, record, expected):
    reference, alternates, info = record.split("~")
    header = f"##fileformat=VCFv4.2\n{meta}\n#CHROM~POS~ID~REF~ALT~QUAL~FILTER~INFO\n"
    rows = read(tmp_path, f"{header}1~5~.~{reference}~{alternates}~.~.~{info}\n")
    assert [str(change.edit or change.kind) for (change,) in rows] == expected
