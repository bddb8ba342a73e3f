"""Related sequences, lined up with one protein."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GAP = ord("-")

Letters = NDArray[np.uint8]


class Alignment(NamedTuple):
    """`rows` is [sequences, the protein's residues]: upper-case ASCII, or GAP for none."""

    names: tuple[str, ...]
    rows: Letters


def letters_of(sequence: str) -> Letters:
    return np.frombuffer(sequence.encode(), np.uint8)
