"""Score a user's table: every row comes back, in order, with a score or the reason for none."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.model import Model
from spectralbio.files import cache_root, check_writable
from spectralbio.scoring.executors import Executor, finished_proteins
from spectralbio.scoring.parts import NAME_COLUMNS, PART_NAMES, Scorer, listed_parts
from spectralbio.scoring.placement import Placed
from spectralbio.scoring.protocols import Protocol, Work
from spectralbio.sources.grids import unused_name
from spectralbio.variants import OK, Protein, Substitution


@dataclass(frozen=True)
class Plan:
    """What will be scored, known before any model loads."""

    rows: Sequence[Placed]
    work: Work
    notes: Sequence[str]

    def places(self) -> pl.Series:
        """For each input row, the row of its substitution among the distinct ones."""
        pairs = ((protein, change) for protein, changes in self.work.items() for change in changes)
        index: dict[object, int] = {pair: number for number, pair in enumerate(pairs)}
        return pl.Series(
            [index.get((r.protein, r.substitution)) for r in self.rows], dtype=pl.UInt32
        )

    def spread(self, scores: pl.DataFrame) -> pl.DataFrame:
        """From a row per distinct substitution to a row per input row, with its name and status."""
        return pl.DataFrame(
            [
                pl.Series("gene", [row.gene for row in self.rows], pl.String),
                pl.Series("variant", [row.variant or None for row in self.rows], pl.String),
                *scores.select(pl.all().gather(self.places())),
                pl.Series("status", [row.status for row in self.rows], pl.String),
            ]
        )


def plan_work(rows: Sequence[Placed], notes: Sequence[str], min_substitutions: int = 1) -> Plan:
    work: dict[Protein, dict[Substitution, None]] = defaultdict(dict)
    for row in rows:
        if row.protein and row.substitution:
            work[row.protein][row.substitution] = None
    too_few = (
        f"too few to scale: this protocol needs {min_substitutions} or more substitutions of a "
        "protein, and --protocol likelihood does not"
    )
    rows = [
        Placed(row.gene, row.variant, too_few, row.transcript)
        if row.protein and len(work[row.protein]) < min_substitutions
        else row
        for row in rows
    ]
    if not any(row.status == OK for row in rows):
        reasons = rows[0].status if len({row.status for row in rows}) == 1 else summary(rows)
        raise SpectralBioError("; ".join([f"nothing can be scored: {reasons}", *notes[:3]]))
    return Plan(
        rows, {p: list(own) for p, own in work.items() if len(own) >= min_substitutions}, notes
    )


def score_plan(
    plan: Plan,
    protocol: Protocol,
    model: str | None,
    precision: str,
    executor: Executor,
    parts: Path | None,
) -> pl.DataFrame:
    """On Ray, the folder `parts` is left holding this job's parts; without one they are cached."""
    name = model or protocol.model
    if executor.is_local:
        return protocol.score(plan.work, Model(name, precision))
    scorer = Scorer(protocol, Model(name, precision, cached=False, quiet=True))
    folder = parts or cache_root() / "parts"
    planned = [scorer.files(folder, listed_parts(*item, protocol)) for item in plan.work.items()]
    every = {path: part for own in planned for path, part in own.items()}
    check_writable(next(iter(every)))
    executor.complete(scorer, every)
    tables = finished_proteins(scorer, planned)
    scores = pl.concat(
        pl.DataFrame({"variant": list(map(str, changes))}).join(
            table, "variant", maintain_order="left"
        )
        for changes, table in zip(plan.work.values(), tables, strict=True)
    )
    for stale in set(parts.glob(PART_NAMES) if parts else ()) - every.keys():
        stale.unlink()
    return scores.drop(NAME_COLUMNS)


def with_user_columns(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """A column of the user's that clashes with ours gains `_input`."""
    taken, reserved = [*ours.columns, *theirs.columns], {name.casefold() for name in ours.columns}
    columns = []
    for column in theirs:
        if column.name.casefold() in reserved:
            taken.append(unused_name(column.name, taken, "_input"))
            column = column.alias(taken[-1])
        columns.append(column)
    return ours.hstack(columns)


def status_counts(rows: Sequence[Placed]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for status, count in Counter(row.status for row in rows).items():
        counts[_kind(status)] += count
    return dict(counts.most_common())


def summary(rows: Sequence[Placed]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in status_counts(rows).items())


def _kind(status: str) -> str:
    if status.startswith("position "):
        return "outside the protein" if "outside" in status else "wild-type mismatch"
    if re.search("UniProt has no|several proteins|is not a gene", status):
        return "unknown gene"
    return status.partition(":")[0]
