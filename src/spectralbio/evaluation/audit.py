"""Does covariance help on a user's protein? The paper's tests, against two baselines."""

from dataclasses import dataclass

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.evaluation.columns import BASELINES
from spectralbio.evaluation.outcomes import (
    DIRECTIONS,
    Discordant,
    by_residue,
    count_outcomes,
    damage,
    discordant,
    performance,
    shortage,
    with_outcome,
)
from spectralbio.stats.blend import Scores, min_max, mix, values
from spectralbio.stats.bootstrap import Bootstrap, Estimate
from spectralbio.stats.nested import (
    AlphaSweep,
    Nested,
    meets_promotion_rule,
    nested_cv,
    sweep_alpha,
)
from spectralbio.stats.outcome import roc_curve
from spectralbio.stats.permutation import Null, alignment_nulls

DEFAULT_SCORE = "default_score"  # a column of the rows, where the model has a calibrated score
_SCORES = ("score", "ll_proper", "frob_dist", "pair", "blend")
_EFFECTS = {"positive": "improves", "negative": "worsens", "ambiguous": "does not clearly change"}


@dataclass(frozen=True)
class BaselineTest:
    gain: Estimate  # resampling residues: the verdict rests on this one
    gain_by_variant: Estimate  # resampling variants, as the paper and its promotion rule do
    null: Null
    alpha_sweep: AlphaSweep
    nested: Nested
    meets_promotion_rule: bool


@dataclass(frozen=True)
class Findings:
    metric: str
    higher_is: str
    scores: dict[str, Estimate]
    baselines: dict[str, BaselineTest]
    discordant: list[Discordant]
    roc: dict[str, list[tuple[float, float]]]
    default_score: Estimate | None = None


@dataclass(frozen=True)
class ProteinAudit:
    """Without enough data there is no verdict and no findings, and `note` says why."""

    counts: dict[str, int]
    verdict: str | None = None
    note: str | None = None
    findings: Findings | None = None


def add_blends(rows: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Scale on the rows with an outcome, so that unlabelled ones cannot move the audit."""
    known = rows.drop_nulls("outcome")
    fitted = known if known.height > 1 else rows

    def scaled(column: str) -> Scores:
        return min_max(values(rows, column), values(fitted, column))

    blends = {
        blend: mix(scaled("frob_dist"), scaled(base), alpha) for base, blend in BASELINES.values()
    }
    return rows.hstack(pl.DataFrame(blends).select(pl.when(rows.height > 1).then(pl.all())))


def audit_protein(
    name: str,
    rows: pl.DataFrame,
    *,
    binary: bool,
    higher_is: str | None,
    alpha: float,
    settings: Statistics,
) -> ProteinAudit:
    """`rows` has a row per substitution: variant, position, outcome, the features and blends."""
    known, counts = with_outcome(rows), count_outcomes(rows, binary)
    if reason := shortage(known, binary, "an audit"):
        return ProteinAudit(counts, note=f"No verdict for {name}: {reason}.")
    if not binary and not higher_is:
        higher_is = DIRECTIONS.get(performance(known, damage(known, binary, None), settings).sign)
        if not higher_is:
            advice = "likelihood does not show which way the measurements run; give --higher-is"
            return ProteinAudit(counts, note=f"No verdict for {name}: {advice}.")

    scores = {column: values(known, column) for column in _SCORES}
    outcome = damage(known, binary, higher_is)
    by_site = by_residue(known, outcome, scores, settings)
    by_variant = Bootstrap(outcome, scores, settings)

    def test(base: str, blend: str) -> BaselineTest:
        parts = scores["frob_dist"], scores[base]
        comparison = by_variant.compare(blend, base)
        nested = nested_cv(outcome, *parts, alpha, settings)
        nulls = alignment_nulls(outcome, min_max(parts[0]), min_max(parts[1]), alpha, settings)
        return BaselineTest(
            gain=by_site.compare(blend, base).gain,
            gain_by_variant=comparison.gain,
            null=nulls.covariance,
            alpha_sweep=sweep_alpha(outcome, *parts, settings),
            nested=nested,
            meets_promotion_rule=meets_promotion_rule(comparison, nested),
        )

    findings = Findings(
        metric="AUC" if binary else "Spearman",
        higher_is="damaging" if binary else str(higher_is),
        scores={column: by_site.estimate(column) for column in scores},
        baselines={baseline: test(*columns) for baseline, columns in BASELINES.items()},
        discordant=discordant(known, outcome),
        roc={c: roc_curve(outcome, score) for c, score in scores.items()} if binary else {},
        default_score=performance(known, outcome, settings, DEFAULT_SCORE)
        if DEFAULT_SCORE in known.columns
        else None,
    )
    return ProteinAudit(counts, verdict=_verdict(name, findings), findings=findings)


def _verdict(name: str, findings: Findings) -> str:
    def clause(baseline: str) -> str:
        gain = findings.baselines[baseline].gain
        return (
            f"{_EFFECTS[gain.sign]} {baseline.replace('_', '-')} likelihood "
            f"({findings.metric} {gain.value:+.3f}, interval {gain.low:+.3f} to {gain.high:+.3f})"
        )

    return f"On {name}, adding covariance {clause('window')} and {clause('long_context')}."
