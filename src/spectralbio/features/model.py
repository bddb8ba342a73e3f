"""A model behind the cache. Torch and the weights load only when something must be computed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from spectralbio.errors import SpectralBioError
from spectralbio.esm.arithmetic import PRECISIONS, Arithmetic, choose_arithmetic
from spectralbio.esm.checkpoints import resolve
from spectralbio.features.batches import Batch, token_count
from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.jobs import AnyJob, Job
from spectralbio.features.layout import Rows
from spectralbio.features.windows import Window
from spectralbio.progress import duration, log, progress_bar

if TYPE_CHECKING:
    from spectralbio.features.engine import Engine

_TOKENS_WORTH_AN_ESTIMATE = 2000
_LONG_RUN_SECONDS = 15


class Model:
    def __init__(self, name: str, precision: str = "exact", *, cached: bool = True) -> None:
        if precision not in PRECISIONS:
            raise SpectralBioError(f"no precision {precision!r}: use {', '.join(PRECISIONS)}")
        self.name = name
        self.precision = precision
        self.checkpoint = resolve(name)
        self.computed = 0
        self._quiet = False
        self._announced: set[str] = set()
        self._cache = FeatureCache() if cached else None
        self._engines: dict[Arithmetic, Engine] = {}

    def for_parts(self) -> Self:
        """A copy for work whose parts are its only record, and which reports its own progress."""
        twin = copy(self)
        twin._cache, twin._quiet, twin._engines = None, True, {}
        return twin

    def engine(self, job: Job) -> Engine:
        """The one for jobs of this kind."""
        from spectralbio.esm.encoder import load_encoder
        from spectralbio.features.devices import best_device
        from spectralbio.features.engine import Engine

        if (arithmetic := self._arithmetic(job, self._device)) not in self._engines:
            # A user's own file could be overwritten midway, under the old weights' cache keys.
            from_hub, path = self.checkpoint.path is None, self.checkpoint.fetch()
            encoder = load_encoder(path, best_device(path), arithmetic, fixed=from_hub)
            self._engines[arithmetic] = Engine(encoder)
        return self._engines[arithmetic]

    @cached_property
    def _device(self) -> str:
        from spectralbio.features.devices import best_device

        return best_device(self.checkpoint.fetch()).type

    def _arithmetic(self, job: Job, device: str) -> Arithmetic:
        return choose_arithmetic(self.precision, device, has_mutants=job.shared_pass is not None)

    def key(self, job: Job, arithmetic: str = Arithmetic.EXACT) -> str:
        return entry_key(self.checkpoint.identity, arithmetic, *job.inputs)

    def progress(self, task: str, total: int) -> AbstractContextManager[Callable[[float], None]]:
        return nullcontext(lambda _: None) if self._quiet else progress_bar(task, total)

    def window_features(self, windows: Sequence[Window]) -> Rows:
        """[windows, values], as `layout.split_rows` reads them."""
        rows = self.results(windows)
        return np.stack([rows[window] for window in windows])

    def announce(self, jobs: Iterable[Job]) -> None:
        """Give the estimate for these jobs now, and not when their turn comes."""
        if missing := self._split(jobs)[1]:
            self._plan(missing)

    def outputs(self, jobs: Iterable[AnyJob]) -> dict[AnyJob, dict[str, Rows]]:
        return {job: job.outputs(row) for job, row in self.results(jobs).items()}

    def results(self, jobs: Iterable[AnyJob]) -> dict[AnyJob, Rows]:
        results, missing = self._split(jobs)
        if not missing:
            return results
        engine, (task, batches) = self.engine(missing[0]), self._plan(missing)
        with self.progress(task, sum(map(token_count, batches))) as advance:
            for batch in batches:
                in_order = (job for group in batch for job in group)
                rows = dict(zip(in_order, engine.run(batch), strict=True))
                if self._cache:
                    self._cache.put(
                        {self.key(job, engine.encoder.arithmetic): row for job, row in rows.items()}
                    )
                results |= rows
                advance(token_count(batch))
        self.computed += len(missing)
        return results

    def _split(self, jobs: Iterable[AnyJob]) -> tuple[dict[AnyJob, Rows], list[AnyJob]]:
        """The results that the cache has, and the jobs that it lacks."""
        cached, missing = dict[AnyJob, Rows](), list(dict.fromkeys(jobs))
        if not (self._cache and missing):
            return cached, missing
        for arithmetic in self._cached_under(missing[0]):
            keys = {self.key(job, arithmetic): job for job in missing}
            cached |= {keys[key]: row for key, row in self._cache.get(keys).items()}
            if not (missing := [job for job in missing if job not in cached]):
                break
        return cached, missing

    def _cached_under(self, job: Job) -> Iterator[str]:
        """The CPU's arithmetic comes first, since asking for the device loads torch."""
        yield (on_cpu := self._arithmetic(job, "cpu"))
        if on_cpu is not Arithmetic.EXACT:
            yield self.precision  # version 1 of the cache named every fast arithmetic so
            if (here := self._arithmetic(job, self._device)) != on_cpu:
                yield here

    def _plan(self, jobs: list[AnyJob]) -> tuple[str, list[Batch[AnyJob]]]:
        task, engine = f"{jobs[0].task} with {self.name}", self.engine(jobs[0])
        batches = engine.plan(jobs)
        tokens = sum(map(token_count, batches))
        if not self._quiet and tokens > _TOKENS_WORTH_AN_ESTIMATE and task not in self._announced:
            self._announced.add(task)
            if (estimate := tokens * engine.seconds_per_token()) > _LONG_RUN_SECONDS:
                log.info("%s: estimated %s; a stopped run resumes", task, duration(estimate))
        return task, batches
