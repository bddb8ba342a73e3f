"""Put each row's change on a protein, or say why it has no place."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from spectralbio.readers.changes import Change
from spectralbio.reference.proteins import Found, Proteins
from spectralbio.scoring.isoforms import Choice, choose_isoform
from spectralbio.scoring.transcripts import Numbering, Standing, judge, linked
from spectralbio.status import OK, Kind, Status
from spectralbio.variants import LONGEST_EDIT, RESIDUES, Edit, Form, Protein

Row = tuple[Change, ...]
_SPELLINGS = {
    Kind.INDEL: f"to score it, name up to {LONGEST_EDIT} residues, as in F508del or K2_G3insAQ",
    Kind.MULTI_RESIDUE: "if they are in one allele, write them as R175H:R273H",
}


class Placed(NamedTuple):
    """`protein` and `edit` are set when the status is Kind.OK."""

    gene: str | None
    variant: str
    status: Status
    transcript: str | None = None
    protein: Protein | None = None
    edit: Edit | None = None
    near_splice_site: bool | None = None  # as the row's DNA shows it


class Option(NamedTuple):
    """One way to read a row: its change on one transcript."""

    change: Change
    status: Status
    numbering: Numbering | None = None

    @property
    def standing(self) -> Standing:
        return self.numbering.standing if self.numbering else Standing.RULED_OUT

    @property
    def is_coding(self) -> bool:
        return self.change.is_coding

    @property
    def has_a_say(self) -> bool:
        """An intron counts only on a transcript that is shown to be the protein's."""
        return self.is_coding or (
            bool(self.change.transcript) and self.standing >= Standing.MATCHING
        )

    @property
    def fits(self) -> bool:
        return self.status.kind not in (Kind.MISMATCH, Kind.OUTSIDE)


def place(
    rows: Sequence[Row], proteins: Proteins, *, score_start_loss: bool, every_form: bool = False
) -> tuple[list[Placed], list[str]]:
    """Each row's place, and notes on numberings that do not fit their sequence. Without
    `every_form`, only missense changes have a place."""
    distinct = {
        row: tuple(_readable(change, every_form) for change in _on_mane(row, proteins))
        for row in dict.fromkeys(rows)
    }
    completed = linked(dict.fromkeys(change for row in distinct.values() for change in row))
    blank_is_unknown = _blank_is_unknown(completed.values(), proteins)
    found = _find(completed.values(), proteins, blank_is_unknown)
    located = {change: own for change, own in found.items() if isinstance(own, Found)}
    choices = _choose_isoforms(located, proteins)
    located |= {change: Found(choice.protein) for change, choice in choices.items()}
    numberings = judge(located, proteins.transcript)

    def option(change: Change) -> Option:
        if numbering := numberings.get(change):
            status = _status(change, numbering, score_start_loss)
            if status == OK and change in choices and change.site:
                status = choices[change].doubts.get(change.site, OK)
            if status == OK and change.edit and change.kind is not Kind.OK:
                edit = change.edit.canonical(numbering.protein.sequence)
                change, status = change._replace(edit=edit), _wider_status(edit)
            return Option(change, status, numbering)
        absent = found.get(change)
        return Option(
            change, absent if change.edit and isinstance(absent, Status) else change.status
        )

    placed, used = {}, dict[Numbering, None]()
    for row, kept in distinct.items():
        changes = [completed[change] for change in kept]
        changes = [c for c in changes if proteins.is_chosen(c.transcript_ids)] or changes
        change, status, numbering = _choose(list(map(option, changes)))
        if numbering and change.edit:
            used[numbering] = None
            gene: str | None = numbering.protein.name
        else:
            is_ours = not (change.edit or change.gene or change.gene_id or blank_is_unknown)
            is_ours &= change.kind is not Kind.OUTSIDE_GENES
            gene = proteins.only_name if is_ours else change.gene or change.gene_id
        protein, edit = (
            (numbering.protein, change.edit) if numbering and status == OK else (None, None)
        )
        placed[row] = Placed(
            gene, change.label, status, change.transcript, protein, edit, change.near_splice_site
        )
    notes = [*dict.fromkeys(choice.note for choice in choices.values()), *map(Numbering.note, used)]
    return [placed[row] for row in rows], list(filter(None, notes))


def _readable(change: Change, every_form: bool) -> Change:
    if change.kind not in _SPELLINGS:
        return change
    if not every_form:
        return change._replace(edit=None)
    return change if change.edit else change._replace(detail=_SPELLINGS[change.kind])


