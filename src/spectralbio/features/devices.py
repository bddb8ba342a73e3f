"""Which device runs the model."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from spectralbio.errors import SpectralBioError
from spectralbio.esm.encoder import CPU, Encoder, reading_errors
from spectralbio.esm.weights import read_weights
from spectralbio.features.likelihood import Reading
from spectralbio.features.passes import reading_rows, window_rows
from spectralbio.features.windows import Window
from spectralbio.progress import log
from spectralbio.variants import RESIDUES

_CHECKED_LAYERS = 2
_PARITY = 2e-3


def gpu_count() -> int:
    """Of those that a cluster can hand out, which leaves out Apple's."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


@cache
def best_device(weights: Path) -> torch.device:
    if gpu_count():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        if agrees_with_cpu(weights, apple := torch.device("mps")):
            return apple
        log.warning("this Mac's GPU does not give the CPU's results, so the CPU is used")
    return CPU


@torch.inference_mode()
def agrees_with_cpu(path: Path, device: torch.device) -> bool:
    """Run both kinds of pass through the model's first layers, here and there."""

    def results(where: torch.device) -> np.ndarray:
        with reading_errors(path):
            weights = read_weights(path)
            encoder = Encoder(replace(weights, layers=min(weights.layers, _CHECKED_LAYERS)), where)
        readings = [[Reading(RESIDUES * times, peer_temperature=0.1)] for times in (15, 1)]
        windows = [[Window(RESIDUES, 9, mutant) for mutant in "DW"]]
        return np.concatenate(reading_rows(encoder, readings) + window_rows(encoder, windows))

    expected = results(CPU)
    try:
        return np.allclose(results(device), expected, _PARITY, _PARITY)
    except RuntimeError, TypeError, SpectralBioError:  # an operation that the device lacks
        return False
