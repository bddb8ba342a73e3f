"""The `score` command."""

import typer

import spectralbio
from spectralbio.cli.options import (
    Executor,
    Fasta,
    Gene,
    GeneColumn,
    Model,
    Offset,
    Precision,
    Protocol,
    Sheet,
    TableOrVcf,
    Transcript,
    VariantColumn,
    Variants,
    Workers,
    file_or_none,
    print_unless_written,
)

app = typer.Typer()


@app.command()
def score(
    variants: Variants,
    out: TableOrVcf = None,
    fasta: Fasta = None,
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
    """Score variants. Higher is more damaging."""
    spectralbio.score(
        variants,
        fasta=fasta,
        gene=gene,
        out=file_or_none(out),
        protocol=protocol,
        model=model,
        precision=precision,
        executor=executor,
        workers=workers,
        columns=spectralbio.Columns(variant_column, gene_column, sheet),
        transcript=transcript,
        offset=offset,
        sink=lambda tables: print_unless_written(tables, out),
    )
