"""Values along a protein, and picking those of some substitutions."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from spectralbio.reference.alignment import Letters, letters_of
from spectralbio.scoring.calibrated.chemistry import codes_of
from spectralbio.variants import Edit

Table = NDArray[np.float64]  # [sites, 20], with a value for each mutant, or [sites, 1]
Features = dict[str, NDArray[np.float64]]  # a value for each substitution


def residue_codes(edits: Sequence[Edit]) -> tuple[Letters, Letters]:
    """Of the wild types, and of the mutants."""
    both = codes_of(letters_of("".join(edit.reference + edit.alternate for edit in edits)))
    return both[::2], both[1::2]


def picked(tables: Mapping[str, Table], edits: Sequence[Edit]) -> Features:
    sites, mutants = np.array([edit.start - 1 for edit in edits]), residue_codes(edits)[1]
    return {name: t[sites, mutants if t.shape[1] > 1 else 0] for name, t in tables.items()}


def smoothed(values: Table, width: float, counted: NDArray[np.bool_]) -> Table:
    """[sites, 1]: a Gaussian mean, along the sequence, of the values that count."""
    reach = round(3 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    total, weight = (np.convolve(x, kernel)[reach:-reach] for x in (values * counted, counted))
    return np.asarray(total / np.maximum(weight, 1e-9))[:, None]
