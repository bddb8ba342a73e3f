"""What a row of features holds. The cache and the stored tables share this layout."""

import numpy as np
from numpy.typing import NDArray

# Raise this when a change to the engine changes its numbers: it is part of every cache key.
FEATURE_VERSION = 1

SCALARS = ("ll_proper", "ll_crude")
PER_LAYER = ("frob_dist", "trace_ratio", "sps_log", "cov_norm", "hidden_dist")

Rows = NDArray[np.float32]


def split_rows(rows: Rows) -> dict[str, Rows]:
    """[variants, values] to a [variants] array per scalar and [variants, layers] per the rest."""
    scalars = rows[:, : len(SCALARS)].T
    per_layer = np.split(rows[:, len(SCALARS) :], len(PER_LAYER), axis=1)
    return dict(zip(SCALARS + PER_LAYER, [*scalars, *per_layer], strict=True))


def join_rows(features: dict[str, Rows]) -> Rows:
    return np.column_stack([features[name] for name in SCALARS + PER_LAYER])
