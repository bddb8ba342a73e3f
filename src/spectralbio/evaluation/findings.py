"""How well a score does on one protein: overall, by region, and beside other predictors."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from spectralbio.constants import Statistics
from spectralbio.evaluation.outcomes import (
    Discordant,
    by_residue,
    count_outcomes,
    damage,
    discordant,
    extremes,
    percentile_ranks,
    performance,
    shortage,
    with_outcome,
)
from spectralbio.evaluation.regions import Regions
from spectralbio.stats.blend import values
from spectralbio.stats.bootstrap import Estimate
from spectralbio.stats.outcome import roc_curve

FEWEST_FOR_A_FIGURE = 5  # of each class
CHANCE = {"AUC": 0.5, "Spearman": 0.0}
# What the lower end of an interval must reach for the score to hold, and a figure to promise that.
USEFUL, PROMISING = {"AUC": 0.7, "Spearman": 0.3}, {"AUC": 0.8, "Spearman": 0.4}


class Trust(StrEnum):
    """From worst to best."""

    NO = "do not trust"
    WEAK = "weak"
    UNKNOWN = "too few to tell"
    LIKELY = "promising"
    YES = "holds"


@dataclass(frozen=True)
class RegionFindings:
    name: str
    spans: list[tuple[int, int]]
    counts: dict[str, int]
    score: Estimate | None
    trust: Trust


@dataclass(frozen=True)
class Rival:
    """Both figures are on the rows that both predictors have."""

    column: str
    counts: dict[str, int]
    note: str | None = None
    higher_is: str | None = None
    ours: Estimate | None = None
    theirs: Estimate | None = None
    gain: Estimate | None = None


@dataclass(frozen=True)
class DiscordantSite:
    """Percentiles are of damage, among the protein's measured sites."""

    site: str
    measurements: int
    outcome: float
    score: float
    outcome_percentile: float
    score_percentile: float


@dataclass(frozen=True)
class Findings:
    metric: str
    higher_is: str
    score: Estimate
    trust: Trust
    regions_from: str
    regions: list[RegionFindings]
    compared: list[Rival]
    roc: list[tuple[float, float]]
    discordant: list[Discordant]
    discordant_sites: list[DiscordantSite]


@dataclass(frozen=True)
class Judge:
    binary: bool
    higher_is: str
    settings: Statistics

    @property
    def metric(self) -> str:
        return "AUC" if self.binary else "Spearman"

    def findings(self, rows: pl.DataFrame, regions: Regions, rivals: Mapping[str, str]) -> Findings:
        """`rivals` gives each other predictor's column in `rows`."""
        known = with_outcome(rows)
        outcome = damage(known, self.binary, self.higher_is)
        score, spans = performance(known, outcome, self.settings), regions.by_name()
        return Findings(
            metric=self.metric,
            higher_is=self.higher_is,
            score=score,
            trust=self._trust(known, score),
            regions_from=regions.source,
            regions=[
                self._region(name, spans.get(name, []), rows.filter(inside))
                for name, inside in regions.members(rows["position"]).items()
            ],
            compared=[self._rival(name, column, rows) for name, column in rivals.items()],
            roc=roc_curve(outcome, values(known, "score")) if self.binary else [],
            discordant=discordant(known, outcome),
            discordant_sites=[] if self.binary else self._discordant_sites(known),
        )

    def _trust(self, known: pl.DataFrame, score: Estimate) -> Trust:
        if score.low <= CHANCE[self.metric]:
            return Trust.NO
        # A handful of labels can be separated by luck, and their interval is then too narrow.
        if score.low >= USEFUL[self.metric] and not shortage(known, self.binary, "trust"):
            return Trust.YES
        return Trust.LIKELY if score.value >= PROMISING[self.metric] else Trust.WEAK

    def _region(
        self, name: str, spans: list[tuple[int, int]], rows: pl.DataFrame
    ) -> RegionFindings:
        known, counts = with_outcome(rows), count_outcomes(rows, self.binary)
        if too_few(known, self.binary):
            return RegionFindings(name, spans, counts, None, Trust.UNKNOWN)
        score = performance(known, damage(known, self.binary, self.higher_is), self.settings)
        return RegionFindings(name, spans, counts, score, self._trust(known, score))

    def _rival(self, name: str, column: str, rows: pl.DataFrame) -> Rival:
        shared = rows.drop_nulls(column)
        known, counts = with_outcome(shared), count_outcomes(shared, self.binary)
        if note := too_few(known, self.binary):
            return Rival(name, counts, note)
        outcome, theirs = damage(known, self.binary, self.higher_is), values(known, column)
        # Predictors run either way. Taking the way that suits theirs cannot flatter ours.
        is_reversed = outcome.value(theirs) < CHANCE[self.metric]
        scores = {"ours": values(known, "score"), "theirs": -theirs if is_reversed else theirs}
        paired = by_residue(known, outcome, scores, self.settings).compare("ours", "theirs")
        direction = "fit" if is_reversed else "damaging"
        return Rival(name, counts, None, direction, paired.candidate, paired.baseline, paired.gain)

    def _discordant_sites(self, known: pl.DataFrame) -> list[DiscordantSite]:
        sites = known.group_by("position", maintain_order=True).agg(
            pl.first("variant").str.extract(r"^(.\d+)"), pl.len(), pl.mean("outcome", "score")
        )
        measured = percentile_ranks(damage(sites, self.binary, self.higher_is).values)
        predicted = percentile_ranks(values(sites, "score"))
        rows = sites.drop("position").with_columns(a=measured, b=predicted)
        return [DiscordantSite(*rows.row(i)) for i in extremes(predicted - measured)]


def too_few(known: pl.DataFrame, binary: bool) -> str | None:
    return shortage(known, binary, "a figure", FEWEST_FOR_A_FIGURE)
