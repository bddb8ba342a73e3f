"""Score every substitution of a protein."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from spectralbio.api.common import (
    OUR_COLUMNS,
    AnyPath,
    log_summary,
    page_mark,
    plan_table,
    read_table,
    report_paths,
)
from spectralbio.errors import SpectralBioError
from spectralbio.execution.executors import Executor
from spectralbio.execution.parts import substitution_frame
from spectralbio.execution.plans import score_plan
from spectralbio.files import write_together
from spectralbio.progress import log
from spectralbio.readers.changes import Change
from spectralbio.readers.columns import Columns
from spectralbio.readers.outcomes import read_labels
from spectralbio.readers.tables import Variants, VariantTable
from spectralbio.reference.proteins import Link, Proteins
from spectralbio.report.scan import Marked, scan_page
from spectralbio.report.tables import table_bytes
from spectralbio.scoring.methods import choose_method
from spectralbio.scoring.placement import place
from spectralbio.scoring.protocols import Protocol
from spectralbio.status import Kind, Status
from spectralbio.variants import RESIDUES, SYMBOL, TRANSCRIPT, Protein, saturate

_FILES = {
    "scores.tsv": rb"gene\tvariant\tscore\t.*\tstatus\twild_type\tposition\tmutant\n",
    "report.html": page_mark(rb".*: every substitution"),
}


def scan(
    protein: AnyPath,
    *,
    gene: str | None = None,
    region: tuple[int, int] | None = None,
    variants: Variants | None = None,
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
    """A row for each substitution of a FASTA file's protein, or of a symbol, accession or
    transcript. `region` is inclusive. With `out`, that folder gets scores.tsv and report.html,
    on which `variants` are marked."""
    method, runner = choose_method(protocol, model, precision), Executor(executor, workers)
    if offset and variants is None:
        raise SpectralBioError("--offset moves the positions of --variants: give both, or neither")
    paths = report_paths(out, _FILES, protein, variants)
    proteins, target = _target(str(protein), gene, transcript)
    first, last = region or (1, len(target.sequence))
    if not 1 <= first <= last <= len(target.sequence):
        raise SpectralBioError(
            f"region {first}-{last} is not within {target.name} (1-{len(target.sequence)})"
        )
    marked = []
    if variants is not None:
        marked = _marked(
            read_table(variants, columns, proteins, offset), proteins, target, method.protocol
        )

    every = saturate(target.sequence, range(first, last + 1))
    changes = [
        (
            Change("", Kind.OK, one)
            if one.reference in RESIDUES
            else Change(str(one), Kind.NON_STANDARD),
        )
        for one in every
    ]
    plan = plan_table(VariantTable(pl.DataFrame(), list(changes)), proteins, method.protocol)
    folder = Path(out, "parts") if out else None
    result = plan.spread(score_plan(plan, method, runner, folder))
    result = result.hstack(substitution_frame(every))
    if paths:
        page = scan_page(
            target, result, marked, f"{method.protocol.name} protocol, {method.model.name}"
        )
        write_together({paths[0]: table_bytes(result), paths[1]: page.encode()})
    log_summary(plan, method)
    return result


def _target(name: str, gene: str | None, transcript: str | None) -> tuple[Proteins, Protein]:
    is_identifier = SYMBOL.fullmatch(name) or TRANSCRIPT.fullmatch(name)
    from_file = Path(name).is_file() or not is_identifier
    proteins = Proteins(name, gene, transcript) if from_file else Proteins(None, name, transcript)
    if not proteins.only:
        raise SpectralBioError(
            f"{name} holds several proteins: choose one with --gene, or use --all"
        )
    if proteins.find(None) == (proteins.only, Link.UNLISTED):
        raise SpectralBioError(
            f"UniProt does not list {transcript} for {name}: scan a FASTA file of its protein"
        )
    return proteins, proteins.only


def _marked(
    table: VariantTable, proteins: Proteins, target: Protein, method: Protocol
) -> list[Marked]:
    rows, notes = place(table.changes, proteins, score_start_loss=method.scores_start_loss)
    for note in (*notes, *table.notes):
        log.warning("%s", note)
    labels = [None] * len(rows)
    with suppress(SpectralBioError):  # labels only colour the marks
        labels = read_labels(table.columns, OUR_COLUMNS).to_list()
    return [
        Marked(
            row.variant,
            label,
            Status(Kind.OTHER_ISOFORM) if row.protein not in (None, target) else row.status,
        )
        for row, label in zip(rows, labels, strict=True)
    ]
