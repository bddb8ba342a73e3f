"""The `calibrated` protocol: one ESM2 pass and the reference's homologs, through the combiner."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from spectralbio.constants import Combiner, Likelihood, Trained, default_score
from spectralbio.features.likelihood import Probe, Reading
from spectralbio.features.model import Model
from spectralbio.reference.local.folder import Reference
from spectralbio.reference.swissprot import SEARCH_VERSION
from spectralbio.scoring.calibrated.acmg import points_of, with_wording
from spectralbio.scoring.calibrated.combiner import combine, levels_of
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.indels import Surroundings, sites_around
from spectralbio.scoring.calibrated.language import Passes, language_features, plan_passes
from spectralbio.scoring.calibrated.multiple import judge_multiple
from spectralbio.scoring.calibrated.reasons import reasons
from spectralbio.scoring.calibrated.tables import Features, picked
from spectralbio.scoring.percentiles import PERCENTILE_COLUMNS, percentiles
from spectralbio.scoring.protocols import LikelihoodProtocol, Work, with_likelihood_score
from spectralbio.variants import Edit, Form, saturate

_LIKELIHOODS = ("ll_unmasked", "ll_site", "ll_peers")


class _Planned(NamedTuple):
    sequence: str
    edits: Sequence[Edit]
    substitutions: list[Edit]
    passes: Passes


def substitutions_behind(edits: Sequence[Edit], sequence: str) -> list[Edit]:
    """Those that the edits' scores come from. The missense edits are first, in their order."""
    missense, parts, sites = list[Edit](), list[Edit](), set[int]()
    for edit in edits:
        if (form := edit.form) is Form.MISSENSE:
            missense.append(edit)
        elif form is Form.INDEL:
            sites.update(sites_around(edit, sequence))
        else:
            parts += edit.parts
    return list(dict.fromkeys([*missense, *parts, *saturate(sequence, sorted(sites))]))


@dataclass(frozen=True, repr=False)
class CalibratedProtocol:
    """A score depends on the protein, the change and the reference alone."""

    model: str
    constants: Likelihood
    trained: Trained
    indels: Mapping[str, Combiner]
    reference: Reference
    name = "calibrated"
    columns = (
        "score",
        "kind",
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
    scores_every_form: ClassVar[bool] = True
    min_substitutions: ClassVar[int] = 1
    sites_per_part: ClassVar[int] = LikelihoodProtocol.sites_per_part

    def __repr__(self) -> str:
        """Names stored parts, so it holds all that a score depends on."""
        trained = hashlib.sha256(f"{self.trained!r} {self.indels!r}".encode()).hexdigest()
        return f"{self.name} {self.constants!r} {trained} {self.reference.label} {SEARCH_VERSION}"

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.trained.probe)

    def jobs(self, work: Work) -> list[Reading]:
        return [reading for one in self._planned(work) for _, reading in one.passes]

    def _planned(self, work: Work) -> list[_Planned]:
        planned = []
        for protein, edits in work.items():
            needed = substitutions_behind(edits, protein.sequence)
            passes = plan_passes(protein.sequence, needed, self.constants, self._probe)
            planned.append(_Planned(protein.sequence, edits, needed, passes))
        return planned

    def features(self, work: Work, model: Model) -> pl.DataFrame:
        planned, frames = self._planned(work), []
        outputs = model.outputs(reading for one in planned for _, reading in one.passes)
        sources = self.reference.mammals, self.reference.swissprot
        with model.progress("homologs", len(work)) as advance:
            for one in planned:
                homologs = Homologs(*(s.alignment(one.sequence) if s else None for s in sources))
                found = language_features(one.sequence, one.substitutions, one.passes, outputs)
                found |= picked(homologs.tables(one.sequence), one.substitutions)
                frames.append(self._judge_every_form(one, found, homologs))
                advance(1)
        table = pl.concat(frames)
        likelihood = with_likelihood_score(table, self.constants)["score"].alias("likelihood")
        known = default_score().percentiles
        # A local copy of the hub's weights has the same scale.
        weights = self.trained.identities[0]
        return with_wording(
            table.with_columns(likelihood, *percentiles(likelihood, weights, known))
        ).select(self.columns)

    def _judge_every_form(self, one: _Planned, found: Features, homologs: Homologs) -> pl.DataFrame:
        """Only missense scores were calibrated as evidence, so only they get points."""
        missense, places = self._judge(found, one.substitutions), defaultdict(list)
        for place, edit in enumerate(one.edits):
            places[edit.form].append(place)
        tables = []
        for form, own in places.items():
            edits = [one.edits[place] for place in own]
            if form is Form.MISSENSE:
                table = missense.head(len(edits))
            elif form is Form.INDEL:
                table = Surroundings(
                    one.sequence,
                    one.substitutions,
                    found,
                    self.trained.combiners,
                    homologs.swissprot,
                ).judge(edits, self.indels)
            else:
                known = (missense[name].to_list() for name in ("score", "evidence"))
                table = judge_multiple(
                    edits, *(dict(zip(one.substitutions, v, strict=True)) for v in known)
                )
            tables.append(table.with_columns(kind=pl.lit(form.value), place=pl.Series(own)))
        return pl.concat([missense.clear(), *tables], how="diagonal").sort("place")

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
