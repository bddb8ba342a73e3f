import numpy as np
import pytest

from spectralbio.constants import Combiner, Trained, default_score
from spectralbio.esm.checkpoints import resolve
from spectralbio.scoring import methods
from spectralbio.scoring.calibrated.combiner import Level


@pytest.fixture
def trained(tiny, monkeypatch):
    """The options that give the tiny model a made-up combiner."""

    def combiner(level):
        weights = {"ll_unmasked": 0.5, "ll_smoothed_200": 0.3, "probe_mutant": 0.2}
        weights |= {f"{group}_seen": -3.0 for group in level.groups}
        return Combiner(intercept=0, weights=weights, thresholds={-1: 0.3, 2: 0.7})

    found = Trained(
        identities=[resolve(tiny).identity],
        probe=np.random.default_rng(0).normal(0, 0.1, (33, 23)).tolist(),
        combiners={level: combiner(level) for level in Level},
        test_auc={Level.SEQUENCE: 0.6, Level.BOTH: 0.7},
    )
    indel = Combiner(intercept=0, weights={"site": 1, "removed": 0.5, "repeat": -1})
    indels = dict.fromkeys([Level.SEQUENCE, Level.SWISSPROT], indel)
    shipped = default_score().model_copy(update={"trained": {"tiny": found}, "indels": indels})
    monkeypatch.setattr(methods, "default_score", lambda: shipped)
    return {"model": tiny, "precision": "exact"}
