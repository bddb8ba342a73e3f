"""The commands that write a folder with a page in it."""

import re
from typing import Annotated

import typer

import spectralbio
from spectralbio.cli.options import (
    Executor,
    Fasta,
    Folder,
    Gene,
    GeneColumn,
    Model,
    Offset,
    Precision,
    Protocol,
    Sheet,
    Transcript,
    VariantColumn,
    Variants,
    Workers,
)
from spectralbio.errors import SpectralBioError, printable

app = typer.Typer()


@app.command()
def scan(
    protein: Annotated[str, typer.Argument(help="A FASTA file, symbol, accession or transcript.")],
    out: Folder,
    region: Annotated[str | None, typer.Option(help="Positions, such as 100-300.")] = None,
    variants: Annotated[str | None, typer.Option(help="Variants to mark on the map.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Every protein of the FASTA file, as Parquet parts.")
    ] = False,
    gene: Gene = None,
    protocol: Protocol = None,
    model: Model = None,
    precision: Precision = None,
    executor: Executor = "local",
    workers: Workers = None,
    variant_column: VariantColumn = None,
    gene_column: GeneColumn = None,
    sheet: Sheet = None,
    transcript: Transcript = None,
    offset: Offset = 0,
) -> None:
    """Score every substitution of a protein, and draw the map."""
    if every:
        if region or variants or gene or transcript or offset:
            raise SpectralBioError(
                "--all does not go with --region, --variants, --gene, --transcript or --offset"
            )
        spectralbio.scan_all(
            protein,
            out=out,
            protocol=protocol,
            model=model,
            precision=precision,
            executor=executor,
            workers=workers,
        )
        typer.echo(out)
        return
    bounds = re.fullmatch(r"(\d+)(?:-|–|:|\.\.)(\d+)", region or "")
    if region and not bounds:
        raise SpectralBioError(f"--region takes two positions, such as 100-300, not {region!r}")
    spectralbio.scan(
        protein,
        gene=gene,
        region=(int(bounds[1]), int(bounds[2])) if bounds else None,
        variants=variants,
        out=out,
        protocol=protocol,
        model=model,
        precision=precision,
        executor=executor,
        workers=workers,
        columns=spectralbio.Columns(variant_column, gene_column, sheet),
        transcript=transcript,
        offset=offset,
    )
    typer.echo(out / "report.html")


@app.command()
def audit(
    variants: Variants,
    out: Folder,
    fasta: Fasta = None,
    gene: Gene = None,
    outcome_column: Annotated[str | None, typer.Option(help="The labels or measurements.")] = None,
    higher_is: Annotated[
        str | None, typer.Option(help="fit or damaging: what a high measurement, or a 1, means.")
    ] = None,
    model: Model = None,
    precision: Precision = None,
    variant_column: VariantColumn = None,
    gene_column: GeneColumn = None,
    sheet: Sheet = None,
    transcript: Transcript = None,
    offset: Offset = 0,
) -> None:
    """Test whether covariance helps on your labelled or measured variants."""
    result = spectralbio.audit(
        variants,
        fasta=fasta,
        gene=gene,
        out=out,
        outcome_column=outcome_column,
        higher_is=higher_is,
        model=model,
        precision=precision,
        columns=spectralbio.Columns(variant_column, gene_column, sheet),
        transcript=transcript,
        offset=offset,
    )
    for protein in result.proteins.values():
        typer.echo(printable(protein.verdict or protein.note or ""))
    typer.echo(out / "report.html")
