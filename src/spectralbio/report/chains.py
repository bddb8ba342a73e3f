"""Which residue of a protein each residue of a structure's chain is, judged by sequence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spectralbio.variants import RESIDUES

# A long gap is cheap, since loops go missing from structures, but six matches must pay for it.
_MATCH, _MISMATCH, _GAP = 20, -20, (-100, -1)
_SAME_PROTEIN = 0.9  # the share of identical residues, which leaves room for engineered changes
_SURE, _FEWEST = 20, 8  # identical residues: for a part of a chain, and for a whole peptide


class Residue(NamedTuple):
    number: int
    insertion: str
    letter: str


def positions_of(chain: Sequence[Residue], sequence: str) -> dict[Residue, int]:
    """Nothing, if the chain is of another protein."""

    def same(pairs: dict[Residue, int]) -> int:
        return sum(sequence[at - 1] == residue.letter for residue, at in pairs.items())

    found = _aligned(chain, sequence)
    identical = same(found)
    needed = min(_SURE, max(_FEWEST, _SAME_PROTEIN * len(chain)))
    if identical < max(needed, _SAME_PROTEIN * len(found)):
        return {}
    # Beside a missing loop, letters alone can leave a residue on the wrong side of the gap, or
    # a short piece unaligned. A piece that is numbered without a break stays in one piece.
    shifts = Counter(at - residue.number for residue, at in found.items())
    for piece in _unbroken(chain):
        aligned = {residue: found[residue] for residue in piece if residue in found}
        options = (
            {r: r.number + shift for r in piece if 0 < r.number + shift <= len(sequence)}
            for shift, _ in shifts.most_common()
        )
        whole = max(options, key=same)
        if same(whole) >= max(same(aligned), _SAME_PROTEIN * len(piece)):
            found |= whole
    return found


def _aligned(chain: Sequence[Residue], sequence: str) -> dict[Residue, int]:
    from biotite.sequence import ProteinSequence
    from biotite.sequence.align import SubstitutionMatrix, align_optimal

    own, other = (
        ProteinSequence("".join(letter if letter in RESIDUES else "X" for letter in letters))
        for letters in ([residue.letter for residue in chain], sequence)
    )
    alphabet = own.get_alphabet()
    scores = np.where(np.eye(len(alphabet)), _MATCH, _MISMATCH)
    matrix = SubstitutionMatrix(alphabet, alphabet, scores)
    best = align_optimal(own, other, matrix, _GAP, local=True, max_number=1)
    return {chain[i]: at + 1 for one in best for i, at in one.trace.tolist() if min(i, at) >= 0}


def _unbroken(chain: Sequence[Residue]) -> Iterator[list[Residue]]:
    piece: list[Residue] = []
    for residue in (residue for residue in chain if not residue.insertion):
        if piece and residue.number != piece[-1].number + 1:
            yield piece
            piece = []
        piece.append(residue)
    yield piece
