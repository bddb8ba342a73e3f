"""Why a row has its score, in a few words, from the features that the combiner took."""

from collections.abc import Sequence

from spectralbio.scoring.calibrated.tables import Features
from spectralbio.variants import Edit

# Log-likelihood ratios: the wild type is about 3 and 400 times as likely as the mutant.
_PREFERS, _STRONGLY = 1.0, 6.0


def reasons(features: Features, edits: Sequence[Edit]) -> list[str]:
    clauses = []
    for group, clause in (("mammals", _mammals), ("swissprot", _homologs)):
        if f"{group}_depth" in features:
            counts = (features[f"{group}_{name}"] for name in ("depth", "mutant", "other"))
            clauses.append(
                map(clause, edits, *(one.astype(int).tolist() for one in counts), strict=True)
            )
    clauses.append(map(_preference, edits, features["ll_unmasked"].tolist(), strict=True))
    return ["; ".join(filter(None, row)) for row in zip(*clauses, strict=True)]


def _mammals(edit: Edit, depth: int, mutant: int, other: int) -> str:
    mammals = _counted(depth, "mammal")
    if mutant:
        return f"{edit.alternate} is in {mutant} of {mammals}"
    if other:
        return f"differs in {other} of {mammals}, never as {edit.alternate}"
    return f"invariant in {mammals}" if depth else ""


def _homologs(edit: Edit, depth: int, mutant: int, other: int) -> str:
    if not depth:
        return "no homolog covers the site"
    found = f"{edit.alternate} is in {mutant or 'none'} of {_counted(depth, 'homolog')}"
    return f"{found} and {edit.reference} in {depth - other or 'none'}"


def _preference(edit: Edit, ratio: float) -> str:
    if abs(ratio) < _PREFERS:
        return f"ESM2 finds {edit.reference} and {edit.alternate} about as likely"
    preferred = edit.reference if ratio > 0 else edit.alternate
    return f"ESM2 {'strongly ' * (abs(ratio) >= _STRONGLY)}prefers {preferred}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
