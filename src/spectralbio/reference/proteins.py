"""Which protein a row is about: one from the user's FASTA file, or one looked up."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import listed
from spectralbio.reference.fasta import Fasta
from spectralbio.status import Kind, Status
from spectralbio.variants import ACCESSION, Protein, unversioned

if TYPE_CHECKING:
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


@dataclass(frozen=True)
class _Passing:
    test: Callable[[str], bool]

    def __contains__(self, name: object) -> bool:
        return self.test(str(name))


class Proteins:
    """With a FASTA file nothing is looked up. `gene` keeps the run to one protein, and
    `transcript` to one numbering."""

    def __init__(
        self,
        fasta: str | PathLike[str] | None = None,
        gene: str | None = None,
        transcript: str | None = None,
    ) -> None:
        self._fasta = Fasta(Path(fasta)) if fasta else None
        self._gene = gene
        self.transcript = transcript.strip() if transcript else None
        self.find = cache(self._find)

    def __contains__(self, name: object) -> bool:
        return str(name).upper() == (self._gene or "").upper() or str(name) in (self._fasta or ())

    @property
    def symbols(self) -> Container[str]:
        """Every gene's symbol, where genes are looked up."""
        return () if self._fasta else _Passing(lambda name: self._uniprot.has_symbol(name))

    @cached_property
    def only(self) -> Protein | None:
        """The protein of rows that name none."""
        fasta, gene, chosen = self._fasta, self._gene, self._chosen_ids
        if not fasta:
            if gene:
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
        if self._gene and gene and not self._is_the_gene(gene):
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

    def _is_the_gene(self, gene: str) -> bool:
        only, fasta = self.only, self._fasta
        names = (self._gene, only.name, only.accession) if only else ()
        return gene.upper() in (str(name).upper() for name in names) or bool(
            fasta and fasta.find(gene) == only
        )

    def _in_fasta(
        self, fasta: Fasta, gene: str | None, ids: tuple[str, ...], among_others: bool
    ) -> Found | Status:
        only = self.only if self._gene else None
        for protein in filter(None, map(fasta.find, ids)):
            if only and protein.sequence != only.sequence:
                return Status(Kind.OTHER_GENE, f"{ids[0]} is another record of the FASTA file")
            return Found(only or protein, Link.LISTED)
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
        from spectralbio.reference.uniprot import NoEntryError

        isoform = next((name for name in ids if ACCESSION.fullmatch(name)), None)
        if not (name := self._gene or isoform or gene or next(iter(ids), None)):
            return NO_GENE
        try:
            protein = self._uniprot.protein(name, ids)
            if not ids:
                return Found(protein)
            is_listed = self._uniprot.encodes(protein, ids)
        except NoEntryError as error:
            return Status(Kind.UNKNOWN_GENE, str(error))
        return Found(protein, Link.LISTED if is_listed else Link.UNLISTED)

    @cached_property
    def _uniprot(self) -> "UniProt":
        from spectralbio.reference.uniprot import UniProt

        return UniProt()
