"""fair-esm is the oracle."""

import json
import os
import re
import shutil
from unittest.mock import Mock

import pytest
import torch
from huggingface_hub import errors
from plain_loop import load_fair_esm
from safetensors.torch import load_file, save_file
from support import SEQUENCE, tiny_model

from spectralbio.errors import SpectralBioError
from spectralbio.esm.checkpoints import Checkpoint, resolve
from spectralbio.esm.encoder import MASK, load_encoder
from spectralbio.features.likelihood import Reading
from spectralbio.features.model import Model

CPU = torch.device("cpu")


def assert_matches(encoder, oracle, tokens):
    present = tokens != 1
    with torch.no_grad():
        expected = oracle(tokens, repr_layers=range(1, len(oracle.layers) + 1))
    layers = list(encoder.layers(tokens))
    pairs = zip(
        [*layers, encoder.logits(layers[-1])],
        [*expected["representations"].values(), expected["logits"]],
        strict=True,
    )
    for ours, theirs in pairs:
        assert (ours - theirs)[present].abs().max() <= 1e-4 * theirs[present].abs().max()


def mixed_batch(encoder):
    tokens = encoder.tokenize([SEQUENCE, SEQUENCE[:23], "MUXBZO"])
    tokens[1, 5] = MASK
    return tokens


@pytest.mark.parametrize("size", ["8M", "35M", pytest.param("150M", marks=pytest.mark.slow)])
def test_real_weights_match_fair_esm_padded_and_alone(weights, size):
    oracle = load_fair_esm(weights(size))
    encoder = load_encoder(weights(size), CPU, fixed=True)
    tokens = mixed_batch(encoder)
    assert_matches(encoder, oracle, tokens)
    assert_matches(encoder, oracle, tokens[1:2, :25])


@pytest.mark.parametrize("family", ["esm2", "esm1v", "esm1b"])
@pytest.mark.parametrize("onednn", [True, False])
def test_pt_files_holding_a_namespace_match_fair_esm(tmp_path, monkeypatch, family, onednn):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    if not onednn:
        monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    oracle = tiny_model(family, tmp_path / "model.pt")
    encoder = load_encoder(tmp_path / "model.pt", CPU)
    assert_matches(encoder, oracle, mixed_batch(encoder))
    assert_matches(encoder, oracle, torch.tensor([[5, 6, 1, 1]]))


def test_esm1v_in_the_hubs_layout_matches_fair_esm(tmp_path):
    oracle = tiny_model("esm1v", tmp_path / "model.pt")
    state = {}
    for name, tensor in oracle.state_dict().items():
        for theirs, hub in {
            "layers.": "esm.encoder.layer.",
            "self_attn.q_proj": "attention.self.query",
            "self_attn.k_proj": "attention.self.key",
            "self_attn.v_proj": "attention.self.value",
            "self_attn.out_proj": "attention.output.dense",
            "self_attn_layer_norm": "attention.LayerNorm",
            "final_layer_norm": "LayerNorm",
            "fc1": "intermediate.dense",
            "fc2": "output.dense",
            "embed_tokens": "esm.embeddings.word_embeddings",
            "embed_positions": "esm.embeddings.position_embeddings",
            "emb_layer_norm_after": "esm.encoder.emb_layer_norm_after",
        }.items():
            name = name.replace(theirs, hub)
        state[name] = tensor
    torch.save(state, tmp_path / "pytorch_model.bin")
    config = {"num_hidden_layers": 3, "num_attention_heads": 4, "token_dropout": True}
    (tmp_path / "config.json").write_text(json.dumps(config))
    encoder = load_encoder(tmp_path, CPU)
    assert_matches(encoder, oracle, mixed_batch(encoder))
    with pytest.raises(SpectralBioError, match="at most 1022 residues, not 1023"):
        encoder.last_layer(encoder.tokenize(["A" * 1023]))


