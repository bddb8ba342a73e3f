"""Score every substitution of a protein."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from spectralbio.api.common import (
    AnyPath,
    log_summary,
    page_mark,
    plan_table,
    read_table,
    report_paths,
)
from spectralbio.api.context import checked_region, known_domains, provenance
from spectralbio.api.overlay import read_overlay
from spectralbio.errors import SpectralBioError
from spectralbio.execution.executors import Executor
from spectralbio.execution.parts import substitution_frame
from spectralbio.execution.plans import score_plan
from spectralbio.files import write_together
from spectralbio.progress import log
from spectralbio.readers.changes import Change
from spectralbio.readers.columns import Columns
from spectralbio.readers.tables import Variants, VariantTable
from spectralbio.reference.proteins import Link, Proteins
from spectralbio.report.scale import scale_of
from spectralbio.report.scan import Overlay, Scan
from spectralbio.report.slide import SLIDE_FILE, SLIDE_MARK
from spectralbio.report.structure import STRUCTURE_MARK, read_structure
from spectralbio.report.tables import table_bytes
from spectralbio.scoring.methods import choose_method
from spectralbio.status import Kind
from spectralbio.variants import RESIDUES, SYMBOL, TRANSCRIPT, Protein, saturate

_FILES = {
    "scores.tsv": rb"gene\tvariant\tscore\t.*\tstatus\twild_type\tposition\tmutant\n",
    "report.html": page_mark(rb".*: every substitution"),
    SLIDE_FILE: SLIDE_MARK,
}


def scan(
    protein: AnyPath,
    *,
    gene: str | None = None,
    region: tuple[int, int] | None = None,
    variants: Variants | None = None,
    outcome_column: str | None = None,
    domains: AnyPath | None = None,
    structure: AnyPath | None = None,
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
    transcript. `region` is inclusive. With `out`, that folder gets scores.tsv, report.html and
    a figure, on which `variants` are marked, and a copy of `structure` that holds site scores."""
    method, runner = choose_method(protocol, model, precision), Executor(executor, workers)
    if offset and variants is None:
        raise SpectralBioError("--offset moves the positions of --variants: give both, or neither")
    if outcome_column and variants is None:
        raise SpectralBioError("--outcome-column is a column of --variants: give both, or neither")
    if structure and not out:
        raise SpectralBioError("the structure is copied to a folder: give `out` too")
    inputs = (protein, variants, domains, structure)
    paths = report_paths(out, _FILES, *inputs)
    proteins, target = _target(str(protein), gene, transcript)
    first, last = checked_region(region, target)
    annotated, notes = known_domains([target] if out or domains else [], domains)
    overlay = Overlay()
    if variants is not None:
        table = read_table(variants, columns, proteins, offset)
        overlay = read_overlay(table, proteins, target, method.protocol, outcome_column)
    matched = read_structure(Path(structure), target, first, last) if structure else None
    if matched:
        paths += report_paths(out, {matched.file_name: STRUCTURE_MARK}, *inputs)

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
    plan = replace(plan, notes=[*plan.notes, *overlay.notes, *notes])
    if paths:
        scale, source = scale_of(method.protocol, result), provenance(plan, method)
        spans = annotated[target].spans if annotated else []
        drawn = Scan(target, result, overlay, spans, scale, source)
        slide = drawn.slide()
        said = [*filter(None, [method.note]), *plan.notes]
        files = [table_bytes(result), drawn.page(slide, said, matched).encode(), slide.encode()]
        if matched:
            files.append(matched.with_scores(drawn.site_scores))
            log.info("%s", matched.summary)
        write_together(dict(zip(paths, files, strict=True)))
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
