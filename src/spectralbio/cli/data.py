"""The commands that prepare or check files."""

from pathlib import Path
from typing import Annotated

import typer

import spectralbio
from spectralbio.cli.options import Folder, Table, file_or_none, print_unless_written
from spectralbio.errors import SpectralBioError, printable

app = typer.Typer()


@app.command()
def cohort(
    clinvar: Annotated[Path, typer.Argument(help="A variant_summary file or a web export.")],
    out: Table = None,
    gene: Annotated[str | None, typer.Option(help="Only this gene.")] = None,
    fasta: Annotated[Path | None, typer.Option(help="Check wild types against these.")] = None,
    min_stars: Annotated[int, typer.Option(help="The fewest review stars.")] = 0,
    start_loss: Annotated[bool, typer.Option("--start-loss", help="Keep changes at Met1.")] = False,
) -> None:
    """Turn a ClinVar file into a labelled table, ready for evaluate or audit."""
    table = spectralbio.cohort(
        clinvar,
        gene=gene,
        fasta=fasta,
        out=file_or_none(out),
        min_stars=min_stars,
        start_loss=start_loss,
    )
    print_unless_written(table, out)


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(help="The folder of a release bundle.")],
    live: Annotated[int, typer.Option(min=0, help="Also rescore this many from weights.")] = 0,
) -> None:
    """Check a release bundle and recompute its metrics."""
    from spectralbio.study.release.verify import headlines

    for check in spectralbio.verify(bundle, live=live):
        typer.echo(f"ok  {check}")
    for line in headlines(bundle):
        typer.echo(printable(line))


@app.command()
def example(out: Folder) -> None:
    """Copy the packaged BRCA1 example and the TP53 sequence to a folder."""
    from spectralbio.files import PACKAGE_DATA, write_together

    files = {out / file.name: file.read_bytes() for file in (PACKAGE_DATA / "example").iterdir()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise SpectralBioError(f"{path} exists and is not the example: choose another folder")
    write_together(files)
