"""From a user's table to each protein's substitutions and outcomes, for `evaluate` and `audit`."""

from collections import Counter

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import listed
from spectralbio.readers.outcomes import Outcomes
from spectralbio.scoring.table import Plan
from spectralbio.variants import Protein


def check_direction(higher_is: str | None) -> None:
    if higher_is not in (None, "fit", "damaging"):
        raise SpectralBioError(f"--higher-is takes fit or damaging, not {higher_is!r}")


def protein_names(plan: Plan) -> dict[Protein, str]:
    """Two isoforms of a gene are told apart by their accessions."""
    uses = Counter(protein.name for protein in plan.work)
    return {p: p.name if uses[p.name] == 1 else f"{p.name} {p.accession}" for p in plan.work}


def substitution_means(plan: Plan, values: pl.Series) -> pl.Series:
    """From a value for each input row to their mean for each distinct substitution."""
    given = pl.DataFrame({"at": plan.places(), "value": values}).drop_nulls()
    means = given.group_by("at").agg(pl.col("value").sort().mean())
    every = pl.int_range(sum(map(len, plan.work.values())), dtype=pl.UInt32, eager=True)
    return every.to_frame("at").join(means, "at", "left", maintain_order="left")["value"]


def distinct_outcomes(plan: Plan, outcomes: Outcomes) -> tuple[pl.DataFrame, list[str]]:
    """A row per distinct edit. Repeated measurements are averaged; opposite labels cancel."""
    means, notes = substitution_means(plan, outcomes.values), []
    if outcomes.kind == "labels":
        opposed = means.is_between(0, 1, "none").fill_null(False)
        if count := opposed.sum():
            notes.append(f"{count} substitution(s) with opposite labels count as unlabelled")
        means = means.set(opposed, None)
    distinct = pl.DataFrame(
        [
            (number, change.form.value, str(change), change.start)
            for number, changes in enumerate(plan.work.values())
            for change in changes
        ],
        ["protein", "form", "variant", "position"],
        orient="row",
    )
    return distinct.with_columns(outcome=means), [*notes, *reading_notes(outcomes)]


def reading_notes(outcomes: Outcomes) -> list[str]:
    notes = []
    if outcomes.one_is_fit:
        notes.append(f"1 in {outcomes.column!r} is read as fit, so 0 counts as pathogenic")
    if outcomes.unreadable:
        notes.append(
            f"{outcomes.unreadable.total()} value(s) of {outcomes.column!r} were not understood "
            f"and count as missing: {listed(list(outcomes.unreadable))}"
        )
    return notes
