"""Run one batch through the model, reducing each layer as it arrives."""

import time
from collections.abc import Sequence

import torch

from spectralbio.esm.encoder import MASK, TOKEN_IDS, Encoder
from spectralbio.features.covariance import layer_features
from spectralbio.features.layout import PER_LAYER, Rows, join_rows
from spectralbio.features.likelihood import UNMASKED, Reading
from spectralbio.features.windows import Window
from spectralbio.variants import RESIDUES

BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


@torch.inference_mode()
def batch_features(encoder: Encoder, windows: Sequence[Window]) -> Rows:
    """A row of features for each window. All must have the same length."""
    wild_types = list(dict.fromkeys(window.residues for window in windows))
    tokens = encoder.tokenize([*wild_types, *(window.mutated for window in windows)])
    wild_type_of, site, mutant = torch.tensor(
        [(wild_types.index(w.residues), w.site, TOKEN_IDS[w.mutant]) for w in windows],
        device=encoder.device,
    ).T

    layers = []
    for hidden in encoder.layers(tokens):
        states = hidden[:, 1:-1]
        layers.append(layer_features(states, wild_type_of))
    features = {name: torch.stack([layer[name] for layer in layers], 1) for name in PER_LAYER}

    logits = encoder.logits(states[wild_type_of, site])
    each = torch.arange(len(windows), device=encoder.device)
    features["ll_proper"] = logits[each, tokens[wild_type_of, site + 1]] - logits[each, mutant]
    norms = torch.linalg.matrix_norm(states.double())
    features["ll_crude"] = (norms[len(wild_types) :] - norms[wild_type_of]).abs()
    return join_rows({name: values.float().cpu().numpy() for name, values in features.items()})


@torch.inference_mode()
def batch_log_probs(encoder: Encoder, readings: Sequence[Reading]) -> list[Rows]:
    """For each reading, the flattened [sites, 20] log-probabilities in `RESIDUES` order."""
    tokens = encoder.tokenize([reading.residues for reading in readings])
    for row, reading in zip(tokens[:, 1:-1], readings, strict=True):
        if reading.stride != UNMASKED:
            row[reading.offset :: reading.stride] = MASK
    log_probs = encoder.logits(encoder.last_layer(tokens)[:, 1:-1]).log_softmax(-1)
    standard = log_probs[..., [TOKEN_IDS[residue] for residue in RESIDUES]].cpu().numpy()
    return [rows[reading.sites].ravel() for rows, reading in zip(standard, readings, strict=True)]


def seconds_per_token(encoder: Encoder) -> float:
    """Timed on an eighth of a batch, for the estimate before a long run."""
    probe = [Reading("A" * 126)] * (BATCH_TOKENS[encoder.device.type] // 1024)
    started = time.perf_counter()
    batch_log_probs(encoder, probe)
    return (time.perf_counter() - started) / (128 * len(probe))
