"""Test whether covariance helps on a user's labelled or measured variants."""

from dataclasses import dataclass, replace

import polars as pl

from spectralbio.api.common import (
    OUR_COLUMNS,
    AnyPath,
    log_summary,
    page_mark,
    plan_table,
    read_table,
    report_paths,
    result_table,
)
from spectralbio.api.context import provenance
from spectralbio.api.outcomes import check_direction, distinct_outcomes, protein_names
from spectralbio.constants import paper_constants
from spectralbio.evaluation.audit import DEFAULT_SCORE, ProteinAudit, add_blends, audit_protein
from spectralbio.files import json_bytes, to_plain, write_together
from spectralbio.progress import log
from spectralbio.readers.columns import Columns
from spectralbio.readers.outcomes import read_outcomes
from spectralbio.readers.tables import Variants
from spectralbio.reference.proteins import Proteins
from spectralbio.report.pages import render
from spectralbio.report.tables import table_bytes
from spectralbio.scoring.methods import DEFAULT_PROTOCOL, Method, choose_method
from spectralbio.scoring.table import Plan, status_counts

FORMAT_VERSION = 1
_FILES = {
    "scores.tsv": rb"gene\tvariant\tscore\t.*\tblend\toutcome\tstatus\b",
    "metrics.json": rb'(?s)\{\s*"format": \d+,\s*"outcome": .*"long_context":',
    "report.html": page_mark(rb"Does covariance help on .*"),
}


@dataclass(frozen=True)
class Audit:
    scores: pl.DataFrame
    proteins: dict[str, ProteinAudit]


def audit(
    variants: Variants,
    *,
    fasta: AnyPath | None = None,
    gene: str | None = None,
    out: AnyPath | None = None,
    outcome_column: str | None = None,
    higher_is: str | None = None,
    model: str | None = None,
    precision: str | None = None,
    columns: Columns | None = None,
    transcript: str | None = None,
    offset: int = 0,
) -> Audit:
    """Score every row, and audit each protein on the rows that have a label or a measurement.
    With `out`, that folder gets scores.tsv, metrics.json and report.html."""
    params = paper_constants()
    long_context, window = (
        choose_method(name, model, precision) for name in ("likelihood", "paper")
    )
    default = choose_method(None, model, precision or "exact")
    check_direction(higher_is)
    paths = report_paths(out, _FILES, variants, fasta)
    proteins = Proteins(fasta, gene, transcript)
    table = read_table(variants, columns, proteins, offset)
    outcomes = read_outcomes(table.columns, outcome_column, OUR_COLUMNS, higher_is)
    plan = plan_table(table, proteins, long_context.protocol)
    rows, notes = distinct_outcomes(plan, outcomes)
    rows = rows.hstack(_features(plan, long_context, window, default))

    audits, scored = {}, []
    for name, own in zip(protein_names(plan).values(), rows.partition_by("protein"), strict=True):
        scored.append(add_blends(own, params.score.alpha))
        audits[name] = audit_protein(
            name,
            scored[-1],
            binary=outcomes.kind == "labels",
            higher_is=higher_is,
            alpha=params.score.alpha,
            settings=params.statistics,
        )
    features = pl.concat(scored).drop("protein", "form", "variant", "position")
    result = result_table(
        plan, features.select(pl.exclude("outcome", DEFAULT_SCORE), "outcome"), table
    )
    plan = replace(plan, notes=[*plan.notes, *notes])
    if paths:
        source = provenance(plan, default)
        metrics = {
            "format": FORMAT_VERSION,
            "outcome": {"column": outcomes.column, "kind": outcomes.kind},
            "models": {
                "long_context": long_context.model.name,
                "window": window.model.name,
            },
            "sequences": source.sequences,
            "reference": source.reference,
            "alpha": params.score.alpha,
            "statistics": params.statistics.model_dump(),
            "rows": status_counts(plan.rows),
            "notes": plan.notes,
            "proteins": audits,
        }
        page = render("audit.html", **to_plain(metrics)).encode()
        write_together(
            dict(zip(paths, [table_bytes(result), json_bytes(metrics), page], strict=True))
        )
    log_summary(plan, long_context)
    log.info("%s from the column %r", outcomes.kind, outcomes.column)
    return Audit(result, audits)


def _features(plan: Plan, long_context: Method, window: Method, default: Method) -> pl.DataFrame:
    """The default score comes too, where the model has one: it costs a pass for each tile."""
    methods = [long_context, window]
    if default.protocol.name == DEFAULT_PROTOCOL:
        methods.append(default)
    loaded = {method.model.name: method.model for method in methods}
    for protocol, model, _ in methods:
        loaded[model.name].announce(protocol.jobs(plan.work))
    likelihood, covariance, *calibrated = (
        protocol.score(plan.work, loaded[model.name]) for protocol, model, _ in methods
    )
    beside = [table["score"].alias(DEFAULT_SCORE) for table in calibrated]
    return likelihood.hstack([*covariance.drop("score"), *beside])
