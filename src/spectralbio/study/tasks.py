"""`spectralbio-stage`: the command that `dvc.yaml` calls."""

import typer

from spectralbio.failures import run
from spectralbio.study import spot_check
from spectralbio.study.beyond import benchmarks, default_score, fair, properties
from spectralbio.study.beyond.indels.features import indel_features, mutant_features
from spectralbio.study.beyond.indels.fit import measure_indels, train_indels
from spectralbio.study.beyond.indels.sets import indel_sets
from spectralbio.study.beyond.training import features, fit, measure, sets
from spectralbio.study.features import covariance, likelihoods
from spectralbio.study.inputs import cohorts, pinned, snapshots, support
from spectralbio.study.inputs.benchmarks import benchmark_sets
from spectralbio.study.paper import (
    anchor,
    augmentation,
    candidate,
    drift,
    panel,
    pool,
    repair,
    strata,
    sweep,
)
from spectralbio.study.release import build, claims, headlines, report

app = typer.Typer(
    help="One task for each DVC stage.", add_completion=False, pretty_exceptions_enable=False
)
for task in (
    pinned.inputs,
    snapshots.snapshot,
    snapshots.scan,
    support.support,
    support.sequences,
    cohorts.cohorts,
    benchmark_sets,
    covariance.features,
    likelihoods.esm1v,
    likelihoods.long_context,
    spot_check.spot_check,
    anchor.anchor,
    augmentation.augmentation,
    panel.panel,
    candidate.candidate,
    sweep.sweep,
    strata.strata,
    pool.screen,
    repair.repair,
    benchmarks.benchmarks,
    sets.training_sets,
    features.homolog_features,
    features.probe,
    features.model_features,
    fit.train,
    indel_sets,
    indel_features,
    mutant_features,
    train_indels,
    measure_indels,
    measure.calibrated,
    default_score.default_score,
    fair.fair,
    properties.properties,
    drift.drift,
    claims.claims,
    headlines.headlines,
    build.release,
    report.report,
):
    app.command()(task)


def main() -> None:
    run(app)
