"""From the fields that a file gives for a variant on one transcript, to its Change."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from spectralbio.readers.changes import BLANKS, Change, parse_change, substitution, wider_change
from spectralbio.readers.consequences import declared_kind
from spectralbio.readers.residues import residue_code
from spectralbio.status import Kind
from spectralbio.variants import TRANSCRIPT, UNSTATED, Edit

_THREE_LETTERS = "[A-Z][a-z]{2}"
_RESIDUE_RUN = rf"(?:{_THREE_LETTERS})+|[A-Z*]+"
# Several codons at once: SnpEff's p.AsnArg247AsnTrp, ICGC's NR247NW.
_CODONS = re.compile(rf"(?:p\.)?({_RESIDUE_RUN})(\d{{1,9}})({_RESIDUE_RUN})")
_UNFLAGGED = (*BLANKS, "0", "NO", "FALSE")
_UNSAID = (Kind.NO_VARIANT, Kind.UNREADABLE, Kind.NO_PROTEIN_CHANGE, Kind.DNA)


class Annotation(NamedTuple):
    """Cells as they are written, whatever the layout calls them. `gene` is None without a place
    for it."""

    gene: str | None = None
    gene_id: str = ""
    transcript: str = ""
    protein_id: str = ""
    consequence: str = ""
    change: str = ""  # p.Arg175His, R175H or a ClinVar name
    amino_acids: str = ""  # R/H, or NR/NW
    wild_type: str = ""
    mutant: str = ""
    position: str = ""  # 175, 247-248 or 175/393
    length: str = ""
    dna: str = ""
    names: str = ""  # the change once more, with the protein that it is on
    main: str = ""
    allele: str = ""
    allele_number: str = ""
    problem: str = ""  # why the protein change is not this row's own


def change_of(given: Annotation) -> Change:
    declared = declared_kind(given.consequence)
    change = _as_declared(_protein_change(given, declared), declared)
    if given.dna.upper() not in BLANKS:
        change = change._replace(dna=given.dna)
    is_unknown = change.kind is Kind.NO_PROTEIN_CHANGE and change.dna and not declared  # p.?
    if is_unknown or (change.kind is Kind.NO_VARIANT and (change.dna or declared)):
        change = change._replace(kind=Kind.DNA, text=change.dna or "")
    if change.kind is Kind.NO_VARIANT and given.allele:  # an annotator looked, and found none
        change = change._replace(kind=Kind.NO_PROTEIN_CHANGE)
    if given.problem:
        change = change._replace(kind=Kind.AMBIGUOUS, edit=None, detail=given.problem)
    ids = [name for name in (given.transcript, given.protein_id) if name.upper() not in BLANKS]
    change = change.named([given.gene or "", given.gene_id, *filter(TRANSCRIPT.fullmatch, ids)])
    for other in (parse_change(text) for text in (given.dna, given.names) if ":" in text):
        change = change.named([other.gene or "", *other.transcript_ids])
    if ids and not change.transcript:  # an id of another form, such as UCSC's uc002gim.2
        change = change._replace(transcript=ids[0])
    length = given.length or given.position.partition("/")[2]
    return change._replace(
        gene_is_blank=given.gene is not None and not change.gene,
        protein_length=(int(length) or None) if re.fullmatch(r"\d{1,9}", length) else None,
        is_main=given.main.upper() not in _UNFLAGGED,
    )


def worth_keeping(changes: Sequence[Change]) -> tuple[Change, ...]:
    """A row's changes, those on main transcripts first, without the genes it only lies near."""
    ordered = sorted(dict.fromkeys(changes), key=lambda change: not change.is_main)
    altered = {(c.gene, c.gene_id) for c in ordered if c.is_coding}
    return tuple(c for c in ordered if (c.gene, c.gene_id) in altered) or tuple(ordered[:1])


def _protein_change(given: Annotation, declared: Kind | None) -> Change:
    start = re.match(r"\d{1,9}(?=$|[-/]|\.0$)", given.position)
    if given.wild_type or given.mutant:
        text = f"{given.wild_type}{given.position.removesuffix('.0')}{given.mutant}"
        before, after = residue_code(given.wild_type), residue_code(given.mutant)
        if before and after and start and "-" not in given.position:
            return substitution(text, Edit(int(start[0]), before, after))
        other = parse_change(text)  # such as a mutant of "del" or "fs"
        if other.kind is Kind.INDEL and given.mutant.upper() in ("DEL", "DUP"):
            return other
        return Change(text, Kind.UNREADABLE if other.kind is Kind.OK else other.kind)
    written = parse_change(unquote(given.change))
    is_unspelt = written.kind is Kind.INDEL and not written.edit  # such as p.Gln18[23]
    if written.kind not in _UNSAID and not is_unspelt:
        return written
    if given.amino_acids.upper() not in BLANKS and start:
        before, _, after = given.amino_acids.partition("/")
        if before == "-" and given.position.partition("/")[0] == f"{start[0]}-{int(start[0]) + 1}":
            before, after = 2 * UNSTATED, f"{UNSTATED}{_one_letter(after)}{UNSTATED}"
        return _replacement(int(start[0]), before, after or before)
    if declared and (codons := _CODONS.fullmatch(written.text)):
        return _replacement(int(codons[2]), codons[1], codons[3])
    return written if written.kind != Kind.NO_VARIANT else Change("", Kind.NO_VARIANT)


def _replacement(start: int, before: str, after: str) -> Change:
    """Letters are residues here, so L/LYS inserts two and is no change to lysine."""
    text = f"{start} {before}/{after}".replace(2 * UNSTATED, "-").replace(UNSTATED, "")
    before, after = _one_letter(before), _one_letter(after)
    if after.rstrip(UNSTATED).endswith("X") and after != before:
        return Change(text, Kind.FRAMESHIFT)
    if len(before) == len(after):
        every = [Edit(start + i, *pair) for i, pair in enumerate(zip(before, after, strict=True))]
        edits = [edit for edit in every if edit.reference != edit.alternate] or every[:1]
        if len(edits) == 1:
            return substitution(str(edits[0]), edits[0])
    if not before:  # an insertion, but on which side of the position?
        return Change(text, Kind.STOP_GAIN if "*" in after else Kind.INDEL)
    return wider_change(text, Edit(start, before, after))


def _one_letter(residues: str) -> str:
    if re.fullmatch(f"({_THREE_LETTERS})+", residues):
        return "".join(residue_code(code) or "X" for code in re.findall("...", residues))
    return residues.upper().strip("-")


def _as_declared(change: Change, declared: Kind | None) -> Change:
    """The consequence overrules a protein change that only looks like a missense one."""
    if declared in (None, Kind.OK, change.kind):
        return change
    if declared is Kind.START_LOSS and change.site == (1, "M") and change.kind is Kind.OK:
        return change  # some protocols score these
    if declared is Kind.NO_PROTEIN_CHANGE and change.kind not in (Kind.OK, *_UNSAID):
        return change._replace(edit=None)
    if declared is Kind.INDEL and change.kind is Kind.MULTI_RESIDUE:  # VEP's protein_altering
        return change
    return change._replace(kind=declared or change.kind, edit=None, silent_site=None)
