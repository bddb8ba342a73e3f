"""Which of a gene's sequences the rows that name no transcript are numbered on."""

from collections.abc import Collection
from typing import NamedTuple

from spectralbio.reference.proteins import Isoforms
from spectralbio.scoring.context import source_of
from spectralbio.status import Kind, Status
from spectralbio.variants import Protein, Site

_SAME_FLANK = 7  # residues on each side that make a position the same site in two sequences
_CLEAR_LEAD = 5  # a typing error can fit the other sequence by chance


class Choice(NamedTuple):
    protein: Protein
    doubts: dict[Site, Status]
    note: str | None


def choose_isoform(isoforms: Isoforms, sites: Collection[Site]) -> Choice:
    """The sequence that most wild types fit, and MANE Select if they fit alike. A site that is
    another residue in a sequence that fits nearly as well is ambiguous."""
    fits = {p: {site for site in sites if site.fits(p.sequence)} for p in isoforms.proteins}
    best = max(fits, key=lambda protein: len(fits[protein]))
    doubts: dict[Site, Status] = {}
    for rival in (protein for protein in fits if protein != best):
        if len(fits[best] - fits[rival]) > _CLEAR_LEAD * len(fits[rival] - fits[best]):
            continue
        status = Status(
            Kind.AMBIGUOUS,
            f"it fits {source_of(best)} and {source_of(rival)}, which are numbered differently; "
            "choose with --transcript, or give an accession as the gene",
        )
        shared = fits[best] & fits[rival]
        doubts |= {site: status for site in shared if not _is_same_site(site, best, rival)}
    if not isoforms.has_canonical and 2 * len(fits[best]) < len(sites):
        status = Status(
            Kind.AMBIGUOUS,
            f"it fits {source_of(best)}, but most wild types do not; if they are numbered on "
            "UniProt's sequence, give its accession as the gene",
        )
        doubts = dict.fromkeys(fits[best], status)
    if not isoforms.has_canonical or len(fits) == 1:
        return Choice(best, doubts, None)
    others = " or ".join(source_of(protein) for protein in fits if protein != best)
    note = f"{best.name}: rows that name no transcript are on {source_of(best)}, not {others}"
    return Choice(best, doubts, note)


def _is_same_site(site: Site, one: Protein, other: Protein) -> bool:
    around = slice(max(0, site.position - 1 - _SAME_FLANK), site.position + _SAME_FLANK)
    return any(one.sequence[s] == other.sequence[s] for s in (slice(site.position), around))
