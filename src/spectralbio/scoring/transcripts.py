"""The one rule for transcripts: rows that name different genes, transcripts or proteins are
different until something shows that they are numbered on the sequence at hand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from spectralbio.readers.changes import Change
from spectralbio.reference.proteins import Found, Link
from spectralbio.scoring.numbering import Fit
from spectralbio.status import Kind, Status
from spectralbio.variants import Edit, Protein, Site, id_kind, unversioned

_CLOSE_FIT = 0.05  # two references can differ at the odd residue
_MORE_THAN_A_PARALOG_FITS = 20


class Standing(IntEnum):
    """How well a numbering is shown to be the protein's, from worst to best."""

    RULED_OUT = auto()
    UNCONFIRMED = auto()
    UNRIVALLED = auto()  # the user gave the sequence, and no other transcript could be it
    PARTLY_MATCHING = auto()
    MATCHING = auto()
    FLAGGED = auto()
    SAME_LENGTH = auto()
    NAMED = auto()


@dataclass(eq=False)
class Numbering:
    """The rows of one protein that name the same transcript, or that name none."""

    protein: Protein
    transcript: str | None
    link: Link
    gene_id: str | None
    has_symbol: bool
    offset: int
    sites: set[Site] = field(default_factory=set)
    edits: set[Edit] = field(default_factory=set)
    length: int | None = None
    is_main: bool = False
    standing: Standing = Standing.UNCONFIRMED
    objection: Status | None = None

    @cached_property
    def fit(self) -> Fit:
        is_same = self.link is Link.LISTED or self.length == len(self.protein.sequence)
        return Fit(self.protein.sequence, self.sites, exact=bool(self.transcript) and not is_same)

    @property
    def stranger(self) -> str | None:
        """The id of a gene or transcript that nothing ties to the protein's gene."""
        if self.has_symbol or self.link in (Link.LISTED, Link.CHOSEN):
            return None
        return self.gene_id or self.transcript

    def doubt(self, site: Site | None) -> Status | None:
        """Why a wild type that matches is not enough, if it is not."""
        if self.objection or site not in self.fit.doubtful:
            return self.objection
        return Status(
            Kind.OTHER_NUMBERING,
            "this wild type matches, but perhaps by chance, since those of nearby variants do not; "
            "give the sequence that they are numbered on with --fasta",
        )

    def note(self) -> str | None:
        on = f" on {self.transcript}" if self.transcript else ""
        return self.fit.explain(f"{self.protein.name}{on}", self.offset)


def linked(changes: Iterable[Change]) -> dict[Change, Change]:
    """Each change with the names that other rows give to its ids."""
    changes = list(changes)
    transcripts = {unversioned(c.protein_id): c.transcript for c in changes if c.protein_id}
    genes: dict[str, set[str]] = defaultdict(set)
    for change in changes:
        if change.gene:
            for name in _ids(change):
                genes[name].add(change.gene)

    def complete(change: Change) -> Change:
        if change.transcript and (transcript := transcripts.get(unversioned(change.transcript))):
            change = change._replace(transcript=transcript, protein_id=change.transcript)
        if change.gene or not (change.transcript or change.gene_id):
            return change
        symbols = {symbol for name in _ids(change) for symbol in genes.get(name, ())}
        return change._replace(gene=symbols.pop()) if len(symbols) == 1 else change

    return {change: complete(change) for change in changes}


def judge(located: Mapping[Change, Found], chosen: str | None) -> dict[Change, Numbering]:
    """Each change's numbering, with its standing. Rows that name no transcript are on `chosen`."""
    by_key: dict[object, Numbering] = {}
    numberings = {}
    for change, (protein, link) in located.items():
        # With the user's own sequence, such rows are as they would be without the option.
        transcript = change.transcript or (chosen if link is Link.UNLISTED else None)
        gene_id = change.gene_id and unversioned(change.gene_id)
        isoform = unversioned(transcript) if transcript else change.protein_length
        key = protein, isoform, bool(change.gene) or gene_id
        if key not in by_key:
            by_key[key] = Numbering(
                protein, transcript, link, gene_id, bool(change.gene), change.offset
            )
        own = numberings[change] = by_key[key]
        if site := change.site:
            own.sites.add(site)
        if change.edit:
            own.edits.add(change.edit)
        own.length = None if change.offset else own.length or change.protein_length
        own.is_main |= change.is_main

    by_protein = defaultdict(list)
    for own in by_key.values():
        own.standing, own.objection = _on_its_own(own)
        by_protein[own.protein].append(own)
    has_flags = any(own.is_main for own in by_key.values())
    for rivals in by_protein.values():
        _settle_lone_sites(rivals, has_flags)
        _settle_strangers(rivals)
    return numberings


