"""An in-frame indel's score, from those of the substitutions around it: it needs no more passes."""

from collections.abc import Mapping, Sequence
from os.path import commonprefix

import numpy as np
import polars as pl

from spectralbio.constants import Combiner
from spectralbio.reference.alignment import GAP, Alignment, Letters, letters_of
from spectralbio.scoring.calibrated.chemistry import HYDROPATHY, NO_RESIDUE, codes_of
from spectralbio.scoring.calibrated.combiner import Level, combine, levels_of, logistic, predict
from spectralbio.scoring.calibrated.tables import Features, Table, residue_codes
from spectralbio.variants import RESIDUES, Edit

_REACH = 15  # residues on each side
_SHIFTED = 6  # residues that must move over, on one side or the other
_UNCHANGED = -5.0  # the log odds of putting a residue in the place of its like
_COMPLEXITY_REACH = 25
_LOW_COMPLEXITY = 0.75  # only for the wording of a reason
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
        self._codes = codes_of(letters_of(sequence))
        self._covered = homologs.rows != GAP if homologs and self.level.groups else None
        self._log_odds: Table = np.full((len(sequence), NO_RESIDUE + 1), np.nan)
        sites = [edit.start - 1 for edit in substitutions]
        scores = combine(features, substitutions, levels, combiners)
        self._log_odds[sites, residue_codes(substitutions)[1]] = np.log(scores / (1 - scores))

    def terms(self, indel: Edit) -> dict[str, float]:
        sequence = self._sequence
        start, old, new, _ = indel.trimmed()
        first, after = start - 1, start - 1 + len(old)
        sites = np.array(sites_around(indel, sequence)) - 1
        # An insertion lies between two residues, which are then the nearest.
        distance = np.maximum(first - sites, sites - after + 1).clip(0)
        distance -= distance.min()

        def near(values: Table, width: float) -> float:
            return float(np.average(values, weights=np.exp(-0.5 * (distance / width) ** 2)))

        table = self._log_odds[sites]
        means = np.nanmean(table, 1)
        region = self._codes[max(0, first - _COMPLEXITY_REACH) : after + _COMPLEXITY_REACH]
        terms = {
            "site": near(means, 1.5),
            "proline": near(np.nan_to_num(table[:, _PROLINE] - means), 4),
            "shifting": self._shifting(first, after, new),
            "complexity": _complexity(region),
            "hydropathy": near(HYDROPATHY[self._codes[sites]], 3),
            "cysteine": float("C" in old + new),
            "removed": np.log1p(len(old)),
            "added": np.log1p(len(new)),
            "insertion": float(not old),
            "repeat": np.log1p(slack(indel, sequence)),
        }
        if self._covered is not None:
            covered = self._covered[:, sites]
            terms["depth"] = near(np.log1p(covered.sum(0)), 3)
            terms["gaps"] = near(1 - covered.mean(0), 2)
        return terms

    def _shifting(self, first: int, after: int, new: str) -> float:
        """If one side stays put, the other's residues land on sites that were not theirs. This is
        the mean log odds of those substitutions, for the side that they cost less."""
        own = self._codes
        mutant = np.concatenate([own[:first], codes_of(letters_of(new)), own[after:]])
        costs = []
        for begin, offset in ((first, 0), (after - _SHIFTED, len(mutant) - len(own))):
            sites = np.arange(max(begin, 0, -offset), begin + _SHIFTED)
            sites = sites[sites < min(len(own), len(mutant) - offset)]
            landed = mutant[sites + offset]
            odds = np.where(landed == own[sites], _UNCHANGED, self._log_odds[sites, landed])
            known = odds[~np.isnan(odds)]
            costs.append(float(known.mean()) if len(known) else _UNCHANGED)
        return min(costs)

    def judge(self, indels: Sequence[Edit], combiners: Mapping[str, Combiner]) -> pl.DataFrame:
        terms = [self.terms(indel) for indel in indels]
        columns = {column.name: column.to_numpy() for column in pl.DataFrame(terms)}
        return pl.DataFrame(
            {
                "score": predict(combiners[self.level], columns),
                "evidence": self.level.value,
                "reason": list(map(self._reason, indels, terms, strict=True)),
            }
        )

    def _reason(self, indel: Edit, terms: Mapping[str, float]) -> str:
        _, old, new, _ = indel.trimmed()
        does = [f"{verb} {len(own)}" for verb, own in (("removes", old), ("adds", new)) if own]
        unit = "residue" + "s" * (len(new or old) > 1)
        where = " in a repeat" * (slack(indel, self._sequence) >= len(old) + 2 * len(new))
        where += " in a low-complexity region" * (terms["complexity"] < _LOW_COMPLEXITY)
        return (
            f"{indel} {' and '.join(does)} {unit}{where}; "
            f"substitutions there typically score {logistic(terms['site']):.2f}, "
            f"and moving the neighbours over {logistic(terms['shifting']):.2f}"
        )


def _complexity(codes: Letters) -> float:
    """The entropy of a stretch's composition, as a share of the most that it could have."""
    kinds = np.clip(len(codes), 2, len(RESIDUES))
    shares = np.unique_counts(codes).counts / len(codes)
    return float(shares @ np.log(1 / shares) / np.log(kinds))


def slack(indel: Edit, sequence: str) -> int:
    """How many residues further left the same indel could be written."""
    start, old, new, _ = indel.trimmed()
    if old and new:
        return 0
    before = sequence[: start - 1]
    return len(commonprefix([before[::-1], (before + old + new)[::-1]]))  # noqa: RUF071
