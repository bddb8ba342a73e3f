"""Proteins from a FASTA file, named by `GN=`, by the header's first word or by accession."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from spectralbio.errors import SpectralBioError
from spectralbio.readers.content import check_limit, read_text
from spectralbio.variants import RESIDUES, TRANSCRIPT, Protein, id_kind, unversioned

MAX_RESIDUES = 100_000
_NOT_A_RESIDUE = re.compile(f"[^{RESIDUES}UOBZX]")
_SURELY_NUCLEOTIDES = re.compile("(?=.*A)(?=.*C)(?=.*G)(?=.*[TU])[ACGTUN]{40,}")


class _Record(NamedTuple):
    name: str
    body: str
    names_its_gene: bool
    first_word: str


class Fasta:
    """A sequence is checked when it is asked for, so one odd entry cannot spoil a proteome."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path).replace("\r", "\n")
        preamble, *entries = re.split(r"(?m)^[ \t]*>", text)
        if not entries and preamble.strip():
            entries = [f"{path.stem}\n{preamble}"]
        if not entries:
            raise SpectralBioError(f"{path} holds no sequence")
        self._records = []
        self._by_alias: dict[str, list[_Record]] = defaultdict(list)
        for entry in entries:
            header, _, body = entry.partition("\n")
            first_word = next(iter(header.split()), path.stem)
            gene = re.search(r"\bGN=(\S+)", header)
            record = _Record(gene[1] if gene else first_word, body, bool(gene), first_word)
            self._records.append(record)
            for alias in {record.name, first_word, *first_word.split("|")[1:]}:
                self._by_alias[_key(alias)].append(record)
        self._id_kinds = {id_kind(name) for name in self._by_alias if TRANSCRIPT.fullmatch(name)}

    def has_ids_like(self, identifier: str) -> bool:
        return id_kind(identifier) in self._id_kinds

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._by_alias

    def names(self) -> list[str]:
        return list(dict.fromkeys(record.name for record in self._records))

    def find(self, name: str) -> Protein | None:
        proteins = {self._protein(record) for record in self._by_alias.get(_key(name), ())}
        if len(proteins) > 1:
            raise SpectralBioError(
                f"{self.path} has {len(proteins)} sequences named {name}: "
                "keep one, or name it by its accession"
            )
        return next(iter(proteins), None)

    def every(self) -> list[Protein]:
        """Records can share a gene, so each carries its header's first word as its accession."""
        found = (self._protein(r)._replace(accession=r.first_word) for r in self._records)
        return list(dict.fromkeys(found))

    def only(self, called: str | None = None) -> Protein | None:
        """The file's one protein, which takes the name `called` unless it has a `GN=`."""
        if len(self.names()) != 1 or (called and self._records[0].names_its_gene):
            return None
        protein = self.find(self._records[0].name)
        return protein and protein._replace(name=called or protein.name)

    def _protein(self, record: _Record) -> Protein:
        where = f"{record.name} in {self.path}"
        sequence = re.sub(r"(?m)^;.*|\s", "", record.body).upper().removesuffix("*")
        check_limit(len(sequence), MAX_RESIDUES, "residues", where)
        if not sequence:
            raise SpectralBioError(f"{where} has no sequence")
        if odd := _NOT_A_RESIDUE.search(sequence):
            raise SpectralBioError(
                f"{where} has {odd[0]!r} at position {odd.start() + 1}, which is not an amino acid"
            )
        if _SURELY_NUCLEOTIDES.fullmatch(sequence):
            raise SpectralBioError(f"{where} is DNA or RNA: give the protein sequence")
        return Protein(record.name, sequence)


def fasta_text(proteins: Iterable[Protein]) -> str:
    return "".join(f">{protein.name}\n{protein.sequence}\n" for protein in proteins)


def _key(name: str) -> str:
    return unversioned(name) if TRANSCRIPT.fullmatch(name) else name.upper()
