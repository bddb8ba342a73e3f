"""What a protein's homologs say of each substitution."""

from collections.abc import Mapping, Sequence
from string import digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectralbio.reference.alignment import Alignment, Letters, letters_of
from spectralbio.scoring.calibrated.chemistry import (
    BLOSUM62,
    HYDROPATHY,
    NO_RESIDUE,
    VOLUME,
    codes_of,
)
from spectralbio.scoring.calibrated.tables import Table, smoothed

# The species that UCSC's 100-way alignment shares with the one that the combiner is trained on.
_SPECIES = """
    panTro ponAbe nomLeu rheMac macFas papAnu chlSab calJac saiBol otoGar
    tupChi speTri jacJac micOch criGri mesAur mm rn hetGla cavPor chiLan octDeg oryCun ochPri
    susScr vicPac camFer turTru orcOrc panHod bosTau oviAri capHir equCab cerSim felCat canFam
    musFur ailMel odoRosDiv lepWed pteAle pteVam eptFus myoDav myoLuc eriEur sorAra conCri
    loxAfr eleEdw triMan chrAsi echTel oryAfe dasNov monDom sarHar macEug
"""
PRIMATES, MAMMALS = _SPECIES.strip().splitlines()[0].split(), _SPECIES.split()
_ITSELF = 0.99  # above this identity, a hit is the protein itself or a copy of it
_BRIEF = ("depth", "mutant", "other", "kinds", "log_odds", "mean_likeness")
_LOCAL_REACH = 20
_BANDS = {"close": (0.7, _ITSELF), "middle": (0.45, 0.7), "far": (0.0, 0.45)}
_BACKGROUND = np.exp(BLOSUM62 * np.log(2) / 2)
_BACKGROUND /= _BACKGROUND.sum(1, keepdims=True)


class Homologs(NamedTuple):
    mammals: Alignment | None
    swissprot: Alignment | None

    def tables(self, sequence: str) -> dict[str, Table]:
        mammals = _mammal_tables(sequence, self.mammals) if self.mammals else {}
        return mammals | (_swissprot_tables(sequence, self.swissprot) if self.swissprot else {})


def _mammal_tables(sequence: str, alignment: Alignment) -> dict[str, Table]:
    own, rows = codes_of(letters_of(sequence)), codes_of(alignment.rows)
    species = np.array([name.rstrip(digits) for name in alignment.names], str)
    mammals, primates = (rows[np.isin(species, group)] for group in (MAMMALS, PRIMATES))
    tables = _named("mammals", _describe(own, mammals) | _in_context(own, mammals))
    return tables | _named("primates", _describe(own, primates), _BRIEF)


def _swissprot_tables(sequence: str, alignment: Alignment) -> dict[str, Table]:
    """Empty if the protein has no homolog but itself."""
    own, rows = codes_of(letters_of(sequence)), codes_of(alignment.rows)
    identity = (rows == own).sum(1) / np.maximum((rows != NO_RESIDUE).sum(1), 1)
    if not len(others := rows[identity <= _ITSELF]):
        return {}
    tables = _named("swissprot", _describe(own, others) | _in_context(own, others))
    for band, (low, high) in _BANDS.items():
        tables |= _named(band, _describe(own, rows[(low < identity) & (identity <= high)]), _BRIEF)
    return tables


def _named(group: str, tables: Mapping[str, Table], only: Sequence[str] = ()) -> dict[str, Table]:
    return {f"{group}_{name}": tables[name] for name in only or tables}


def _counts(rows: Letters, weights: Table | None = None) -> Table:
    """[sites, 20]: how many rows have each residue, or what they weigh."""
    sites, kinds = rows.shape[1], NO_RESIDUE + 1
    cells = (rows + kinds * np.arange(sites)).ravel()
    flat = np.bincount(cells, None if weights is None else weights.ravel(), sites * kinds)
    return flat.reshape(sites, kinds)[:, :NO_RESIDUE].astype(np.float64)


def _describe(own: Letters, rows: Letters) -> dict[str, Table]:
    counts, is_own = _counts(rows), _counts(own[None])
    depth = counts.sum(1, keepdims=True)
    seen = counts + is_own > 0
    # A square root keeps one crowded branch of the tree from outvoting the rest.
    weights = np.sqrt(counts + is_own)
    total = np.maximum(weights.sum(1, keepdims=True), 1)
    profile = (weights + 2 * (weights / total) @ _BACKGROUND + 1e-6) / (total + 2)

    def beyond(scale: Table) -> Table:
        low = np.where(seen, scale, scale.max()).min(1, keepdims=True)
        high = np.where(seen, scale, scale.min()).max(1, keepdims=True)
        return np.asarray(np.maximum(low - scale, scale - high).clip(0))

    return {
        "depth": depth,
        "mutant": counts,
        "other": depth - (counts * is_own).sum(1, keepdims=True),
        "kinds": seen.sum(1, keepdims=True) - 1.0,
        "log_odds": np.log(profile),
        "mean_likeness": weights / total @ BLOSUM62,
        "best_likeness": np.where(seen[..., None], BLOSUM62, BLOSUM62.min()).max(1),
        "hydropathy": beyond(HYDROPATHY),
        "volume": beyond(VOLUME),
    }


def _in_context(own: Letters, rows: Letters) -> dict[str, Table]:
    """How varied the site's neighbours are, and how like the protein each row is around it.

    A change counts most in a row that is otherwise alike, and a match in one that is not.
    """
    counts, is_own = _counts(rows), _counts(own[None])
    variety, covered = np.log1p((counts * (1 - is_own) > 0).sum(1)), counts.sum(1) > 0
    likeness = _local_sums(rows == own) / np.maximum(_local_sums(rows != NO_RESIDUE), 1)
    in_alike = _counts(rows, likeness**4)
    closest = np.zeros((len(own), NO_RESIDUE + 1))
    np.maximum.at(closest, (np.arange(len(own)), rows), likeness)
    return {
        "near": smoothed(variety, 2, covered),
        "around": smoothed(variety, 8, covered),
        "region": smoothed(variety, 100, covered),
        "alike_mutant": np.log1p(in_alike),
        "alike_other": np.log1p((in_alike * (1 - is_own)).sum(1, keepdims=True)),
        "unlike_same": np.log1p(((rows == own) * (1 - likeness)).sum(0))[:, None],
        "closest_mutant": closest[:, :NO_RESIDUE],
        "closest_other": (closest[:, :NO_RESIDUE] * (1 - is_own)).max(1, keepdims=True),
        "furthest_same": ((rows == own) * (1 - likeness)).max(0, initial=0)[:, None],
    }


def _local_sums(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    totals = np.pad(flags, ((0, 0), (_LOCAL_REACH + 1, _LOCAL_REACH))).cumsum(1)
    return np.asarray(totals[:, 2 * _LOCAL_REACH + 1 :] - totals[:, : flags.shape[1]])
