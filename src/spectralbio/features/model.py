"""A model behind the cache. Torch and the weights load only when something must be computed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spectralbio.errors import SpectralBioError
from spectralbio.esm.checkpoints import resolve
from spectralbio.features.batches import Job, plan_batches, token_count
from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.layout import Rows
from spectralbio.features.likelihood import Reading
from spectralbio.features.windows import Window
from spectralbio.progress import duration, log, progress_bar

if TYPE_CHECKING:
    from spectralbio.esm.encoder import Encoder

PRECISIONS = ("exact",)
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
        self._cache = FeatureCache() if cached else None

    @cached_property
    def encoder(self) -> "Encoder":
        from spectralbio.esm.encoder import load_encoder

        return load_encoder(self.checkpoint.fetch())

    def key(self, job: Window | Reading) -> str:
        return entry_key(self.checkpoint.identity, self.precision, *job)

    def window_features(self, windows: Sequence[Window]) -> Rows:
        """[windows, values], as `layout.split_rows` reads them."""

        def compute(batch: list[Window]) -> Iterable[Rows]:
            from spectralbio.features.engine import batch_features

            return batch_features(self.encoder, batch)

        rows = self._results(windows, compute, "covariance")
        return np.stack([rows[window] for window in windows])

    def log_probs(self, readings: Iterable[Reading]) -> dict[Reading, Rows]:
        def compute(batch: list[Reading]) -> Iterable[Rows]:
            from spectralbio.features.engine import batch_log_probs

            return batch_log_probs(self.encoder, batch)

        return self._results(readings, compute, "likelihood")

    def _results(
        self, jobs: Iterable[Job], compute: Callable[[list[Job]], Iterable[Rows]], what: str
    ) -> dict[Job, Rows]:
        results: dict[Job, Rows] = {}
        missing = []
        for job in dict.fromkeys(jobs):
            if self._cache and (row := self._cache.get(self.key(job))) is not None:
                results[job] = row
            else:
                missing.append(job)
        self.computed += len(missing)
        if not missing:
            return results

        from spectralbio.features.engine import BATCH_TOKENS, seconds_per_token

        batches = list(plan_batches(missing, BATCH_TOKENS[self.encoder.device.type]))
        tokens = sum(map(token_count, batches))
        task = f"{what} with {self.name}"
        if tokens > _TOKENS_WORTH_AN_ESTIMATE:
            estimate = tokens * seconds_per_token(self.encoder)
            if estimate > _LONG_RUN_SECONDS:
                log.info("%s: estimated %s; a stopped run resumes", task, duration(estimate))
        with progress_bar(task, tokens) as advance:
            for batch in batches:
                for job, row in zip(batch, compute(batch), strict=True):
                    if not np.isfinite(row).all():
                        raise SpectralBioError(f"{self.name} gives NaN: are its weights damaged?")
                    results[job] = row
                    if self._cache:
                        self._cache.put(self.key(job), row)
                advance(token_count(batch))
        return results
