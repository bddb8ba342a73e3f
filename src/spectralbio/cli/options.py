"""The options that commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spectralbio.errors import SpectralBioError, printable

if TYPE_CHECKING:
    from polars import DataFrame


Variants = Annotated[
    str,
    typer.Argument(help="A table, a list or a VCF; - for standard input; or TP53:R175H."),
]
Table = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="A .tsv, .csv, .parquet or .xlsx file; else standard output."),
]
TableOrVcf = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", help="A .tsv, .csv, .parquet, .xlsx, .vcf or .vcf.gz; else standard output."
    ),
]
Folder = Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")]
Fasta = Annotated[Path | None, typer.Option(help="The sequences; else from MANE or UniProt.")]
Gene = Annotated[str | None, typer.Option(help="Only this gene, accession or transcript.")]
Protocol = Annotated[
    str | None,
    typer.Option(help="calibrated (the default), likelihood, masked, paper or paper-frozen."),
]
Model = Annotated[
    str | None,
    typer.Option(help="8M, 35M, 150M, 650M, 3B, a hub id or a path; else the protocol's own."),
]
Precision = Annotated[
    str | None,
    typer.Option(
        help="exact, or fast: 16 bits where that helps. Only calibrated is fast by default."
    ),
]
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


def file_or_none(out: Path | None) -> Path | None:
    return None if out == Path("-") else out


def print_unless_written(table: DataFrame | Iterable[DataFrame], out: Path | None) -> None:
    from spectralbio.report.tables import table_pieces

    if not file_or_none(out):
        try:
            for piece in table_pieces(table):
                sys.stdout.buffer.write(printable(piece.decode()).encode())
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SpectralBioError(f"cannot write standard output: {error.strerror}") from error
