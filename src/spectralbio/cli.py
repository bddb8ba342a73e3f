"""The `spectralbio` command. Each function imports its work when called, so `--help` is instant."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import spectralbio
from spectralbio.errors import SpectralBioError, printable
from spectralbio.failures import run

if TYPE_CHECKING:
    from polars import DataFrame

app = typer.Typer(
    help="Score human missense variants with ESM2. For research, not diagnosis.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Variants = Annotated[
    str,
    typer.Argument(help="A table, a list or an annotated VCF; - for standard input; TP53:R175H."),
]
Table = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="A .tsv, .csv, .parquet or .xlsx file; else standard output."),
]
Folder = Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")]
Fasta = Annotated[Path | None, typer.Option(help="The sequences; else they come from UniProt.")]
Gene = Annotated[str | None, typer.Option(help="Only this gene, accession or transcript.")]
Protocol = Annotated[
    str | None, typer.Option(help="likelihood (the default), masked, paper or paper-frozen.")
]
Model = Annotated[
    str | None,
    typer.Option(help="8M, 35M, 150M, 650M, 3B, a hub id or a path; else the protocol's own."),
]
Precision = Annotated[str, typer.Option(help="exact, or fast: reduced precision where it helps.")]
Executor = Annotated[str, typer.Option(help="local, or ray: a cluster, or this machine's GPUs.")]
Workers = Annotated[int | None, typer.Option(help="How many Ray workers; else one for each GPU.")]
VariantColumn = Annotated[
    str | None, typer.Option(help="The column of variants, or three: WILD_TYPE,POSITION,MUTANT.")
]
GeneColumn = Annotated[str | None, typer.Option(help="The column of genes.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Transcript = Annotated[
    str | None,
    typer.Option(help="The transcript of the sequence; rows on others get no score."),
]
Offset = Annotated[int, typer.Option(help="Add this to every position, as for a fragment.")]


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


@app.command()
def score(
    variants: Variants,
    out: Table = None,
    fasta: Fasta = None,
    gene: Gene = None,
    protocol: Protocol = None,
    model: Model = None,
    precision: Precision = "exact",
    executor: Executor = "local",
    workers: Workers = None,
    variant_column: VariantColumn = None,
    gene_column: GeneColumn = None,
    sheet: Sheet = None,
    transcript: Transcript = None,
    offset: Offset = 0,
) -> None:
    """Score variants. Higher is more damaging."""
    table = spectralbio.score(
        variants,
        fasta=fasta,
        gene=gene,
        out=_file(out),
        protocol=protocol,
        model=model,
        precision=precision,
        executor=executor,
        workers=workers,
        columns=spectralbio.Columns(variant_column, gene_column, sheet),
        transcript=transcript,
        offset=offset,
    )
    _print_unless_written(table, out)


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
    precision: Precision = "exact",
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
    precision: Precision = "exact",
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


@app.command()
def cohort(
    clinvar: Annotated[Path, typer.Argument(help="A variant_summary file or a web export.")],
    out: Table = None,
    gene: Annotated[str | None, typer.Option(help="Only this gene.")] = None,
    fasta: Annotated[Path | None, typer.Option(help="Check wild types against these.")] = None,
    min_stars: Annotated[int, typer.Option(help="The fewest review stars.")] = 0,
    start_loss: Annotated[bool, typer.Option("--start-loss", help="Keep changes at Met1.")] = False,
) -> None:
    """Turn a ClinVar file into a labelled table, ready for audit."""
    table = spectralbio.cohort(
        clinvar, gene=gene, fasta=fasta, out=_file(out), min_stars=min_stars, start_loss=start_loss
    )
    _print_unless_written(table, out)


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(help="The folder of a release bundle.")],
    live: Annotated[int, typer.Option(min=0, help="Also rescore this many from weights.")] = 0,
) -> None:
    """Check a release bundle and recompute its metrics."""
    for check in spectralbio.verify(bundle, live=live):
        typer.echo(f"ok  {check}")


@app.command()
def example(out: Folder) -> None:
    """Copy the packaged BRCA1 example and the TP53 sequence to a folder."""
    from spectralbio.files import PACKAGE_DATA, write_together

    files = {out / file.name: file.read_bytes() for file in (PACKAGE_DATA / "example").iterdir()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise SpectralBioError(f"{path} exists and is not the example: choose another folder")
    write_together(files)


def _file(out: Path | None) -> Path | None:
    return None if out == Path("-") else out


def _print_unless_written(table: "DataFrame", out: Path | None) -> None:
    from spectralbio.report.tables import table_pieces

    if not _file(out):
        try:
            for piece in table_pieces(table):
                sys.stdout.buffer.write(printable(piece.decode()).encode())
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SpectralBioError(f"cannot write standard output: {error.strerror}") from error


def main() -> None:
    run(app)
