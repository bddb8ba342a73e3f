"""Proteins, their identifiers, and edits of them. Positions are 1-based."""

import re
from typing import NamedTuple

from spectralbio.status import Kind, Status

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
THREE_LETTER = dict(
    zip(
        "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR".split(),  # noqa: SIM905
        RESIDUES,
        strict=True,
    )
)

ACCESSION = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d+)?", re.I)
TRANSCRIPT = re.compile(r"([NX][MP]_\d+|ENS[TP]\d+)(\.\d+)?", re.I)
GENE_ID = re.compile(r"(ENSG|HGNC:)?\d+(\.\d+)?", re.I)
SYMBOL = re.compile(r"[A-Z][A-Z\d-]{0,24}", re.I)


class Protein(NamedTuple):
    name: str
    sequence: str
    accession: str = ""


class Site(NamedTuple):
    """A claim about the wild type, by which a numbering can be checked."""

    position: int
    residue: str

    def fits(self, sequence: str, shift: int = 0) -> bool:
        position = self.position + shift
        return 0 < position <= len(sequence) and sequence[position - 1] == self.residue


class Edit(NamedTuple):
    """The residues `reference`, the first of them at `start`, become `alternate`."""

    start: int
    reference: str
    alternate: str

    def __str__(self) -> str:
        return f"{self.reference}{self.start}{self.alternate}"

    def mismatch(self, sequence: str) -> Status | None:
        """Why this is not a change of `sequence`, if it is not."""
        start, end = self.start, self.start + len(self.reference) - 1
        if start < 1 or end > len(sequence):
            where = f"position {start} is outside the protein (1-{len(sequence)})"
            return Status(Kind.OUTSIDE, where)
        if (found := sequence[start - 1 : end]) != self.reference:
            return Status(Kind.MISMATCH, f"position {start} is {found}, not {self.reference}")
        return None


def saturate(sequence: str, positions: range) -> list[Edit]:
    return [
        Edit(position, sequence[position - 1], mutant)
        for position in positions
        for mutant in RESIDUES
        if mutant != sequence[position - 1]
    ]


def unversioned(transcript: str) -> str:
    return transcript.partition(".")[0].upper()


def id_kind(identifier: str) -> str:
    """`ENST` or `NM_`, say. Two ids of one kind name two things; two of different kinds may not."""
    return re.split(r"\d", identifier, maxsplit=1)[0].upper()


def parse_substitution(text: str) -> Edit:
    """Read back what `str(Edit)` wrote."""
    return Edit(int(text[1:-1]), text[0], text[-1])
