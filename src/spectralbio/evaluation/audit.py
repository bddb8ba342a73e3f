"""Does covariance help on a user's protein? The paper's tests, against two baselines."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.stats import rankdata

from spectralbio.constants import Statistics
from spectralbio.evaluation.columns import BASELINES
from spectralbio.stats.blend import Scores, min_max, mix, values
from spectralbio.stats.bootstrap import Bootstrap, Estimate
from spectralbio.stats.nested import (
    AlphaSweep,
    Nested,
    meets_promotion_rule,
    nested_cv,
    sweep_alpha,
)
from spectralbio.stats.outcome import Outcome, roc_curve
from spectralbio.stats.permutation import Null, alignment_nulls

FEWEST_PER_CLASS = 10
FEWEST_MEASUREMENTS = 30
FEWEST_SITES = 5
_DISCORDANT_SHOWN = 5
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
class Discordant:
    variant: str
    outcome: float
    score: float
    percentile: float


@dataclass(frozen=True)
class Findings:
    metric: str
    higher_is: str
    scores: dict[str, Estimate]
    baselines: dict[str, BaselineTest]
    discordant: list[Discordant]
    roc: dict[str, list[tuple[float, float]]]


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
    known = rows.drop_nulls("outcome").sort("position", "variant")
    counts = {"scored": rows.height, "with_outcome": known.height}
    counts["residues"] = known["position"].n_unique()
    if binary:
        counts["pathogenic"] = int(known["outcome"].sum())
        counts["benign"] = known.height - counts["pathogenic"]
    if shortage := _shortage(known, binary):
        return ProteinAudit(counts, note=f"No verdict for {name}: {shortage}.")

    scores = {column: values(known, column) for column in _SCORES}
    outcome, sites = Outcome(values(known, "outcome"), binary), known["position"].to_numpy()
    if not binary:
        if not higher_is:
            trend = Bootstrap(outcome, {"score": scores["score"]}, settings, sites).estimate(
                "score"
            )
            higher_is = {"positive": "damaging", "negative": "fit"}.get(trend.sign)
        if not higher_is:
            advice = "likelihood does not show which way the measurements run; give --higher-is"
            return ProteinAudit(counts, note=f"No verdict for {name}: {advice}.")
        outcome = Outcome(outcome.values * (1 if higher_is == "damaging" else -1), binary)

    by_residue = Bootstrap(outcome, scores, settings, sites)
    by_variant = Bootstrap(outcome, scores, settings)

    def test(base: str, blend: str) -> BaselineTest:
        parts = scores["frob_dist"], scores[base]
        comparison = by_variant.compare(blend, base)
        nested = nested_cv(outcome, *parts, alpha, settings)
        nulls = alignment_nulls(outcome, min_max(parts[0]), min_max(parts[1]), alpha, settings)
        return BaselineTest(
            gain=by_residue.compare(blend, base).gain,
            gain_by_variant=comparison.gain,
            null=nulls.covariance,
            alpha_sweep=sweep_alpha(outcome, *parts, settings),
            nested=nested,
            meets_promotion_rule=meets_promotion_rule(comparison, nested),
        )

    findings = Findings(
        metric="AUC" if binary else "Spearman",
        higher_is="damaging" if binary else str(higher_is),
        scores={column: by_residue.estimate(column) for column in scores},
        baselines={baseline: test(*columns) for baseline, columns in BASELINES.items()},
        discordant=_discordant(known, outcome, scores["score"]),
        roc={c: roc_curve(outcome, score) for c, score in scores.items()} if binary else {},
    )
    return ProteinAudit(counts, verdict=_verdict(name, findings), findings=findings)


def _shortage(known: pl.DataFrame, binary: bool) -> str | None:
    if binary:
        groups = [known.filter(outcome=label) for label in (1, 0)]
        found = f"too few labels ({groups[0].height} pathogenic, {groups[1].height} benign)"
        fewest, each = FEWEST_PER_CLASS, " of each"
    else:
        groups, found = [known], f"too few measurements ({known.height})"
        fewest, each = FEWEST_MEASUREMENTS, ""
    if any(g.height < fewest or g["position"].n_unique() < FEWEST_SITES for g in groups):
        found += f" at {known['position'].n_unique()} residues"
        return f"{found}; an audit needs {fewest}{each}, at {FEWEST_SITES} or more residues"
    return "the measurements are all equal" if known["outcome"].n_unique() == 1 else None


def _discordant(known: pl.DataFrame, outcome: Outcome, score: Scores) -> list[Discordant]:
    """Those that score furthest above their outcome, and furthest below it."""
    percentile = 100 * (rankdata(score) - 0.5) / len(score)
    damage = outcome.values if outcome.binary else rankdata(outcome.values) / len(score)
    order = np.argsort(percentile - 100 * damage, kind="stable").tolist()
    return [
        Discordant(known["variant"][i], known["outcome"][i], float(score[i]), float(percentile[i]))
        for i in order[:_DISCORDANT_SHOWN] + order[: -_DISCORDANT_SHOWN - 1 : -1]
    ]


def _verdict(name: str, findings: Findings) -> str:
    def clause(baseline: str) -> str:
        gain = findings.baselines[baseline].gain
        return (
            f"{_EFFECTS[gain.sign]} {baseline.replace('_', '-')} likelihood "
            f"({findings.metric} {gain.value:+.3f}, interval {gain.low:+.3f} to {gain.high:+.3f})"
        )

    return f"On {name}, adding covariance {clause('window')} and {clause('long_context')}."
