"""`spectralbio-stage`: the command that `dvc.yaml` calls."""

import typer

from spectralbio.failures import run
from spectralbio.stages import analyses, cohorts, drift, fair, features, publish, screen, sources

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
    features.features,
    features.esm1v,
    features.long_context,
    features.spot_check,
    analyses.anchor,
    analyses.augmentation,
    analyses.panel,
    analyses.candidate,
    analyses.sweep,
    analyses.strata,
    screen.screen,
    screen.repair,
    fair.fair,
    drift.drift,
    publish.claims,
    publish.release,
    publish.report,
):
    app.command()(task)


def main() -> None:
    run(app)
