"""A loaded model, and how much its device takes at once."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import torch

from spectralbio.errors import SpectralBioError
from spectralbio.esm.encoder import Encoder
from spectralbio.features.batches import Batch, plan_batches, token_count
from spectralbio.features.jobs import AnyJob
from spectralbio.features.layout import Rows
from spectralbio.features.likelihood import Reading
from spectralbio.features.passes import pair_rows, reading_rows, state_rows, window_rows

PASSES: dict[str, Callable[[Encoder, Any], list[Rows]]] = {
    "covariance": window_rows,
    "likelihood": reading_rows,
    "pairs": pair_rows,
    "states": state_rows,
}
_CPU_TOKENS = 1024
_APPLE_TOKENS = 4096  # it shares the memory of the machine
_MOST_GPU_TOKENS = 131_072
_BYTES_PER_TOKEN_AND_WIDTH = 256  # an estimate with room to spare; halving covers the rest


class Engine:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.max_tokens = _CPU_TOKENS
        if encoder.device.type == "cuda":
            free = torch.cuda.mem_get_info(encoder.device)[0]
            fitting = free // (_BYTES_PER_TOKEN_AND_WIDTH * encoder.width)
            self.max_tokens = min(fitting, _MOST_GPU_TOKENS)
        elif encoder.device.type == "mps":
            self.max_tokens = _APPLE_TOKENS
        self._too_many = float("inf")

    def plan(self, jobs: Iterable[AnyJob]) -> list[Batch[AnyJob]]:
        return list(plan_batches(jobs, self.max_tokens))

    @torch.inference_mode()
    def run(self, batch: Batch[AnyJob]) -> list[Rows]:
        """A row for each job. A batch that does not fit is halved, as are later ones its size."""
        if len(batch) == 1 or token_count(batch) < self._too_many:
            try:
                return PASSES[batch[0][0].task](self.encoder, batch)
            except torch.OutOfMemoryError:
                self._too_many = token_count(batch)
        if len(batch) == 1:
            raise SpectralBioError(
                "the GPU is out of memory: free some, or set CUDA_VISIBLE_DEVICES= to use the CPU"
            )
        half = len(batch) // 2
        return self.run(batch[:half]) + self.run(batch[half:])

    def seconds_per_token(self) -> float:
        """Timed on an eighth of a batch, for the estimate before a long run."""
        probe = [[Reading("A" * 126)]] * max(1, self.max_tokens // 1024)
        started = time.perf_counter()
        self.run(probe)
        return (time.perf_counter() - started) / token_count(probe)
