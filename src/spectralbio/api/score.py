"""Score a table of variants."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from os import fspath
from pathlib import Path

import polars as pl

from spectralbio.api.common import (
    AnyPath,
    check_outputs,
    log_summary,
    plan_table,
    read_table,
    result_table,
)
from spectralbio.api.score_vcf import ScoredVcf, to_stream
from spectralbio.errors import SpectralBioError
from spectralbio.execution.executors import Executor
from spectralbio.execution.plans import score_plan
from spectralbio.files import write_bytes
from spectralbio.readers.columns import Columns
from spectralbio.readers.content import MAX_CELLS, MAX_ROWS
from spectralbio.readers.tables import Variants, open_variants
from spectralbio.readers.vcf_blocks import spooled
from spectralbio.reference.proteins import Proteins
from spectralbio.report.tables import check_format, table_pieces
from spectralbio.report.vcf import is_vcf_name
from spectralbio.scoring.dna import translated
from spectralbio.scoring.genome import sift
from spectralbio.scoring.methods import choose_method


def score(
    variants: Variants,
    *,
    fasta: AnyPath | None = None,
    gene: str | None = None,
    out: AnyPath | None = None,
    protocol: str | None = None,
    model: str | None = None,
    precision: str | None = None,
    executor: str = "local",
    workers: int | None = None,
    columns: Columns | None = None,
    transcript: str | None = None,
    offset: int = 0,
    sink: Callable[[Iterable[pl.DataFrame]], object] | None = None,
) -> pl.DataFrame:
    """One row for each input row, in order: gene, variant, score, its parts, status, and then the
    input's own columns. A DNA change in two genes has a row for each. Higher is more damaging.

    With `out`, the table is also written there, or the VCF if `out` is named as one. With `sink`,
    that is handed the rows in pieces and none are returned, so a VCF can be a whole genome's."""
    method, runner = choose_method(protocol, model, precision), Executor(executor, workers)
    path, parts = (Path(out), Path(f"{fspath(out)}.parts")) if out else (None, None)
    if path:
        check_outputs([path], variants, fasta)
    proteins = Proteins(fasta, gene, transcript)
    opened = open_variants(variants)
    file = to_stream(opened, path, proteins)
    with spooled(file) if file else nullcontext() as vcf:
        if sifted := vcf and sift(vcf, proteins.mane):
            table = translated(sifted.table.with_offset(offset), proteins)
        else:
            table = read_table(opened, columns, proteins, offset)
        settled = sifted.counts() if sifted else Counter()
        rows = len(table.changes) + settled.total()
        if vcf and not sink:
            _check_returnable(rows, len(vcf.header.titles), vcf.name)
        if path and not is_vcf_name(path):
            check_format(path, rows)
        plan = plan_table(table, proteins, method.protocol)
        result = result_table(plan, score_plan(plan, method, runner, parts), table)
        streamed = ScoredVcf(vcf, sifted, result) if vcf and sifted else None
        tables = streamed.tables if streamed else lambda: iter([result])
        if path and streamed and is_vcf_name(path):
            write_bytes(path, streamed.pieces(path, plan, method))
        elif path:
            write_bytes(path, table_pieces(tables(), path.suffix))
        log_summary(plan, method, settled)
        if not sink:
            return pl.concat(tables(), rechunk=False)
        sink(tables())
        return pl.DataFrame()


def _check_returnable(rows: int, columns: int, name: str) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise SpectralBioError(
            f"{name} has too many rows or samples to return as one table: use the command, or "
            "take the rows in pieces with `sink`"
        )