@pytest.mark.parametrize(
    ("entry", "save"), [("pytorch_model.bin", torch.save), ("model.safetensors", save_file)]
)
def test_sharded_folders_give_the_same_states(weights, tmp_path, entry, save):
    state = load_file(weights("8M") / "model.safetensors")
    shard_of = {name: f"{number % 2}-{entry}" for number, name in enumerate(state)}
    for shard in set(shard_of.values()):
        save({name: t for name, t in state.items() if shard_of[name] == shard}, tmp_path / shard)
    (tmp_path / f"{entry}.index.json").write_text(json.dumps({"weight_map": shard_of}))
    shutil.copy(weights("8M") / "config.json", tmp_path)
    sharded, whole = load_encoder(resolve(str(tmp_path)).fetch()), load_encoder(weights("8M"))
    tokens = whole.tokenize([SEQUENCE])
    assert torch.equal(sharded.last_layer(tokens), whole.last_layer(tokens))


def test_a_folder_saved_by_transformers_5_gives_the_same_states(weights, tmp_path):
    state = {}
    for name, tensor in load_file(weights("8M") / "model.safetensors").items():
        name = re.sub(r"\d+(?=\.attention\.self\.rotary_embeddings)", "*", name)
        name = name.replace("LayerNorm.weight", "LayerNorm.gamma")
        state[name.replace("LayerNorm.bias", "LayerNorm.beta")] = tensor
    save_file(state, tmp_path / "model.safetensors")
    shutil.copy(weights("8M") / "config.json", tmp_path)
    saved, original = load_encoder(tmp_path), load_encoder(weights("8M"))
    tokens = original.tokenize([SEQUENCE])
    assert torch.equal(saved.last_layer(tokens), original.last_layer(tokens))


@pytest.mark.parametrize("from_hub", [True, False])
def test_only_the_hubs_files_are_used_in_place(weights, tmp_path, monkeypatch, from_hub):
    folder = shutil.copytree(weights("8M"), tmp_path / "model")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    monkeypatch.setattr(Checkpoint, "fetch", lambda _: folder)
    encoder = Model("8M" if from_hub else str(folder)).engine(Reading(SEQUENCE)).encoder
    tokens = encoder.tokenize([SEQUENCE])
    before = encoder.last_layer(tokens)
    file = folder / "model.safetensors"
    with file.open("r+b") as stream:
        stream.write(bytes(file.stat().st_size))
    assert torch.equal(encoder.last_layer(tokens), before) != from_hub


def test_a_pickles_code_never_runs(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": Payload()}, tmp_path / "model.pt")
    with pytest.raises(SpectralBioError, match="could run its code"):
        load_encoder(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", [b"", b"not a model", b"PK\x03\x04 cut short"])
def test_a_damaged_checkpoint_is_named(tmp_path, content):
    (tmp_path / "model.pt").write_bytes(content)
    with pytest.raises(SpectralBioError, match=r"model\.pt"):
        load_encoder(tmp_path / "model.pt")


def test_local_weights_are_identified_by_their_content(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, content in zip(paths, (b"one", b"one", b"two"), strict=True):
        path.write_bytes(content)
    first, copy, other = (resolve(str(path)).identity for path in paths)
    assert first == copy != other
    with pytest.raises(SpectralBioError, match="no model '15M'"):
        resolve("15M")


def test_a_hub_model_is_keyed_by_its_commit_and_only_one_format_is_fetched(tmp_path, monkeypatch):
    index = json.dumps({"weight_map": {"a": "one.bin", "b": "two.bin"}})
    files = {
        "config.json": "{}",
        "pytorch_model.bin.index.json": index,
        "one.bin": "",
        "two.bin": "",
    }
    asked = []

    def download(hub_id, name, revision):
        asked.append(name)
        if name not in files:
            raise errors.RemoteEntryNotFoundError("404", response=Mock(headers={}))
        (tmp_path / "c0ffee").mkdir(exist_ok=True)
        (tmp_path / "c0ffee" / name).write_text(files[name])
        return tmp_path / "c0ffee" / name

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    checkpoint = resolve("3b")
    assert checkpoint.identity == "facebook/esm2_t36_3B_UR50D@c0ffee"
    assert {path.name for path in checkpoint.fetch().iterdir()} == set(files)
    asked.clear()
    checkpoint.fetch()
    assert set(asked) == set(files)
