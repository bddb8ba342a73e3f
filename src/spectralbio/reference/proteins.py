"""Which protein a row is about: one from the user's FASTA file, or one looked up."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import listed
from spectralbio.reference.fasta import Fasta
from spectralbio.status import Kind, Status
from spectralbio.variants import Protein

if TYPE_CHECKING:
    from spectralbio.reference.uniprot import UniProt

NO_GENE = Status(Kind.NO_GENE, "use --gene, or name its column with --gene-column")


class Proteins:
    """With a FASTA file nothing is looked up. `gene` keeps the run to one protein."""

    def __init__(self, fasta: str | PathLike[str] | None = None, gene: str | None = None) -> None:
        self._fasta = Fasta(Path(fasta)) if fasta else None
        self._gene = gene
        self._found: dict[tuple[str | None, str | None, bool], Protein | Status] = {}

    def __contains__(self, name: object) -> bool:
        return str(name).upper() == (self._gene or "").upper() or str(name) in (self._fasta or ())

    @cached_property
    def only(self) -> Protein | None:
        """The protein of rows that name none."""
        fasta, gene = self._fasta, self._gene
        if not fasta:
            return self._uniprot.protein(gene) if gene else None
        if not gene:
            return fasta.only()
        if protein := fasta.find(gene) or fasta.only(called=gene):
            return protein
        raise SpectralBioError(f"{fasta.path} has no {gene}, only {listed(fasta.names())}")

    @cached_property
    def only_name(self) -> str | None:
        return self.only.name if self.only else None

    def find(
        self, gene: str | None, transcript: str | None, *, among_others: bool = False
    ) -> Protein | Status:
        """The protein, or the status of a row that has none. In a table that also names genes
        that the FASTA file lacks (`among_others`), a blank gene could be any of them."""
        key = (gene, transcript, among_others)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(
        self, gene: str | None, transcript: str | None, among_others: bool
    ) -> Protein | Status:
        fasta = self._fasta
        if self._gene and (only := self.only):
            names = (self._gene.upper(), only.name.upper(), only.accession)
            if gene and gene.upper() not in names and not (fasta and fasta.find(gene) == only):
                return Status(Kind.OTHER_GENE, gene)
            by_symbol = self._gene.upper() == only.name.upper()
            return only if fasta or not by_symbol else self._look_up(only.name, transcript)
        if not fasta:
            return self._look_up(gene or transcript, transcript)
        for name in filter(None, (transcript, gene)):
            if protein := fasta.find(name):
                return protein
        if gene:
            return Status(Kind.OTHER_GENE, f"{gene} is not in the FASTA file")
        return NO_GENE if among_others else self.only or NO_GENE

    def _look_up(self, name: str | None, transcript: str | None) -> Protein | Status:
        from spectralbio.reference.uniprot import NoEntryError

        if not name:
            return NO_GENE
        try:
            return self._uniprot.protein(name, [transcript] if transcript else [])
        except NoEntryError as error:
            return Status(Kind.UNKNOWN_GENE, str(error))

    @cached_property
    def _uniprot(self) -> "UniProt":
        from spectralbio.reference.uniprot import UniProt

        return UniProt()
