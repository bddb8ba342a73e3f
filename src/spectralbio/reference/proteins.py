"""Which protein a row is about: one from the user's FASTA file, or one looked up."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spectralbio.errors import SpectralBioError
from spectralbio.progress import log
from spectralbio.readers.columns import listed
from spectralbio.reference.fasta import Fasta
from spectralbio.reference.local.folder import Reference
from spectralbio.status import Kind, Status
from spectralbio.variants import ACCESSION, TRANSCRIPT, Protein, unversioned

if TYPE_CHECKING:
    from spectralbio.reference.local.mane import Mane
    from spectralbio.reference.local.transcripts import Transcript
    from spectralbio.reference.uniprot import UniProt

NO_GENE = Status(Kind.NO_GENE, "use --gene, or name its column with --gene-column")


class Link(Enum):
    """What the source of a sequence says about a row's transcript."""

    LISTED = auto()  # it encodes this sequence
    CHOSEN = auto()  # the user says that it does
    UNLISTED = auto()  # the source lists transcripts, and not this one
    UNKNOWN = auto()


class Found(NamedTuple):
    protein: Protein
    link: Link = Link.UNKNOWN


class Isoforms(NamedTuple):
    """The sequences that a gene's name alone could mean, MANE Select first."""

    proteins: tuple[Protein, ...]
    has_canonical: bool  # UniProt's is known, and is among them


@dataclass(frozen=True)
class _Passing:
    test: Callable[[str], bool]

    def __contains__(self, name: object) -> bool:
        return self.test(str(name))


