"""How varied a stretch of sequence is."""

from collections import Counter

import numpy as np


def entropy_bits(residues: str) -> float:
    """SciPy's is too slow to call for every window of a protein."""
    shares = np.array(list(Counter(residues).values())) / len(residues)
    return float(-shares @ np.log2(shares))
