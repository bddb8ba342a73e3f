"""The commands that write a folder with a page in it."""

import re
from pathlib import Path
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

OutcomeColumn = Annotated[str | None, typer.Option(help="The labels or measurements.")]
HigherIs = Annotated[
    str | None, typer.Option(help="fit or damaging: what a high measurement, or a 1, means.")
]
Domains = Annotated[Path | None, typer.Option(help="A table of domains: name, start and end.")]


def _bounds(region: str | None) -> tuple[int, int] | None:
    if not region:
        return None
    if not (found := re.fullmatch(r"(\d+)(?:-|–|:|\.\.)(\d+)", region)):
        raise SpectralBioError(f"--region takes two positions, such as 100-300, not {region!r}")
    return int(found[1]), int(found[2])


@app.command()
def evaluate(
    variants: Variants,
    out: Folder,
    fasta: Fasta = None,
    gene: Gene = None,
    outcome_column: OutcomeColumn = None,
    higher_is: HigherIs = None,
    compare: Annotated[
        list[str] | None, typer.Option(help="The column of another predictor. Repeat for more.")
    ] = None,
    domains: Domains = None,
    region: Annotated[str | None, typer.Option(help="Draw only these, such as 100-300.")] = None,
    protocol: Protocol = None,
    model: Model = None,
    precision: Precision = None,
    variant_column: VariantColumn = None,
    gene_column: GeneColumn = None,
    sheet: Sheet = None,
    transcript: Transcript = None,
    offset: Offset = 0,
) -> None:
    """Judge the score on your labelled or measured variants, and rank the others."""
    result = spectralbio.evaluate(
        variants,
        out=out,
        compare=compare or (),
        domains=domains,
        region=_bounds(region),
        protocol=protocol,
        fasta=fasta,
        gene=gene,
        outcome_column=outcome_column,
        higher_is=higher_is,
        model=model,
        precision=precision,
        columns=spectralbio.Columns(variant_column, gene_column, sheet),
        transcript=transcript,
        offset=offset,
    )
    for protein in result.proteins.values():
        for sentence in filter(None, (protein.verdict, protein.caution)):
            typer.echo(printable(sentence))
    typer.echo(out / "report.html")


@app.command()
def scan(
    protein: Annotated[str, typer.Argument(help="A FASTA file, symbol, accession or transcript.")],
    out: Folder,
    region: Annotated[str | None, typer.Option(help="Positions, such as 100-300.")] = None,
    variants: Annotated[str | None, typer.Option(help="Variants to mark on the map.")] = None,
    outcome_column: OutcomeColumn = None,
    domains: Domains = None,
    structure: Annotated[
        Path | None, typer.Option(help="A PDB or mmCIF file, to copy with scores as B-factors.")
    ] = None,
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
        if outcome_column or domains or structure:
            raise SpectralBioError(
                "--all draws nothing, so it takes no --outcome-column, --domains or --structure"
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
    spectralbio.scan(
        protein,
        gene=gene,
        region=_bounds(region),
        variants=variants,
        outcome_column=outcome_column,
        domains=domains,
        structure=structure,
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
    outcome_column: OutcomeColumn = None,
    higher_is: HigherIs = None,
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
