"""A stage for each analysis. Each writes one metrics file."""

from itertools import product
from typing import Any

import polars as pl

from spectralbio.analyses.anchor import analyse_anchor
from spectralbio.analyses.augmentation import analyse_augmentation
from spectralbio.analyses.panel import GeneResult, analyse_gene, analyse_panel
from spectralbio.analyses.scores import by_gene
from spectralbio.analyses.strata import analyse_strata
from spectralbio.analyses.sweep import Gains, Row, agreement, analyse_cell, summarise
from spectralbio.params import load_params
from spectralbio.sources.authors import RERUN_MODELS, Authors
from spectralbio.stages import evidence
from spectralbio.stages.cohorts import PAPER
from spectralbio.stages.evidence import KEY, scored
from spectralbio.stages.features import Group, feature_path
from spectralbio.stages.workspace import (
    INPUTS,
    REPORTS,
    STUDY_COHORT,
    read_cohort,
    write_metrics,
    write_tsv,
)

_QUOTED_DECIMALS = 4


def anchor() -> None:
    """The anchor gene: features, pair, α, nested CV and both negative controls."""
    params, cohort = load_params(), read_cohort(STUDY_COHORT)
    layers, gene = params.score.layers, cohort.facts.roles.anchor
    rows, settings = cohort.of(gene), (params.score, params.statistics)
    shuffled = [
        scored(rows, feature_path(Group.ANCHOR, "shuffled", seed), layers)
        for seed in params.shuffle_seeds
    ]
    stated = scored(rows, feature_path(Group.PANEL), layers)
    ours = analyse_anchor(evidence.recomputed(layers).of(gene), stated, shuffled, *settings)

    paper = evidence.replayed()
    their_gene, rerun = paper.facts.roles.anchor, Authors(INPUTS).tp53_rerun("150M")
    their_stated = rerun if their_gene in rerun["gene"] else None
    theirs = analyse_anchor(paper.of(their_gene), their_stated, [], *settings)
    write_metrics("anchor", {"replayed": {their_gene: theirs}, "recomputed": {gene: ours}})

    corners = [(name, *corner) for name, curve in ours.roc.items() for corner in curve]
    roc = pl.DataFrame(corners, ["score", "fpr", "tpr"], orient="row")
    write_tsv(REPORTS / "plots/roc.tsv", roc.filter(score="pair").drop("score"))
    plateau = pl.DataFrame(ours.alpha_sweep.curve, ["alpha", "auc"], orient="row")
    write_tsv(REPORTS / "plots/alpha.tsv", plateau)


def augmentation() -> None:
    """Covariance on top of the ESM-1v ensemble."""
    params = load_params()
    results = {
        name: {
            gene: analyse_augmentation(rows, params.score.alpha, params.statistics)
            for gene, rows in by_gene(table).items()
        }
        for name, table in evidence.augmented(evidence.both(params.score.layers)).items()
    }
    write_metrics("augmentation", results)


def panel() -> None:
    """Each gene's verdict, nested audit and promotion."""
    params = load_params()
    settings = (params.panel.anchors, params.score.alpha, params.statistics)
    inputs = evidence.both(params.score.layers)
    write_metrics("panel", {name: analyse_panel(e.panel, *settings) for name, e in inputs.items()})


def candidate() -> None:
    """The candidate gene's nested audit and gain at each model size; TP53's published reruns."""
    params, cohort, authors = load_params(), read_cohort(STUDY_COHORT), Authors(INPUTS)
    layers, settings = params.score.layers, (params.score.alpha, params.statistics)

    def analysed(tables: dict[str, pl.DataFrame]) -> dict[str, GeneResult]:
        return {name: analyse_gene(rows, *settings) for name, rows in tables.items()}

    gene = cohort.facts.roles.candidate
    ours = {
        model: scored(cohort.of(gene), feature_path(Group.CHECKPOINTS, model), layers)
        for model in params.checkpoints
    }
    # The authors' nested audit used their second float16 run, not the panel's.
    second_run = authors.augmented().filter(gene=params.study.candidate)
    results = {
        "replayed": {
            "audit": analysed(by_gene(second_run)),
            "models": {"TP53": analysed({m: authors.tp53_rerun(m) for m in RERUN_MODELS})},
        },
        "recomputed": {
            "audit": analysed({gene: evidence.recomputed(layers).of(gene)}),
            "models": {gene: analysed(ours)},
        },
    }
    write_metrics("candidate", results)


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


def strata() -> None:
    """One gene by domain, confidence, review status and substitution class."""
    params, results = load_params(), {}
    for name, inputs in evidence.both(params.score.layers).items():
        gene, domains = inputs.facts.roles.strata, inputs.facts.domains
        result = analyse_strata(inputs.of(gene), domains, params.score.alpha, params.statistics)
        results[name] = {gene: result}
    write_metrics("strata", results)


def _quoted(gains: dict[str, Any]) -> Gains:
    return Gains(**{name: gain and round(gain, _QUOTED_DECIMALS) for name, gain in gains.items()})
