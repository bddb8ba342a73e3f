"""Score a table of variants."""

from os import fspath
from pathlib import Path

import polars as pl

from spectralbio.api.common import AnyPath, check_outputs, log_summary, plan_table, result_table
from spectralbio.files import write_bytes
from spectralbio.params import released_params
from spectralbio.report.tables import check_format, table_bytes
from spectralbio.scoring.executors import Executor
from spectralbio.scoring.protocols import DEFAULT_PROTOCOL, protocol_named
from spectralbio.scoring.table import score_plan
from spectralbio.sources.columns import Columns
from spectralbio.sources.proteins import Proteins
from spectralbio.sources.tables import Variants, read_variants


def score(
    variants: Variants,
    *,
    fasta: AnyPath | None = None,
    gene: str | None = None,
    out: AnyPath | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    model: str | None = None,
    precision: str = "exact",
    executor: str = "local",
    workers: int | None = None,
    columns: Columns | None = None,
) -> pl.DataFrame:
    """One row for each input row, in order: gene, variant, score, its parts, status, and then the
    input's own columns. Higher is more damaging. With `out`, the table is also written there."""
    method, runner = protocol_named(protocol, released_params()), Executor(executor, workers)
    if out:
        check_outputs([Path(out)], variants, fasta)
    proteins = Proteins(fasta, gene)
    table = read_variants(variants, columns, proteins)
    if out:
        check_format(Path(out), len(table.changes))
    plan = plan_table(table, proteins, method)
    parts = Path(f"{fspath(out)}.parts") if out else None
    result = result_table(plan, score_plan(plan, method, model, precision, runner, parts), table)
    if out:
        write_bytes(Path(out), table_bytes(result, Path(out).suffix))
    log_summary(plan, method)
    return result
