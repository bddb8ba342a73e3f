"""Does the candidate gene hold up as the next benchmark, at every model size?"""

import polars as pl

from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.authors import RERUN_MODELS, Authors
from spectralbio.study.inputs.evidence import scored
from spectralbio.study.paper.panel import GeneResult, analyse_gene
from spectralbio.study.params import load_params
from spectralbio.study.scores import by_gene
from spectralbio.study.workspace import (
    INPUTS,
    STUDY_COHORT,
    Group,
    feature_path,
    read_cohort,
    write_metrics,
)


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
