"""Small files in the formats of MANE, UCSC and Swiss-Prot, to install as a reference.

Set SPECTRALBIO_REFERENCE, write any of the parts to one folder, and call `install(folder)`.
"""

import gzip
import json
import os
import random
from typing import NamedTuple
from unittest.mock import patch

from spectralbio.reference.local.install import install
from spectralbio.reference.local.transcripts import CODONS
from spectralbio.variants import RESIDUES

UCSC = "knownCanonical.multiz100way.exonAA.fa.gz"
SWISSPROT = "uniprot_sprot.fasta.gz"
SPECIES = ("panTro4", "rheMac3", "mm10", "canFam3", "ornAna1")
MANE_FILES = ("summary.txt.gz", "refseq_genomic.gtf.gz", "refseq_rna.fna.gz")
_SUMMARY_HEADER = (
    "#NCBI_GeneID\tEnsembl_Gene\tHGNC_ID\tsymbol\tname\tRefSeq_nuc\tRefSeq_prot\tEnsembl_nuc\t"
    "Ensembl_prot\tMANE_status\tGRCh38_chr\tchr_start\tchr_end\tchr_strand\n"
)
_SYNONYMS = {r: [c for c in CODONS if CODONS[c] == r] for r in f"{RESIDUES}*"} | {"U": ["TGA"]}


class Gene(NamedTuple):
    """One transcript, as MANE's files describe it."""

    symbol: str
    ids: tuple  # RefSeq's transcript and protein, then Ensembl's
    chromosome: str
    strand: str
    exons: list  # 1-based, inclusive, in the transcript's order
    rna: str
    coding: range  # indices of the RNA, with the stop codon
    status: str = "MANE Select"
    number: int = 1  # in its ENSG and HGNC ids

    def positions(self):
        """The genome position of each base of the RNA."""
        step = 1 if self.strand == "+" else -1
        return [at for first, last in self.exons for at in range(first, last + 1)[::step]]


def random_protein(length, seed):
    return "M" + "".join(random.Random(seed).choices(RESIDUES, k=length - 1))


def substituted(sequence, positions):
    """The sequence with another residue at each of these 1-based positions."""
    residues = list(sequence)
    for position in positions:
        residues[position - 1] = RESIDUES[RESIDUES.index(residues[position - 1]) - 1]
    return "".join(residues)


def made_up_mammals(human):
    """Each species' row; the later the species, the more it differs."""
    return {
        name: substituted(human, range(2 + rank, len(human) + 1, 30 - 5 * rank))
        for rank, name in enumerate(SPECIES)
    }


def write_gzip(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), 1, mtime=0))
    return path


def exon_alignment(transcript, rows, exon_length=50):
    """One transcript in UCSC's format. `rows` maps assemblies, the human one first, to residues."""
    starts = range(0, len(next(iter(rows.values()))), exon_length)
    lines = []
    for number, start in enumerate(starts, 1):
        for assembly, row in rows.items():
            exon = row[start : start + exon_length]
            place = f" chr1:{3 * start + 1}-{3 * (start + len(exon))}+" if exon.strip("-") else ""
            lines += [
                f">{transcript}_{assembly}_{number}_{len(starts)} {len(exon)} 0 0{place}",
                exon,
            ]
        lines.append("")
    return "\n".join([*lines, "", ""])


def write_ucsc(folder, proteins):
    """`proteins` maps each human sequence to its mammals, as `made_up_mammals` gives them."""
    transcripts = (
        exon_alignment(
            f"ENST{number:011}.1",
            {name: f"{row}Z" for name, row in {"hg38": human, **mammals}.items()},
        )
        for number, (human, mammals) in enumerate(proteins.items())
    )
    return write_gzip(folder / UCSC, "".join(transcripts))


def fasta_record(header, sequence, width=60):
    lines = (sequence[at : at + width] for at in range(0, len(sequence), width))
    return "\n".join([f">{header}", *lines, ""])


def write_swissprot(folder, sequences):
    records = (
        fasta_record(f"sp|P{number:05}|MADE_UP A protein OS=None", sequence)
        for number, sequence in enumerate(sequences)
    )
    return write_gzip(folder / SWISSPROT, "".join(records))


