"""The mammals part: a protein's alignment, found by its sequence."""

import json
from pathlib import Path

import numpy as np
from isal import isal_zlib

from spectralbio.reference.alignment import GAP, Alignment
from spectralbio.reference.local.database import creating, query, sequence_key
from spectralbio.reference.local.mane import Mane
from spectralbio.reference.local.projection import match_sites, take_sites
from spectralbio.reference.local.sources import SourceError
from spectralbio.reference.local.ucsc import read_exon_alignments

_WORD = 10
_CANDIDATES = 5
_SCHEMA = """
CREATE TABLE proteins (id INTEGER PRIMARY KEY, key, known, human, names, rows);
CREATE INDEX by_sequence ON proteins (key, known);
CREATE TABLE words (word, protein, PRIMARY KEY (word, protein)) WITHOUT ROWID;
"""
_SAME_SEQUENCE = "SELECT id FROM proteins WHERE key = ? ORDER BY known DESC LIMIT 1"
_MOST_WORDS = """
SELECT id, human, known FROM proteins WHERE id IN (
    SELECT protein FROM words WHERE word IN (SELECT value FROM json_each(?))
    GROUP BY protein ORDER BY count(*) DESC, protein LIMIT ?
)"""


class Mammals:
    def __init__(self, folder: Path, mane: Mane | None = None) -> None:
        self._folder, self._mane = folder, mane

    def alignment(self, sequence: str) -> Alignment | None:
        """Every mammal but the human, in the coordinates of `sequence`."""
        if exact := query(self._folder, _SAME_SEQUENCE, sequence_key(sequence)):
            return self._stored(exact[0][0])
        words = json.dumps(_words(sequence, step=1))
        matches = {
            (sites.identical, known, protein): sites
            for protein, human, known in query(self._folder, _MOST_WORDS, words, _CANDIDATES)
            if not self._are_of_two_genes(human, sequence)
            and (sites := match_sites(human, sequence))
        }
        if not matches:
            return None
        *_, protein = best = max(matches)
        return take_sites(self._stored(protein), matches[best])

    def _are_of_two_genes(self, first: str, second: str) -> bool:
        """Sequence alone cannot tell a paralog that is as close as an allele, but MANE can."""
        if not self._mane:
            return False
        ours, theirs = ({t.gene for t in self._mane.with_protein(s)} for s in (first, second))
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    def _stored(self, protein: int) -> Alignment:
        statement = "SELECT names, length(human), rows FROM proteins WHERE id = ?"
        ((names, length, packed),) = query(self._folder, statement, protein)
        sites = np.frombuffer(isal_zlib.decompress(packed), np.uint8).reshape(length, -1)
        return Alignment(tuple(names.split()), sites.T.copy())


def build_mammals(path: Path, folder: Path) -> str:
    """Index an exonAA file, and return the name of its human assembly."""
    assembly = None
    with creating(folder, _SCHEMA) as database:
        for number, protein in enumerate(read_exon_alignments(path)):
            assembly, human, (names, rows) = protein
            known = int(np.count_nonzero(rows != GAP))
            packed = isal_zlib.compress(rows.T.tobytes())  # site by site, which packs best
            values = (number, sequence_key(human), known, human, " ".join(names), packed)
            database.execute("INSERT INTO proteins VALUES (?, ?, ?, ?, ?, ?)", values)
            # A query tries every word, so storing words end to end is enough.
            words = ((word, number) for word in _words(human, step=_WORD))
            database.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", words)
    if not assembly:
        raise SourceError(path, "it holds no alignment")
    return assembly


def _words(sequence: str, step: int) -> list[str]:
    return [sequence[at : at + _WORD] for at in range(0, len(sequence) - _WORD + 1, step)]
