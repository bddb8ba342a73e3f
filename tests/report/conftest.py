import pytest

from spectralbio.constants import Combiner, Trained, default_score
from spectralbio.features.model import Model
from spectralbio.scoring import methods


@pytest.fixture
def calibrated(tiny, monkeypatch):
    """The tiny model, given a made-up combiner."""
    thresholds = {-2: 0.1, -1: 0.25, 1: 0.7, 4: 0.95}
    combiner = Combiner(intercept=-0.5, weights={"blosum": -0.9}, thresholds=thresholds)
    trained = Trained(
        identities=(Model(tiny).checkpoint.identity,),
        probe=[[0.0] * 23] * 33,
        combiners={"sequence": combiner},
        test_auc=dict.fromkeys(methods.Level, 0.9),
    )
    shipped = default_score().model_copy(update={"trained": {"tiny": trained}})
    monkeypatch.setattr(methods, "default_score", lambda: shipped)
    return tiny
