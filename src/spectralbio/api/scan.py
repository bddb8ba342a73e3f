"""Score every substitution of a protein."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from spectralbio.api.common import AnyPath, check_outputs, log_summary, plan_table
from spectralbio.errors import SpectralBioError
from spectralbio.files import write_together
from spectralbio.params import released_params
from spectralbio.progress import log
from spectralbio.report.scan import Marked, scan_page
from spectralbio.report.tables import table_bytes
from spectralbio.scoring.executors import Executor
from spectralbio.scoring.parts import substitution_frame
from spectralbio.scoring.placement import place
from spectralbio.scoring.protocols import DEFAULT_PROTOCOL, Protocol, protocol_named
from spectralbio.scoring.table import score_plan
from spectralbio.sources.columns import Columns
from spectralbio.sources.outcomes import read_outcomes
from spectralbio.sources.proteins import Proteins
from spectralbio.sources.tables import Variants, VariantTable, read_variants
from spectralbio.variants import (
    NON_STANDARD,
    OK,
    RESIDUES,
    SYMBOL,
    TRANSCRIPT,
    Change,
    Protein,
    saturate,
)


def scan(
    protein: AnyPath,
    *,
    gene: str | None = None,
    region: tuple[int, int] | None = None,
    variants: Variants | None = None,
    out: AnyPath | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    model: str | None = None,
    precision: str = "exact",
    executor: str = "local",
    workers: int | None = None,
    columns: Columns | None = None,
) -> pl.DataFrame:
    """A row for each substitution of a FASTA file's protein, or of a symbol, accession or
    transcript. `region` is inclusive. With `out`, that folder gets scores.tsv and report.html,
    on which `variants` are marked."""
    method, runner = protocol_named(protocol, released_params()), Executor(executor, workers)
    paths = [Path(out, name) for name in ("scores.tsv", "report.html")] if out else []
    check_outputs(paths, protein, variants)
    proteins, target = _target(str(protein), gene)
    first, last = region or (1, len(target.sequence))
    if not 1 <= first <= last <= len(target.sequence):
        raise SpectralBioError(
            f"region {first}-{last} is not within {target.name} (1-{len(target.sequence)})"
        )
    marked = [] if variants is None else _marked(variants, columns, proteins, target, method)

    every = saturate(target.sequence, range(first, last + 1))
    changes = [
        (Change("", OK, one) if one.wild_type in RESIDUES else Change(str(one), NON_STANDARD),)
        for one in every
    ]
    plan = plan_table(VariantTable(pl.DataFrame(), list(changes)), proteins, method)
    folder = Path(out, "parts") if out else None
    result = plan.spread(score_plan(plan, method, model, precision, runner, folder))
    result = result.hstack(substitution_frame(every))
    if paths:
        page = scan_page(target, result, marked, f"{protocol} protocol, {model or method.model}")
        write_together({paths[0]: table_bytes(result), paths[1]: page.encode()})
    log_summary(plan, method)
    return result


def _target(name: str, gene: str | None) -> tuple[Proteins, Protein]:
    is_identifier = SYMBOL.fullmatch(name) or TRANSCRIPT.fullmatch(name)
    from_file = Path(name).is_file() or not is_identifier
    proteins = Proteins(name, gene) if from_file else Proteins(gene=name)
    if not proteins.only:
        raise SpectralBioError(
            f"{name} holds several proteins: choose one with --gene, or use --all"
        )
    return proteins, proteins.only


def _marked(
    variants: Variants,
    columns: Columns | None,
    proteins: Proteins,
    target: Protein,
    method: Protocol,
) -> list[Marked]:
    table = read_variants(variants, columns, proteins)
    rows, notes = place(table.changes, proteins, score_start_loss=method.scores_start_loss)
    for note in (*notes, *table.notes):
        log.warning("%s", note)
    labels = [None] * len(rows)
    with suppress(SpectralBioError):  # labels only colour the marks
        if (outcomes := read_outcomes(table.columns, None)).kind == "labels":
            labels = outcomes.values.to_list()
    return [
        Marked(
            row.variant, label, "other isoform" if row.protein not in (None, target) else row.status
        )
        for row, label in zip(rows, labels, strict=True)
    ]
