"""Named protocols: each turns the substitutions of some proteins into a score and its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.likelihood import (
    UNMASKED,
    Reading,
    Tiling,
    blend_log_ratios,
    plan_readings,
)
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame
from spectralbio.features.windows import Span, Window
from spectralbio.params import Likelihood, Params, Score
from spectralbio.scoring.blend import Scores, layer_means, pair_score
from spectralbio.variants import RESIDUES, Protein, Substitution

# The distinct substitutions of each protein. A protocol returns a row for each, in this order.
Work = Mapping[Protein, Sequence[Substitution]]

DEFAULT_PROTOCOL = "likelihood"
LIKELIHOOD_COLUMNS = ("score", "ll_masked", "ll_unmasked", "ll_site", "ll_neighbours")
_SIGMAS_OF_REACH = 4


def paper_span(radius: int, *, frozen: bool = False) -> Span:
    """The authors' frozen TP53 benchmark stopped one residue short on the right."""
    return Span(radius, radius - 1 if frozen else radius)


@dataclass(frozen=True)
class PairProtocol:
    """Covariance and window likelihood, each min-max scaled over a protein's substitutions."""

    model: str
    span: Span
    weights: Score
    scores_start_loss = True
    min_substitutions = 2

    def jobs(self, work: Work) -> list[Window]:
        for protein in work:
            if len(protein.sequence) < 2:
                raise SpectralBioError(f"{protein.name} has one residue, and so no covariance")
        return [
            self.span.window(protein.sequence, change.position, change.mutant)
            for protein, changes in work.items()
            for change in changes
        ]

    def score(self, work: Work, model: Model) -> pl.DataFrame:
        features = layer_means(feature_frame(model, self.jobs(work)), self.weights.layers)
        ends = np.cumsum([len(changes) for changes in work.values()])[:-1]
        proteins = np.split(features.select("frob_dist", "ll_proper").to_numpy(), ends)
        scores = [pair_score(rows[:, 0], rows[:, 1], self.weights.alpha) for rows in proteins]
        return features.select(
            pl.Series("score", np.concatenate(scores)),
            "frob_dist",
            "trace_ratio",
            "sps_log",
            "ll_proper",
        )


@dataclass(frozen=True)
class LikelihoodProtocol:
    """Long-context likelihood. A score depends on the protein and the substitution alone."""

    model: str
    constants: Likelihood
    scores_start_loss = False
    min_substitutions = 1

    @property
    def _reach(self) -> int:
        return round(_SIGMAS_OF_REACH * self.constants.neighbour_sigma)

    def _plans(
        self, protein: Protein, changes: Sequence[Substitution]
    ) -> list[list[tuple[int, Reading]]]:
        """The masked passes and the unmasked ones that reach these sites and their neighbours."""
        sites = {change.position for change in changes}
        near = {site + step for site in sites for step in range(-self._reach, self._reach + 1)}
        tiling = Tiling(self.constants.tile, self.constants.overlap)
        strides = (self.constants.stride, UNMASKED)
        return [plan_readings(protein.sequence, near, tiling, stride) for stride in strides]

    def jobs(self, work: Work) -> list[Reading]:
        plans = (plan for item in work.items() for plan in self._plans(*item))
        return [reading for plan in plans for _, reading in plan]

    def score(self, work: Work, model: Model) -> pl.DataFrame:
        constants, log_probs = self.constants, model.log_probs(self.jobs(work))
        frames = []
        for protein, changes in work.items():
            masked, unmasked = (
                blend_log_ratios(protein.sequence, plan, log_probs.__getitem__)
                for plan in self._plans(protein, changes)
            )
            own = constants.masked_weight * masked + (1 - constants.masked_weight) * unmasked
            site_means = own.sum(1) / (len(RESIDUES) - 1)
            rows = np.array([change.position - 1 for change in changes])
            columns = np.array([RESIDUES.index(change.mutant) for change in changes])
            neighbours = _smooth(site_means, constants.neighbour_sigma, self._reach)[rows]
            score = own[rows, columns] + constants.neighbour_weight * neighbours
            parts = [
                score,
                masked[rows, columns],
                unmasked[rows, columns],
                site_means[rows],
                neighbours,
            ]
            frames.append(pl.DataFrame(parts, LIKELIHOOD_COLUMNS, orient="col"))
        return pl.concat(frames)


Protocol = PairProtocol | LikelihoodProtocol


def _smooth(values: Scores, sigma: float, reach: int) -> Scores:
    """A Gaussian-weighted mean of the values that are not NaN."""
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    total, weight = (
        np.convolve(signal, kernel)[reach : reach + len(values)]
        for signal in (np.nan_to_num(values), np.isfinite(values))
    )
    smoothed: Scores = total / np.where(weight > 0, weight, np.nan)
    return smoothed


def protocol_named(name: str, params: Params) -> Protocol:
    features = params.features
    protocols: dict[str, Protocol] = {
        "likelihood": LikelihoodProtocol(params.likelihood.model, params.likelihood),
        "paper": PairProtocol(features.model, paper_span(features.radius), params.score),
        "paper-frozen": PairProtocol(
            features.model, paper_span(features.radius, frozen=True), params.score
        ),
    }
    if name.lower() not in protocols:
        raise SpectralBioError(f"no protocol {name!r}: use one of {', '.join(protocols)}")
    return protocols[name.lower()]
