"""Group work into full batches in which nothing is padded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spectralbio.features.jobs import AnyJob

# The jobs of a group share a pass. Such groups must have one shape; lone jobs can have any length.
Batch = list[list[AnyJob]]


def plan_batches(jobs: Iterable[AnyJob], max_tokens: int) -> Iterator[Batch[AnyJob]]:
    """Longest first. A batch can exceed `max_tokens` by one group: a tile, or 20 windows."""
    groups: dict[object, list[AnyJob]] = defaultdict(list)
    for job in jobs:
        groups[job.shared_pass or job].append(job)
    batch: Batch[AnyJob] = []
    tokens = 0
    for group in sorted(groups.values(), key=_shape, reverse=True):
        if batch and (tokens >= max_tokens or not _fit_together(group, batch[0])):
            yield batch
            batch, tokens = [], 0
        batch.append(group)
        tokens += token_count([group])
    if batch:
        yield batch


def token_count(batch: Batch[AnyJob]) -> int:
    return sum(
        (len(group) + (group[0].shared_pass is not None)) * (len(group[0].residues) + 2)
        for group in batch
    )


def _fit_together(group: list[AnyJob], other: list[AnyJob]) -> bool:
    return group[0].shared_pass is None or _shape(group) == _shape(other)


def _shape(group: list[AnyJob]) -> tuple[int, int]:
    return len(group[0].residues), len(group)
