"""`spectralbio-stage`: the command that `dvc.yaml` calls."""

import typer

from spectralbio.failures import run
from spectralbio.stages import (
    analyses,
    benchmarks,
    cohorts,
    drift,
    fair,
    features,
    likelihoods,
    publish,
    screen,
    sources,
    spot_check,
)

app = typer.Typer(
    help="One task for each DVC stage.", add_completion=False, pretty_exceptions_enable=False
)
for task in (
    sources.inputs,
    sources.snapshot,
    sources.scan,
    sources.support,
    sources.sequences,
    cohorts.cohorts,
    benchmarks.benchmark_sets,
    features.features,
    likelihoods.esm1v,
    likelihoods.long_context,
    spot_check.spot_check,
    analyses.anchor,
    analyses.augmentation,
    analyses.panel,
    analyses.candidate,
    analyses.sweep,
    analyses.strata,
    screen.screen,
    screen.repair,
    benchmarks.benchmarks,
    fair.fair,
    drift.drift,
    publish.claims,
    publish.release,
    publish.report,
):
    app.command()(task)


def main() -> None:
    run(app)
