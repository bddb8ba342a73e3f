"""Log-likelihood ratios with long context, blended over overlapping tiles."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spectralbio.features.layout import Rows
from spectralbio.variants import RESIDUES

UNMASKED = 0


class Probe:
    """A linear read-out of a site's last-layer state: [width + 1, outputs], the bias last."""

    def __init__(self, matrix: ArrayLike) -> None:
        self.matrix: Rows = np.array(matrix, "<f4")
        self.digest = hashlib.sha256(self.matrix.tobytes()).hexdigest()


class Reading(NamedTuple):
    """One forward pass. It masks, and reports on, every `stride`-th residue from `offset`.

    With a stride of UNMASKED it masks nothing and reports on every residue. A temperature adds
    each site's peer mean to its log-probabilities, and a probe then adds its outputs.
    """

    residues: str
    stride: int = UNMASKED
    offset: int = 0
    peer_temperature: float = 0.0
    probe: Probe | None = None

    @property
    def sites(self) -> range:
        return range(self.offset, len(self.residues), self.stride or 1)

    @property
    def task(self) -> str:
        return "likelihood"

    @property
    def inputs(self) -> tuple[str | float, ...]:
        own = (self.residues, self.stride, self.offset, self.peer_temperature)
        return (*own, self.probe.digest) if self.probe else own

    @property
    def shared_pass(self) -> None:
        return None

    def outputs(self, row: Rows) -> dict[str, Rows]:
        """Each is [sites, values], with no values unless it was asked for."""
        log_probs, peers, probe = np.hsplit(
            row.reshape(len(self.sites), -1), [len(RESIDUES), len(RESIDUES) + 1]
        )
        return {"log_probs": log_probs, "peers": peers, "probe": probe}


class States(NamedTuple):
    """One unmasked pass that gives the last layer's states, from which a probe is learnt."""

    residues: str

    @property
    def task(self) -> str:
        return "states"

    @property
    def inputs(self) -> tuple[str | float, ...]:
        return self.task, self.residues

    @property
    def shared_pass(self) -> None:
        return None

    def outputs(self, row: Rows) -> dict[str, Rows]:
        return {"states": row.reshape(len(self.residues), -1)}


class Tiling(NamedTuple):
    tile: int
    overlap: int

    def starts(self, length: int) -> list[int]:
        """The fewest evenly spaced tiles that cover a protein. They depend on its length alone."""
        spare = max(0, length - self.tile)
        steps = math.ceil(spare / (self.tile - self.overlap))
        return [spare * step // max(steps, 1) for step in range(steps + 1)]


def plan_readings(
    sequence: str,
    positions: Iterable[int],
    tiling: Tiling,
    stride: int,
    peer_temperature: float = 0.0,
    probe: Probe | None = None,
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
            plan.append((start, Reading(residues, stride, offset, peer_temperature, probe)))
    return plan


def blend_tiles(
    length: int,
    plan: Sequence[tuple[int, Reading]],
    outputs: Mapping[Reading, Mapping[str, NDArray[np.floating]]],
) -> dict[str, NDArray[np.float64]]:
    """Each of the passes' outputs as [length, values]; NaN where unread.

    A tile's weight falls towards an end that cuts the protein, where it lacks context.
    """
    totals = {name: np.zeros((length, one.shape[1])) for name, one in outputs[plan[0][1]].items()}
    weights = np.zeros((length, 1))
    for start, reading in plan:
        sites, size = np.array(reading.sites), len(reading.residues)
        from_left = sites + 1 if start else size
        from_right = size - sites if start + size < length else size
        weight = np.minimum(from_left, from_right).reshape(-1, 1) ** 2
        for name, total in totals.items():
            total[start + sites] += weight * outputs[reading][name]
        weights[start + sites] += weight
    weights[weights == 0] = np.nan
    return {name: total / weights for name, total in totals.items()}


def log_ratios(wild_types: Iterable[str], rows: NDArray[np.floating]) -> NDArray[np.float64]:
    """[sites, 20] of log p(wild type) − log p(mutant)."""
    columns = np.array([RESIDUES.index(residue) for residue in wild_types])[:, None]
    return np.asarray(np.take_along_axis(rows, columns, 1) - rows, np.float64)
