"""Translate a table's DNA changes on MANE, and let them settle its protein changes' transcripts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, repeat
from typing import NamedTuple

from spectralbio.errors import SpectralBioError
from spectralbio.readers.changes import Change
from spectralbio.readers.coordinates import Allele
from spectralbio.readers.dna import (
    GRCH38,
    CodingChange,
    GenomeChange,
    is_another_assembly,
    parse_dna,
)
from spectralbio.readers.tables import VariantTable
from spectralbio.reference.local.changes import as_change
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.reference.local.mane import Mane
from spectralbio.reference.proteins import Found, Proteins
from spectralbio.scoring.placement import Row
from spectralbio.status import INSTALL_COMMAND, Kind, Status
from spectralbio.variants import unversioned

NEEDS_MANE = (
    f"the variants are genome coordinates: run `{INSTALL_COMMAND}`, or annotate them first with "
    "VEP (--hgvs --symbol), SnpEff, bcftools csq or ANNOVAR"
)
_LIFT = f"lift the positions over to {GRCH38}, or give c. or protein changes"
_EXPECTED = "expected one such as BRCA1:c.5095C>T or 17-43063931-G-A"
_UNDER_OFFSET = "with --offset, give the protein change"
_UNSPELT = (Kind.DNA, Kind.NO_VARIANT, Kind.INDEL)
_OTHER_NUMBERING = Status(
    Kind.OTHER_NUMBERING,
    "this base matches, but perhaps by chance, since many of the others do not; "
    "name the transcript that they are numbered on",
)


class _Reading(NamedTuple):
    """One of a row's DNA changes, and what it does to each transcript."""

    text: str
    dna: CodingChange | GenomeChange
    found: list[Consequence]

    @property
    def numbering(self) -> str | None:
        """What its positions count along. None is the genome."""
        dna = self.dna
        return (dna.transcript or dna.gene or "") if isinstance(dna, CodingChange) else None


def check_assembly(assembly: str | None) -> None:
    if assembly not in (None, GRCH38):
        raise SpectralBioError(f"the input says that it is on {assembly}, not {GRCH38}: {_LIFT}")


def translated(table: VariantTable, proteins: Proteins) -> VariantTable:
    """A row whose DNA change lies in two genes becomes two rows."""
    mane = proteins.mane
    has_protein = any(change.is_coding for row in table.changes for change in row)
    if not mane and table.assembly in (None, GRCH38):
        if table.alleles is not None and all(row[0].kind is Kind.DNA for row in table.changes):
            raise SpectralBioError(NEEDS_MANE)
        return table
    alleles = repeat(None) if table.alleles is None else map(Allele._make, table.alleles.rows())
    keys = list(zip(table.changes, alleles, strict=False))
    readings = {key: list(_readings(*key, mane, proteins)) for key in dict.fromkeys(keys)}
    every = [reading for own in readings.values() for reading in own]
    doubts: dict[str | None, Status] = dict.fromkeys(_misfits(every), _OTHER_NUMBERING)
    is_declared = table.assembly not in (None, GRCH38)
    if is_declared or None in doubts:
        cause = (
            f"the input says that it is on {table.assembly}, not {GRCH38}"
            if is_declared
            else f"the positions or their reference bases do not fit {GRCH38}, so they are "
            "probably on GRCh37 (hg19)"
        )
        # Changes of the protein or the transcript hold on any assembly.
        if not has_protein and {reading.numbering for reading in every} == {None}:
            raise SpectralBioError(f"{cause}: {_LIFT}")
        doubts[None] = Status(Kind.OTHER_ASSEMBLY, f"{cause}; {_LIFT}")
    rows = {key: _rows(key[0], own, doubts, proteins) for key, own in readings.items()}
    origins = [number for number, key in enumerate(keys) for _ in rows[key]]
    columns = table.columns
    return replace(
        table,
        columns=columns[origins] if columns.width and len(origins) > len(keys) else columns,
        changes=[row for key in keys for row in rows[key]],
        alleles=None,
    )


