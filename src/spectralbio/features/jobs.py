"""What the cache, the batcher and the engine need to know of one piece of work."""

from collections.abc import Hashable
from typing import Protocol, TypeVar

from spectralbio.features.layout import Rows


class Job(Hashable, Protocol):
    @property
    def task(self) -> str:
        """Which pass computes it."""

    @property
    def residues(self) -> str: ...

    @property
    def inputs(self) -> tuple[str | float, ...]:
        """All that determines its result, the model aside."""

    @property
    def shared_pass(self) -> Hashable | None:
        """Names one more pass, which every job that names it needs and which is run once."""

    def outputs(self, row: Rows) -> dict[str, Rows]:
        """Its stored row as named arrays."""


AnyJob = TypeVar("AnyJob", bound=Job)
