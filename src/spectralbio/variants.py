"""Proteins, their identifiers, and edits of them. Positions are 1-based."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import count, cycle
from os.path import commonprefix
from typing import NamedTuple, Self

from spectralbio.status import Kind, Status

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
THREE_LETTER = dict(
    zip(
        "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR".split(),  # noqa: SIM905
        RESIDUES,
        strict=True,
    )
)
UNSTATED = "?"
LONGEST_EDIT = 50  # residues removed, put in or substituted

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


class Form(StrEnum):
    """Scores of different forms are not on one scale."""

    MISSENSE = "missense"
    INDEL = "in-frame indel"
    MULTIPLE = "multiple substitutions"


class Edit(NamedTuple):
    """The residues `reference`, the first of them at `start`, become `alternate`.

    HGVS names only the ends of a range, so a residue can be UNSTATED. In `alternate`, such marks
    stand for those of `reference`, in order and over again.
    """

    start: int
    reference: str
    alternate: str
    others: tuple[tuple[int, str, str], ...] = ()  # further substitutions in the same allele

    @property
    def parts(self) -> list[Edit]:
        return [Edit(*part) for part in (self[:3], *self.others)]

    @property
    def end(self) -> int:
        return self.start + len(self.reference) - 1

    @property
    def form(self) -> Form:
        if len(self.reference) != len(self.alternate):
            return Form.INDEL
        return Form.MULTIPLE if self.others or self.reference[1:] else Form.MISSENSE

    def __str__(self) -> str:
        """R175H, R175H:R273H, or HGVS with one letter to a residue."""
        start, old, new, others = self
        if len(old) == len(new) == 1:
            return ":".join(map(str, self.parts)) if others else f"{old}{start}{new}"
        span = f"{old[0]}{start}" + (f"_{old[-1]}{self.end}" if old[1:] else "")
        if new == 2 * old:
            return f"{span}dup"
        if len(old) == 2 < len(new) and old == new[0] + new[-1]:
            return f"{span}ins{new[1:-1]}"
        return f"{span}delins{new}" if new else f"{span}del"

    def moved(self, step: int) -> Self:
        others = tuple((start + step, old, new) for start, old, new in self.others)
        return self._replace(start=self.start + step, others=others)

    def mismatch(self, sequence: str) -> Status | None:
        """Why this is not a change of `sequence`, if it is not."""
        for start, reference, _ in (self[:3], *self.others):
            for position, stated in enumerate(reference, start):
                if not 0 < position <= len(sequence):
                    where = f"position {position} is outside the protein (1-{len(sequence)})"
                    return Status(Kind.OUTSIDE, where)
                if stated not in (UNSTATED, found := sequence[position - 1]):
                    return Status(Kind.MISMATCH, f"position {position} is {found}, not {stated}")
        return None

    def canonical(self, sequence: str) -> Edit | None:
        """The one spelling of all that make the same protein; None if that is the wild type."""
        old = sequence[self.start - 1 : self.end]
        pairs = zip(old, self.reference, strict=True)
        unstated = cycle([found for found, stated in pairs if stated == UNSTATED])
        new = "".join(next(unstated) if one == UNSTATED else one for one in self.alternate)
        if len(old) != len(new):
            return _rightmost(sequence, self.start, old, new)
        sites = [*zip(count(self.start), old, new), *self.others]
        changed = sorted(site for site in sites if site[1] != site[2])
        return Edit(*changed[0], tuple(changed[1:])) if changed else None

    def trimmed(self) -> Edit:
        """An indel without the residues that only show where it is."""
        return Edit(*trimmed(self.start, self.reference, self.alternate))


def trimmed(start: int, old: str, new: str) -> tuple[int, str, str]:
    """Without the letters that both share at their starts, and then at their ends."""
    shared = len(commonprefix([old, new]))  # noqa: RUF071
    old, new = old[shared:], new[shared:]
    tail = len(commonprefix([old[::-1], new[::-1]]))  # noqa: RUF071
    return start + shared, old[: len(old) - tail], new[: len(new) - tail]


def _rightmost(sequence: str, start: int, old: str, new: str) -> Edit:
    """As in HGVS, an indel in a repeat lies at its end. An insertion keeps its neighbours."""
    rest = sequence[start - 1 + len(old) :]
    start, old, new = trimmed(start, old + rest, new + rest)
    if old:
        return Edit(start, old, new)
    before, after = sequence[: start - 1], sequence[start - 1 : start]
    if before.endswith(new):
        return Edit(start - len(new), new, 2 * new)
    return Edit(max(start - 1, 1), before[-1:] + after, before[-1:] + new + after)


def saturate(sequence: str, positions: Iterable[int]) -> list[Edit]:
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
    """Read back what `str` made of a missense Edit."""
    return Edit(int(text[1:-1]), text[0], text[-1])
