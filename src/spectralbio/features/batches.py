"""Group work into batches of one shape, so that nothing is padded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spectralbio.features.jobs import AnyJob

# Groups of equal size and length. The jobs of a group share a pass.
Batch = list[list[AnyJob]]


def plan_batches(jobs: Iterable[AnyJob], max_tokens: int) -> Iterator[Batch[AnyJob]]:
    """Longest first. A batch can exceed `max_tokens` by one site: at most 20 windows."""
    groups: dict[object, list[AnyJob]] = defaultdict(list)
    for job in jobs:
        groups[job.shared_pass or job].append(job)
    batch: Batch[AnyJob] = []
    for group in sorted(groups.values(), key=_shape, reverse=True):
        if batch and (token_count(batch) >= max_tokens or _shape(group) != _shape(batch[0])):
            yield batch
            batch = []
        batch.append(group)
    if batch:
        yield batch


def token_count(batch: Batch[AnyJob]) -> int:
    length, size = _shape(batch[0])
    return len(batch) * (size + (batch[0][0].shared_pass is not None)) * (length + 2)


def _shape(group: list[AnyJob]) -> tuple[int, int]:
    return len(group[0].residues), len(group)
