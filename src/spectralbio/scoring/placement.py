"""Put each row's change on a protein, or say why it has no place."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from spectralbio.readers.changes import Change
from spectralbio.reference.proteins import Proteins
from spectralbio.status import OK, Kind, Status
from spectralbio.variants import Edit, Protein

# One wild type in about fifteen matches a wrong numbering by chance.
_CHANCE_SHARE = 0.25
_SITES_TO_JUDGE = 8
_WORTH_A_NOTE = 0.2
_OFFSET_SAMPLE = 200

Site = tuple[str, int]
Numbering = tuple[Protein, str | None]
Option = tuple[Change, Protein | Status]
Merit = tuple[bool, bool, float, bool]


class Placed(NamedTuple):
    """`protein` and `edit` are set when the status is Kind.OK."""

    gene: str | None
    variant: str
    status: Status
    transcript: str | None = None
    protein: Protein | None = None
    edit: Edit | None = None


def place(
    rows: Sequence[tuple[Change, ...]], proteins: Proteins, *, score_start_loss: bool
) -> tuple[list[Placed], list[str]]:
    """Each row's place, and notes on numberings that do not fit their sequence."""
    genes = {change.gene for row in rows for change in row if change.gene}
    among_others = not all(gene in proteins for gene in genes)
    options = {row: _with_proteins(row, proteins, among_others) for row in dict.fromkeys(rows)}
    sites: dict[Numbering, set[Site]] = defaultdict(set)
    for row_options in options.values():
        for change, protein in row_options:
            if isinstance(protein, Protein) and change.edit:
                sites[protein, change.transcript].add((change.edit.reference, change.edit.start))
    fit = {key: _share_matching(own, key[0].sequence) for key, own in sites.items()}
    unfit = {key for key, share in fit.items() if _is_chance(share, len(sites[key]), key[1])}
    # One matching wild type does not show that this is the transcript's protein.
    confirmed = {key for key, share in fit.items() if round(share * len(sites[key])) > 1}

    def merit(option: Option) -> Merit:
        change, protein = option
        if not isinstance(protein, Protein):
            return False, False, 0, False
        length = change.protein_length or len(protein.sequence)
        share = fit.get((protein, change.transcript), 1)
        return True, length == len(protein.sequence), share, "-" not in protein.accession

    placed, used = {}, set()
    for row, row_options in options.items():
        change, protein = (
            _best(row_options, list(map(merit, row_options))) if row[1:] else row_options[0]
        )
        used.add(numbering := (protein, change.transcript))
        placed[row] = _placed(
            change, protein, numbering in unfit, numbering in confirmed, score_start_loss
        )
    notes = [
        _explain(key, sites[key], share)
        for key, share in fit.items()
        if key in used and 1 - share >= _WORTH_A_NOTE and (1 - share) * len(sites[key]) > 1.5
    ]
    return [placed[row] for row in rows], notes


def _with_proteins(row: tuple[Change, ...], proteins: Proteins, among_others: bool) -> list[Option]:
    # A row that cannot be scored on any protein is not worth a lookup.
    if not any(change.edit for change in row):
        return [(row[0]._replace(gene=row[0].gene or proteins.only_name), row[0].status)]
    return [
        (change, proteins.find(change.gene, change.transcript, among_others=among_others))
        for change in row
    ]


def _best(options: list[Option], merits: list[Merit]) -> Option:
    """The option that fits best, unless another transcript's other change fits just as well."""
    top = max(merits)
    change, protein = best = options[merits.index(top)]
    if not isinstance(protein, Protein):
        return best
    fitting = {
        str(other.edit)
        for (other, own), merit in zip(options, merits, strict=True)
        if (own, other.is_minor, merit) == (protein, change.is_minor, top)
        if other.edit and not other.edit.mismatch(protein.sequence)
    }
    if len(fitting) < 2:
        return best
    return change, Status(
        Kind.AMBIGUOUS, f"{' and '.join(sorted(fitting))} fit, on different transcripts"
    )


def _is_chance(share: float, sites: int, transcript: str | None) -> bool:
    """A named transcript has no typing errors, so it takes less to tell that it is another's."""
    return share < 0.5 if transcript else share <= _CHANCE_SHARE and sites >= _SITES_TO_JUDGE


def _placed(
    change: Change, protein: Protein | Status, unfit: bool, confirmed: bool, score_start_loss: bool
) -> Placed:
    edit, variant = change.edit, str(change.edit or change.text)
    if not isinstance(protein, Protein):
        return Placed(change.gene, variant, protein, change.transcript)
    if not edit:
        status = change.status
    elif mismatch := edit.mismatch(protein.sequence):
        status = mismatch
    elif change.protein_length not in (None, len(protein.sequence)):
        status = Status(
            Kind.OTHER_ISOFORM, f"{change.transcript} has {change.protein_length} residues"
        )
    elif change.is_minor and not (confirmed or change.protein_length or "-" in protein.accession):
        status = Status(Kind.OTHER_ISOFORM, f"{change.transcript} is not the main transcript")
    elif unfit:
        status = Status(
            Kind.OTHER_NUMBERING, "this wild type matches, but most of the others do not"
        )
    elif (edit.reference, edit.start) == ("M", 1) and not score_start_loss:
        status = Status(Kind.START_LOSS)
    else:
        return Placed(protein.name, variant, OK, change.transcript, protein, edit)
    return Placed(protein.name, variant, status, change.transcript)


def _share_matching(sites: set[Site], sequence: str, offset: int = 0) -> float:
    return sum(
        0 < position + offset <= len(sequence) and sequence[position + offset - 1] == wild_type
        for wild_type, position in sites
    ) / len(sites)


def _explain(numbering: Numbering, sites: set[Site], share: float) -> str:
    protein, transcript = numbering
    problem = (
        f"{1 - share:.0%} of the wild types of {protein.name}"
        f"{f' on {transcript}' if transcript else ''} do not match its sequence"
    )
    wrong = [site for site in sorted(sites) if not _share_matching({site}, protein.sequence)]
    sample = set(wrong[:: len(wrong) // _OFFSET_SAMPLE + 1])
    # A few sites fit some distant offset by chance.
    reach = min(len(protein.sequence), 2000) if len(sample) >= 5 else 1
    offset = max(
        sorted(range(-reach, reach + 1), key=abs),
        key=lambda offset: _share_matching(sample, protein.sequence, offset),
    )
    if _share_matching(sample, protein.sequence, offset) < 0.8:
        return f"{problem}: they are probably numbered on another isoform or another protein"
    cause = {
        1: "an offset of one, as if counted from 0 or without the first Met",
        -1: "an offset of one",
    }.get(offset, "probably another isoform or a fragment")
    return f"{problem}, but they fit with {offset:+d} added to each position: {cause}"