def _ids(change: Change) -> list[str]:
    return [unversioned(name) for name in (*change.transcript_ids, change.gene_id) if name]


def _on_its_own(own: Numbering) -> tuple[Standing, Status | None]:
    length = len(own.protein.sequence)
    if own.length not in (None, length):
        return Standing.RULED_OUT, Status(
            Kind.OTHER_ISOFORM,
            f"{own.transcript or 'its protein'} has {own.length} residues and this sequence has "
            f"{length}; give that isoform's sequence with --fasta",
        )
    if own.fit.is_mostly_wrong:
        return Standing.RULED_OUT, Status(
            Kind.OTHER_NUMBERING,
            "this wild type matches, but probably by chance, since most of the others do not; "
            "give the sequence that they are numbered on with --fasta, or use --offset",
        )
    if not own.transcript or own.link in (Link.LISTED, Link.CHOSEN):
        return Standing.NAMED, None
    if own.length:
        return Standing.SAME_LENGTH, None
    if own.is_main and not own.fit.wrong and (own.fit.is_confirmed or own.link is Link.UNKNOWN):
        return Standing.FLAGGED, None
    if own.fit.is_confirmed:
        return Standing.PARTLY_MATCHING if own.fit.wrong else Standing.MATCHING, None
    is_looked_up = bool(own.protein.accession)
    return Standing.UNCONFIRMED, Status(
        Kind.OTHER_ISOFORM,
        f"nothing shows that {own.transcript} encodes this sequence, and one wild type can match "
        "by chance; "
        + ("give its sequence with --fasta" if is_looked_up else "if it does, use --transcript"),
    )


def _settle_lone_sites(rivals: list[Numbering], has_flags: bool) -> None:
    """One site is enough if every transcript that could be the user's sequence says the same."""
    possible = [r for r in rivals if r.transcript and r.sites and r.standing > Standing.RULED_OUT]
    if has_flags or any(
        (r.sites, r.edits) != (possible[0].sites, possible[0].edits) for r in possible
    ):
        return
    for own in possible:
        if own.standing is Standing.UNCONFIRMED and own.link is Link.UNKNOWN and not own.fit.wrong:
            own.standing, own.objection = Standing.UNRIVALLED, None


def _settle_strangers(rivals: list[Numbering]) -> None:
    """Of several ids of one kind, only one is this gene. KRAS and HRAS share their first 86
    residues, so where two fit, neither is taken."""
    owners: dict[str, set[str]] = defaultdict(set)
    claims: dict[str, list[Numbering]] = defaultdict(list)
    for own in rivals:
        if not own.stranger:
            listed = own.transcript if own.link is Link.LISTED else None
            for name in filter(None, (own.gene_id, listed)):
                owners[id_kind(name)].add(unversioned(name))
        elif not own.objection and (own.fit.is_confirmed or own.length or not own.gene_id):
            claims[id_kind(own.stranger)].append(own)
    for kind, claimants in claims.items():
        close = [own for own in claimants if own.fit.wrong_share <= _CLOSE_FIT]
        beyond_doubt = [own for own in close if len(own.sites) >= _MORE_THAN_A_PARALOG_FITS]
        best = {unversioned(own.stranger or "") for own in beyond_doubt or close or claimants}
        if kind not in owners and len(best) == 1:
            owners[kind] = best
    for own in rivals:
        if not own.stranger or unversioned(own.stranger) in owners[id_kind(own.stranger)]:
            continue
        if own.gene_id or not own.objection:
            own.standing = Standing.RULED_OUT
            own.objection = Status(
                Kind.OTHER_GENE,
                f"nothing shows that {own.stranger} belongs to {own.protein.name}; if it does, "
                "add a column of gene symbols or use --transcript",
            )
