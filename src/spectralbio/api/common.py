"""The steps that `score`, `scan` and `audit` share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.evaluation.columns import ADDED_COLUMNS
from spectralbio.files import check_writable
from spectralbio.progress import log
from spectralbio.readers.columns import Columns
from spectralbio.readers.content import Opened
from spectralbio.readers.own_output import read_as_column
from spectralbio.readers.tables import Variants, VariantTable, read_variants
from spectralbio.reference.local.folder import Reference
from spectralbio.reference.proteins import Proteins
from spectralbio.scoring.context import CONTEXT_COLUMNS, source_of
from spectralbio.scoring.dna import translated
from spectralbio.scoring.methods import Method, protocol_columns
from spectralbio.scoring.placement import place
from spectralbio.scoring.protocols import Protocol
from spectralbio.scoring.table import Plan, plan_work, status_counts, summary, with_user_columns

AnyPath = str | PathLike[str]
# What our commands add to a table.
OUR_COLUMNS = frozenset({*protocol_columns(), *ADDED_COLUMNS, *CONTEXT_COLUMNS})
_MARKED_BYTES = 65_536
_MOST_NAMED = 20


def check_outputs(outputs: Iterable[Path], *inputs: object) -> None:
    read = [Path(given) for given in inputs if isinstance(given, str | PathLike)]
    for path in outputs:
        check_writable(path)
        if path.exists() and any(given.exists() and path.samefile(given) for given in read):
            raise SpectralBioError(f"{path} is also an input: write somewhere else")


def report_paths(out: AnyPath | None, marks: Mapping[str, bytes], *inputs: object) -> list[Path]:
    """A command's files in the folder `out`. One that is there already is replaced only if it
    starts as the command's own do: `marks` has a pattern for each name."""
    paths = [Path(out, name) for name in marks] if out else []
    check_outputs(paths, *inputs)
    for path in filter(Path.exists, paths):
        with path.open("rb") as file:
            start = file.read(_MARKED_BYTES)
        if not re.match(marks[path.name], start):
            raise SpectralBioError(
                f"{path} exists, and this command did not write it: move it, or choose another "
                "folder"
            )
    return paths


def page_mark(title: bytes) -> bytes:
    return rb"(?s)<!doctype html>.*Content-Security-Policy.*<title>%b</title>" % title


def read_table(
    variants: Variants | Opened, columns: Columns | None, proteins: Proteins, offset: int
) -> VariantTable:
    table = read_variants(variants, columns, proteins, proteins.symbols)
    return translated(table.with_offset(offset), proteins)


def plan_table(table: VariantTable, proteins: Proteins, protocol: Protocol) -> Plan:
    rows, notes = place(
        table.changes,
        proteins,
        score_start_loss=protocol.scores_start_loss,
        every_form=protocol.scores_every_form,
    )
    return plan_work(rows, [*notes, *table.notes], protocol.min_substitutions)


def result_table(plan: Plan, scores: pl.DataFrame, table: VariantTable) -> pl.DataFrame:
    ours = plan.spread(scores)
    is_translated = any(row.near_splice_site is not None for row in plan.rows)
    if table.is_vcf or (
        is_translated and "transcript" not in map(str.lower, table.columns.columns)
    ):
        transcripts = [row.transcript for row in plan.rows]
        ours = ours.with_columns(pl.Series("transcript", transcripts, pl.String))
    ours = ours.select(pl.exclude(CONTEXT_COLUMNS), *CONTEXT_COLUMNS)
    carried = read_as_column(table.changes, (row.gene for row in plan.rows))
    return with_user_columns(ours, table.columns, carried)


def sequence_sources(plan: Plan) -> dict[str, str]:
    """Where each protein's sequence came from, such as `MANE NP_000537.3`, by its name."""
    sources = defaultdict(list)
    for protein in plan.work:
        sources[protein.name].append(source_of(protein))
    return {name: " and ".join(dict.fromkeys(own)) for name, own in sources.items()}


def reference_label() -> str:
    """The installed reference's name, such as `mane-1.5-3fa2b1c4`, or `none`."""
    return Reference.open().label


def log_summary(plan: Plan, method: Method, unplanned: Mapping[str, int] | None = None) -> None:
    """`unplanned` counts, by status, the rows that the plan does not hold."""
    if method.note:
        log.info("%s", method.note)
    for note in plan.notes:
        log.warning("%s", note)
    sources = [f"{name} ({source})" for name, source in sequence_sources(plan).items()]
    if others := sources[_MOST_NAMED:]:
        sources[_MOST_NAMED:] = [f"and {len(others):,} more"]
    log.info("sequences: %s; reference: %s", ", ".join(sources), reference_label())
    if method.protocol.is_scaled:
        log.info("scores are scaled over each protein's rows in this table, and depend on them")
    counts = Counter(status_counts(plan.rows)) + Counter(unplanned)
    log.info("%s row(s): %s", f"{counts.total():,}", summary(counts))
