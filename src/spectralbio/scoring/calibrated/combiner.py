"""From features to a score between 0 and 1: a logistic regression for each level of evidence."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from spectralbio.constants import Combiner
from spectralbio.scoring.calibrated.chemistry import BLOSUM62, HYDROPATHY, VOLUME
from spectralbio.scoring.calibrated.tables import Features, residue_codes
from spectralbio.stats.blend import Scores
from spectralbio.variants import RESIDUES, Edit

LANGUAGE = ("ll_", "probe_")
_SWISSPROT, _MAMMALS = ("swissprot", "close", "middle", "far"), ("mammals", "primates")


class Level(StrEnum):
    SEQUENCE = "sequence"
    SWISSPROT = "sequence + Swiss-Prot"
    MAMMALS = "sequence + mammals"
    BOTH = "sequence + Swiss-Prot + mammals"

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of homologs whose features it takes."""
        return _SWISSPROT * (self in (Level.SWISSPROT, Level.BOTH)) + _MAMMALS * (
            self in (Level.MAMMALS, Level.BOTH)
        )


def levels_of(features: Features, at_most: Level = Level.BOTH) -> NDArray[np.str_]:
    """The evidence that each row has. A site that no mammal covers does without mammals, but one
    that the protein's Swiss-Prot homologs leave out has diverged, which is evidence too."""
    absent = np.full(len(next(iter(features.values()))), np.nan)
    swissprot = (features.get("swissprot_depth", absent) >= 0) & ("swissprot" in at_most.groups)
    mammals = (features.get("mammals_depth", absent) > 0) & ("mammals" in at_most.groups)
    return np.asarray(np.array(list(Level))[swissprot + 2 * mammals])


def inputs(features: Features, edits: Sequence[Edit], level: Level) -> Features:
    """The regression's terms."""
    terms = _substitution_terms(edits) | {
        name: values
        for name, values in features.items()
        if name.startswith(LANGUAGE + level.groups)
    }
    for group in level.groups:
        depth, mutant, other = (terms[f"{group}_{name}"] for name in ("depth", "mutant", "other"))
        for name in ("depth", "mutant", "other", "kinds"):
            terms[f"{group}_{name}"] = np.log1p(terms[f"{group}_{name}"])
        terms |= {
            f"{group}_any": np.sign(depth),
            f"{group}_seen": np.sign(mutant),
            f"{group}_other_share": other / (depth + 1),
            f"{group}_invariant": (other == 0) * np.log1p(depth),
        }
    return terms


def predict(combiner: Combiner, terms: Features) -> Scores:
    log_odds = sum(weight * terms[name] for name, weight in combiner.weights.items())
    return logistic(combiner.intercept + log_odds)


def logistic(log_odds: Scores | float) -> Scores:
    """SciPy has one, but importing it would slow every cached run."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def combine(
    features: Features,
    edits: Sequence[Edit],
    levels: NDArray[np.str_],
    combiners: Mapping[str, Combiner],
) -> Scores:
    """Each row's score, from the combiner of its level."""
    scores = np.empty(len(edits))
    for level in map(Level, np.unique(levels)):
        own = levels == level
        scores[own] = predict(combiners[level], inputs(features, edits, level))[own]
    return scores


def _substitution_terms(edits: Sequence[Edit]) -> Features:
    before, after = residue_codes(edits)
    hydropathy, volume = (scale[after] - scale[before] for scale in (HYDROPATHY, VOLUME))
    return {
        "blosum": BLOSUM62[before, after],
        "hydropathy_change": np.abs(hydropathy),
        "volume_change": np.abs(volume),
        **{f"from_{residue}": (before == code) * 1.0 for code, residue in enumerate(RESIDUES)},
        **{f"to_{residue}": (after == code) * 1.0 for code, residue in enumerate(RESIDUES)},
    }
