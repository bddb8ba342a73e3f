"""The `calibrated` protocol: one ESM2 pass and the reference's homologs, through the combiner."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from spectralbio.constants import Likelihood, Trained, default_score
from spectralbio.features.likelihood import Probe, Reading
from spectralbio.features.model import Model
from spectralbio.reference.local.folder import Reference
from spectralbio.reference.swissprot import SEARCH_VERSION
from spectralbio.scoring.calibrated.acmg import points_of, with_wording
from spectralbio.scoring.calibrated.combiner import combine, levels_of
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.language import language_features, plan_passes
from spectralbio.scoring.calibrated.reasons import reasons
from spectralbio.scoring.calibrated.tables import Features, picked
from spectralbio.scoring.percentiles import PERCENTILE_COLUMNS, percentiles
from spectralbio.scoring.protocols import LikelihoodProtocol, Work, with_likelihood_score
from spectralbio.variants import Edit

_LIKELIHOODS = ("ll_unmasked", "ll_site", "ll_peers")


@dataclass(frozen=True, repr=False)
class CalibratedProtocol:
    """A score depends on the protein, the substitution and the reference alone."""

    model: str
    constants: Likelihood
    trained: Trained
    reference: Reference
    name = "calibrated"
    columns = (
        "score",
        "acmg_points",
        "acmg",
        "evidence",
        "reason",
        "likelihood",
        *PERCENTILE_COLUMNS,
        *_LIKELIHOODS,
    )
    is_scaled: ClassVar[bool] = False
    scores_start_loss: ClassVar[bool] = False
    min_substitutions: ClassVar[int] = 1
    sites_per_part: ClassVar[int] = LikelihoodProtocol.sites_per_part

    def __repr__(self) -> str:
        """Names stored parts, so it holds all that a score depends on."""
        trained = hashlib.sha256(self.trained.model_dump_json().encode()).hexdigest()
        return f"{self.name} {self.constants!r} {trained} {self.reference.label} {SEARCH_VERSION}"

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.trained.probe)

    def jobs(self, work: Work) -> list[Reading]:
        return [reading for passes in self._passes(work) for _, reading in passes]

    def _passes(self, work: Work) -> list[list[tuple[int, Reading]]]:
        return [
            plan_passes(p.sequence, edits, self.constants, self._probe) for p, edits in work.items()
        ]

    def features(self, work: Work, model: Model) -> pl.DataFrame:
        planned, frames = self._passes(work), []
        outputs = model.outputs(reading for passes in planned for _, reading in passes)
        sources = self.reference.mammals, self.reference.swissprot
        with model.progress("homologs", len(work)) as advance:
            for (protein, edits), passes in zip(work.items(), planned, strict=True):
                homologs = Homologs(
                    *(one.alignment(protein.sequence) if one else None for one in sources)
                )
                found = language_features(protein.sequence, edits, passes, outputs)
                frames.append(
                    self._judge(found | picked(homologs.tables(protein.sequence), edits), edits)
                )
                advance(1)
        table = pl.concat(frames)
        likelihood = with_likelihood_score(table, self.constants)["score"].alias("likelihood")
        known = default_score().percentiles
        # A local copy of the hub's weights has the same scale.
        weights = self.trained.identities[0]
        return with_wording(
            table.with_columns(likelihood, *percentiles(likelihood, weights, known))
        ).select(self.columns)

    def _judge(self, features: Features, edits: Sequence[Edit]) -> pl.DataFrame:
        levels, combiners = levels_of(features), self.trained.combiners
        scores, points = combine(features, edits, levels, combiners), np.zeros(len(edits), int)
        for level in np.unique(levels):
            points[levels == level] = points_of(
                scores[levels == level], combiners[level].thresholds
            )
        own = {
            "score": scores,
            "acmg_points": points,
            "evidence": levels.tolist(),
            "reason": reasons(features, edits),
        }
        return pl.DataFrame(own | {name: features[name] for name in _LIKELIHOODS})

    def scaled(self, features: pl.DataFrame) -> pl.DataFrame:
        return features

    score = features
