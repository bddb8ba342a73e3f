"""Score a table of variants."""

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
from spectralbio.execution.executors import Executor
from spectralbio.execution.plans import score_plan
from spectralbio.files import write_bytes
from spectralbio.readers.columns import Columns
from spectralbio.readers.tables import Variants
from spectralbio.reference.proteins import Proteins
from spectralbio.report.tables import check_format, table_pieces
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
) -> pl.DataFrame:
    """One row for each input row, in order: gene, variant, score, its parts, status, and then the
    input's own columns. Higher is more damaging. With `out`, the table is also written there."""
    method, runner = choose_method(protocol, model, precision), Executor(executor, workers)
    if out:
        check_outputs([Path(out)], variants, fasta)
    proteins = Proteins(fasta, gene, transcript)
    table = read_table(variants, columns, proteins, offset)
    if out:
        check_format(Path(out), len(table.changes))
    plan = plan_table(table, proteins, method.protocol)
    parts = Path(f"{fspath(out)}.parts") if out else None
    result = result_table(plan, score_plan(plan, method, runner, parts), table)
    if out:
        write_bytes(Path(out), table_pieces(result, Path(out).suffix))
    log_summary(plan, method)
    return result
