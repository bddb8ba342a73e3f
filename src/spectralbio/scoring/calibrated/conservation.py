"""What a protein's homologs say of each substitution."""

from collections.abc import Mapping
from string import digits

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

Table = NDArray[np.float64]  # [sites, 20], a value for each mutant, or [sites, 1]

# The species that UCSC's 100-way alignment shares with the one that the combiner is trained on.
PRIMATES = "panTro ponAbe nomLeu rheMac macFas papAnu chlSab calJac saiBol otoGar".split()  # noqa: SIM905
MAMMALS = PRIMATES + (  # noqa: SIM905
    "tupChi speTri jacJac micOch criGri mesAur mm rn hetGla cavPor chiLan octDeg oryCun ochPri "
    "susScr vicPac camFer turTru orcOrc panHod bosTau oviAri capHir equCab cerSim felCat canFam "
    "musFur ailMel odoRosDiv lepWed pteAle pteVam eptFus myoDav myoLuc eriEur sorAra conCri "
    "loxAfr eleEdw triMan chrAsi echTel oryAfe dasNov monDom sarHar macEug"
).split()
_ITSELF = 0.99  # above this identity, a hit is the protein itself or a copy of it
_BANDS = {"close": (0.7, _ITSELF), "middle": (0.45, 0.7), "far": (0.0, 0.45)}
_BACKGROUND = np.exp(BLOSUM62 * np.log(2) / 2)
_BACKGROUND /= _BACKGROUND.sum(1, keepdims=True)


def mammal_tables(sequence: str, alignment: Alignment) -> dict[str, Table]:
    own, rows = codes_of(letters_of(sequence)), codes_of(alignment.rows)
    species = [name.rstrip(digits) for name in alignment.names]
    mammals = rows[np.isin(species, MAMMALS)]
    return _named("mammals", _describe(own, mammals) | _surroundings(own, mammals)) | _named(
        "primates", _describe(own, rows[np.isin(species, PRIMATES)])
    )


def swissprot_tables(sequence: str, alignment: Alignment) -> dict[str, Table]:
    own, rows = codes_of(letters_of(sequence)), codes_of(alignment.rows)
    identity = (rows == own).sum(1) / np.maximum((rows != NO_RESIDUE).sum(1), 1)
    others = rows[identity <= _ITSELF]
    tables = _named("swissprot", _describe(own, others) | _surroundings(own, others))
    for band, (low, high) in _BANDS.items():
        tables |= _named(band, _describe(own, rows[(low < identity) & (identity <= high)]))
    return tables


def _named(group: str, tables: Mapping[str, Table]) -> dict[str, Table]:
    return {f"{group}_{name}": table for name, table in tables.items()}


def _counts(rows: Letters) -> Table:
    """[sites, 20]: how many rows have each residue."""
    sites, kinds = rows.shape[1], NO_RESIDUE + 1
    flat = np.bincount((rows + kinds * np.arange(sites)).ravel(), minlength=sites * kinds)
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
        return np.maximum(np.maximum(low - scale, scale - high), 0)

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


def _surroundings(own: Letters, rows: Letters) -> dict[str, Table]:
    counts = _counts(rows)
    variety = np.log1p((counts * (1 - _counts(own[None])) > 0).sum(1))
    covered = counts.sum(1) > 0
    return {
        "near": smoothed(variety, 2, covered),
        "around": smoothed(variety, 8, covered),
        "region": smoothed(variety, 100, covered),
    }


def smoothed(values: Table, width: float, counted: NDArray[np.bool_]) -> Table:
    """[sites, 1]: a Gaussian mean, along the sequence, of the values that count."""
    reach = round(3 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    total, weight = (np.convolve(x, kernel)[reach:-reach] for x in (values * counted, counted))
    return np.asarray(total / np.maximum(weight, 1e-9))[:, None]
