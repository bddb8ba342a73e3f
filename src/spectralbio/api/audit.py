"""Test whether covariance helps on a user's labelled or measured variants."""

from collections import Counter
from dataclasses import dataclass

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
from spectralbio.constants import paper_constants
from spectralbio.errors import SpectralBioError
from spectralbio.evaluation.audit import ProteinAudit, add_blends, audit_protein
from spectralbio.files import json_bytes, to_plain, write_together
from spectralbio.progress import log
from spectralbio.readers.columns import Columns, listed
from spectralbio.readers.outcomes import Outcomes, read_outcomes
from spectralbio.readers.tables import Variants
from spectralbio.reference.proteins import Proteins
from spectralbio.report.pages import render
from spectralbio.report.tables import table_bytes
from spectralbio.scoring.methods import Method, choose_method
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
    if higher_is not in (None, "fit", "damaging"):
        raise SpectralBioError(f"--higher-is takes fit or damaging, not {higher_is!r}")
    paths = report_paths(out, _FILES, variants, fasta)
    proteins = Proteins(fasta, gene, transcript)
    table = read_table(variants, columns, proteins, offset)
    outcomes = read_outcomes(table.columns, outcome_column, OUR_COLUMNS, higher_is)
    plan = plan_table(table, proteins, long_context.protocol)
    rows, notes = _distinct_outcomes(plan, outcomes)
    rows = rows.hstack(_features(plan, long_context, window))

    audits, scored, names = {}, [], Counter(protein.name for protein in plan.work)
    for protein, own in zip(plan.work, rows.partition_by("protein"), strict=True):
        name = protein.name if names[protein.name] == 1 else f"{protein.name} {protein.accession}"
        scored.append(add_blends(own, params.score.alpha))
        audits[name] = audit_protein(
            name,
            scored[-1],
            binary=outcomes.kind == "labels",
            higher_is=higher_is,
            alpha=params.score.alpha,
            settings=params.statistics,
        )
    features = pl.concat(scored).drop("protein", "variant", "position")
    result = result_table(plan, features.select(pl.exclude("outcome"), "outcome"), table)
    plan = Plan(plan.rows, plan.work, [*plan.notes, *notes])
    if paths:
        metrics = {
            "format": FORMAT_VERSION,
            "outcome": {"column": outcomes.column, "kind": outcomes.kind},
            "models": {
                "long_context": long_context.model.name,
                "window": window.model.name,
            },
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


def _features(plan: Plan, long_context: Method, window: Method) -> pl.DataFrame:
    if window.model.name == long_context.model.name:
        window = window._replace(model=long_context.model)
    for method in (long_context, window):
        method.model.announce(method.protocol.jobs(plan.work))
    likelihood, covariance = (m.protocol.score(plan.work, m.model) for m in (long_context, window))
    return likelihood.hstack(covariance.drop("score"))


def _distinct_outcomes(plan: Plan, outcomes: Outcomes) -> tuple[pl.DataFrame, list[str]]:
    """A row per substitution. Repeated measurements are averaged; opposite labels cancel."""
    given = pl.DataFrame({"at": plan.places(), "outcome": outcomes.values}).drop_nulls()
    means = given.group_by("at").agg(pl.col("outcome").sort().mean())
    notes = []
    if outcomes.kind == "labels":
        agreed = means.filter(pl.col("outcome").is_in([0.0, 1.0]))
        if opposed := means.height - agreed.height:
            notes.append(f"{opposed} substitution(s) with opposite labels count as unlabelled")
        means = agreed
    if outcomes.one_is_fit:
        notes.append(f"1 in {outcomes.column!r} is read as fit, so 0 counts as pathogenic")
    if outcomes.unreadable:
        notes.append(
            f"{outcomes.unreadable.total()} value(s) of {outcomes.column!r} were not understood "
            f"and count as missing: {listed(list(outcomes.unreadable))}"
        )
    distinct = pl.DataFrame(
        [
            (number, str(change), change.start)
            for number, changes in enumerate(plan.work.values())
            for change in changes
        ],
        ["protein", "variant", "position"],
        orient="row",
    )
    return distinct.with_row_index("at").join(means, "at", "left", maintain_order="left").drop(
        "at"
    ), notes
