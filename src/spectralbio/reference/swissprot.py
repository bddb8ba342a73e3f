"""Find a protein's homologs in Swiss-Prot, by BLAST's three steps on an index that stays on disk.

Shared words give seeds, a short ungapped score ranks the sequences that they fall in, and the
best of those are aligned with gaps.
"""

import hashlib
import math
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spectralbio.files import cache_root, write_bytes
from spectralbio.reference.alignment import GAP, Alignment, Letters, letters_of
from spectralbio.variants import RESIDUES

# Raise this when a change to the search changes its hits: it is part of their cache key.
SEARCH_VERSION = 1

_WORD = (0, 1, 3, 4, 7)  # spaced letters find more than neighbouring ones
_WORDS = len(RESIDUES) ** len(_WORD)
_COMMON_WORD = 3000  # more places than this mark a repeat, not a homolog
_FLANK = 16  # residues on each side of a seed that its ungapped score covers
_SEED_SCORE = 38
_CANDIDATES, _MOST_HITS = 300, 250
_PATIENCE = 25  # candidates in a row that are no hit, after which the weaker ones are not tried
_GAP_COSTS, _X_DROP = (-12, -1), 50
_LAMBDA, _K, _MOST_EXPECTED = 0.267, 0.041, 1e-5  # Karlin-Altschul, for BLOSUM62 and those costs
_BUILD_CHUNK, _QUERY_CHUNK = 8_000_000, 500

_OTHER = len(RESIDUES)  # the code of X, and of what lies between sequences
_CODES = np.full(256, _OTHER, np.uint8)
_CODES[letters_of(RESIDUES)] = np.arange(len(RESIDUES))
_LETTERS = letters_of(RESIDUES + chr(GAP))
_MARGIN = np.full(_FLANK + _WORD[-1], _OTHER, np.uint8)

Places = NDArray[np.int64]


def build_index(sequences: Iterable[str], folder: Path) -> None:
    """Write the distinct sequences end to end, and the places of each word, sorted by word."""
    folder.mkdir(parents=True, exist_ok=True)
    seen, starts, digest = set[bytes](), [len(_MARGIN)], hashlib.sha256()
    with (folder / "residues").open("wb") as stream:
        stream.write(_MARGIN.tobytes())
        for sequence in sequences:
            codes = _CODES[letters_of(f"{sequence.upper()} ")].tobytes()
            if (fingerprint := hashlib.sha256(codes).digest()) not in seen:
                seen.add(fingerprint)
                digest.update(fingerprint)
                starts.append(starts[-1] + stream.write(codes))
        stream.write(_MARGIN.tobytes())
    (folder / "sha256").write_text(digest.hexdigest())
    np.save(folder / "starts.npy", starts)

    residues = np.fromfile(folder / "residues", np.uint8)
    counts = sum(np.bincount(words, minlength=_WORDS) for _, words in _chunks(residues))
    bounds = np.concatenate([[0], np.cumsum(counts)])
    places, filled = np.empty(bounds[-1], np.uint32), bounds[:-1].copy()
    for at, words in _chunks(residues):
        packed = np.sort(words << 32 | at)
        own = np.bincount(words, minlength=_WORDS)
        places[_ranges(filled, own)] = packed.astype(np.uint32)
        filled += own
    np.save(folder / "bounds.npy", bounds.astype(np.uint32))
    np.save(folder / "places.npy", places)


