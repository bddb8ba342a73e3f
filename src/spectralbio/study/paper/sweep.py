"""How much does the pair's gain depend on the checkpoint, the window and the layers?"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.stats.blend import values
from spectralbio.stats.nested import nested_cv, sweep_alpha
from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.inputs.evidence import scored
from spectralbio.study.params import load_params
from spectralbio.study.scores import by_gene, labels, pair
from spectralbio.study.workspace import (
    INPUTS,
    KEY,
    PAPER,
    STUDY_COHORT,
    Group,
    feature_path,
    read_cohort,
    write_metrics,
)

_QUOTED_DECIMALS = 4


@dataclass(frozen=True)
class Gains:
    """AUC above window likelihood's, for each way of setting α."""

    fixed: float
    whole_table: float  # what the authors call "nested": α picked on the rows it is judged on
    esm1v_augmented: float | None
    nested: float | None = None


@dataclass(frozen=True)
class Cell:
    likelihood_auc: float
    covariance_auc: float
    best_alpha: float
    gains: Gains


@dataclass(frozen=True)
class Row:
    gene: str
    model: str
    radius: int
    layers: str
    recomputed: Cell | None
    quoted: Gains | None


@dataclass(frozen=True)
class GeneSummary:
    """Over the rows of one gene."""

    best_fixed: float
    best_whole_table: float
    best_smaller_window: float | None
    canonical: float | None
    rows_above_canonical: int | None


@dataclass(frozen=True)
class Agreement:
    rows: int
    largest_difference: float | None  # in the fixed-α gain, against the quoted row
    mean_optimism: float  # of the whole-table α over the nested one


def analyse_cell(table: pl.DataFrame, alpha: float, settings: Statistics) -> Cell:
    outcome = labels(table)
    covariance, likelihood = values(table, "frob_dist"), values(table, "ll_proper")
    baseline = outcome.value(likelihood)
    sweep = sweep_alpha(outcome, covariance, likelihood, settings)
    nested = nested_cv(outcome, covariance, likelihood, alpha, settings)
    has_esm1v = "esm1v" in table.columns and not table["esm1v"].has_nulls()
    gains = Gains(
        fixed=outcome.value(pair(table, alpha)) - baseline,
        whole_table=sweep.best - baseline,
        esm1v_augmented=outcome.value(pair(table, alpha, "esm1v")) - baseline
        if has_esm1v
        else None,
        nested=nested.tuned - nested.likelihood,
    )
    return Cell(baseline, outcome.value(covariance), sweep.best_alpha, gains)


def summarise(rows: list[Row], model: str, radius: int) -> dict[str, GeneSummary]:
    """Our rows of each gene, against the canonical one: this model and radius, all layers."""
    summaries = {}
    for gene in dict.fromkeys(row.gene for row in rows if row.recomputed):
        own = [(row, row.recomputed.gains) for row in rows if row.gene == gene and row.recomputed]
        canonical = next(
            (g.fixed for r, g in own if (r.model, r.radius, r.layers) == (model, radius, "all")),
            None,
        )
        summaries[gene] = GeneSummary(
            best_fixed=max(gains.fixed for _, gains in own),
            best_whole_table=max(gains.whole_table for _, gains in own),
            best_smaller_window=max((g.fixed for r, g in own if r.radius < radius), default=None),
            canonical=canonical,
            rows_above_canonical=None
            if canonical is None
            else sum(g.fixed > canonical for _, g in own),
        )
    return summaries


def agreement(rows: list[Row]) -> Agreement | None:
    ours = [(row.recomputed.gains, row.quoted) for row in rows if row.recomputed]
    if not ours:
        return None
    differences = [abs(gains.fixed - quoted.fixed) for gains, quoted in ours if quoted]
    optimism = [gains.whole_table - gains.nested for gains, _ in ours if gains.nested is not None]
    return Agreement(len(ours), max(differences, default=None), sum(optimism) / len(optimism))


def sweep() -> None:
    """Every gene, model, radius and layer set, with the authors' rows quoted beside ours."""
    params, cohort = load_params(), read_cohort(STUDY_COHORT)
    grid, genes = params.sweep, cohort.facts.roles.swept
    published = Authors(INPUTS).sweep() if cohort.facts.source == PAPER else {}
    variants = cohort.of(*genes).join(
        evidence.esm1v_scores(cohort), KEY, "left", maintain_order="left"
    )
    rows = []
    for model, radius, layers in product(grid.models, grid.radii, grid.layers):
        computed = radius in grid.computed.get(model, ())
        path = feature_path(Group.SWEEP, model, radius)
        tables = by_gene(scored(variants, path, layers)) if computed else {}
        for gene in genes:
            ours = (
                analyse_cell(tables[gene], params.score.alpha, params.statistics)
                if computed
                else None
            )
            theirs = published.get((gene, model, radius, layers))
            rows.append(Row(gene, model, radius, layers, ours, _quoted(theirs) if theirs else None))
    write_metrics(
        "sweep",
        {
            "recomputed": {
                "genes": summarise(rows, params.features.model, params.features.radius),
                "agreement": agreement(rows),
                "complete_rows": len(rows) if all(row.recomputed for row in rows) else None,
            },
            "rows": rows,
        },
    )


def _quoted(gains: dict[str, Any]) -> Gains:
    return Gains(**{name: gain and round(gain, _QUOTED_DECIMALS) for name, gain in gains.items()})
