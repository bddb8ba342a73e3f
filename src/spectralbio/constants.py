"""The types of the constants that the tool and the study share, and the packaged values."""

import hashlib
from functools import cache
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from spectralbio.files import PACKAGE_DATA

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Folds = Annotated[int, Field(ge=2)]
LayerSet = Annotated[str, Field(pattern=r"^(all|top_half|last[1-9]\d*)$")]
_STRETCH = 40


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Covariance(Section):
    model: str
    radius: Annotated[int, Field(ge=2, le=510)]
    precision: Literal["exact"]


class Score(Section):
    alpha: Share
    layers: LayerSet
    triple: dict[Literal["ll_crude", "ll_proper", "trace_ratio", "frob_dist", "sps_log"], Share]


class Likelihood(Section):
    model: str
    tile: Annotated[int, Field(ge=2, le=1022)]
    overlap: Count
    peer_temperature: Annotated[float, Field(ge=0.001)]
    peer_weight: Annotated[float, Field(ge=0)]

    @model_validator(mode="after")
    def _tiles_advance(self) -> Self:
        if self.overlap >= self.tile:
            raise ValueError("overlap must be smaller than tile")
        return self


class Statistics(Section):
    seed: Count
    resamples: Annotated[int, Field(ge=20)]
    permutations: PositiveInt
    confidence: Annotated[float, Field(gt=0, lt=1)]
    alpha_step: Annotated[float, Field(gt=0, le=1)]
    repeats: PositiveInt
    outer_folds: Folds
    inner_folds: Folds


class Cohort(Section):
    min_stars: Annotated[int, Field(ge=0, le=4)]
    start_loss: bool
    count_stop_gains: bool


class PaperConstants(BaseModel, frozen=True):
    """The sections of the paper's constants that the commands use."""

    features: Covariance
    score: Score
    statistics: Statistics


class Percentiles(Section):
    """The tune genes' `likelihood` scores at each percent, under these weights."""

    weights: str
    benign: tuple[float, ...]
    pathogenic: tuple[float, ...]


class Combiner(Section):
    """A logistic regression, and the scores from which it earns each number of ACMG points."""

    intercept: float
    weights: dict[str, float]
    thresholds: dict[int, float] = {}


class Trained(Section):
    """The calibrated score for one model: a combiner for each level of evidence."""

    identities: tuple[str, ...]  # of the weights, on the hub and as a local copy
    probe: list[list[float]]
    combiners: dict[str, Combiner]
    test_auc: dict[str, float] = {}  # with each level of evidence


class DefaultScore(Section):
    """All that the long-context protocols need. The `default_score` stage writes it."""

    likelihood: Likelihood
    masking_stride: int
    percentiles: Percentiles
    trained: dict[str, Trained] = {}
    training_genes: dict[str, str] = {}  # each symbol, and the fingerprint of its protein
    indels: dict[str, Combiner] = {}  # for each level of evidence, with any of the models
    indel_proteins: tuple[str, ...] = ()  # the fingerprint of a stretch of each that trained them

    def was_trained_on(self, gene: str, sequence: str) -> bool:
        known = self.training_genes
        return gene.upper() in known or fingerprint(sequence) in known.values()

    def indels_were_trained_on(self, sequence: str) -> bool:
        return not set(map(fingerprint, stretches_of(sequence))).isdisjoint(self.indel_proteins)


def stretches_of(sequence: str) -> list[str]:
    """Each is long enough to tell a protein in any of its isoforms or fragments."""
    return [sequence[at : at + _STRETCH] for at in range(len(sequence) - _STRETCH + 1)]


def fingerprint(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:12]


def paper_values() -> dict[str, Any]:
    """Every constant of the paper's method, as `params.yaml` names them. The file never changes."""
    return dict(yaml.safe_load((PACKAGE_DATA / "paper.yaml").read_bytes()))


@cache
def paper_constants() -> PaperConstants:
    return PaperConstants.model_validate(paper_values())


@cache
def default_score() -> DefaultScore:
    return DefaultScore.model_validate_json((PACKAGE_DATA / "default_score.json").read_bytes())