def made_up_gene(symbol, protein, number=1, *, strand="+", start=1000, exon=40, intron=30, utr=12):
    """A transcript on chromosome 1 that makes `protein`. Use `_replace` for the rest."""
    rng = random.Random(number)
    codons = "".join(rng.choice(_SYNONYMS[residue]) for residue in f"{protein}*")
    rna = "".join([*rng.choices("ACGT", k=utr), codons, *rng.choices("ACGT", k=utr)])
    lengths = [len(rna[at : at + exon]) for at in range(0, len(rna), exon)]
    step, exons = 1 if strand == "+" else -1, []
    for length in lengths[::step]:
        exons.append((start, start + length - 1))
        start += length + intron
    ids = (f"NM_{number:06}.2", f"NP_{number:06}.1", f"ENST{number:011}.3", f"ENSP{number:011}.3")
    coding = range(utr, utr + len(codons))
    return Gene(symbol, ids, "chr1", strand, exons[::step], rna, coding, number=number)


def real_genes(pinned):
    """The 14 real transcripts, TP53 and BRCA1 among them, whose RNA and exons are both pinned."""
    records = json.loads(pinned("mane/refseq_transcripts.json").read_text())
    rnas = {record["id"]: record["sequence"] for record in records}
    summary = {row[5]: row for row in _rows(pinned("mane/MANE.GRCh38.v1.5.summary.txt.gz"))}
    genes = []
    for refseq, _, _, _, chromosome, strand, _, _, start, _, end, *edges in _rows(
        pinned("mane/CAVA_MANE.v1.1.db.gz")
    ):
        if refseq in rnas:
            exons = [(int(a) + 1, int(b)) for a, b in zip(edges[::2], edges[1::2], strict=True)]
            row, sign = summary[refseq], "+" if strand == "1" else "-"
            gene = Gene(
                row[3], tuple(row[5:9]), f"chr{chromosome}", sign, exons, rnas[refseq], None
            )
            if len(positions := gene.positions()) == len(gene.rna):
                coding = range(int(start) - 1, positions.index(int(end)) + 1)
                genes.append(gene._replace(coding=coding, number=len(genes) + 1))
    return genes


def write_mane(folder, genes, release="1.5"):
    texts = (
        _SUMMARY_HEADER + "".join(map(_summary_line, genes)),
        "#gtf-version 2.2\n" + "".join(map(_gtf_lines, genes)),
        "".join(fasta_record(f"{g.ids[0]} Homo sapiens ({g.symbol}), mRNA", g.rna) for g in genes),
    )
    paths = (folder / f"MANE.GRCh38.v{release}.{name}" for name in MANE_FILES)
    return [write_gzip(path, text) for path, text in zip(paths, texts, strict=True)]


def _rows(path):
    return [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()]


def _summary_line(gene):
    ids = (f"GeneID:{gene.number}", f"ENSG{gene.number:011}.7", f"HGNC:{gene.number}")
    place = (gene.chromosome, min(gene.exons)[0], max(gene.exons)[1], gene.strand)
    return "\t".join(map(str, (*ids, gene.symbol, "a gene", *gene.ids, gene.status, *place))) + "\n"


def _gtf_lines(gene):
    def line(feature, first, last, transcript=gene.ids[0]):
        return (
            f"{gene.chromosome}\tBestRefSeq\t{feature}\t{first}\t{last}\t.\t{gene.strand}\t.\t"
            f'gene_id "{gene.symbol}"; transcript_id "{transcript}"; '
            f'db_xref "GeneID:{gene.number}"; db_xref "Ensembl:{gene.ids[2]}"; '
            f'gene "{gene.symbol}"; product "a protein; made up"; tag "{gene.status}";\n'
        )

    span = (min(gene.exons)[0], max(gene.exons)[1])
    lines = [line("gene", *span, ""), line("transcript", *span)]
    lines += [line("exon", *exon) for exon in gene.exons]
    if gene.coding:
        positions = gene.positions()
        low, high = sorted((positions[gene.coding[0]], positions[gene.coding[-4]]))
        pieces = ((max(first, low), min(last, high)) for first, last in gene.exons)
        lines += [line("CDS", first, last) for first, last in pieces if first <= last]
        lines.append(line("stop_codon", *sorted(positions[at] for at in gene.coding[-3::2])))
    return "".join(lines)


def installed_in(source):
    """Install the files into a folder beside them, leaving the environment as it was."""
    with patch.dict(os.environ, SPECTRALBIO_REFERENCE=str(source / "reference")):
        return install(source)
