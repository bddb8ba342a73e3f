"""Group work into batches of equal length, so that nothing is padded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from spectralbio.features.likelihood import Reading
from spectralbio.features.windows import Window

Job = TypeVar("Job", Window, Reading)


def plan_batches(jobs: Iterable[Job], max_tokens: int) -> Iterator[list[Job]]:
    """Longest first.

    A site's substitutions stay together to share one wild-type pass, so a batch can exceed
    `max_tokens`, by at most one site: 20 windows.
    """
    groups: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        groups[(job.residues, job.site) if isinstance(job, Window) else job].append(job)
    batch: list[Job] = []
    for group in sorted(groups.values(), key=lambda group: -len(group[0].residues)):
        if batch and (
            token_count(batch) >= max_tokens or len(group[0].residues) != len(batch[0].residues)
        ):
            yield batch
            batch = []
        batch += group
    if batch:
        yield batch


def token_count(batch: Sequence[Job]) -> int:
    wild_types = {job.residues for job in batch if isinstance(job, Window)}
    return (len(batch) + len(wild_types)) * (len(batch[0].residues) + 2)
