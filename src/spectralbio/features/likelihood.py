"""Log-likelihood ratios with long context, blended over overlapping tiles."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectralbio.features.layout import Rows
from spectralbio.variants import RESIDUES

UNMASKED = 0


class Reading(NamedTuple):
    """One forward pass. It masks, and reports on, every `stride`-th residue from `offset`.

    With a stride of UNMASKED it masks nothing and reports on every residue.
    """

    residues: str
    stride: int = UNMASKED
    offset: int = 0

    @property
    def sites(self) -> range:
        return range(self.offset, len(self.residues), self.stride or 1)


class Tiling(NamedTuple):
    tile: int
    overlap: int

    def starts(self, length: int) -> list[int]:
        """The fewest evenly spaced tiles that cover a protein. They depend on its length alone."""
        spare = max(0, length - self.tile)
        steps = math.ceil(spare / (self.tile - self.overlap))
        return [spare * step // max(steps, 1) for step in range(steps + 1)]


def plan_readings(
    sequence: str, positions: Iterable[int], tiling: Tiling, stride: int
) -> list[tuple[int, Reading]]:
    """The passes that report on these positions, each with the index of its tile's start.

    A stride as long as the tile masks one residue at a time.
    """
    sites = np.fromiter(positions, int) - 1
    plan = []
    for start in tiling.starts(len(sequence)):
        residues = sequence[start : start + tiling.tile]
        inside = sites[(start <= sites) & (sites < start + len(residues))] - start
        for offset in np.unique(inside % (stride or 1)).tolist():
            plan.append((start, Reading(residues, stride, offset)))
    return plan


def blend_log_ratios(
    sequence: str, plan: Sequence[tuple[int, Reading]], log_probs: Callable[[Reading], Rows]
) -> NDArray[np.float64]:
    """[length, 20] of log p(wild type) − log p(mutant); NaN where unread or not standard.

    A tile's weight falls towards an end that cuts the protein, where it lacks context.
    """
    total = np.zeros((len(sequence), len(RESIDUES)))
    weights = np.zeros((len(sequence), 1))
    for start, reading in plan:
        sites, size = np.array(reading.sites), len(reading.residues)
        from_left = sites + 1 if start else size
        from_right = size - sites if start + size < len(sequence) else size
        weight = np.minimum(from_left, from_right).reshape(-1, 1) ** 2
        total[start + sites] += weight * log_probs(reading).reshape(len(sites), -1)
        weights[start + sites] += weight
    wild_types = np.array([RESIDUES.find(residue) for residue in sequence])[:, None]
    blended = total / np.where((weights > 0) & (wild_types >= 0), weights, np.nan)
    ratios: NDArray[np.float64] = np.take_along_axis(blended, wild_types, 1) - blended
    return ratios