def _readings(
    row: Row, allele: Allele | None, mane: Mane | None, proteins: Proteins
) -> Iterator[_Reading]:
    """The row's `c.` or `g.` change, and then its coordinates."""
    first = row[0]
    needs_dna = first.kind in _UNSPELT or any(change.edit for change in row)
    if first.near_splice_site is not None or not needs_dna:  # we have translated it before
        return
    written = next((change for change in row if change.dna and change.edit), first)
    dna = parse_dna(written.dna) if written.dna else None
    if isinstance(dna, CodingChange):
        # Under --offset it counts along a fragment, and not along the transcript.
        dna = None if written.offset or not mane else _named(dna, written, mane, proteins)
    if dna and written.dna:
        yield _Reading(written.dna, dna, mane.translate(dna) if mane else [])
    is_new = allele and not (dna and str(allele) == written.dna)
    if allele and is_new and (genomic := allele.parsed()):
        yield _Reading(str(allele), genomic, mane.translate(genomic) if mane else [])


def _named(dna: CodingChange, row: Change, mane: Mane, proteins: Proteins) -> CodingChange:
    """A bare `c.` change is on the row's transcript or gene, or else on the run's."""
    if transcript := dna.transcript or row.transcript:
        return dna._replace(transcript=transcript.upper())
    gene = dna.gene or row.gene or row.gene_id or proteins.gene
    in_mane = mane.find(gene) if gene else []
    is_the_runs = gene in proteins if gene else not row.gene_is_blank
    if chosen := proteins.transcript:
        genes = {each.gene for each in (*in_mane, *mane.find(chosen))}
        if len(genes) <= 1 if in_mane else is_the_runs or not gene:
            return dna._replace(transcript=chosen.upper())
    elif not in_mane and is_the_runs and isinstance(found := proteins.find(gene), Found):
        # MANE knows a FASTA file's record, or an accession, by its sequence.
        same = mane.with_protein(found.protein.sequence)
        gene = same[0].refseq if len(same) == 1 else found.protein.name
    return dna._replace(gene=gene)


def _misfits(readings: Iterable[_Reading]) -> list[str | None]:
    """The numberings along which so many stated bases are wrong that the rest fit by chance."""
    checks: dict[str | None, dict[object, bool]] = defaultdict(dict)
    for reading in readings:
        site = reading.dna[:2]
        for found in reading.found:
            if found.ref_fits is not None or found.effect is Effect.OTHER_ASSEMBLY:
                checks[reading.numbering][site] = bool(found.ref_fits)
    return [
        numbering
        for numbering, fits in checks.items()
        if is_another_assembly(fitting := sum(fits.values()), len(fits) - fitting)
        and (numbering is None or len(fits) - fitting > 1)
    ]


def _rows(
    row: Row, readings: list[_Reading], doubts: dict[str | None, Status], proteins: Proteins
) -> list[Row]:
    if any(change.edit for change in row):
        trusted = [r for r in readings if r.numbering is not None or None not in doubts]
        return _settled(row, trusted, proteins)
    if not readings and row[0].kind is Kind.DNA and proteins.mane:
        return [(row[0]._replace(detail=_UNDER_OFFSET if row[0].offset else _EXPECTED),)]
    options = [_translation(row[0], one, doubts.get(one.numbering), proteins) for one in readings]
    answers = (rows for rows in options if rows[0][0].kind not in (Kind.DNA, Kind.OTHER_ASSEMBLY))
    return next(answers, options[0] if options and not row[0].is_coding else [row])