def _on_mane(row: Row, proteins: Proteins) -> Row:
    """Where MANE has one of a gene's altered transcripts, its others need no lookup."""
    if len(row) == 1 or proteins.transcript or not proteins.mane:
        return row
    in_mane = [change for change in row if proteins.is_in_mane(change.transcript_ids)]
    answered = {change.gene for change in in_mane if change.is_coding}
    return tuple(change for change in row if change in in_mane or change.gene not in answered)


def _choose_isoforms(located: Mapping[Change, Found], proteins: Proteins) -> dict[Change, Choice]:
    """For the changes that name no transcript, where MANE gave the sequence."""
    bare = defaultdict(list)
    for change, found in located.items() if proteins.mane else ():
        if not change.transcript:
            bare[found.protein].append(change)
    choices: dict[Change, Choice] = {}
    for protein, changes in bare.items():
        if isoforms := proteins.isoforms(protein):
            choice = choose_isoform(isoforms, {change.site for change in changes if change.site})
            choices |= dict.fromkeys(changes, choice)
    return choices


def _blank_is_unknown(changes: Collection[Change], proteins: Proteins) -> bool:
    """Whether a row without a gene could be one of the other genes that the file names. A stray
    word, as in "maybe P72R", does not make a list one of several genes."""
    genes = [change.gene for change in changes if change.gene]
    if not (others := [gene for gene in set(genes) if gene not in proteins]):
        return False
    are_stray = 2 * len(genes) < len(changes) and not any(gene[:2].isupper() for gene in others)
    return not are_stray or any(change.gene_is_blank for change in changes)


def _find(
    changes: Collection[Change], proteins: Proteins, blank_is_unknown: bool
) -> dict[Change, Found | Status]:
    """A gene that has nothing to score is not worth a lookup."""
    wanted = {(change.gene, change.gene_id) for change in changes if change.edit}
    return {
        change: proteins.find(
            change.gene or (change.gene_id if change.gene_id in proteins else None),
            change.transcript_ids,
            among_others=blank_is_unknown,
        )
        for change in changes
        if (change.gene, change.gene_id) in wanted
    }


def _status(change: Change, numbering: Numbering, score_start_loss: bool) -> Status:
    if not change.edit:
        return change.status
    if problem := change.edit.mismatch(numbering.protein.sequence) or numbering.doubt(change.site):
        return problem
    loses_start = change.kind is Kind.OK and change.site == (1, "M")
    return Status(Kind.START_LOSS) if loses_start and not score_start_loss else OK


def _wider_status(edit: Edit | None) -> Status:
    """For an indel or several substitutions, in their canonical spelling."""
    if not edit:
        return Status(Kind.SYNONYMOUS)
    start, old, new, _ = edit.trimmed()
    if start == 1 and edit.reference.startswith("M"):
        return Status(Kind.START_LOSS)
    if not set(edit.reference + edit.alternate) <= set(RESIDUES):
        return Status(Kind.NON_STANDARD)
    if max(len(old), len(new), len(edit.parts)) > LONGEST_EDIT:
        kind = Kind.INDEL if edit.form is Form.INDEL else Kind.MULTI_RESIDUE
        return Status(kind, f"more than {LONGEST_EDIT} residues change")
    return OK


def _choose(options: list[Option]) -> Option:
    """Each protein's best reading. Of those: one that can be scored, on a canonical sequence."""
    if len(options) == 1:
        return options[0]
    by_protein = defaultdict(list)
    for option in options:
        if option.numbering:
            by_protein[option.numbering.protein].append(option)
    canonical_first = sorted(by_protein, key=lambda protein: "-" in protein.accession)
    readings = [_best_established(by_protein[protein]) for protein in canonical_first]
    scored = (reading for reading in readings if reading.status == OK)
    return next(scored, None) or _first_coding(readings or options)


def _best_established(options: list[Option]) -> Option:
    """What the best-established transcript says, even if that cannot be scored."""
    speaking = [option for option in options if option.has_a_say] or options
    top = max(option.standing for option in speaking)
    best = [option for option in speaking if option.standing == top]
    fitting = [option for option in best if option.is_coding and option.fits]
    rivals = {option.change.edit or option.change.kind: option.change.label for option in fitting}
    if top > Standing.RULED_OUT and len(rivals) > 1 and any(o.change.edit for o in fitting):
        both = " and ".join(sorted(rivals.values()))
        detail = f"{both} fit, on different transcripts; choose one with --transcript"
        return fitting[0]._replace(status=Status(Kind.AMBIGUOUS, detail))
    return _first_coding([option for option in fitting if option.status == OK] or fitting or best)


def _first_coding(options: Iterable[Option]) -> Option:
    return max(options, key=lambda option: option.is_coding)
