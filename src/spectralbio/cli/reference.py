"""The `reference` commands."""

from pathlib import Path
from typing import Annotated

import typer

import spectralbio
from spectralbio.errors import printable

app = typer.Typer(name="reference", help="Keep MANE, Swiss-Prot and mammals on this machine.")


@app.command()
def install(
    source: Annotated[
        Path | None,
        typer.Option("--from", help="A folder of the official files; nothing is downloaded."),
    ] = None,
) -> None:
    """Download and index the reference, for DNA changes, sequences and homologs."""
    spectralbio.install_reference(source)
    status()


@app.command()
def status() -> None:
    """List the installed parts, their releases and their hashes."""
    typer.echo(printable(spectralbio.reference_status()))
