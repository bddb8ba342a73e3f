"""Random changes of a made-up genome, against translating the whole changed RNA."""

import random
from collections import Counter

import polars as pl
import pytest
from biotite.sequence import CodonTable
from reference_files import installed_in, made_up_gene, write_mane

from spectralbio.readers.dna import parse_allele, parse_dna
from spectralbio.reference.local import bulk
from spectralbio.reference.local.effects import Consequence, Effect

CODE = CodonTable.load("Standard").codon_dict()
# Runs of one residue let an indel be written in several places.
PROTEIN = "MMKKKFFWCYQQQGGPPLSRRYYAAEEDNHTVIWW"
GENES = [
    made_up_gene("PLUS", PROTEIN, 1, exon=25),
    made_up_gene("MINUS", PROTEIN, 2, strand="-", start=2000, exon=25),
]


def opposite(bases):
    return "".join({"A": "T", "C": "G", "G": "C", "T": "A"}[base] for base in reversed(bases))


def made_up_genome():
    genome = random.Random(0).choices("ACGT", k=3000)
    for gene in GENES:
        for position, base in zip(gene.positions(), gene.rna, strict=True):
            genome[position] = base if gene.strand == "+" else opposite(base)
    return "".join(genome)


GENOME = made_up_genome()  # indexed by position


@pytest.fixture(scope="module")
def mane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mane")
    around = made_up_gene("AROUND", PROTEIN, 3, start=10_000, exon=70, intron=900)
    nested = made_up_gene("NESTED", PROTEIN, 4, strand="-", start=10_300)
    write_mane(
        folder,
        [
            *GENES,
            around,
            nested,
            nested._replace(symbol="ON_X", chromosome="chrX", ids=("NM_5.1", "", "", "")),
        ],
    )
    return installed_in(folder).mane


def random_bases(rng, most):
    return "".join(rng.choices("ACGT", k=rng.randint(0, most)))


def naive(gene, index, old, new):
    """The effect, and the new protein, from the whole RNA."""
    rna, start, stop = gene.rna, gene.coding.start, gene.coding.stop
    changed = rna[:index] + new + rna[index + len(old) :]
    growth = len(new) - len(old)
    if changed.endswith(rna[start:]) or changed.startswith(rna[:stop]):
        return Effect.UTR, None
    if changed[start : start + 3] != "ATG" or (growth and changed[:start] != rna[:start]):
        return Effect.START_LOSS, None
    residues = "".join(CODE[changed[at : at + 3]] for at in range(start, len(changed) - 2, 3))
    protein, ends, _ = residues.partition("*")
    expected_length = len(PROTEIN) + growth // 3
    if ends and protein == PROTEIN:
        return Effect.SYNONYMOUS, None
    if growth % 3 or (growth and index + len(old) > stop):
        if ends and PROTEIN.startswith(protein):
            return Effect.STOP_GAIN, None
        is_frameshift = growth % 3 and not protein.startswith(PROTEIN)
        return Effect.FRAMESHIFT if is_frameshift else Effect.STOP_LOSS, None
    if len(protein) != expected_length:
        return Effect.STOP_GAIN if len(protein) < expected_length else Effect.STOP_LOSS, None
    if growth:
        return Effect.INFRAME_INDEL, protein
    several = sum(a != b for a, b in zip(protein, PROTEIN, strict=True)) > 1
    return Effect.MULTI_RESIDUE if several else Effect.MISSENSE, protein


def applied(edit):
    assert edit.mismatch(PROTEIN) is None
    old, new = edit.reference, edit.alternate
    assert old[:1] != new[:1]
    assert old[-1:] != new[-1:]
    return PROTEIN[: edit.start - 1] + new + PROTEIN[edit.start - 1 + len(old) :]


def cdna_position(gene, index):
    if index >= gene.coding.stop:
        return f"*{index - gene.coding.stop + 1}"
    return str(index - gene.coding.start + (index >= gene.coding.start))


def spellings(gene, index, old, new):
    """As cDNA, in genome HGVS, and as a VCF's allele, left-aligned where that is a deletion."""
    first, last = (index, index + len(old) - 1) if old else (index - 1, index)
    word = f"{'del' if old else ''}{'ins' if new else ''}"
    yield parse_dna(
        f"{gene.symbol}:c.{cdna_position(gene, first)}_{cdna_position(gene, last)}{word}{new}"
    )
    low, high = sorted(gene.positions()[at] for at in (first, last))
    old, new = (bases if gene.strand == "+" else opposite(bases) for bases in (old, new))
    yield parse_dna(f"chr1:g.{low}_{high}{word}{new}")
    anchor = low - 1 if old else low
    # It must stay next to the exon, since the reference has no intron's bases.
    while not new and GENOME[anchor] == old[-1] and anchor + len(old) in gene.positions():
        old, anchor = GENOME[anchor] + old[:-1], anchor - 1
    yield parse_allele("1", anchor, GENOME[anchor] + old, GENOME[anchor] + new)


