"""An in-frame indel's score, from those of the substitutions around it: it needs no more passes."""

from collections.abc import Mapping, Sequence
from os.path import commonprefix

import numpy as np
import polars as pl
from scipy.special import expit, logit

from spectralbio.constants import Combiner
from spectralbio.reference.alignment import GAP, Alignment
from spectralbio.scoring.calibrated.combiner import Level, combine, levels_of, predict
from spectralbio.scoring.calibrated.tables import Features, Table, residue_codes
from spectralbio.variants import RESIDUES, Edit

_REACH = 15  # residues on each side
_PROLINE = RESIDUES.index("P")


def sites_around(indel: Edit, sequence: str) -> list[int]:
    first, last = max(1, indel.start - _REACH), min(len(sequence), indel.end + _REACH)
    return [site for site in range(first, last + 1) if sequence[site - 1] in RESIDUES]


class Surroundings:
    """What is known of a protein's sites. No mammals are used, since none were trained with."""

    def __init__(
        self,
        sequence: str,
        substitutions: Sequence[Edit],
        features: Features,
        combiners: Mapping[str, Combiner],
        homologs: Alignment | None,
    ) -> None:
        levels = levels_of(features, Level.SWISSPROT if homologs else Level.SEQUENCE)
        self.level, self._sequence = Level(levels[0]), sequence
        self._gaps = homologs.rows == GAP if homologs and self.level.groups else None
        self._log_odds: Table = np.full((len(sequence), len(RESIDUES)), np.nan)
        sites = [edit.start - 1 for edit in substitutions]
        scores = combine(features, substitutions, levels, combiners)
        self._log_odds[sites, residue_codes(substitutions)[1]] = logit(scores)

    def terms(self, indel: Edit) -> dict[str, float]:
        sequence = self._sequence
        start, old, new, _ = indel.trimmed()
        sites = np.array(sites_around(indel, sequence))
        # An insertion lies between two residues, which are then the nearest.
        distance = np.maximum(start - sites, sites - (start + len(old) - 1)).clip(0)
        distance -= distance.min()
        table = self._log_odds[sites - 1]
        means = np.nanmean(table, 1)
        return {
            "site": means[distance == 0].mean(),
            "near": np.average(means, weights=np.exp(-0.5 * (distance / 3) ** 2)),
            "removed": np.log1p(len(old)),
            "added": np.log1p(len(new)),
            "repeat": np.log1p(slack(indel, sequence)),
        }

    def judge(self, indels: Sequence[Edit], combiners: Mapping[str, Combiner]) -> pl.DataFrame:
        terms = pl.DataFrame([self.terms(indel) for indel in indels])
        columns = {column.name: column.to_numpy() for column in terms}
        return pl.DataFrame(
            {
                "score": predict(combiners[self.level], columns),
                "evidence": self.level.value,
                "reason": list(map(self._reason, indels, expit(columns["site"]), strict=True)),
            }
        )

    def _reason(self, indel: Edit, site_score: float) -> str:
        _, old, new, _ = indel.trimmed()
        does = [f"{verb} {len(own)}" for verb, own in (("removes", old), ("adds", new)) if own]
        unit = "residue" + "s" * (len(new or old) > 1)
        repeat = " in a repeat" * (slack(indel, self._sequence) > len(new))
        return (
            f"{indel} {' and '.join(does)} {unit}{repeat}; "
            f"substitutions there typically score {site_score:.2f}"
        )


def slack(indel: Edit, sequence: str) -> int:
    """How many residues further left the same indel could be written."""
    start, old, new, _ = indel.trimmed()
    if old and new:
        return 0
    before = sequence[: start - 1]
    return len(commonprefix([before[::-1], (before + old + new)[::-1]]))  # noqa: RUF071
