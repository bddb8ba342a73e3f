"""Fast precision and batch sizing. Each strategy also runs, slowly, on a CPU that lacks it."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support import EXAMPLE, SEQUENCE, substitutions

from spectralbio import SpectralBioError, score
from spectralbio.esm import arithmetic, attention, encoder, linear
from spectralbio.esm.arithmetic import Arithmetic, choose_arithmetic
from spectralbio.features import devices, engine, model, passes
from spectralbio.features.cache import FeatureCache
from spectralbio.features.layout import split_rows
from spectralbio.features.likelihood import Reading
from spectralbio.features.model import Model
from spectralbio.features.windows import Span
from spectralbio.files import cache_root
from spectralbio.reference.fasta import Fasta

REDUCED = [Arithmetic.BFLOAT16_DIFFERENCES, Arithmetic.FLOAT16_DIFFERENCES]


def force(monkeypatch, chosen):
    monkeypatch.setattr(model, "choose_arithmetic", lambda *_, **__: chosen)


@pytest.mark.parametrize("is_cpu", [True, False])
@pytest.mark.parametrize("strategy", REDUCED)
def test_a_small_difference_of_large_states_survives(monkeypatch, strategy, is_cpu):
    monkeypatch.setattr(torch.Tensor, "is_cpu", is_cpu)
    torch.manual_seed(0)
    weight, bias, wild_types = torch.randn(24, 16), torch.randn(24), 100 * torch.randn(3, 5, 16)
    moved = 0.01 * torch.randn(2, 3, 5, 16)
    result = linear.STRATEGIES[strategy](weight, bias, False)(
        torch.cat([wild_types, *(wild_types + moved)]), 3
    )
    runs, expected = result.view(3, 3, 5, 24), moved @ weight.T
    assert (runs[1:] - runs[0] - expected).norm() < 0.01 * expected.norm()
    assert (runs[0] - wild_types @ weight.T - bias).norm() < 0.001 * runs[0].norm()


@pytest.mark.parametrize("strategy", REDUCED)
def test_fast_features_of_real_weights_are_within_two_percent(weights, monkeypatch, strategy):
    weights("8M")
    sequence = Fasta(EXAMPLE / "TP53.fasta").only().sequence
    windows = [Span(12, 12).window(sequence, site, m) for site in (175, 248, 273) for m in "AW"]
    exact = split_rows(Model("8M").window_features(windows))
    force(monkeypatch, strategy)
    fast = split_rows(Model("8M", "fast").window_features(windows))
    assert 0 < np.abs(fast["frob_dist"].mean(1) / exact["frob_dist"].mean(1) - 1).max() < 0.02
    np.testing.assert_allclose(fast["ll_proper"], exact["ll_proper"], atol=0.05)


@pytest.mark.parametrize(
    ("precision", "device", "has_bfloat16", "tiles", "windows"),
    [
        ("exact", "cuda", True, "exact", "exact"),
        ("fast", "cuda", False, "float16", "float16 differences"),
        ("fast", "cpu", True, "bfloat16", "bfloat16 differences"),
        ("fast", "cpu", False, "float32", "float32"),
        ("fast", "mps", True, "float32", "float32"),
    ],
)
def test_precision_drops_only_where_that_is_faster(
    monkeypatch, precision, device, has_bfloat16, tiles, windows
):
    monkeypatch.setitem(arithmetic.__cpu_features__, "AVX512BF16", has_bfloat16)
    chosen = [choose_arithmetic(precision, device, has_mutants=flag) for flag in (False, True)]
    assert chosen == [tiles, windows]


def test_each_arithmetic_has_its_own_entries_and_released_fast_ones_are_read(tiny, monkeypatch):
    def computed(chosen, job):
        force(monkeypatch, chosen)
        (loaded := Model(tiny, "fast")).results([job])
        return loaded.computed

    for expected in (1, 0):
        assert {computed(one, Reading(SEQUENCE)) for one in Arithmetic} == {expected}
    FeatureCache().put({Model(tiny).key(Reading("MK"), "fast"): np.zeros(40)})
    assert [computed(one, Reading("MK")) for one in (Arithmetic.BFLOAT16, Arithmetic.EXACT)] == [
        0,
        1,
    ]


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-5), (torch.bfloat16, 0.05)])
@pytest.mark.parametrize("length", [7, 600])
def test_attention_by_heads_is_torchs(monkeypatch, dtype, error, length):
    monkeypatch.setattr(attention, "uses_onednn", lambda _: True)
    qkv = torch.randn(2, length, 3, 5, 8, generator=torch.Generator().manual_seed(0)) / 2
    expected = torch.nn.functional.scaled_dot_product_attention(
        *qkv.permute(2, 0, 3, 1, 4), scale=1
    )
    assert (attention.attend(qkv, None, dtype) - expected.transpose(1, 2)).abs().max() < error


def test_bfloat16_tiles_of_real_weights_stay_near_exact(weights, monkeypatch):
    weights("8M")
    tile = Reading(Fasta(EXAMPLE / "TP53.fasta").only().sequence)
    exact = Model("8M").results([tile])[tile]
    force(monkeypatch, Arithmetic.BFLOAT16)
    assert 0 < np.percentile(np.abs(Model("8M", "fast").results([tile])[tile] - exact), 99) < 0.1


@pytest.mark.parametrize(("device", "agrees"), [("cpu", True), ("meta", False)])
def test_a_device_must_give_the_cpus_results(tiny, device, agrees):
    assert devices.agrees_with_cpu(Path(tiny), torch.device(device)) == agrees


@pytest.mark.parametrize(("agrees", "expected"), [(True, "mps"), (False, "cpu")])
def test_apples_gpu_is_used_only_if_it_agrees(monkeypatch, agrees, expected):
    monkeypatch.setattr(devices, "gpu_count", lambda: 0)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "agrees_with_cpu", lambda *_: agrees)
    assert devices.best_device.__wrapped__(Path()).type == expected


def test_fast_leaves_the_spectrum_empty_and_has_its_own_cache(fasta, tiny):
    options = {"fasta": fasta, "protocol": "paper", "model": tiny}
    fast = score(substitutions(SEQUENCE, 5), precision="fast", **options)
    exact = score(substitutions(SEQUENCE, 5), **options)
    assert fast.schema == exact.schema
    assert (fast["sps_log"].count(), exact["sps_log"].count()) == (0, 5)
    np.testing.assert_allclose(fast["frob_dist"], exact["frob_dist"], rtol=0.02)


@pytest.mark.parametrize("precision", [Arithmetic.EXACT, Arithmetic.FLOAT16_DIFFERENCES])
def test_no_layer_reads_a_value_back_from_the_device(tiny, monkeypatch, precision):
    """Meta tensors have no values, so reading one fails, as does mixing in one from the host."""
    monkeypatch.setattr(torch.Tensor, "all", lambda _: True)  # asked once a batch: is it unpadded?
    monkeypatch.setattr(passes, "_to_host", lambda values: np.zeros(values.shape, np.float32))
    loaded = engine.Engine(encoder.load_encoder(Path(tiny), torch.device("meta"), precision))
    sites = [[Span(5, 5).window(SEQUENCE, site, m) for m in "WC"] for site in (10, 20, 30)]
    assert np.shape(loaded.run(sites)) == (6, 2 + 5 * 3)
    readings = [[Reading(SEQUENCE[:8], peer_temperature=0.1)], [Reading(SEQUENCE[:8], 4, 1)]]
    assert list(map(len, loaded.run(readings))) == [8 * 21, 2 * 20]


def test_a_batch_that_does_not_fit_is_halved(tiny, monkeypatch):
    windows = [Span(5, 5).window(SEQUENCE, site, m) for site in range(10, 26) for m in "WC"]
    expected, compute, tried = (
        Model(tiny, cached=False).window_features(windows),
        engine.window_rows,
        [],
    )

    def scarce(encoder, sites):
        tried.append(len(sites))
        if len(sites) > room:
            raise torch.OutOfMemoryError
        return compute(encoder, sites)

    monkeypatch.setitem(engine.PASSES, "covariance", scarce)
    room = 5
    found = Model(tiny, cached=False).window_features(windows)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-5)
    assert tried == [16, 8, 4, 4, 4, 4]
    room = 0
    with pytest.raises(SpectralBioError, match="out of memory"):
        Model(tiny, cached=False).window_features(windows)


@pytest.mark.parametrize("protocol", ["likelihood", "paper"])
def test_damaged_weights_give_an_error_and_no_cache_entry(fasta, tiny, tmp_path, protocol):
    saved = torch.load(tiny, weights_only=False)
    saved["model"]["encoder.sentence_encoder.layers.1.fc1.bias"][0] = torch.nan
    torch.save(saved, tmp_path / "damaged.pt")
    with pytest.raises(SpectralBioError, match="gives NaN"):
        score(["K2A", "T3P"], fasta=fasta, protocol=protocol, model=str(tmp_path / "damaged.pt"))
    assert not list(cache_root().rglob("*"))
