"""The translator against others' annotations of real genes."""

import gzip
import re
from collections import Counter

import polars as pl
import pytest
from reference_files import installed_in, real_genes, write_mane

from spectralbio.readers.changes import parse_change
from spectralbio.readers.dna import (
    GRCH38,
    is_another_assembly,
    parse_allele,
    parse_chromosome,
    parse_dna,
)
from spectralbio.reference.fasta import Fasta
from spectralbio.reference.local.bulk import count_ref_checks, translate_alleles
from spectralbio.reference.local.effects import Effect

CLINVAR_TERMS = {
    Effect.MISSENSE: {"missense_variant"},
    Effect.MULTI_RESIDUE: {"missense_variant", "inframe_indel"},
    Effect.INFRAME_INDEL: {"inframe_deletion", "inframe_insertion", "inframe_indel"},
    Effect.SYNONYMOUS: {"synonymous_variant"},
    Effect.STOP_GAIN: {"nonsense"},
    Effect.STOP_LOSS: {"stop_lost"},
    Effect.FRAMESHIFT: {"frameshift_variant"},
    Effect.SPLICE_SITE: {"splice_donor_variant", "splice_acceptor_variant"},
    Effect.INTRONIC: {"intron_variant"},
}


@pytest.fixture(scope="module")
def mane(pinned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mane")
    write_mane(folder, real_genes(pinned))
    return installed_in(folder).mane


@pytest.fixture(scope="module")
def alphamissense(pinned, mane):
    """The file's variants in our transcripts, less the five that it gives on other proteins."""
    table = pl.read_csv(pinned("alphamissense/clinvar_benchmark.csv.gz"))
    fields = (
        pl.col("variant_id")
        .str.split("_")
        .list.to_struct(fields=["chromosome", "position", "ref", "alt", "assembly"])
    )
    table = table.with_columns(fields.struct.unnest()).cast({"position": pl.Int64})
    return pl.concat(
        table.filter(
            pl.col("position").is_between(span.start, span.end), chromosome=f"chr{span.chromosome}"
        )
        for span in mane.spans()
        if span.gene != "LOC112694756"  # it shares its exons with ALDOA
    )


def test_alphamissenses_protein_changes_agree_on_both_strands(mane, alphamissense):
    genes, wrong = Counter(), []
    for name, protein in alphamissense.select("variant_id", "protein_variant").iter_rows():
        (found,) = mane.translate(parse_dna(name))
        genes[found.gene, found.transcript.strand] += 1
        if (found.effect, str(found.edit)) != (Effect.MISSENSE, protein.partition(":")[2]):
            wrong.append((name, protein, found.gene, found.effect, found.edit))
    assert wrong == []
    assert genes.total() == 1862
    assert {strand for _, strand in genes} == {1, -1}


def verdict(found, terms, ref, alt):
    """ClinVar pools the terms of every isoform, and has its own ways with indels."""
    if terms & CLINVAR_TERMS.get(found.effect, set()):
        return "agrees"
    if len(ref) == len(alt):
        return "differs"
    truncations = {Effect.FRAMESHIFT, Effect.STOP_GAIN}
    if found.effect in truncations and terms & {"frameshift_variant", "nonsense"}:
        return "both truncate"
    if terms & CLINVAR_TERMS[Effect.SPLICE_SITE] and found.edit is None:
        return "can be written at a splice site or away from it"
    if found.effect is Effect.INFRAME_INDEL and not terms & set().union(*CLINVAR_TERMS.values()):
        return "ClinVar has terms for other isoforms only"
    return "unknown bases" if "N" in alt else "differs"


def test_clinvars_consequences_agree(pinned, mane):
    text = gzip.decompress(pinned("clinvar/TP53_pathogenic.vcf.gz").read_bytes()).decode()
    verdicts = Counter()
    for line in (line for line in text.splitlines() if not line.startswith("#")):
        chromosome, position, _, ref, alt, _, _, info = line.split("\t")
        (found,) = mane.translate(parse_allele(chromosome, position, ref, alt))
        assert found.ref_fits is not False
        if terms := set(re.findall(r"SO:\d+\|([\w-]+)", info)):
            verdicts[verdict(found, terms, ref, alt)] += 1
    assert verdicts == {
        "agrees": 1099,
        "both truncate": 6,
        "can be written at a splice site or away from it": 10,
        "ClinVar has terms for other isoforms only": 6,
        "unknown bases": 1,
    }


def test_clinvars_names_give_their_own_protein_changes(pinned, mane):
    text = pinned("clinvar/web_TP53.txt").read_text() + pinned("clinvar/web_BRCA2.txt").read_text()
    names = set(
        re.findall(r"NM_000(?:546\.6|059\.4)\(\w+\):c\.\S+ \(p\.(?!Met1\D)\w{3}\d+\w{3}\)", text)
    )
    assert len(names) > 500
    for name in names:
        (found,) = mane.translate(parse_dna(name))
        assert found.edit == parse_change(name[name.index("p.") : -1]).edit, name


@pytest.mark.parametrize(
    ("text", "edit", "near"),
    [
        ("BRCA1:c.5095C>T", "R1699W", False),
        ("chr17:g.43063931G>A", "R1699W", False),
        ("17-43063931-G-A", "R1699W", False),
        ("NC_000017.11:43063930:G:A", "R1699W", False),
        ("NM_000546.6:c.524G>A", "R175H", False),
        ("NM_000546.5:c.524G>A", "R175H", False),
        ("BRCA1:c.4484G>A", "R1495K", True),
        ("BRCA1:c.4675G>A", "E1559K", True),
        ("CFTR:c.1521_1523del", "F508del", False),
    ],
)
def test_well_known_variants(mane, text, edit, near):
    (found,) = mane.translate(parse_dna(text))
    assert (str(found.edit), found.near_splice_site) == (edit, near)
    assert mane.near_splice_site(found.transcript.protein, found.edit.start) is near


@pytest.mark.parametrize("gene", ["TP53", "BRCA1"])
def test_proteins_are_uniprots(pinned, mane, gene):
    sequence = Fasta(pinned(f"uniprot/{gene}.fasta")).only().sequence
    assert [transcript.gene for transcript in mane.with_protein(sequence)] == [gene]


def test_ref_checks_tell_shifted_coordinates(mane, alphamissense):
    def stops(alleles):
        return is_another_assembly(*count_ref_checks(alleles, translate_alleles(mane, alleles)))

    assert not stops(alphamissense)
    assert stops(alphamissense.with_columns(pl.col("position") + 10))


def test_every_chromosome_accession_of_mane_is_read_as_grch38(pinned):
    path = pinned("mane/MANE.GRCh38.v1.5.summary.txt.gz")
    accessions = set(pl.read_csv(path, separator="\t", quote_char=None)["GRCh38_chr"])
    assemblies = [parse_chromosome(name)[1] for name in accessions if name.startswith("NC_")]
    assert assemblies == [GRCH38] * 24
