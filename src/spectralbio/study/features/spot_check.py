"""Guards the stored features, whose stages do not depend on the engine's source."""

from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.model import Model
from spectralbio.features.store import drifted_columns, feature_frame, read_features
from spectralbio.progress import log
from spectralbio.study.features.covariance import changes_of, feature_sets
from spectralbio.study.features.likelihoods import Scored
from spectralbio.study.params import load_params
from spectralbio.study.workspace import Group


def spot_check(rows: int = 3) -> None:
    """Recompute a seeded sample of every stored table from the weights, and fail on drift."""
    params = load_params()
    stored = [one for group in Group for one in feature_sets(group, params) if one.path.exists()]
    if not stored:
        raise SpectralBioError("there are no features to check: run dvc pull and dvc repro")
    rng = np.random.default_rng(params.statistics.seed)

    def draw(table: pl.DataFrame) -> pl.DataFrame:
        return table[rng.choice(table.height, min(rows, table.height), replace=False)]

    for name in dict.fromkeys(one.model for one in stored):
        model = Model(name, params.features.precision, cached=False)
        for one in (one for one in stored if one.model == name):
            sample = draw(read_features(one.path))
            _require_match(feature_frame(model, one.windows(sample)), sample, one.path)
    model = Model(params.likelihood.model, params.features.precision, cached=False)
    for scored in Scored:
        # One row costs its whole tile, so the sample is from the shortest protein.
        table = read_features(scored.path)
        lengths = [len(sequence) for sequence, _ in changes_of(table, scored.sequences)]
        sample = draw(table.filter(gene=table["gene"][int(np.argmin(lengths))]))
        _require_match(scored.compute(sample, model, params), sample, scored.path)


def _require_match(live: pl.DataFrame, stored: pl.DataFrame, path: Path) -> None:
    if drifted := drifted_columns(live, stored):
        raise SpectralBioError(
            f"{drifted[0]} in {path} is not what the weights give: if the engine "
            "was meant to change, raise FEATURE_VERSION and features.version"
        )
    log.info("%s: %d rows match the weights", path, stored.height)
