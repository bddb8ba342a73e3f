"""UCSC's exonAA files: for each exon of each transcript, one FASTA record a species."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spectralbio.reference.alignment import GAP, Alignment
from spectralbio.reference.local.sources import parsing, records
from spectralbio.variants import RESIDUES

_MAMMALS = 62  # they come first, led by the human row
_HEADER = re.compile(r">(?P<transcript>\S+)_(?P<assembly>[^_\s]+)_(?P<exon>\d+)_\d+ ")
_RESIDUE_OR_GAP = bytes(code if chr(code) in RESIDUES else GAP for code in range(256))


class AlignedProtein(NamedTuple):
    assembly: str
    human: str
    mammals: Alignment


class _Exon(NamedTuple):
    protein: int  # counted, since one id can be aligned at two places in a row
    headers: list[str]
    rows: list[str]


def read_exon_alignments(path: Path) -> Iterator[AlignedProtein]:
    with parsing(path):
        for _, exons in groupby(_exons(path), lambda exon: exon.protein):
            yield _joined(list(exons))


def _exons(path: Path) -> Iterator[_Exon]:
    protein, last_transcript, last_number = 0, "", 0
    for record in records(path, "\n\n"):
        lines = record.strip().split("\n", 2 * _MAMMALS)[: 2 * _MAMMALS]
        header = _parse_header(lines[0])
        transcript, number = header["transcript"], int(header["exon"])
        protein += transcript != last_transcript or number <= last_number
        last_transcript, last_number = transcript, number
        yield _Exon(protein, lines[::2], lines[1::2])


def _joined(exons: list[_Exon]) -> AlignedProtein:
    assembly, *names = (_parse_header(header)["assembly"] for header in exons[0].headers)
    for exon in exons:
        if len(exon.rows) != len(names) + 1 or len(set(map(len, exon.rows))) != 1:
            raise ValueError(f"uneven rows at {exon.headers[0]}")
    human, *others = map("".join, zip(*(exon.rows for exon in exons), strict=True))
    residues = "".join(others).encode("ascii").translate(_RESIDUE_OR_GAP)
    rows = np.frombuffer(residues, np.uint8).reshape(len(names), len(human))
    # Z is the stop at the end, and selenocysteine inside.
    human = human.removesuffix("Z").replace("Z", "U").replace("-", "X")
    return AlignedProtein(assembly, human, Alignment(tuple(names), rows[:, : len(human)]))


def _parse_header(line: str) -> re.Match[str]:
    if not (header := _HEADER.match(line)):
        raise ValueError(f"{line[:40]!r} is not an exon's header")
    return header
