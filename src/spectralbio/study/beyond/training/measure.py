"""The stage that judges the frozen combiners on genes that they never saw."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from spectralbio.constants import Combiner
from spectralbio.features.store import read_features
from spectralbio.scoring.calibrated.combiner import Level
from spectralbio.scoring.protocols import with_likelihood_score
from spectralbio.stats.blend import values
from spectralbio.study.beyond.judging import judge, mean_and_pooled
from spectralbio.study.beyond.training.covariance import try_covariance
from spectralbio.study.beyond.training.fit import NO_MODEL, read_combiners, without_model
from spectralbio.study.beyond.training.rows import Rows, read_rows
from spectralbio.study.beyond.training.sets import HELD_OUT
from spectralbio.study.beyond.training.thresholds import Band, check_bands
from spectralbio.study.params import Params, load_params
from spectralbio.study.workspace import Group, feature_path, write_metrics

_BAND_SETS = ("test", "panel")


def calibrated() -> None:
    """Measure each model at each level of evidence, check its bands, and offer it covariance."""
    params, fitted, results = load_params(), read_combiners(), {}
    for model in params.training.models:
        rows = read_rows(model, HELD_OUT)
        table = (
            with_likelihood_score(rows.table, params.likelihood)
            .with_columns(
                *(pl.Series(level, rows.scores(fitted[model], level)) for level in Level),
                pl.Series(NO_MODEL, without_model(rows).scores(fitted[NO_MODEL], Level.BOTH)),
            )
            .rename({"score": "likelihood"})
        )
        results[model] = {
            "sets": {
                own["set"][0]: _judge_set(own, params)
                for own in table.partition_by("set", maintain_order=True)
            },
            "bands": _bands(rows, fitted[model], params),
            "covariance": try_covariance(
                table.filter(set="panel"), read_features(feature_path(Group.PANEL)), params
            ),
        }
    write_metrics("calibrated", {"recomputed": results})


def _judge_set(table: pl.DataFrame, params: Params) -> dict[str, Any]:
    """On every gene, and on those that have mammals."""
    columns = ["likelihood", *Level, NO_MODEL]
    columns += [] if table["alphamissense"].has_nulls() else ["alphamissense"]
    found = {}
    for name, rows in {"all": table, "with_mammals": table.drop_nulls("mammals_depth")}.items():
        ranked = rows.filter(pl.col("outcome").n_unique().over("name") > 1)
        found[name] = {
            "variants": rows.height,
            "scores": {str(column): mean_and_pooled(rows, column) for column in columns},
            "over_likelihood": judge(
                ranked, {"a": "likelihood", "b": Level.BOTH}, params.statistics
            ).gain,
        }
        if "alphamissense" in columns:
            paired = {"a": "alphamissense", "b": Level.BOTH}
            found[name]["over_alphamissense"] = judge(ranked, paired, params.statistics).gain
    return found


def _bands(rows: Rows, combiners: Mapping[str, Combiner], params: Params) -> dict[str, list[Band]]:
    scored = rows.where(pl.col("set").is_in(_BAND_SETS), pl.col("position") > 1)
    bands = {}
    for level in Level:
        own = scored.having(level)
        scores, labels = own.scores(combiners, level), values(own.table, "outcome")
        bands[level.value] = check_bands(
            scores, labels, combiners[level].thresholds, params.training
        )
    return bands
