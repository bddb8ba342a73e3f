"""MANE's summary, GTF and RNA, joined into transcripts."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from spectralbio.progress import log
from spectralbio.readers.dna import parse_chromosome
from spectralbio.reference.local.sources import SourceError, fasta_records, parsing, records
from spectralbio.reference.local.transcripts import CODONS, Exon, Transcript, translate_codons

_TRANSCRIPT_ID = re.compile(r'transcript_id "([^"]*)"')
_GENE_IDS = ("symbol", "Ensembl_Gene", "HGNC_ID")
_IDS = ("RefSeq_nuc", "RefSeq_prot", "Ensembl_nuc", "Ensembl_prot")
_MOST_MISSING = 0.05


@dataclass
class _Layout:
    chromosome: str
    strand: int
    exons: list[Exon] = field(default_factory=list)
    coding: list[Exon] = field(default_factory=list)


def read_transcripts(summary: Path, gtf: Path, rna: Path) -> Iterator[tuple[Transcript, list[str]]]:
    """Each transcript, with the names of its gene."""
    rows, layouts = _read_summary(summary), _read_gtf(gtf)
    _check_complete(gtf, sorted(rows.keys() - layouts.keys()), len(rows))
    pending = rows.keys() & layouts.keys()
    for header, bases in fasta_records(rna):
        name = header.partition(" ")[0]
        if name in pending:
            pending.remove(name)
            row = rows[name]
            yield _transcript(row, layouts[name], bases), [row[c] for c in _GENE_IDS if row[c]]
    _check_complete(rna, sorted(pending), len(rows))


def _check_complete(path: Path, missing: list[str], total: int) -> None:
    problem = f"it lacks {len(missing)} of the summary's {total} transcripts"
    if len(missing) > _MOST_MISSING * total:
        raise SourceError(path, problem)
    if missing:
        log.warning("%s: %s, such as %s; they are left out", path.name, problem, missing[0])


def _read_summary(path: Path) -> dict[str, dict[str, str]]:
    table = csv.DictReader(records(path, "\n"), delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
    with parsing(path):
        columns = (*_GENE_IDS, *_IDS, "MANE_status")
        rows = {row["RefSeq_nuc"]: {column: row[column] for column in columns} for row in table}
    if not rows:
        raise SourceError(path, "it lists no transcript")
    return rows


def _read_gtf(path: Path) -> dict[str, _Layout]:
    layouts: dict[str, _Layout] = {}
    with parsing(path):
        for line in records(path, "\n"):
            if line.startswith("#"):
                continue
            contig, _, feature, start, end, _, sign, _, attributes = line.split("\t")
            if feature not in ("exon", "CDS") or not (name := _TRANSCRIPT_ID.search(attributes)):
                continue
            chromosome, strand = parse_chromosome(contig)[0], -1 if sign == "-" else 1
            layout = layouts.setdefault(name[1], _Layout(chromosome, strand))
            # A gene that X and Y share is kept where it is first given.
            if layout.chromosome == chromosome:
                first, last = sorted((strand * int(start), strand * int(end)))
                (layout.exons if feature == "exon" else layout.coding).append((first, last))
    return {name: layout for name, layout in layouts.items() if layout.exons}


def _transcript(row: dict[str, str], layout: _Layout, rna: str) -> Transcript:
    length = _length(layout.exons)
    matches_exons = len(rna) >= length and not rna[length:].strip("A")
    transcript = Transcript(
        gene=row["symbol"],
        refseq=row["RefSeq_nuc"],
        refseq_protein=row["RefSeq_prot"],
        ensembl=row["Ensembl_nuc"],
        ensembl_protein=row["Ensembl_prot"],
        is_select=row["MANE_status"] == "MANE Select",
        chromosome=layout.chromosome,
        strand=layout.strand,
        exons=tuple(sorted(layout.exons)),
        coding=range(0),
        rna=rna[:length] if matches_exons else "",
        protein="",
    )
    if not layout.coding:
        return transcript
    start, last = transcript.index(min(layout.coding)[0]), transcript.index(max(layout.coding)[1])
    coding = range(start, last + 4)  # the GTF leaves out the stop codon
    is_unbroken = _length(layout.coding) == last + 1 - start
    protein = _protein(transcript.rna[start : coding.stop]) if is_unbroken else ""
    return replace(transcript, coding=coding, protein=protein)


def _length(pieces: list[Exon]) -> int:
    return sum(last - first + 1 for first, last in pieces)


def _protein(bases: str) -> str:
    """Any first codon gives methionine, and TGA inside is selenocysteine."""
    residues = translate_codons(bases[3:-3], selenocysteine=True)
    is_whole = len(bases) % 3 == 0 and CODONS.get(bases[-3:]) == "*" and "*" not in residues
    return f"M{residues}" if is_whole else ""
