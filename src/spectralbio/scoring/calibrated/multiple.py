"""Several substitutions in one allele. The rule is stated: we have no labels to learn it from."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from spectralbio.variants import Edit

_NAMED = 3


def judge_multiple(
    alleles: Sequence[Edit], scores: Mapping[Edit, float], evidence: Mapping[Edit, str]
) -> pl.DataFrame:
    """An allele is harmless only if each substitution is, independently of the others."""
    rows = []
    for allele in alleles:
        parts = sorted(allele.parts, key=scores.__getitem__, reverse=True)
        named = ", ".join(f"{part} {scores[part]:.2f}" for part in parts[:_NAMED])
        rest = f", and {len(parts) - _NAMED} lower" if parts[_NAMED:] else ""
        score = 1 - np.prod([1 - scores[part] for part in parts])
        rows.append((score, evidence[parts[0]], f"each alone scores: {named}{rest}"))
    return pl.DataFrame(rows, ["score", "evidence", "reason"], orient="row")
