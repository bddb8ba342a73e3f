"""Carry an alignment from a human protein to another form of the same protein.

Isoforms, fragments and alleles share long identical runs with few breaks between them. A paralog
differs all along its length, so its runs are broken often.
"""

from difflib import Match, SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectralbio.reference.alignment import GAP, Alignment

_SHORTEST_RUN = 8
_FEWEST_IDENTICAL = 16
_LEAST_COVERAGE = 0.5  # of the shorter sequence
_FREE_BREAKS = 2
_BREAKS_PER_RESIDUE = 0.01
_MOST_SUBSTITUTIONS = 3  # between two runs; more than this is another exon
_MOST_CELLS = 1_000_000  # of one table of dynamic programming
_ANCHOR = 12
# Long gaps are nearly free, since a skipped exon is one event whatever its length.
_MATCH, _MISMATCH, _GAP = 100, -100, (-400, -1)


class Sites(NamedTuple):
    columns: NDArray[np.intp]  # for each residue, its index in the human protein, or -1
    identical: int


def project(human: str, alignment: Alignment, sequence: str) -> Alignment | None:
    """`alignment`, whose columns are `human`'s, along `sequence`; None for another protein."""
    if human == sequence:
        return alignment
    sites = match_sites(human, sequence)
    return take_sites(alignment, sites) if sites else None


def take_sites(alignment: Alignment, sites: Sites) -> Alignment:
    rows = alignment.rows.take(sites.columns, axis=1)
    rows[:, sites.columns < 0] = GAP
    return Alignment(alignment.names, rows)


def match_sites(human: str, sequence: str) -> Sites | None:
    runs = [run for run in _identical_runs(human, sequence) if run.size >= _SHORTEST_RUN]
    identical = sum(run.size for run in runs)
    needed = max(_FEWEST_IDENTICAL, _LEAST_COVERAGE * min(len(human), len(sequence)))
    if identical < needed or len(runs) - 1 > _FREE_BREAKS + _BREAKS_PER_RESIDUE * identical:
        return None
    columns = np.full(len(sequence), -1)
    for run, following in pairwise([Match(0, 0, 0), *runs, Match(len(human), len(sequence), 0)]):
        size = run.size
        if _are_alleles(human[run.a + size : following.a], sequence[run.b + size : following.b]):
            size = following.a - run.a
        columns[run.b : run.b + size] = np.arange(run.a, run.a + size)
    return Sites(columns, identical)


def _are_alleles(first: str, second: str) -> bool:
    return (
        len(first) == len(second)
        and sum(map(str.__ne__, first, second, strict=True)) <= _MOST_SUBSTITUTIONS
    )


def _identical_runs(human: str, sequence: str) -> list[Match]:
    """A pair too long to align at once is cut at its longest shared stretch, again and again."""
    anchors = SequenceMatcher(None, _overlapping_words(human), _overlapping_words(sequence))
    runs, pieces = [], [(0, len(human), 0, len(sequence))]
    while pieces:
        a, a_end, b, b_end = pieces.pop()
        if min(a_end - a, b_end - b) < _ANCHOR:
            continue
        if (a_end - a) * (b_end - b) <= _MOST_CELLS:
            aligned = _aligned_runs(human[a:a_end], sequence[b:b_end])
            runs += [Match(a + run.a, b + run.b, run.size) for run in aligned]
            continue
        words = anchors.find_longest_match(a, a_end - _ANCHOR + 1, b, b_end - _ANCHOR + 1)
        if words.size:
            run = words._replace(size=words.size + _ANCHOR - 1)
            runs.append(run)
            pieces += [(a, run.a, b, run.b), (run.a + run.size, a_end, run.b + run.size, b_end)]
    return sorted(runs)


def _overlapping_words(sequence: str) -> list[str]:
    return [sequence[at : at + _ANCHOR] for at in range(len(sequence) - _ANCHOR + 1)]


def _aligned_runs(first: str, second: str) -> list[Match]:
    from biotite.sequence import Alphabet, GeneralSequence
    from biotite.sequence.align import SubstitutionMatrix, align_optimal

    letters = Alphabet(sorted({*first, *second}))
    scores = np.where(np.eye(len(letters), dtype=bool), _MATCH, _MISMATCH)
    (best,) = align_optimal(
        GeneralSequence(letters, first),
        GeneralSequence(letters, second),
        SubstitutionMatrix(letters, letters, scores),
        gap_penalty=_GAP,
        terminal_penalty=False,
        max_number=1,
    )
    pairs = [(a, b) for a, b in best.trace.tolist() if min(a, b) >= 0 and first[a] == second[b]]
    # Along a run, both indices rise in step with the count of pairs.
    steps = groupby(enumerate(pairs), lambda step: (step[1][0] - step[0], step[1][1] - step[0]))
    runs = ([pair for _, pair in run] for _, run in steps)
    return [Match(*run[0], len(run)) for run in runs]
