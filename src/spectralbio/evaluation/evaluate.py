"""Can the score be trusted on a user's protein? The findings, and the answer in words."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.evaluation.findings import Findings, Judge, Trust, too_few
from spectralbio.evaluation.outcomes import (
    DIRECTIONS,
    count_outcomes,
    damage,
    performance,
    with_outcome,
)
from spectralbio.evaluation.regions import INSIDE, OUTSIDE, Regions
from spectralbio.stats.bootstrap import Estimate

_HOW = {
    Trust.NO: "is not clearly better than chance",
    Trust.WEAK: "is weak",
    Trust.LIKELY: "looks promising",
    Trust.YES: "does well",
}


@dataclass(frozen=True)
class Question:
    """What the score is judged against. `rivals` gives each other predictor's column."""

    file: str
    column: str
    binary: bool
    higher_is: str | None
    rivals: Mapping[str, str]
    settings: Statistics

    @property
    def source(self) -> str:
        return f"column {self.column!r} of {self.file}"


@dataclass(frozen=True)
class ProteinEvaluation:
    """Without enough data there are no findings, and `verdict` says why."""

    counts: dict[str, int]
    in_training_set: bool
    verdict: str
    caution: str | None = None
    findings: Findings | None = None


def evaluate_protein(
    name: str, rows: pl.DataFrame, regions: Regions, question: Question, *, trained_on: bool
) -> ProteinEvaluation:
    """`rows` has a row per substitution: variant, position, outcome, score and the rivals."""
    binary, settings = question.binary, question.settings
    known, counts = with_outcome(rows), count_outcomes(rows, binary)
    protein = f"{name}, which was {'' if trained_on else 'not '}in our training set"
    if reason := too_few(known, binary):
        verdict = f"No verdict for {protein}: in {question.source}, {reason}."
        return ProteinEvaluation(counts, trained_on, verdict)

    higher_is = "damaging" if binary else question.higher_is
    if not higher_is:
        trend = performance(known, damage(known, binary, None), settings)
        if not (higher_is := DIRECTIONS.get(trend.sign)):
            verdict = (
                f"On {protein}, the score does not clearly follow {question.source} in either "
                f"direction: {_figure('Spearman', trend, settings)}."
            )
            advice = "Do not trust the score on this assay. For the details, give --higher-is."
            return ProteinEvaluation(counts, trained_on, verdict, advice)

    found = Judge(binary, higher_is, settings).findings(rows, regions, question.rivals)
    task = (
        f"separating the {counts['pathogenic']:,} pathogenic from the {counts['benign']:,} benign "
        "variants"
        if binary
        else f"following the {known.height:,} measurements"
    )
    verdict = (
        f"On {protein}, the score {_HOW[found.trust]} at {task} in {question.source}: "
        f"{_figure(found.metric, found.score, settings)}."
    )
    return ProteinEvaluation(counts, trained_on, verdict, _caution(found), found)


def _figure(metric: str, estimate: Estimate, settings: Statistics) -> str:
    return (
        f"{metric} {estimate.value:.3f} ({settings.confidence:.0%} interval {estimate.low:.3f} to "
        f"{estimate.high:.3f})"
    )


def _caution(found: Findings) -> str | None:
    def place(name: str) -> str:
        if found.regions_from == "scores":
            return f"in the {name} stretches"
        return {OUTSIDE: OUTSIDE, INSIDE: "in the domains taken together"}.get(name, f"in {name}")

    def places(trust: Trust) -> str:
        return " and ".join(
            place(one.name) + (f" ({found.metric} {one.score.value:.3f})" if one.score else "")
            for one in found.regions
            if one.trust == trust and one.counts["scored"]
        )

    openings = {
        Trust.NO: "Do not trust the score",
        Trust.WEAK: "The score is weak",
        Trust.UNKNOWN: "There are too few data to judge the score",
    }
    said = [
        f"{opening} {where}." for trust, opening in openings.items() if (where := places(trust))
    ]
    return " ".join(said) or None
