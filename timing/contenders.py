"""Ways to get `frob_dist` for windows and log-probabilities for a tile, behind one interface."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from plain_loop import Array, load_fair_esm, plain_features
from threadpoolctl import threadpool_limits
from torch import Tensor

from spectralbio.esm.arithmetic import Arithmetic, choose_arithmetic
from spectralbio.esm.encoder import TOKEN_IDS, load_encoder
from spectralbio.features.batches import plan_batches
from spectralbio.features.covariance import shift_features
from spectralbio.features.engine import Engine
from spectralbio.features.layout import split_rows
from spectralbio.features.likelihood import Reading
from spectralbio.features.windows import Window
from spectralbio.variants import RESIDUES

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
RANDOM_MARK = "random"  # a file beside weights that have only fair-esm's names
_RIVAL_TYPE = torch.float16 if DEVICE.type == "cuda" else torch.float32
_RIVAL_TOKENS = 65_536 if DEVICE.type == "cuda" else 1024
_STANDARD = [TOKEN_IDS[residue] for residue in RESIDUES]

Forward = Callable[[Tensor], tuple[Sequence[Tensor], Tensor]]  # every layer's states, and logits


class Contender(NamedTuple):
    shifts: Callable[[Sequence[Window]], dict[Window, float]]
    log_probs: Callable[[Sequence[str]], Array]


def ours(precision: str, folder: Path) -> Contender:
    @cache
    def loaded(arithmetic: Arithmetic) -> Engine:
        return Engine(load_encoder(folder, DEVICE, arithmetic, fixed=True))

    def results(jobs: Sequence[Any]) -> dict[Any, Array]:
        has_mutants = jobs[0].shared_pass is not None
        engine = loaded(choose_arithmetic(precision, DEVICE.type, has_mutants=has_mutants))
        return {
            job: row
            for batch in engine.plan(jobs)
            for job, row in zip(sum(batch, []), engine.run(batch), strict=True)  # noqa: RUF017
        }

    def shifts(windows: Sequence[Window]) -> dict[Window, float]:
        rows = results(windows)
        means = split_rows(np.stack(list(rows.values())))["frob_dist"].mean(1)
        return dict(zip(rows, means.tolist(), strict=True))

    def log_probs(tiles: Sequence[str]) -> Array:
        rows = results([Reading(tile, peer_temperature=0.12) for tile in tiles])
        return np.stack(list(rows.values())).reshape(len(tiles), -1, len(RESIDUES) + 1)[..., :-1]

    return Contender(shifts, log_probs)


def plain_loop(blas_threads: int | None, folder: Path) -> Contender:
    model = load_fair_esm(folder).to(DEVICE)

    def shifts(windows: Sequence[Window]) -> dict[Window, float]:
        with threadpool_limits(blas_threads, user_api="blas"):
            return dict(zip(windows, plain_features(model, windows)[:, 0].tolist(), strict=True))

    return Contender(shifts, partial(_log_probs, lambda tokens: ([], model(tokens)["logits"])))


def batched_fair_esm(folder: Path) -> Contender:
    model = load_fair_esm(folder).to(DEVICE, _RIVAL_TYPE)

    def forward(tokens: Tensor) -> tuple[Sequence[Tensor], Tensor]:
        output = model(tokens, repr_layers=range(1, model.num_layers + 1))
        return list(output["representations"].values()), output["logits"]

    return Contender(partial(_batched_shifts, forward), partial(_log_probs, forward))


def batched_transformers(folder: Path) -> Contender:
    from transformers import EsmConfig, EsmForMaskedLM, logging

    logging.disable_progress_bar()
    if (folder / RANDOM_MARK).exists():
        model = EsmForMaskedLM(EsmConfig.from_pretrained(folder))
    else:
        model = EsmForMaskedLM.from_pretrained(folder)
    model.to(DEVICE, _RIVAL_TYPE).eval()

    def forward(tokens: Tensor) -> tuple[Sequence[Tensor], Tensor]:
        output = model(tokens, output_hidden_states=True)
        return output.hidden_states[1:], output.logits

    return Contender(partial(_batched_shifts, forward), partial(_log_probs, forward))


@torch.no_grad()
def _batched_shifts(forward: Forward, windows: Sequence[Window]) -> dict[Window, float]:
    """With our batches and our reduction, which like fast precision leaves out the spectra."""
    found = {}
    for sites in plan_batches(windows, _RIVAL_TOKENS):
        mutants = [window for run in zip(*sites, strict=True) for window in run]
        sequences = [site[0].residues for site in sites] + [window.mutated for window in mutants]
        ids = [[0, *map(TOKEN_IDS.get, sequence), 2] for sequence in sequences]
        layers = [
            shift_features(states[:, 1:-1].float().unflatten(0, (-1, len(sites))))["frob_dist"]
            for states in forward(torch.tensor(ids, device=DEVICE))[0]
        ]
        found |= zip(mutants, torch.stack(layers).mean(0).flatten().tolist(), strict=True)
    return found


@torch.no_grad()
def _log_probs(forward: Forward, tiles: Sequence[str]) -> Array:
    rows = torch.tensor([[0, *map(TOKEN_IDS.get, tile), 2] for tile in tiles], device=DEVICE)
    batches = rows.split(16 if DEVICE.type == "cuda" else 1)
    logits = torch.cat([forward(batch)[1] for batch in batches])[:, 1:-1].float()
    return logits.log_softmax(-1)[..., _STANDARD].cpu().numpy()


CONTENDERS: dict[str, Callable[[Path], Contender]] = {
    "ours, exact": partial(ours, "exact"),
    "ours, fast": partial(ours, "fast"),
    "plain loop": partial(plain_loop, None),
    # On few cores NumPy's idle BLAS threads compete with torch's, which is no fault of fair-esm.
    "plain loop, one BLAS thread": partial(plain_loop, 1),
    "batched fair-esm": batched_fair_esm,
    "batched transformers": batched_transformers,
}
