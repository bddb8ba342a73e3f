"""The ledger: each result that the paper states, against what we replay and recompute."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from spectralbio.constants import Section
from spectralbio.files import write_json
from spectralbio.study.params import Params, departures, load_params
from spectralbio.study.workspace import REPORTS, read_metrics

REPRODUCED, REPLAYED_ONLY, DIFFERS, UNAVAILABLE = STATUSES = (
    "reproduced",
    "replayed-only",
    "differs",
    "unavailable",
)
Value = bool | int | float | str | list[str]

_NUMBER = re.compile(r"[-+]?\d+\.(\d+)")
_BOUND = re.compile(r"([<>]=?) ([-\d.]+)")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
LEDGER = REPORTS / "claims.json"


class Claim(Section):
    """A decimal is quoted as text, so that its printed digits set the replay's tolerance."""

    says: str
    paper: Value
    metric: str | None = None  # file.path.to.value, without the name of the input
    minus: str | None = None
    tolerance: str | None = None  # a name in `tolerances`; without one the values must be equal
    by_chance: bool = False  # the authors' random stream is unknown: `tolerance` covers the replay
    esm1v_alone: bool = False  # recomputed only when we run ESM-1v ourselves
    recomputed_from: str = "recomputed"
    missing: str | None = None
    why: str | None = None  # shown only if the claim differs under the paper's parameters


class PaperClaims(Section):
    tolerances: dict[str, float]
    sections: dict[str, dict[str, Claim]]


@dataclass(frozen=True)
class Entry:
    id: str
    section: str
    says: str
    paper: Value
    replayed: Value | None
    recomputed: Value | None
    tolerance: float
    by_chance: bool  # the tolerance also covers the replay
    status: str
    reason: str | None


@dataclass(frozen=True)
class Ledger:
    paper_parameters: bool
    changed_parameters: list[str]
    esm1v: str
    counts: dict[str, int]
    claims: list[Entry]


def paper_claims(path: Path = Path("data/claims.yaml")) -> PaperClaims:
    return PaperClaims.model_validate(yaml.safe_load(path.read_bytes()))


def build_ledger(claims: PaperClaims, metrics: Mapping[str, Any], params: Params) -> Ledger:
    changed = departures(params)
    entries = []
    for section, stated in claims.sections.items():
        for name, claim in stated.items():
            replayed = _value(claim, metrics, "replayed")
            borrowed = claim.esm1v_alone and not params.esm1v.members
            ours = None if borrowed else _value(claim, metrics, claim.recomputed_from)
            tolerance = claims.tolerances[claim.tolerance] if claim.tolerance else 0.0
            verdict = _verdict(claim, replayed, ours, tolerance, changed)
            paper = float(str(claim.paper)) if _NUMBER.fullmatch(str(claim.paper)) else claim.paper
            figures = (paper, replayed, ours, tolerance)
            entries.append(Entry(name, section, claim.says, *figures, claim.by_chance, *verdict))
    counts = {status: sum(entry.status == status for entry in entries) for status in STATUSES}
    esm1v = "ours" if params.esm1v.members else "the authors' published scores"
    return Ledger(not changed, changed, esm1v, counts, entries)


def _verdict(
    claim: Claim, replayed: Value | None, ours: Value | None, tolerance: float, changed: list[str]
) -> tuple[str, str | None]:
    other_study = f"the parameters are no longer the paper's ({'; '.join(changed)})"
    if replayed is None and ours is None:
        return UNAVAILABLE, claim.missing or (
            other_study if changed else "no metric has this value"
        )
    failures = []
    if replayed is not None and not _agrees(claim.paper, replayed, tolerance * claim.by_chance):
        failures.append("the authors' scores")
    if ours is not None and not _agrees(claim.paper, ours, tolerance):
        failures.append("our features")
    if failures:
        unexplained = f"{' and '.join(failures)} give another value"
        return DIFFERS, other_study if changed else claim.why or unexplained
    return (REPLAYED_ONLY, claim.missing) if ours is None else (REPRODUCED, None)


def _agrees(paper: Value, found: Any, tolerance: float) -> bool:
    if bound := _BOUND.fullmatch(str(paper)):
        return bool(_COMPARISONS[bound[1]](found, float(bound[2])))
    if number := _NUMBER.fullmatch(str(paper)):
        last_digit = 0.5 * 10 ** -len(number[1]) * (1 + 1e-6)
        return bool(abs(found - float(number[0])) <= max(tolerance, last_digit))
    return bool(found == paper)


def _value(claim: Claim, metrics: Mapping[str, Any], source: str) -> Any:
    value = look_up(metrics, claim.metric, source)
    if not claim.minus or value is None:
        return value
    other = look_up(metrics, claim.minus, source)
    return None if other is None else value - other


def look_up(metrics: Mapping[str, Any], path: str | None, source: str) -> Any:
    if not path:
        return None
    file, *keys = path.split(".")
    found = metrics[file].get(source)
    for key in keys:
        found = found.get(key) if found else None
    return found


def claims() -> None:
    """Set every result that the paper states beside ours."""
    write_json(LEDGER, build_ledger(paper_claims(), read_metrics(), load_params()))
