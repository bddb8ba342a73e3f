"""Run one batch through the model, reducing each layer on the device as it arrives."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from spectralbio.errors import SpectralBioError
from spectralbio.esm.arithmetic import Arithmetic
from spectralbio.esm.encoder import MASK, TOKEN_IDS, Encoder
from spectralbio.features.batches import Batch
from spectralbio.features.covariance import (
    covariance_distance,
    for_float64,
    gram_matrices,
    shift_features,
    spectrum_shifts,
)
from spectralbio.features.layout import Rows, join_rows
from spectralbio.features.likelihood import UNMASKED, Reading, States
from spectralbio.features.windows import Window, WindowPair
from spectralbio.variants import RESIDUES

_STANDARD = [TOKEN_IDS[residue] for residue in RESIDUES]
_GRAMS_PER_STATE = 8  # how much memory the Gram matrices may take while they wait
_NEVER = -1e4  # a similarity; finite, so that a site with no peer stands for itself


def window_rows(encoder: Encoder, sites: Batch[Window]) -> list[Rows]:
    """A row of features for each window. Fast precision leaves `sps_log` NaN."""
    runs = [[site[0].residues for site in sites]]
    runs += [[window.mutated for window in run] for run in zip(*sites, strict=True)]
    tokens = encoder.tokenize([residues for run in runs for residues in run])
    each = torch.arange(len(sites), device=encoder.device)
    at = torch.tensor([site[0].site for site in sites], device=encoder.device)

    layers, grams, spectra = [], [], []
    for depth, hidden in enumerate(encoder.layers(tokens, len(runs)), 1):
        states = torch.unflatten(hidden[:, 1:-1], 0, (len(runs), -1))
        layers.append(shift_features(states))
        if encoder.arithmetic is Arithmetic.EXACT:
            grams.append(gram_matrices(states))
            is_full = len(grams) * grams[0].numel() > _GRAMS_PER_STATE * states.numel()
            if is_full or depth == encoder.depth:
                spectra += spectrum_shifts(grams, encoder.width)
                grams.clear()
    features = {name: torch.stack([layer[name] for layer in layers], -1) for name in layers[0]}
    if spectra:
        features["sps_log"] = torch.stack(spectra, -1)

    residues = tokens.view(len(runs), len(sites), -1)[:, each, at + 1]
    logits = encoder.logits(states[0, each, at])[each, residues]
    features["ll_proper"] = logits[0] - logits[1:]
    norms = torch.linalg.vector_norm(for_float64(states), dim=(-2, -1), dtype=torch.float64)
    features["ll_crude"] = (norms[1:] - norms[0]).abs()
    found = {
        name: _to_host(by_run.transpose(0, 1).flatten(0, 1)) for name, by_run in features.items()
    }
    return list(join_rows({"sps_log": np.full_like(found["frob_dist"], np.nan)} | found))


def pair_rows(encoder: Encoder, batch: Batch[WindowPair]) -> list[Rows]:
    tokens, shifts = [encoder.tokenize([one]) for (pair,) in batch for one in pair], []
    for hidden in encoder.packed_layers(tokens):
        states = [one[0, 1:-1] for one in hidden]
        shifts.append(
            torch.stack(list(map(covariance_distance, states[::2], states[1::2], strict=True)))
        )
    sums = [
        encoder.logits(own).log_softmax(-1).gather(1, ids[:, 1:-1].T).sum()
        for own, ids in zip(states, tokens, strict=True)
    ]
    return list(_to_host(torch.column_stack([torch.stack(sums).view(-1, 2), *shifts])))


def reading_rows(encoder: Encoder, batch: Batch[Reading]) -> list[Rows]:
    """For each reading, flattened, a row per site: the log-probabilities in `RESIDUES` order
    and, if it asks for them, the mean of the site's peers and the probe's outputs."""
    readings = [reading for (reading,) in batch]
    batches = _by_length(encoder, [reading.residues for reading in readings])
    tokens = [row for batch in batches for row in batch[:, 1:-1]]
    for row, reading in zip(tokens, readings, strict=True):
        if reading.stride != UNMASKED:
            row[reading.offset :: reading.stride] = MASK
    tables = []
    for reading, ids, own in zip(readings, tokens, _last_states(encoder, batches), strict=True):
        table = encoder.logits(own).log_softmax(-1)[:, _STANDARD]
        if reading.peer_temperature:
            peers = peer_means(ids, own, table, reading.peer_temperature)
            table = torch.column_stack([table, peers])
        if reading.probe:
            matrix = own.new_tensor(reading.probe.matrix)
            table = torch.column_stack([table, own @ matrix[:-1] + matrix[-1]])
        tables.append(table[reading.offset :: reading.stride or 1].flatten())
    return _each_to_host(tables)


def state_rows(encoder: Encoder, batch: Batch[States]) -> list[Rows]:
    batches = _by_length(encoder, [job.residues for (job,) in batch])
    return _each_to_host([states.flatten() for states in _last_states(encoder, batches)])


def _by_length(encoder: Encoder, sequences: Sequence[str]) -> list[Tensor]:
    return [encoder.tokenize(list(alike)) for _, alike in groupby(sequences, len)]


def _last_states(encoder: Encoder, batches: Sequence[Tensor]) -> list[Tensor]:
    return [states for batch in encoder.last_layers(batches) for states in batch[:, 1:-1]]


def peer_means(tokens: Tensor, states: Tensor, log_probs: Tensor, temperature: float) -> Tensor:
    """For each site, the mean log ratio at the other sites, weighted by likeness of state."""
    is_wild_type = tokens[:, None] == tokens.new_tensor(_STANDARD)
    ratios = (log_probs * is_wild_type).sum(1, keepdim=True) - log_probs
    directions = functional.normalize(states - states.mean(0), dim=1)
    similarity = (directions @ directions.T).fill_diagonal_(_NEVER)
    similarity.masked_fill_(~is_wild_type.any(1), 2 * _NEVER)
    return (similarity / temperature).softmax(1) @ ratios.sum(1) / (len(RESIDUES) - 1)


def _each_to_host(rows: list[Tensor]) -> list[Rows]:
    return np.split(_to_host(torch.cat(rows)), np.cumsum([len(row) for row in rows])[:-1])


def _to_host(values: Tensor) -> Rows:
    rows = values.float().cpu().numpy()
    if not np.isfinite(rows).all():
        raise SpectralBioError("the model gives NaN: are its weights damaged?")
    return rows
