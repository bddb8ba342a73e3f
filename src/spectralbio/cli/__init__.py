"""The `spectralbio` command. Each function imports its work when called, so `--help` is instant."""

from typing import Annotated

import typer

from spectralbio.cli import data, pages, reference, score
from spectralbio.failures import run

app = typer.Typer(
    help="Score human protein variants with ESM2. For research, not diagnosis.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (score, pages, data, reference):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("spectralbio"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    run(app)
