"""A protocol turns the substitutions of some proteins into a score and its parts. These need no
training."""

import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import ClassVar

import numpy as np
import polars as pl

from spectralbio.constants import Likelihood, Score, default_score, paper_constants
from spectralbio.errors import SpectralBioError
from spectralbio.features.jobs import Job
from spectralbio.features.likelihood import (
    UNMASKED,
    Reading,
    Tiling,
    blend_tiles,
    log_ratios,
    plan_readings,
)
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame, layer_means
from spectralbio.features.windows import Span, Window
from spectralbio.reference.fasta import MAX_RESIDUES
from spectralbio.scoring.percentiles import PERCENTILE_COLUMNS, percentiles
from spectralbio.stats.blend import pair_score
from spectralbio.variants import RESIDUES, Edit, Protein

# The distinct edits of each protein. A protocol returns a row for each, in this order.
Work = Mapping[Protein, Sequence[Edit]]


class Protocol(typing.Protocol):
    @property
    def name(self) -> str: ...

    @property
    def model(self) -> str:
        """The one that it uses unless told otherwise."""

    @property
    def columns(self) -> tuple[str, ...]: ...

    is_scaled: ClassVar[bool]  # whether a score depends on its protein's other rows
    scores_start_loss: ClassVar[bool]
    scores_every_form: ClassVar[bool]  # or missense changes alone
    min_substitutions: ClassVar[int]
    sites_per_part: ClassVar[int]

    def jobs(self, work: Work) -> Sequence[Job]: ...

    def features(self, work: Work, model: Model) -> pl.DataFrame:
        """All that can be known of a part of a protein."""

    def scaled(self, features: pl.DataFrame) -> pl.DataFrame:
        """A whole protein's features, with their score."""

    def score(self, work: Work, model: Model) -> pl.DataFrame: ...


def paper_span(radius: int, *, frozen: bool = False) -> Span:
    """The authors' frozen TP53 benchmark stopped one residue short on the right."""
    return Span(radius, radius - 1 if frozen else radius)


@dataclass(frozen=True)
class PairProtocol:
    """Covariance and window likelihood, each min-max scaled over a protein's substitutions."""

    name: str = field(repr=False)  # the rest names stored parts
    model: str
    span: Span
    weights: Score
    columns = ("score", "frob_dist", "trace_ratio", "sps_log", "ll_proper")
    is_scaled: ClassVar[bool] = True
    scores_start_loss: ClassVar[bool] = True
    scores_every_form: ClassVar[bool] = False
    min_substitutions: ClassVar[int] = 2
    sites_per_part: ClassVar[int] = 32

    def jobs(self, work: Work) -> list[Window]:
        for protein in work:
            if len(protein.sequence) < 2:
                raise SpectralBioError(f"{protein.name} has one residue, and so no covariance")
        return [
            self.span.window(protein.sequence, change.start, change.alternate)
            for protein, changes in work.items()
            for change in changes
        ]

    def features(self, work: Work, model: Model) -> pl.DataFrame:
        means = layer_means(feature_frame(model, self.jobs(work)), self.weights.layers)
        return means.select(self.columns[1:]).fill_nan(None)

    def scaled(self, features: pl.DataFrame) -> pl.DataFrame:
        """One protein's rows, with their score."""
        covariance, likelihood = features["frob_dist", "ll_proper"].to_numpy().T
        score = pl.Series("score", pair_score(covariance, likelihood, self.weights.alpha))
        rest = features.drop("score", strict=False)
        return rest.insert_column(rest.get_column_index("frob_dist"), score)

    def score(self, work: Work, model: Model) -> pl.DataFrame:
        features, sizes = self.features(work, model), [len(own) for own in work.values()]
        spans = zip(accumulate(sizes, initial=0), sizes, strict=False)
        return pl.concat(self.scaled(features.slice(*span)) for span in spans)


@dataclass(frozen=True)
class LikelihoodProtocol:
    """Long-context likelihood. A score depends on the protein and the substitution alone.

    With a `stride`, masked passes are added to the unmasked one.
    """

    name: str = field(repr=False)
    model: str
    constants: Likelihood
    stride: int = UNMASKED
    is_scaled: ClassVar[bool] = False
    scores_start_loss: ClassVar[bool] = False
    scores_every_form: ClassVar[bool] = False
    min_substitutions: ClassVar[int] = 1
    sites_per_part: ClassVar[int] = (
        MAX_RESIDUES + 1
    )  # sites share their tiles, so a protein stays whole

    @property
    def columns(self) -> tuple[str, ...]:
        own = ("ll_masked",) if self.stride else PERCENTILE_COLUMNS
        return ("score", *own, "ll_unmasked", "ll_site", "ll_peers")

    def _plans(self, work: Work) -> Iterator[list[list[tuple[int, Reading]]]]:
        """For each protein, its unmasked passes and then any masked ones."""
        tiling = Tiling(self.constants.tile, self.constants.overlap)
        for protein, changes in work.items():
            sites = {change.start for change in changes}
            plan = partial(plan_readings, protein.sequence, sites, tiling)
            unmasked = plan(UNMASKED, self.constants.peer_temperature)
            yield [unmasked, plan(self.stride)] if self.stride else [unmasked]

    def jobs(self, work: Work) -> list[Reading]:
        return [reading for plans in self._plans(work) for plan in plans for _, reading in plan]

    def likelihoods(self, work: Work, model: Model) -> pl.DataFrame:
        results, frames = model.outputs(self.jobs(work)), []
        for (protein, changes), plans in zip(work.items(), self._plans(work), strict=True):
            positions, wild_types, mutants, _ = zip(*changes, strict=True)
            picked = np.arange(len(changes)), [RESIDUES.index(mutant) for mutant in mutants]
            sites = np.array(positions) - 1
            blended = [blend_tiles(len(protein.sequence), plan, results) for plan in plans]
            ratios, *masked = (log_ratios(wild_types, one["log_probs"][sites]) for one in blended)
            columns = {"ll_masked": masked[0][picked]} if masked else {}
            columns |= {
                "ll_unmasked": ratios[picked],
                "ll_site": ratios.sum(1) / (len(RESIDUES) - 1),
                "ll_peers": blended[0]["peers"][sites, 0],
            }
            frames.append(pl.DataFrame(columns))
        return pl.concat(frames)

    def features(self, work: Work, model: Model) -> pl.DataFrame:
        table = with_likelihood_score(self.likelihoods(work, model), self.constants)
        ranks = (
            []
            if self.stride
            else percentiles(table["score"], model.checkpoint.identity, default_score().percentiles)
        )
        return table.with_columns(ranks).select(self.columns)

    def scaled(self, features: pl.DataFrame) -> pl.DataFrame:
        return features

    score = features


def with_likelihood_score(table: pl.DataFrame, constants: Likelihood) -> pl.DataFrame:
    own = pl.mean_horizontal(pl.col("^ll_(un)?masked$"))
    return table.with_columns(score=own + constants.peer_weight * pl.col("ll_peers"))


def zero_shot_protocols() -> dict[str, Protocol]:
    paper, ours = paper_constants(), default_score()
    model, radius, likelihood = paper.features.model, paper.features.radius, ours.likelihood
    every = (
        LikelihoodProtocol("likelihood", likelihood.model, likelihood),
        LikelihoodProtocol("masked", likelihood.model, likelihood, ours.masking_stride),
        PairProtocol("paper", model, paper_span(radius), paper.score),
        PairProtocol("paper-frozen", model, paper_span(radius, frozen=True), paper.score),
    )
    return {protocol.name: protocol for protocol in every}