@dataclass(frozen=True)
class SwissProt:
    folder: Path

    def alignment(self, sequence: str) -> Alignment:
        """The homologs, best first. A search's result is cached."""
        inputs = f"{SEARCH_VERSION} {(self.folder / 'sha256').read_text()} {sequence}"
        path = cache_root() / "homologs-v1" / hashlib.sha256(inputs.encode()).hexdigest()[:32]
        content = None
        with suppress(FileNotFoundError, zlib.error):
            content = zlib.decompress(path.read_bytes())
        if content is None:
            content = self._search(_CODES[letters_of(sequence)])
            write_bytes(path, zlib.compress(content, 1))
        rows = np.frombuffer(content, np.uint8).reshape(-1, len(sequence))
        return Alignment(("",) * len(rows), rows)

    def _search(self, query: Letters) -> bytes:
        from biotite.sequence.align import align_local_gapped

        residues = np.memmap(self.folder / "residues", np.uint8, "r").view(np.ndarray)
        least = math.log(_K * len(query) * len(residues) / _MOST_EXPECTED) / _LAMBDA
        hits, misses, own = [], 0, _for_biotite(query)
        for subject, seed in self._candidates(query, residues):
            (found,) = align_local_gapped(
                own, _for_biotite(subject), seed, _X_DROP, _blosum(), _GAP_COSTS
            )
            score = found.score or 0
            misses = 0 if score >= least else misses + 1
            if misses == _PATIENCE:
                break
            if not misses:
                here, there = found.trace[(found.trace >= 0).all(1)].T
                row = np.full(len(query), GAP, np.uint8)
                row[here] = _LETTERS[subject[there]]
                hits.append((score, row.tobytes()))
        return b"".join(row for _, row in sorted(hits, reverse=True)[:_MOST_HITS])

    def _candidates(
        self, query: Letters, residues: Letters
    ) -> Iterator[tuple[Letters, tuple[int, int]]]:
        """The sequences whose seeds score most in all, each with its best seed."""
        sites, places, scores = map(np.concatenate, zip(*self._seeds(query, residues), strict=True))
        starts = self._array("starts")
        owners = np.searchsorted(starts, places, "right") - 1
        best_first = np.argsort(-scores, kind="stable")
        numbers, first = np.unique(owners[best_first], return_index=True)
        totals = np.bincount(owners, scores - _SEED_SCORE)[numbers]
        for seed in best_first[first][np.argsort(-totals, kind="stable")[:_CANDIDATES]]:
            start, end = starts[owners[seed] : owners[seed] + 2]
            yield residues[start : end - 1], (int(sites[seed]), int(places[seed] - start))

    def _seeds(self, query: Letters, residues: Letters) -> Iterator[tuple[Places, Places, Places]]:
        """Where the query and the database share a word, and the ungapped score around it."""
        padded, width = np.concatenate([_MARGIN, query, _MARGIN]), len(_MARGIN) + _FLANK + 1
        ours, theirs = sliding_window_view(padded, width), sliding_window_view(residues, width)
        bounds, index = self._array("bounds"), self._array("places")
        pair_scores = _blosum().score_matrix().astype(np.int8).ravel()
        for at, words in _chunks(padded, _QUERY_CHUNK):
            first = bounds[words].astype(np.int64)
            counts = bounds[words + 1] - first
            counts[counts > _COMMON_WORD] = 0
            sites, places = np.repeat(at, counts), index[_ranges(first, counts)].astype(np.int64)
            pairs = ours[sites - _FLANK].astype(np.int16) * (_OTHER + 1) + theirs[places - _FLANK]
            scores = pair_scores[pairs].sum(1)
            good = scores > _SEED_SCORE
            yield sites[good] - len(_MARGIN), places[good], scores[good]

    def _array(self, name: str) -> Places:
        return np.asarray(np.load(self.folder / f"{name}.npy", "r"))


def _chunks(residues: Letters, size: int = _BUILD_CHUNK) -> Iterator[tuple[Places, Places]]:
    """Each word of standard residues: its place, and its number."""
    for start in range(0, len(residues) - _WORD[-1], size):
        spans = sliding_window_view(residues[start : start + size + _WORD[-1]], _WORD[-1] + 1)
        words, standard = np.zeros(len(spans), np.int32), np.ones(len(spans), bool)
        for offset in _WORD:
            words = words * len(RESIDUES) + spans[:, offset]
            standard &= spans[:, offset] != _OTHER
        yield start + np.flatnonzero(standard), words[standard].astype(np.int64)


def _ranges(firsts: Places, counts: Places) -> Places:
    """The ranges of these lengths from these starts, end to end."""
    return np.asarray(
        np.repeat(firsts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    )


@cache
def _blosum() -> Any:
    """BLOSUM62 in the order of our codes."""
    from biotite.sequence import LetterAlphabet
    from biotite.sequence.align import SubstitutionMatrix

    alphabet = LetterAlphabet(f"{RESIDUES}X")
    return SubstitutionMatrix(alphabet, alphabet, "BLOSUM62")


def _for_biotite(codes: Letters) -> Any:
    from biotite.sequence import GeneralSequence

    sequence = GeneralSequence(_blosum().get_alphabet1())
    sequence.code = codes.copy()
    return sequence
