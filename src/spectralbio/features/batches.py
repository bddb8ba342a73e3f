"""Group work into batches of one shape, so that nothing is padded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from spectralbio.features.likelihood import Reading
from spectralbio.features.windows import Window

Job = TypeVar("Job", Window, Reading)
# Groups of equal size and length. The windows of a group share one wild-type pass.
Batch = list[list[Job]]


def plan_batches(jobs: Iterable[Job], max_tokens: int) -> Iterator[Batch[Job]]:
    """Longest first. A batch can exceed `max_tokens` by one site: at most 20 windows."""
    groups: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        groups[(job.residues, job.site) if isinstance(job, Window) else job].append(job)
    batch: Batch[Job] = []
    for group in sorted(groups.values(), key=_shape, reverse=True):
        if batch and (token_count(batch) >= max_tokens or _shape(group) != _shape(batch[0])):
            yield batch
            batch = []
        batch.append(group)
    if batch:
        yield batch


def token_count(batch: Batch[Job]) -> int:
    length, size = _shape(batch[0])
    return len(batch) * (size + isinstance(batch[0][0], Window)) * (length + 2)


def _shape(group: list[Job]) -> tuple[int, int]:
    return len(group[0].residues), len(group)
