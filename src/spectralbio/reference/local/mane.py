"""The MANE part: transcripts by name, sequence or position, and what DNA changes do to them."""

import dataclasses
import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from spectralbio.readers.dna import CHROMOSOMES, GRCH38, CodingChange, GenomeChange, Operation
from spectralbio.reference.local.database import creating, query, sequence_key
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.reference.local.mane_files import read_transcripts
from spectralbio.reference.local.transcripts import Transcript
from spectralbio.reference.local.translation import on_cdna, on_genome
from spectralbio.variants import unversioned

_WINDOW = 1_000_000  # bases of the genome whose transcripts are listed at once
_SCHEMA = """
CREATE TABLE transcripts (refseq PRIMARY KEY, fields);
CREATE TABLE names (name, refseq, PRIMARY KEY (name, refseq)) WITHOUT ROWID;
CREATE TABLE spans (chromosome, start, end, refseq, gene, is_select, exons);
CREATE INDEX by_position ON spans (chromosome, start, end);
"""
_SPANS = """
SELECT chromosome, start, end, refseq, gene, exons FROM spans {}
ORDER BY gene, NOT is_select, refseq"""
_UNPLACED = (Effect.REF_MISMATCH, Effect.BAD_POSITION)


class Span(NamedTuple):
    """Where a transcript lies, in genome positions."""

    chromosome: str
    start: int
    end: int
    refseq: str
    gene: str
    exons: str  # JSON: the start and end of each


@dataclasses.dataclass(frozen=True)
class Mane:
    folder: Path

    def find(self, name: str) -> list[Transcript]:
        """By symbol, or by a gene's, transcript's or protein's id in any version. Select first."""
        name = name.strip().upper()
        return list(_named(self.folder, name) or _named(self.folder, unversioned(name)))

    def with_protein(self, sequence: str) -> list[Transcript]:
        """The transcripts that make exactly this protein."""
        return list(_named(self.folder, sequence_key(sequence)))

    def near_splice_site(self, sequence: str, *positions: int) -> bool | None:
        """For any of some positions of a protein; None if no MANE transcript makes that protein."""
        found = self.with_protein(sequence)
        return any(t.near_splice_site(at) for t in found for at in positions) if found else None

    def translate(self, change: CodingChange | GenomeChange) -> list[Consequence]:
        """At least one consequence: one for each transcript, by gene and with Select first."""
        if isinstance(change, GenomeChange):
            return self._translate_genomic(change)
        name = change.transcript or change.gene
        if not name or not (transcripts := self.find(name)):
            detail = f"MANE has no {name}" if name else "no gene or transcript is named"
            return [Consequence(Effect.NOT_IN_MANE, detail=detail)]
        found = [on_cdna(transcript, change) for transcript in transcripts]
        # With only a gene named, the stated base tells which of its transcripts can be meant.
        return [each for each in found if each.effect not in _UNPLACED] or found[:1]

    def spans(self) -> list[Span]:
        """Of every transcript, in the order that `translate` gives them."""
        return [Span(*row) for row in query(self.folder, _SPANS.format(""))]

    def _translate_genomic(self, change: GenomeChange) -> list[Consequence]:
        if change.assembly not in (None, GRCH38):
            detail = f"the position is on {change.assembly}, not {GRCH38}"
            return [Consequence(Effect.OTHER_ASSEMBLY, detail=detail)]
        if change.bases.operation is Operation.NONE:
            return [Consequence(Effect.NO_CHANGE)]
        if change.chromosome not in CHROMOSOMES and change.chromosome not in _contigs(self.folder):
            detail = f"MANE has no gene on {change.chromosome}"
            return [Consequence(Effect.NOT_IN_MANE, detail=detail)]
        windows = (change.start // _WINDOW, change.end // _WINDOW)
        found = [
            on_genome(_transcript(self.folder, span.refseq), change)
            for span in _spans_in(self.folder, change.chromosome, *windows)
            if span.start <= change.end and change.start <= span.end
        ]
        if inside := [each for each in found if each.effect is not Effect.OUTSIDE_GENES]:
            return inside
        if change.bases.operation is Operation.UNSPECIFIED:  # it may reach far beyond its start
            return [Consequence(Effect.UNSPECIFIED, detail="the new bases are not given")]
        return [Consequence(Effect.OUTSIDE_GENES)]


def build_mane(summary: Path, gtf: Path, rna: Path, folder: Path) -> None:
    with creating(folder, _SCHEMA) as database:
        for transcript, gene_names in read_transcripts(summary, gtf, rna):
            refseq, coding = transcript.refseq, transcript.coding
            fields = {f.name: getattr(transcript, f.name) for f in dataclasses.fields(transcript)}
            fields["coding"] = (coding.start, coding.stop)
            database.execute("INSERT INTO transcripts VALUES (?, ?)", (refseq, json.dumps(fields)))

            symbol, *ids = (*gene_names, *transcript.ids)
            names: set[str | bytes] = {symbol.upper(), *map(unversioned, ids)}
            if transcript.protein:
                names.add(sequence_key(transcript.protein))
            database.executemany("INSERT INTO names VALUES (?, ?)", ((n, refseq) for n in names))

            exons = sorted(sorted(map(abs, exon)) for exon in transcript.exons)
            span = (transcript.chromosome, exons[0][0], exons[-1][1], refseq, transcript.gene)
            values = (*span, transcript.is_select, json.dumps(exons))
            database.execute("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)", values)


# A part's folder never changes, so what was read from it can be kept.
@lru_cache(maxsize=512)
def _transcript(folder: Path, refseq: str) -> Transcript:
    ((text,),) = query(folder, "SELECT fields FROM transcripts WHERE refseq = ?", refseq)
    fields = json.loads(text)
    fields |= {"exons": tuple(map(tuple, fields["exons"])), "coding": range(*fields["coding"])}
    return Transcript(**fields)


@lru_cache(maxsize=512)
def _named(folder: Path, name: str | bytes) -> tuple[Transcript, ...]:
    rows = query(folder, "SELECT refseq FROM names WHERE name = ?", name)
    found = (_transcript(folder, refseq) for (refseq,) in rows)
    return tuple(sorted(found, key=lambda t: (not t.is_select, t.gene, t.refseq)))


@lru_cache(maxsize=4096)
def _spans_in(folder: Path, chromosome: str, first_window: int, last_window: int) -> list[Span]:
    statement = _SPANS.format("WHERE chromosome = ? AND start < ? AND end >= ?")
    limits = ((last_window + 1) * _WINDOW, first_window * _WINDOW)
    return [Span(*row) for row in query(folder, statement, chromosome, *limits)]


@lru_cache(maxsize=1)
def _contigs(folder: Path) -> frozenset[str]:
    return frozenset(name for (name,) in query(folder, "SELECT DISTINCT chromosome FROM spans"))
