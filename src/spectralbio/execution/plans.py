"""Score a plan in this process, or as parts on an executor."""

from pathlib import Path

import polars as pl

from spectralbio.execution.executors import Executor, finished_proteins
from spectralbio.execution.parts import NAME_COLUMNS, PART_NAMES, Scorer, listed_parts
from spectralbio.files import cache_root, check_writable
from spectralbio.scoring.methods import Method
from spectralbio.scoring.table import Plan


def score_plan(
    plan: Plan,
    method: Method,
    executor: Executor,
    parts: Path | None,
) -> pl.DataFrame:
    """On Ray, the folder `parts` is left holding this job's parts; without one they are cached."""
    protocol = method.protocol
    if executor.is_local:
        return protocol.score(plan.work, method.model)
    scorer = Scorer(protocol, method.model.for_parts())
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
