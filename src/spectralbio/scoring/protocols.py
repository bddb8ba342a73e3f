"""Named protocols: each turns the substitutions of some proteins into a score and its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.likelihood import UNMASKED, Tiling, blend_log_ratios, plan_readings
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame
from spectralbio.features.windows import Span
from spectralbio.params import Likelihood, Params, Score
from spectralbio.scoring.blend import Scores, layer_means, pair_score
from spectralbio.variants import RESIDUES, Protein, Substitution

# The distinct substitutions of each protein. A protocol returns a row for each, in this order.
Work = Mapping[Protein, Sequence[Substitution]]

DEFAULT_PROTOCOL = "likelihood"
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

    def score(self, work: Work, model: Model) -> pl.DataFrame:
        for protein in work:
            if len(protein.sequence) < 2:
                raise SpectralBioError(f"{protein.name} has one residue, and so no covariance")
        windows = [
            self.span.window(protein.sequence, change.position, change.mutant)
            for protein, changes in work.items()
            for change in changes
        ]
        features = layer_means(feature_frame(model, windows), self.weights.layers)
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

    def score(self, work: Work, model: Model) -> pl.DataFrame:
        constants = self.constants
        tiling = Tiling(constants.tile, constants.overlap)
        reach = round(_SIGMAS_OF_REACH * constants.neighbour_sigma)
        plans = {}
        for protein, changes in work.items():
            sites = {change.position for change in changes}
            near = {site + step for site in sites for step in range(-reach, reach + 1)}
            plans[protein] = [
                plan_readings(protein.sequence, near, tiling, stride)
                for stride in (constants.stride, UNMASKED)
            ]
        log_probs = model.log_probs(
            reading for both in plans.values() for plan in both for _, reading in plan
        )

        frames = []
        for protein, changes in work.items():
            masked, unmasked = (
                blend_log_ratios(protein.sequence, plan, log_probs.__getitem__)
                for plan in plans[protein]
            )
            own = constants.masked_weight * masked + (1 - constants.masked_weight) * unmasked
            site_means = own.sum(1) / (len(RESIDUES) - 1)
            rows = np.array([change.position - 1 for change in changes])
            columns = np.array([RESIDUES.index(change.mutant) for change in changes])
            neighbours = _smooth(site_means, constants.neighbour_sigma, reach)[rows]
            parts = {
                "score": own[rows, columns] + constants.neighbour_weight * neighbours,
                "ll_masked": masked[rows, columns],
                "ll_unmasked": unmasked[rows, columns],
                "ll_neighbours": neighbours,
            }
            frames.append(pl.DataFrame(parts))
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
