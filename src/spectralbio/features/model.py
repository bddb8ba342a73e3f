"""A model behind the cache. Torch and the weights load only when something must be computed."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spectralbio.errors import SpectralBioError
from spectralbio.esm.checkpoints import resolve
from spectralbio.features.batches import Batch, token_count
from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.jobs import AnyJob, Job
from spectralbio.features.layout import Rows
from spectralbio.features.windows import Window
from spectralbio.progress import duration, log, progress_bar

if TYPE_CHECKING:
    from spectralbio.features.engine import Engine

PRECISIONS = ("exact", "fast")
_TOKENS_WORTH_AN_ESTIMATE = 2000
_LONG_RUN_SECONDS = 15


class Model:
    def __init__(
        self, name: str, precision: str = "exact", *, cached: bool = True, quiet: bool = False
    ) -> None:
        if precision not in PRECISIONS:
            raise SpectralBioError(f"no precision {precision!r}: use {', '.join(PRECISIONS)}")
        self.name = name
        self.precision = precision
        self.checkpoint = resolve(name)
        self.computed = 0
        self._quiet = quiet
        self._announced: set[str] = set()
        self._cache = FeatureCache() if cached else None

    @cached_property
    def engine(self) -> "Engine":
        from spectralbio.esm.encoder import load_encoder
        from spectralbio.features.engine import Engine

        # A user's own file could be overwritten midway, under the old weights' cache keys.
        from_hub = self.checkpoint.path is None
        return Engine(load_encoder(self.checkpoint.fetch(), None, self.precision, fixed=from_hub))

    def key(self, job: Job) -> str:
        return entry_key(self.checkpoint.identity, self.precision, *job.inputs)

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
        task, batches = self._plan(missing)
        total = sum(map(token_count, batches))
        with nullcontext(lambda _: None) if self._quiet else progress_bar(task, total) as advance:
            for batch in batches:
                in_order = (job for group in batch for job in group)
                for job, row in zip(in_order, self.engine.run(batch), strict=True):
                    results[job] = row
                    if self._cache:
                        self._cache.put(self.key(job), row)
                advance(token_count(batch))
        self.computed += len(missing)
        return results

    def _split(self, jobs: Iterable[AnyJob]) -> tuple[dict[AnyJob, Rows], list[AnyJob]]:
        """The results that the cache has, and the jobs that it lacks."""
        cached, missing = dict[AnyJob, Rows](), []
        for job in dict.fromkeys(jobs):
            if self._cache and (row := self._cache.get(self.key(job))) is not None:
                cached[job] = row
            else:
                missing.append(job)
        return cached, missing

    def _plan(self, jobs: list[AnyJob]) -> tuple[str, list[Batch[AnyJob]]]:
        task = f"{jobs[0].task} with {self.name}"
        batches = self.engine.plan(jobs)
        tokens = sum(map(token_count, batches))
        if not self._quiet and tokens > _TOKENS_WORTH_AN_ESTIMATE and task not in self._announced:
            self._announced.add(task)
            if (estimate := tokens * self.engine.seconds_per_token()) > _LONG_RUN_SECONDS:
                log.info("%s: estimated %s; a stopped run resumes", task, duration(estimate))
        return task, batches