class Proteins:
    """With a FASTA file nothing is looked up; without one, MANE is asked before UniProt.
    `gene` keeps the run to one protein, and `transcript` to one numbering."""

    def __init__(
        self,
        fasta: str | PathLike[str] | None = None,
        gene: str | None = None,
        transcript: str | None = None,
    ) -> None:
        self._fasta = Fasta(Path(fasta)) if fasta else None
        self.gene = gene
        self._reference = Reference.open()
        self._is_offline = False
        self.transcript = transcript.strip() if transcript else None
        self.find = cache(self._find)

    def __contains__(self, name: object) -> bool:
        return str(name).upper() == (self.gene or "").upper() or str(name) in (self._fasta or ())

    @property
    def symbols(self) -> Container[str]:
        """Every gene's symbol, where genes are looked up."""
        if self._fasta:
            return ()
        if self.mane:
            return _Passing(lambda name: name.isupper() and self._is_symbol_in_mane(name))
        return _Passing(lambda name: self._uniprot.has_symbol(name))

    @cached_property
    def mane(self) -> Mane | None:
        return self._reference.mane

    @property
    def has_fasta(self) -> bool:
        return self._fasta is not None

    def is_in_mane(self, ids: tuple[str, ...]) -> bool:
        """Whether this transcript's sequence will come from MANE."""
        return not self._fasta and any(map(self._transcripts, ids))

    def isoforms(self, found: Protein) -> Isoforms | None:
        """For a row that names no transcript, if MANE gave `found` for a gene's name alone."""
        is_chosen = self.transcript or TRANSCRIPT.fullmatch(self.gene or "")
        if is_chosen or not TRANSCRIPT.fullmatch(found.accession):
            return None
        in_mane = {t.protein: _protein_of(t) for t in reversed(self._transcripts(found.name))}
        canonical = self._reference.canonical(found.name) or self._uniprot.cached(found.name)
        if any(protein.sequence == found.sequence for protein in canonical):
            return Isoforms((found,), True)
        others = [in_mane.get(p.sequence, p._replace(name=found.name)) for p in canonical]
        every = dict.fromkeys([found, *(others or in_mane.values())])
        return Isoforms(tuple(every), bool(canonical))

    @cached_property
    def only(self) -> Protein | None:
        """The protein of rows that name none."""
        fasta, gene, chosen = self._fasta, self.gene, self._chosen_ids
        if not fasta:
            if gene and not self._transcripts(gene):
                return self._uniprot.protein(gene, chosen)
            found = self._look_up(None, chosen)
            return found.protein if isinstance(found, Found) else None
        if self.transcript and len(fasta.names()) > 1 and (protein := fasta.find(self.transcript)):
            return protein
        if not gene:
            return fasta.only()
        if protein := fasta.find(gene) or fasta.only(called=gene):
            return protein
        raise SpectralBioError(f"{fasta.path} has no {gene}, only {listed(fasta.names())}")

    @cached_property
    def only_name(self) -> str | None:
        return self.only.name if self.only else None

    @property
    def _chosen_ids(self) -> tuple[str, ...]:
        return (self.transcript,) if self.transcript else ()

    def is_chosen(self, ids: tuple[str, ...]) -> bool:
        return bool(self.transcript and unversioned(self.transcript) in map(unversioned, ids))

    def _find(
        self, gene: str | None, ids: tuple[str, ...] = (), *, among_others: bool = False
    ) -> Found | Status:
        """The protein of a gene and of a transcript's `ids`, or the status of a row that has none.
        In a table that also names genes that the FASTA file lacks (`among_others`), a blank gene
        could be any of them."""
        ids = ids or self._chosen_ids
        if self.gene and gene and not self._is_the_gene(gene, ids):
            return Status(Kind.OTHER_GENE, gene)
        fasta = self._fasta
        found = (
            self._in_fasta(fasta, gene, ids, among_others) if fasta else self._look_up(gene, ids)
        )
        if not self.transcript or isinstance(found, Status):
            return found
        if self.is_chosen(ids):
            return found._replace(link=Link.CHOSEN) if fasta else found
        if found == (self.only, Link.LISTED) and found == self.find(gene):
            return found  # another id of the same protein
        return Status(Kind.OTHER_ISOFORM, f"{ids[0]} is not the transcript given to --transcript")

    def _is_the_gene(self, gene: str, ids: tuple[str, ...]) -> bool:
        only, fasta = self.only, self._fasta
        if only and any(t.protein == only.sequence for i in ids for t in self._transcripts(i)):
            return True
        names = (self.gene, only.name, only.accession) if only else ()
        return gene.upper() in (str(name).upper() for name in names) or bool(
            fasta and fasta.find(gene) == only
        )

    def _in_fasta(
        self, fasta: Fasta, gene: str | None, ids: tuple[str, ...], among_others: bool
    ) -> Found | Status:
        only = self.only if self.gene else None
        for protein in filter(None, map(fasta.find, ids)):
            if only and protein.sequence != only.sequence:
                return Status(Kind.OTHER_GENE, f"{ids[0]} is another record of the FASTA file")
            return Found(only or protein, Link.LISTED)
        # MANE knows a transcript's protein by its sequence, whatever the record is called.
        encoded = {transcript.protein for name in ids for transcript in self._transcripts(name)}
        own = (only or fasta.find(gene or "") or self.only) if encoded else None
        if own and own.sequence in encoded:
            return Found(own, Link.LISTED)
        unlisted = any(map(fasta.has_ids_like, ids)) and not self.is_chosen(ids)
        if gene:
            if not (named := only or fasta.find(gene)):
                return Status(Kind.OTHER_GENE, f"{gene} is not in the FASTA file")
            return Found(named, Link.UNLISTED if unlisted else Link.UNKNOWN)
        if unlisted:
            advice = "if it is the same protein, say so with --transcript"
            return Status(Kind.OTHER_GENE, f"{ids[0]} is not in the FASTA file; {advice}")
        if among_others and not only and not self.is_chosen(ids):
            return NO_GENE
        return Found(self.only) if self.only else NO_GENE

    def _look_up(self, gene: str | None, ids: tuple[str, ...]) -> Found | Status:
        """The one place where a row's protein is asked for, when there is no FASTA file."""
        isoform = next((name for name in ids if ACCESSION.fullmatch(name)), None)
        if not (name := self.gene or isoform or gene or next(iter(ids), None)):
            return NO_GENE
        named = self._transcripts(name)
        listed = [transcript for one in ids for transcript in self._transcripts(one)]
        if listed and (listed[0] in named or not (named or self.gene or isoform)):
            return Found(_protein_of(listed[0]), Link.LISTED)
        if not named:
            return self._in_uniprot(name, ids)
        select = Found(_protein_of(named[0]), Link.UNLISTED if ids else Link.UNKNOWN)
        if listed or not any(TRANSCRIPT.fullmatch(one) or one == isoform for one in ids):
            return select
        found = self._if_reachable(name, ids)
        if not isinstance(found, Found):
            return select
        same = [t for t in named if t.protein == found.protein.sequence]
        return found._replace(protein=_protein_of(same[0])) if same else found

    def _transcripts(self, name: str) -> list[Transcript]:
        return [t for t in self.mane.find(name) if t.protein] if self.mane else []

    def _is_symbol_in_mane(self, name: str) -> bool:
        return any(transcript.gene.upper() == name for transcript in self._transcripts(name))

    def _if_reachable(self, name: str, ids: tuple[str, ...]) -> Found | Status | None:
        """A gene that MANE has needs no network, so another of its transcripts stops no run."""
        try:
            return None if self._is_offline else self._in_uniprot(name, ids)
        except SpectralBioError as error:
            self._is_offline = True
            log.warning("transcripts that MANE lacks are judged by their wild types: %s", error)
            return None

    def _in_uniprot(self, name: str, ids: tuple[str, ...]) -> Found | Status:
        from spectralbio.reference.uniprot import NoEntryError

        try:
            protein = self._uniprot.protein(name, ids)
            if not ids:
                return Found(protein)
            is_listed = self._uniprot.encodes(protein, ids)
        except NoEntryError as error:
            return Status(Kind.UNKNOWN_GENE, str(error))
        return Found(protein, Link.LISTED if is_listed else Link.UNLISTED)

    @cached_property
    def _uniprot(self) -> UniProt:
        from spectralbio.reference.uniprot import UniProt

        return UniProt()


def _protein_of(transcript: Transcript) -> Protein:
    return Protein(transcript.gene, transcript.protein, transcript.refseq_protein)
