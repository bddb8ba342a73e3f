"""The baseline: fair-esm in float32, one window at a time, with float64 Gram features in NumPy."""

from collections.abc import Sequence
from pathlib import Path

import esm
import numpy as np
import torch
from numpy.typing import NDArray

from spectralbio.esm.weights import read_weights
from spectralbio.features.windows import Window

Array = NDArray[np.float64]


def load_fair_esm(folder: Path) -> esm.ESM2:
    saved = read_weights(folder)
    state = {name: read() for name, read in saved.readers.items()}
    state["lm_head.weight"] = state["embed_tokens.weight"]
    model = esm.ESM2(saved.layers, state["lm_head.weight"].shape[1], saved.heads)
    if missing := model.load_state_dict(state, strict=False).missing_keys:
        raise ValueError(f"{folder} lacks {missing}")
    return model.eval()


@torch.no_grad()
def plain_features(model: esm.ESM2, windows: Sequence[Window]) -> Array:
    """[windows, 4]: frob_dist, trace_ratio, sps_log and ll_proper. Wild types run once a site."""
    index, device = model.alphabet.get_idx, model.embed_tokens.weight.device

    def forward(residues: str) -> tuple[Array, list[tuple[Array, Array, Array]]]:
        tokens = torch.tensor(
            [[model.cls_idx, *map(index, residues), model.eos_idx]], device=device
        )
        output = model(tokens, repr_layers=range(1, model.num_layers + 1))
        layers = []
        for hidden in output["representations"].values():
            states = hidden[0, 1:-1].cpu().double().numpy()
            centred = (states - states.mean(0)) / np.sqrt(len(states) - 1)
            gram = centred @ centred.T
            layers.append((centred, gram, np.log(np.linalg.eigvalsh(gram)[1:])))
        return output["logits"][0, 1:-1].cpu().double().numpy(), layers

    rows, last = [], None
    for window in windows:
        if window.residues != last:
            last, (logits, wild_type) = window.residues, forward(window.residues)
        layers = [
            (
                np.sqrt((gram_a**2).sum() + (gram_b**2).sum() - 2 * ((a @ b.T) ** 2).sum()),
                abs(np.trace(gram_b) / np.trace(gram_a) - 1),
                ((log_b - log_a) ** 2).sum(),
            )
            for (a, gram_a, log_a), (b, gram_b, log_b) in zip(
                wild_type, forward(window.mutated)[1], strict=True
            )
        ]
        at_site = logits[window.site]
        ratio = at_site[index(window.residues[window.site])] - at_site[index(window.mutant)]
        rows.append([*np.mean(layers, 0), ratio])
    return np.array(rows)