def _translation(
    given: Change, reading: _Reading, doubt: Status | None, proteins: Proteins
) -> list[Row]:
    """The rows of a change that is given as DNA alone."""
    given = given._replace(text=given.text or reading.text, dna=reading.text)
    found = reading.found
    if doubt and (reading.numbering is None or any(each.ref_fits for each in found)):
        return [(_withheld(given, doubt),)]
    if isinstance(dna := reading.dna, CodingChange):
        found = [each for each in found if _is_taken(each, proteins)] or found
        transcripts = [each.transcript for each in found if each.transcript]
        if len({transcript.place(dna.start) for transcript in transcripts}) > 1:
            both = " and ".join(transcript.refseq for transcript in transcripts)
            detail = f"it fits {both}, at different bases; name one, or use --transcript"
            ambiguous = _withheld(given, Status(Kind.AMBIGUOUS, detail))
            return [(ambiguous._replace(gene=transcripts[0].gene),)]
    elif given.gene:  # a row that names one of two overlapping genes is about that one
        found = [each for each in found if (each.gene or "").upper() == given.gene.upper()] or found
    changes = [as_change(each, given.text) for each in found]
    if changes[0].kind is Kind.DNA:
        return [(given._replace(kind=Kind.DNA, detail=changes[0].detail),)]
    return _by_gene(changes)


def _settled(row: Row, readings: list[_Reading], proteins: Proteins) -> list[Row]:
    """A protein change moves to the MANE transcript on which its DNA gives it."""
    stated = [change for change in row if change.edit]
    conflict = None
    for reading in readings:
        is_genomic = reading.numbering is None
        pairs = [
            (change, each)
            for each in reading.found
            for change in stated
            if (change.gene or each.gene or "").upper() == (each.gene or "").upper()
            and (each.ref_fits or not is_genomic)  # or it may be on another assembly
            and _is_taken(each, proteins)
        ]
        if agreeing := [each for change, each in pairs if _agree(change, each, is_genomic)]:
            return _by_gene([as_change(each, reading.text) for each in dict.fromkeys(agreeing)])
        for change, each in pairs:
            # A sequence of the user's own may have other codons. A named transcript has its rule.
            if not (proteins.has_fasta or change.transcript) and _may_be_on(change, each):
                other = as_change(each, reading.text)
                conflict = f"{reading.text} is {other.edit or other.kind} on {other.transcript}"
    if conflict:
        detail = f"{conflict}; correct the row, or name its transcript"
        return [(_withheld(stated[0], Status(Kind.AMBIGUOUS, detail)),)]
    return [row]


def _agree(change: Change, found: Consequence, is_genomic: bool) -> bool:
    """A genome change also agrees with the same two residues at another isoform's position."""
    if not (change.edit and found.edit and found.transcript):
        return False
    protein = found.transcript.protein
    ours = found.edit.canonical(protein)
    if not change.edit.mismatch(protein) and change.edit.canonical(protein) == ours:
        return True
    return is_genomic and change.edit[1:] == found.edit[1:] and not _may_be_on(change, found)


def _may_be_on(change: Change, found: Consequence) -> bool:
    """Whether a protein change, as it is written, could be numbered on this transcript."""
    if not (change.edit and found.transcript):
        return False
    if change.transcript:
        return unversioned(change.transcript) in map(unversioned, found.transcript.ids)
    return not change.edit.mismatch(found.transcript.protein)


def _is_taken(found: Consequence, proteins: Proteins) -> bool:
    """Whether this run has the transcript's own protein."""
    if not (transcript := found.transcript):
        return False
    ours = proteins.find(transcript.gene, (transcript.refseq, transcript.refseq_protein))
    return isinstance(ours, Found) and ours.protein.sequence == transcript.protein


def _withheld(change: Change, status: Status) -> Change:
    return change._replace(text=change.label, kind=status.kind, detail=status.detail, edit=None)


def _by_gene(changes: list[Change]) -> list[Row]:
    """Within a gene, what alters the protein comes first."""
    return [
        tuple(sorted(own, key=lambda change: not change.is_coding))
        for _, own in groupby(changes, lambda change: change.gene)
    ]
