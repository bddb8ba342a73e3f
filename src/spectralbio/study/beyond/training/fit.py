"""The stage that fits the combiners. It sees only the training genes."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from spectralbio.constants import Combiner
from spectralbio.files import write_json
from spectralbio.scoring.calibrated.combiner import LANGUAGE, Level, inputs
from spectralbio.scoring.calibrated.tables import Features
from spectralbio.stats.blend import Scores, values
from spectralbio.study.beyond.judging import mean_and_pooled
from spectralbio.study.beyond.training.rows import Rows, read_rows
from spectralbio.study.beyond.training.sets import TRAIN
from spectralbio.study.beyond.training.thresholds import find_thresholds
from spectralbio.study.params import Params, Training, load_params
from spectralbio.study.workspace import KEY, REPORTS, write_metrics, write_tsv

COMBINERS = REPORTS / "combiners.json"
OUT_OF_FOLD = Path("data/out_of_fold.tsv")
NO_MODEL = "without ESM2"
_DECIMALS = 5
_INDICATOR_SPREAD = 0.7  # so that a rare residue's term is not scaled up, and freed of its penalty

Combiners = dict[str, Combiner]


def train() -> None:
    """Fit a combiner for each model and level, and set its thresholds on out-of-fold scores."""
    params = load_params()
    fitted, metrics = dict[str, Combiners](), dict[str, Any]()
    scores = [pl.DataFrame(schema={"gene": str, "variant": str, "model": str, "score": float})]
    for model in params.training.models:
        rows = read_rows(model, TRAIN)
        out_of_fold = _out_of_fold(rows, params.training)
        fitted[model], metrics[model] = _train(rows, out_of_fold, params)
        scores.append(
            out_of_fold.where(copy=0).table.select(
                *KEY, model=pl.lit(model), score=pl.col(Level.BOTH).round(6)
            )
        )
        if NO_MODEL not in fitted:
            fitted[NO_MODEL] = fit_levels(without_model(rows), params.training)
    write_json(COMBINERS, TypeAdapter(dict[str, Combiners]).dump_python(fitted, mode="json"))
    write_tsv(OUT_OF_FOLD, pl.concat(scores))
    write_metrics("training", {"recomputed": metrics})


def read_combiners() -> dict[str, Combiners]:
    return TypeAdapter(dict[str, Combiners]).validate_json(COMBINERS.read_bytes())


def without_model(rows: Rows) -> Rows:
    return Rows(rows.table.drop(pl.selectors.starts_with(*LANGUAGE)))


def fit_levels(rows: Rows, settings: Training) -> Combiners:
    labelled = rows.where(pl.col("outcome").is_not_null())
    return {
        # Without homologs, the thinned copies would only repeat the rows.
        level.value: _fit(
            (labelled.having(level) if level.groups else labelled.where(copy=0)), level, settings
        )
        for level in Level
    }


def _fit(rows: Rows, level: Level, settings: Training) -> Combiner:
    weights = gene_weights(rows.table) * np.where(
        rows.table["copy"] == 0, 1, settings.thinned_weight
    )
    terms = inputs(rows.features, rows.edits, level)
    return fit_regression(terms, values(rows.table, "outcome"), weights, settings.penalty)


def gene_weights(table: pl.DataFrame) -> Scores:
    """No gene, and neither of its classes, may drown out the others."""
    return table.select((5 + pl.len().over("gene", "outcome", "copy")) ** -0.5).to_numpy()[:, 0]


def fit_regression(terms: Features, labels: Scores, weights: Scores, penalty: float) -> Combiner:
    """The problem is convex and solved far past the stored digits, so every machine agrees."""
    from sklearn.linear_model import LogisticRegression

    matrix = np.column_stack(list(terms.values()))
    is_indicator = ((matrix == 0) | (matrix == 1)).all(0)
    centre, spread = matrix.mean(0), np.where(is_indicator, _INDICATOR_SPREAD, matrix.std(0))
    model = LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-11)
    model.fit((matrix - centre) / spread, labels, sample_weight=weights)
    slopes = model.coef_[0] / spread
    return Combiner(
        intercept=round(model.intercept_[0] - slopes @ centre, _DECIMALS),
        weights=dict(zip(terms, slopes.round(_DECIMALS).tolist(), strict=True)),
    )


def _out_of_fold(rows: Rows, settings: Training) -> Rows:
    """With a column for each level: scores from combiners that did not see the row's gene."""
    folds = (
        pl.Series([hashlib.sha256(name.encode()).digest()[1] for name in rows.table["name"]])
        % settings.folds
    )
    parts = []
    for fold in range(settings.folds):
        fitted, left_out = (
            fit_levels(rows.where(folds != fold), settings),
            rows.where(folds == fold),
        )
        parts.append(
            left_out.table.with_columns(
                pl.Series(level, left_out.scores(fitted, level)) for level in Level
            )
        )
    return Rows(pl.concat(parts))


def _train(rows: Rows, out_of_fold: Rows, params: Params) -> tuple[Combiners, dict[str, Any]]:
    settings, combiners, metrics = params.training, fit_levels(rows, params.training), {}
    for level in Level:
        scored = out_of_fold.where(copy=0).having(level).table.with_columns(score=level.value)
        thresholds = find_thresholds(scored, settings, params.statistics)
        combiners[level] = combiners[level].model_copy(update={"thresholds": thresholds})
        labelled = out_of_fold.table.filter(
            pl.col("gene").is_in(scored["gene"].to_list())
        ).drop_nulls("outcome")
        whole, thinned = labelled.filter(copy=0), labelled.filter(pl.col("copy") > 0)
        metrics[level.value] = {
            "genes": whole["gene"].n_unique(),
            "variants": whole.height,
            "whole": mean_and_pooled(whole, level),
            "thinned": mean_and_pooled(
                thinned.with_columns(name=pl.concat_str("name", "copy", separator=" ")), level
            )
            if thinned.height
            else None,
            "no_homologs": mean_and_pooled(whole, Level.SEQUENCE),
        }
    return combiners, metrics
