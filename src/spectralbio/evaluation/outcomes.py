"""What `evaluate` and `audit` both ask of one protein's labels or measurements.

A table here has a row per substitution: variant, position, outcome and score.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.stats import rankdata

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, values
from spectralbio.stats.bootstrap import Bootstrap, Estimate
from spectralbio.stats.outcome import Outcome

FEWEST_PER_CLASS = 10
FEWEST_MEASUREMENTS = 30
FEWEST_SITES = 5
DIRECTIONS = {"positive": "damaging", "negative": "fit"}
_DISCORDANT_SHOWN = 5


@dataclass(frozen=True)
class Discordant:
    variant: str
    outcome: float
    score: float
    percentile: float


def with_outcome(rows: pl.DataFrame) -> pl.DataFrame:
    """In an order of their own, so that the file's order cannot move an interval."""
    return rows.drop_nulls("outcome").sort("position", "variant")


def count_outcomes(rows: pl.DataFrame, binary: bool) -> dict[str, int]:
    known = rows.drop_nulls("outcome")
    counts = {"scored": rows.height, "with_outcome": known.height}
    counts["residues"] = known["position"].n_unique()
    if binary:
        counts["pathogenic"] = int(known["outcome"].sum())
        counts["benign"] = known.height - counts["pathogenic"]
    return counts


def shortage(
    known: pl.DataFrame, binary: bool, task: str, per_class: int = FEWEST_PER_CLASS
) -> str | None:
    """Why these outcomes are not enough for `task`, if they are not."""
    if binary:
        groups = [known.filter(outcome=label) for label in (1, 0)]
        found = f"too few labels ({groups[0].height} pathogenic, {groups[1].height} benign)"
        fewest, each = per_class, " of each"
    else:
        groups, found = [known], f"too few measurements ({known.height})"
        fewest, each = FEWEST_MEASUREMENTS, ""
    if any(g.height < fewest or g["position"].n_unique() < FEWEST_SITES for g in groups):
        found += f" at {known['position'].n_unique()} residues"
        return f"{found}; {task} needs {fewest}{each}, at {FEWEST_SITES} or more residues"
    return "the measurements are all equal" if known["outcome"].n_unique() == 1 else None


def damage(known: pl.DataFrame, binary: bool, higher_is: str | None) -> Outcome:
    """Labels were turned the right way round when they were read."""
    sign = -1 if higher_is == "fit" and not binary else 1
    return Outcome(sign * values(known, "outcome"), binary)


def by_residue(
    known: pl.DataFrame, outcome: Outcome, scores: dict[str, Scores], settings: Statistics
) -> Bootstrap:
    """Substitutions at one site are not independent, so they are redrawn together."""
    return Bootstrap(outcome, scores, settings, known["position"].to_numpy())


def performance(
    known: pl.DataFrame, outcome: Outcome, settings: Statistics, column: str = "score"
) -> Estimate:
    return by_residue(known, outcome, {column: values(known, column)}, settings).estimate(column)


def percentile_ranks(scores: Scores) -> Scores:
    return np.asarray(100 * (rankdata(scores) - 0.5) / len(scores))


def extremes(gaps: Scores) -> list[int]:
    """The places of the most negative gaps, and then of the most positive."""
    order = np.argsort(gaps, kind="stable").tolist()
    return list(dict.fromkeys(order[:_DISCORDANT_SHOWN] + order[: -_DISCORDANT_SHOWN - 1 : -1]))


def discordant(known: pl.DataFrame, outcome: Outcome) -> list[Discordant]:
    """Those that score furthest below their outcome, and furthest above it."""
    score = values(known, "score")
    percentile = percentile_ranks(score)
    expected = outcome.values if outcome.binary else rankdata(outcome.values) / len(score)
    return [
        Discordant(known["variant"][i], known["outcome"][i], float(score[i]), float(percentile[i]))
        for i in extremes(percentile - 100 * expected)
    ]
