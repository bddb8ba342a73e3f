"""Read a checkpoint's tensors under fair-esm's names, without running any code from it."""

import argparse
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from spectralbio.esm.checkpoints import weight_files

TensorReader = Callable[[], Tensor]

_TO_FAIR_ESM = {
    r"^(esm\.(encoder\.|embeddings\.)?|encoder\.(sentence_encoder\.)?)": "",
    r"^layer\.": "layers.",
    # transformers 5 keeps one set of rotary frequencies for all layers, and may use old names.
    r"^(layers\.\*\.attention\.self\.)?rotary_embeddings": "layers.0.self_attn.rot_emb",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"attention\.self\.(q|k|v)(uery|ey|alue)": r"self_attn.\1_proj",
    r"attention\.self\.rotary_embeddings": "self_attn.rot_emb",
    r"attention\.output\.dense": "self_attn.out_proj",
    r"attention\.LayerNorm": "self_attn_layer_norm",
    r"LayerNorm": "final_layer_norm",
    r"intermediate\.dense": "fc1",
    r"output\.dense": "fc2",
    r"^word_embeddings": "embed_tokens",
    r"^position_embeddings": "embed_positions",
    r"^layer_norm": "emb_layer_norm_before",
}


@dataclass(frozen=True)
class Weights:
    """Tensors are read on demand, so that loading never holds two copies of the model."""

    layers: int
    heads: int
    rotary: bool
    token_dropout: bool
    readers: dict[str, TensorReader]


def read_weights(path: Path, *, mapped: bool = False) -> Weights:
    """With `mapped`, safetensors are views of their file, which processes share, and not copies."""
    return _read_hub_folder(path, mapped) if path.is_dir() else _read_fair_esm(path)


def _read_hub_folder(folder: Path, mapped: bool) -> Weights:
    config = json.loads((folder / "config.json").read_bytes())
    readers: dict[str, TensorReader] = {}
    for file in weight_files(folder):
        if file.suffix != ".safetensors":
            readers |= _readers(_unpickle(file))
        elif mapped:
            readers |= {_fair_esm_name(name): view.detach for name, view in load_file(file).items()}
        else:
            with safe_open(file, "pt") as tensors:
                names = tensors.keys()
            readers |= {_fair_esm_name(name): partial(_read_one, file, name) for name in names}
    return Weights(
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        rotary=config.get("position_embedding_type") == "rotary",
        token_dropout=config.get("token_dropout", False),
        readers=readers,
    )


def _read_fair_esm(file: Path) -> Weights:
    saved = _unpickle(file)
    readers = _readers(saved["model"])
    rotary = "embed_positions.weight" not in readers
    settings = saved["cfg"]["model"] if rotary else saved["args"]
    return Weights(
        layers=settings.encoder_layers,
        heads=settings.encoder_attention_heads,
        rotary=rotary,
        token_dropout=getattr(settings, "token_dropout", False),
        readers=readers,
    )


def _read_one(file: Path, name: str) -> Tensor:
    # Reopening drops the mapped pages of earlier tensors from resident memory.
    with safe_open(file, "pt") as tensors:
        tensor: Tensor = tensors.get_tensor(name)
    return tensor.clone()


def _unpickle(file: Path) -> Any:
    with torch.serialization.safe_globals([argparse.Namespace]):
        return torch.load(file, "cpu", weights_only=True, mmap=zipfile.is_zipfile(file))


def _readers(state: dict[str, Tensor]) -> dict[str, TensorReader]:
    return {_fair_esm_name(name): tensor.clone for name, tensor in state.items()}


def _fair_esm_name(name: str) -> str:
    for pattern, replacement in _TO_FAIR_ESM.items():
        name = re.sub(pattern, replacement, name)
    return name
