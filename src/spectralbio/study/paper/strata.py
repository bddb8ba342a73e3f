"""Where in a gene does the pair gain or lose? Scores keep their whole-gene scale."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.study.inputs import evidence
from spectralbio.study.paper.chemistry import CHEMISTRY
from spectralbio.study.params import load_params
from spectralbio.study.scores import Subset, judge_subset, pair
from spectralbio.study.workspace import write_metrics

_CONFIDENCE = {0: "unreviewed", 1: "low", 2: "medium", 3: "high", 4: "high"}
# The first that applies.
_CLASSES = ("involves_special_residue", "charge_flip", "polarity_flip")


@dataclass(frozen=True)
class Strata:
    whole: Subset
    by: dict[str, dict[str, Subset]]


def analyse_strata(
    table: pl.DataFrame, domains: Mapping[str, tuple[int, int]], alpha: float, settings: Statistics
) -> Strata:
    inside = {name: pl.col("position").is_between(*span) for name, span in domains.items()}
    groupings = {
        "domain": _first_true(inside, "elsewhere"),
        "confidence": pl.col("stars").replace_strict(_CONFIDENCE, default="not known"),
        "review_status": pl.col("review").fill_null("not known"),
        "substitution_class": _first_true({n: CHEMISTRY[n] for n in _CLASSES}, "same_class"),
    }
    table = table.with_columns(pl.Series("pair", pair(table, alpha)), **groupings)
    return Strata(
        whole=judge_subset(table, settings),
        by={
            name: {
                g: judge_subset(table.filter(pl.col(name) == g), settings)
                for g in sorted(table[name].unique())
            }
            for name in groupings
        },
    )


def _first_true(cases: Mapping[str, pl.Expr], otherwise: str) -> pl.Expr:
    return pl.coalesce(
        *(pl.when(case).then(pl.lit(name)) for name, case in cases.items()), pl.lit(otherwise)
    )


def strata() -> None:
    """One gene by domain, confidence, review status and substitution class."""
    params, results = load_params(), {}
    for name, inputs in evidence.both(params.score.layers).items():
        gene, domains = inputs.facts.roles.strata, inputs.facts.domains
        result = analyse_strata(inputs.of(gene), domains, params.score.alpha, params.statistics)
        results[name] = {gene: result}
    write_metrics("strata", results)
