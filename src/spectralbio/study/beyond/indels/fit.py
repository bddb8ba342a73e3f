"""The stages that choose and train the indel score on one file, and measure it on the other."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from spectralbio.constants import Combiner, Statistics, stretches_of
from spectralbio.features.store import read_features
from spectralbio.files import write_json
from spectralbio.scoring.calibrated.combiner import Level, predict
from spectralbio.stats.blend import values
from spectralbio.stats.bootstrap import Bootstrap
from spectralbio.study.beyond.indels.features import MUTANTS, terms_path
from spectralbio.study.beyond.indels.sets import ROWS, TEST, VAL
from spectralbio.study.beyond.judging import outcome_of
from spectralbio.study.beyond.training.fit import Combiners, fit_regression
from spectralbio.study.beyond.training.sets import TRAIN, listed_proteins
from spectralbio.study.params import Indels, load_params
from spectralbio.study.workspace import KEY, REPORTS, read_tsv, write_metrics

INDEL_COMBINERS = REPORTS / "indel_combiners.json"
_LEVELS = {Level.SEQUENCE: False, Level.SWISSPROT: True}  # whether Swiss-Prot was searched
_RIVALS = {"log_probs": ["log_prob_loss", "log_prob_change"], "covariance": ["shift", "last_shift"]}


def train_indels() -> None:
    """Compare four ways to score by cross-validation over proteins, and fit the cheapest."""
    params, fitted, compared = load_params(), Combiners(), {}
    if params.training.models:
        rows = _rows(VAL)
        own = rows.select(pl.col(pl.Float32)).columns
        rows = rows.join(read_features(MUTANTS), KEY, maintain_order="left")
        rows = rows.with_columns(log_prob_change=pl.col("log_prob_loss").abs())
        every = own + [term for terms in _RIVALS.values() for term in terms]
        ways = {"wild_type": own, **_RIVALS, "combined": every}
        rows = rows.with_columns(
            _out_of_fold(rows, terms, params.indels).alias(way) for way, terms in ways.items()
        )
        for level, searched in _LEVELS.items():
            found = _judged(rows.filter(searched=searched), [*ways, "provean"], params.statistics)
            compared[level.value] = found
        fitted = _fit(rows, own, params.indels)
    write_json(INDEL_COMBINERS, TypeAdapter(Combiners).dump_python(fitted, mode="json"))
    write_metrics("indel_training", {"recomputed": compared})


def read_indel_combiners() -> Combiners:
    return TypeAdapter(Combiners).validate_json(INDEL_COMBINERS.read_bytes())


def measure_indels() -> None:
    """Measure the frozen indel score, also without the proteins that any training saw."""
    params, result = load_params(), dict[str, Any]()
    if params.training.models:
        given, rows = read_tsv(ROWS), _rows(TEST)
        rows = rows.with_columns(wild_type=_scores(rows, read_indel_combiners()))
        missense = {s for one, _, _ in listed_proteins(TRAIN) for s in stretches_of(one.sequence)}
        is_new = ~rows["protein"].is_in(given.filter(set=VAL)["protein"].to_list())
        is_unseen = pl.Series(missense.isdisjoint(stretches_of(s)) for s in rows["sequence"])
        subsets = {
            "all": rows,
            "apart_from_val": rows.filter(is_new),
            "apart_from_all_training": rows.filter(is_new & is_unseen),
            "deletions": rows.filter(is_new, pl.col("variant").str.ends_with("del")),
            "others": rows.filter(is_new, ~pl.col("variant").str.ends_with("del")),
        }
        result = {
            "unscored": given.filter(~pl.col("scored"), set=TEST).height,
            "levels": {
                level.value: {
                    name: _judged(
                        own.filter(searched=searched), ["wild_type", "provean"], params.statistics
                    )
                    for name, own in subsets.items()
                }
                for level, searched in _LEVELS.items()
            },
        }
    write_metrics("indels", {"recomputed": result})


def _rows(listed: str) -> pl.DataFrame:
    """Each indel twice: with Swiss-Prot `searched`, and without. PROVEAN's scale runs downwards."""
    rows = read_tsv(ROWS).filter(set=listed).with_columns(-pl.col("provean"))
    return rows.join(read_features(terms_path(listed)), KEY, maintain_order="left_right")


def _fit(rows: pl.DataFrame, terms: Sequence[str], settings: Indels) -> Combiners:
    fitted = {}
    for level, searched in _LEVELS.items():
        own = rows.filter(level=level.value, searched=searched)
        known = {term: values(own, term) for term in terms if own[term].count()}
        # A protein with many labels of one class must not drown out the others.
        weights = own.select(pl.len().over("protein", "outcome") ** -0.5).to_numpy()[:, 0]
        fitted[level.value] = fit_regression(
            known, values(own, "outcome"), weights, settings.penalty
        )
    return fitted


def _scores(rows: pl.DataFrame, combiners: Mapping[str, Combiner]) -> pl.Series:
    terms = {name: values(rows, name) for name in rows.select(pl.col(pl.Float32)).columns}
    alone, searched = (pl.Series(predict(combiners[level], terms)) for level in _LEVELS)
    return alone.zip_with(rows["level"] == Level.SEQUENCE.value, searched)


def _out_of_fold(rows: pl.DataFrame, terms: Sequence[str], settings: Indels) -> pl.Series:
    folds = rows["protein"].rank("dense") % settings.folds
    scores = pl.zeros(rows.height, eager=True)
    for fold in range(settings.folds):
        fitted = _fit(rows.filter(folds != fold), terms, settings)
        scores = _scores(rows, fitted).zip_with(folds == fold, scores)
    return scores


def _judged(rows: pl.DataFrame, ways: Sequence[str], settings: Statistics) -> dict[str, Any]:
    """Each way's AUC, and its gain over the first's. Intervals resample proteins."""
    scores = {way: values(rows, way) for way in ways}
    drawn = Bootstrap(outcome_of(rows), scores, settings, rows["protein"].to_numpy())
    return {
        "variants": rows.height,
        "proteins": rows["protein"].n_unique(),
        "auc": {way: drawn.estimate(way) for way in ways},
        "gain": {way: drawn.compare(way, ways[0]).gain for way in ways[1:]},
    }
