"""What one unmasked ESM2 pass says of each substitution."""

from collections.abc import Mapping, Sequence

import numpy as np

from spectralbio.constants import Likelihood
from spectralbio.features.layout import Rows
from spectralbio.features.likelihood import (
    UNMASKED,
    Probe,
    Reading,
    Tiling,
    blend_tiles,
    plan_readings,
)
from spectralbio.reference.alignment import letters_of
from spectralbio.scoring.calibrated.chemistry import NO_RESIDUE, codes_of
from spectralbio.scoring.calibrated.tables import Features, Table, picked, smoothed
from spectralbio.variants import RESIDUES, Edit

# What the probe predicts from a site's state: a value for each residue, and then these counts.
PROBED_TABLE = "mammals_log_odds"
PROBED_COUNTS = ("mammals_kinds", "mammals_other", "swissprot_kinds")

Passes = list[tuple[int, Reading]]


def plan_passes(
    sequence: str, edits: Sequence[Edit], constants: Likelihood, probe: Probe | None
) -> Passes:
    tiling, sites = Tiling(constants.tile, constants.overlap), {edit.start for edit in edits}
    return plan_readings(sequence, sites, tiling, UNMASKED, constants.peer_temperature, probe)


def language_features(
    sequence: str,
    edits: Sequence[Edit],
    passes: Passes,
    outputs: Mapping[Reading, Mapping[str, Rows]],
) -> Features:
    """Each tile is described alone, so no value depends on which other tiles a run reads."""
    tables = {reading: _describe(reading.residues, outputs[reading]) for _, reading in passes}
    return picked(blend_tiles(len(sequence), passes, tables), edits)


def _describe(residues: str, outputs: Mapping[str, Rows]) -> dict[str, Table]:
    own = codes_of(letters_of(residues))
    is_own, standard = own[:, None] == np.arange(len(RESIDUES)), own != NO_RESIDUE
    log_probs, peers, probed = (
        outputs[name].astype(float) for name in ("log_probs", "peers", "probe")
    )
    wild_type = (log_probs * is_own).sum(1, keepdims=True)
    site = (wild_type - log_probs).sum(1) / (len(RESIDUES) - 1)
    profile, *counts = np.hsplit(probed, range(len(RESIDUES), probed.shape[1]))
    return {
        "ll_unmasked": wild_type - log_probs,
        "ll_site": site[:, None],
        "ll_peers": peers,
        "ll_wild_type": wild_type,
        "ll_best_other": np.where(is_own, -np.inf, log_probs).max(1, keepdims=True),
        "ll_entropy": -(np.exp(log_probs) * log_probs).sum(1, keepdims=True),
        **{f"ll_smoothed_{width}": smoothed(site, width, standard) for width in (2, 5, 20, 200)},
        "probe_mutant": profile,
        "probe_wild_type": (profile * is_own).sum(1, keepdims=True),
        **{f"probe_{name}": count for name, count in zip(PROBED_COUNTS, counts, strict=True)},
    }