@pytest.mark.parametrize("gene", GENES, ids=lambda gene: gene.symbol)
def test_every_spelling_of_an_exonic_change_agrees_with_the_whole_rna(mane, gene):
    rng, seen = random.Random(1), Counter()
    for _ in range(4000):
        index = rng.randrange(5, len(gene.rna) - 11)
        old, new = gene.rna[index : index + rng.randint(0, 6)], random_bases(rng, 6)
        in_one_exon = (index - (not old)) // 25 == (index + max(len(old) - 1, 0)) // 25
        if not in_one_exon or old == new:
            continue
        effect, protein = naive(gene, index, old, new)
        seen[effect] += 1
        for change in spellings(gene, index, old, new):
            (found,) = mane.translate(change)
            assert (found.effect, found.edit and applied(found.edit)) == (effect, protein), change
    assert len(seen) == 9


@pytest.mark.parametrize("gene", GENES, ids=lambda gene: gene.symbol)
def test_duplications_and_inversions_agree_with_the_whole_rna(mane, gene):
    for index in range(1, len(gene.rna) - 7):
        for length in range(1, min(7, 26 - index % 25)):
            old, ends = gene.rna[index : index + length], (index, index + length - 1)
            span = "_".join(cdna_position(gene, at) for at in ends)
            for word, new in (("dup", old * 2), ("inv", opposite(old))):
                (found,) = mane.translate(parse_dna(f"{gene.symbol}:c.{span}{word}"))
                expected = naive(gene, index, old, new) if new != old else (Effect.NO_CHANGE, None)
                assert (found.effect, found.edit and applied(found.edit)) == expected, span + word


@pytest.mark.parametrize("gene", GENES, ids=lambda gene: gene.symbol)
def test_each_position_is_classed_by_its_distance_from_an_exon(mane, gene):
    exonic = set(gene.positions())
    inside = range(min(exonic), max(exonic) + 1)
    for position in range(inside.start - 5, inside.stop + 5):
        (found,) = mane.translate(
            parse_allele("1", position, GENOME[position], opposite(GENOME[position]))
        )
        if position not in inside:
            assert found == Consequence(Effect.OUTSIDE_GENES)
            continue
        distance = min(
            abs(at - position) for at in inside if (at in exonic) != (position in exonic)
        )
        assert found.near_splice_site == (distance <= 3)
        assert found.ref_fits is (True if position in exonic else None)
        if position not in exonic:
            assert found.effect == (Effect.SPLICE_SITE if distance <= 2 else Effect.INTRONIC)


def test_the_bulk_path_gives_what_single_changes_give(mane, monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH", 1500)
    rng, rows, expected = random.Random(2), [], []
    for row in range(4000):
        chromosome = rng.choice(
            ["chr1"] * 12 + ["1", "NC_000001.11", "NC_000001.10", "X", "2", "M"]
        )
        position = rng.choice([rng.randrange(950, 2400), rng.randrange(9900, 11_200)])
        ref = GENOME[position % 2900 :][: rng.choice([1, 1, 1, 2, 5, 60])]
        ref = rng.choice([ref] * 20 + ["-", "?"])
        alt = rng.choice([random_bases(rng, 3) or "A"] * 20 + ["*", "<DEL>", "-", "N", "a", ref])
        rows.append((chromosome, position, ref, alt))
        change = parse_allele(*rows[-1])
        for found in mane.translate(change) if change else [Consequence(Effect.UNREADABLE)]:
            names = (found.gene, found.transcript and found.transcript.refseq)
            rest = (found.near_splice_site, found.ref_fits, found.detail or None)
            expected.append((row, found.effect, *names, *(found.edit or [None] * 3)[:3], *rest))
    alleles = pl.DataFrame(rows, ["chromosome", "position", "ref", "alt"], orient="row")
    assert bulk.translate_alleles(mane, alleles).rows() == expected
    assert len(expected) > len(rows)
    assert bulk.translate_alleles(mane, alleles.clear()).schema == bulk.SCHEMA
    for size in (1, 2, 3):
        assert bulk.translate_alleles(mane, alleles.head(size)).rows() == [
            each for each in expected if each[0] < size
        ]
