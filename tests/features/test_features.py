import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SEQUENCE, made_up_protein, tiny_model

from spectralbio.esm.encoder import TOKEN_IDS
from spectralbio.features import cache, covariance
from spectralbio.features.batches import plan_batches, token_count
from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.covariance import gram_matrices, shift_features, spectrum_shifts
from spectralbio.features.layout import split_rows
from spectralbio.features.likelihood import (
    UNMASKED,
    Probe,
    Reading,
    States,
    Tiling,
    blend_tiles,
    log_ratios,
    plan_readings,
)
from spectralbio.features.model import Model
from spectralbio.features.windows import Span, Window, WindowPair, shuffle_context
from spectralbio.files import cache_root
from spectralbio.variants import RESIDUES


def textbook(wild_type, mutant):
    before, after = (np.cov(states, rowvar=False) for states in (wild_type, mutant))
    rank = min(len(wild_type) - 1, wild_type.shape[1])
    logs = [np.log(np.linalg.eigvalsh(matrix)[-rank:]) for matrix in (before, after)]
    return {
        "frob_dist": np.linalg.norm(after - before),
        "trace_ratio": abs(np.trace(after) / np.trace(before) - 1),
        "sps_log": ((logs[1] - logs[0]) ** 2).sum(),
        "cov_norm": np.linalg.norm(before),
        "hidden_dist": np.linalg.norm(mutant - wild_type),
    }


@given(st.integers(2, 30), st.integers(2, 40), st.sampled_from([1e-4, 1e-2, 1]))
def test_gram_features_equal_np_cov_however_small_the_change(residues, width, change):
    rng = np.random.default_rng(residues * width)
    wild_type = rng.normal(50, 10, (residues, width)).astype(np.float32)
    mutant = (wild_type + rng.normal(0, change, wild_type.shape)).astype(np.float32)
    states = torch.tensor(np.stack([wild_type, mutant]))[:, None]
    ours = shift_features(states) | {"sps_log": spectrum_shifts([gram_matrices(states)], width)[0]}
    for name, expected in textbook(wild_type.astype(float), mutant.astype(float)).items():
        assert ours[name].item() == pytest.approx(expected, rel=1e-4)


def test_features_of_real_weights_equal_the_textbook_in_windows_cut_by_the_ends(weights):
    weights("8M")
    model = Model("8M")
    sites = [(1, "A"), (2, "P"), (2, "W"), (35, "D"), (len(SEQUENCE), "K")]
    windows = [Span(20, 20).window(SEQUENCE, *site) for site in sites]
    assert [len(window.residues) for window in windows] == [21, 22, 22, 41, 21]
    ours = split_rows(model.window_features(windows))
    for row, window in enumerate(windows):
        encoder = model.engine(window).encoder
        layers = list(encoder.layers(encoder.tokenize([window.residues, window.mutated])))
        states = [layer[:, 1:-1].double().numpy() for layer in layers]
        for number, pair in enumerate(states):
            for name, expected in textbook(*pair).items():
                assert ours[name][row, number] == pytest.approx(expected, rel=1e-3, abs=1e-6)
        log_p = encoder.logits(layers[-1])[0, window.site + 1].log_softmax(-1)
        ratio = log_p[TOKEN_IDS[window.residues[window.site]]] - log_p[TOKEN_IDS[window.mutant]]
        assert ours["ll_proper"][row] == pytest.approx(ratio.item(), abs=1e-4)
        crude = abs(np.linalg.norm(states[-1][1]) - np.linalg.norm(states[-1][0]))
        assert ours["ll_crude"][row] == pytest.approx(crude, abs=1e-4)


def test_shuffling_keeps_the_site_and_the_composition():
    window = Span(20, 19).window(SEQUENCE, 30, "A")
    shuffled = shuffle_context(window, 42, 30)
    assert shuffled.residues != window.residues
    assert sorted(shuffled.residues) == sorted(window.residues)
    assert shuffled.residues[shuffled.site] == SEQUENCE[29]


def test_batches_are_bounded_and_run_each_wild_type_once():
    sequence = made_up_protein(200)
    windows = [Span(40, 40).window(sequence, p, m) for p in range(1, 201) for m in "ACD"]
    batches = list(plan_batches(windows, 1024))
    assert sorted(w for batch in batches for site in batch for w in site) == sorted(windows)
    assert max(map(token_count, batches)) < 1024 + 4 * 83
    assert sum(map(len, batches)) == 200


def test_a_cached_result_needs_no_model_and_a_damaged_one_is_recomputed(tiny):
    windows = [Window("MKTAYIAK", site, "W") for site in range(4)]
    first = Model(tiny).window_features(windows)
    warm = Model(tiny)
    assert np.array_equal(warm.window_features(windows), first)
    assert not warm._engines

    with closing(sqlite3.connect(cache_root() / "features-v2.sqlite")) as database, database:
        cut, flipped, _, intact = (
            entry for (entry,) in database.execute("SELECT entry FROM entries")
        )
        for row, entry in enumerate([cut[:-4], flipped[:-1] + bytes([flipped[-1] ^ 1]), intact], 1):
            database.execute("UPDATE entries SET entry = ? WHERE rowid = ?", [entry, row])
    again = Model(tiny)
    np.testing.assert_allclose(again.window_features(windows), first, rtol=1e-4, atol=1e-6)
    assert again.computed == 3


def test_a_cache_file_that_is_no_database_is_started_again():
    (cache_root() / "features-v2.sqlite").write_bytes(b"not a database" * 100)
    assert FeatureCache().get(["a"]) == {}
    FeatureCache().put({"a": np.ones(2)})
    assert FeatureCache().get(["a", "b"])["a"].tolist() == [1, 1]


def test_proteins_of_any_length_share_batches_and_keep_their_results(tiny):
    readings = [
        Reading(made_up_protein(n, seed), peer_temperature=0.1)
        for seed, n in enumerate((700, 250, 250, 31, 9, 1))
    ]
    readings += [Reading(SEQUENCE, 4, 1), Reading(SEQUENCE)]
    assert [len(batch) for batch in plan_batches(readings, 900)] == [2, 6]
    together = Model(tiny, cached=False).results(readings)
    for reading in readings:
        alone = Model(tiny, cached=False).results([reading])[reading]
        np.testing.assert_allclose(together[reading], alone, atol=1e-4)


def test_a_probe_reads_the_states_that_it_is_learnt_from(tiny):
    probe, model = Probe(np.random.default_rng(0).normal(size=(33, 3))), Model(tiny)
    (states,) = model.outputs([States(SEQUENCE)]).values()
    plain, probed = model.outputs(
        [Reading(SEQUENCE, 0, 0, 0.1, one) for one in (None, probe)]
    ).values()
    np.testing.assert_allclose(
        probed["probe"], states["states"] @ probe.matrix[:-1] + probe.matrix[-1], atol=1e-4
    )
    np.testing.assert_allclose(probed["peers"], plain["peers"], atol=1e-5)


def test_spectra_are_solved_in_chunks(tiny, monkeypatch):
    windows = [Span(5, 5).window(SEQUENCE, site, "W") for site in range(10, 14)]
    whole, sizes, solve = (
        Model(tiny, cached=False).window_features(windows),
        [],
        torch.linalg.eigvalsh,
    )
    monkeypatch.setattr(covariance, "_MATRICES_AT_ONCE", 5)
    monkeypatch.setattr(
        torch.linalg, "eigvalsh", lambda chunk: sizes.append(len(chunk)) or solve(chunk)
    )
    assert np.array_equal(Model(tiny, cached=False).window_features(windows), whole)
    assert (max(sizes), sum(sizes)) == (5, 3 * 2 * 4)


def test_keys_separate_weights_precision_and_version(monkeypatch):
    keys = {entry_key(w, p, "MKT", 1, "A") for w in "ab" for p in ("exact", "fast")}
    monkeypatch.setattr(cache, "FEATURE_VERSION", 99)
    assert len(keys | {entry_key("a", "exact", "MKT", 1, "A")}) == 5


def test_format_1_entries_stay_readable():
    path = cache_root() / "features-v1/ab/cd"
    path.parent.mkdir(parents=True)
    path.write_bytes(bytes.fromhex("6c3a48c92fe0ef5de024a2c17cefd2ea") + b"\0\0\x80\x3f")
    assert FeatureCache().get(["abcd"])["abcd"].tolist() == [1.0]


@given(st.integers(1, 5000), st.integers(2, 1022), st.floats(0, 0.9))
def test_tiles_cover_the_protein_with_the_least_overlap(length, tile, share):
    overlap = int(tile * share)
    starts = Tiling(tile, overlap).starts(length)
    assert starts[0] == 0
    assert starts[-1] == max(0, length - tile)
    assert all(0 < step <= tile - overlap for step in np.diff(starts))


def marginals(model, sequence, tiling, stride):
    plan = plan_readings(sequence, range(1, len(sequence) + 1), tiling, stride)
    blended = blend_tiles(len(sequence), plan, model.outputs(r for _, r in plan))
    return log_ratios(sequence, blended["log_probs"])


@pytest.mark.parametrize("stride", [UNMASKED, 4, 1022])
def test_marginals_match_fair_esm(tmp_path, stride):
    oracle, sequence = tiny_model("esm2", tmp_path / "model.pt"), SEQUENCE[:14]
    ours = marginals(Model(str(tmp_path / "model.pt")), sequence, Tiling(1022, 128), stride)
    for site, wild_type in enumerate(sequence):
        ids = [
            32 if stride and (other - site) % stride == 0 else TOKEN_IDS[residue]
            for other, residue in enumerate(sequence)
        ]
        logits = oracle(torch.tensor([[0, *ids, 2]]))["logits"][0, site + 1].detach()
        expected = logits[TOKEN_IDS[wild_type]] - logits[[TOKEN_IDS[r] for r in RESIDUES]]
        np.testing.assert_allclose(ours[site], expected, atol=1e-4)


def test_an_overlap_passes_from_one_tile_to_the_next(tiny):
    model, tiling = Model(tiny), Tiling(40, 10)
    blended = marginals(model, SEQUENCE, tiling, UNMASKED)
    left, right = (marginals(model, t, tiling, UNMASKED) for t in (SEQUENCE[:40], SEQUENCE[30:]))
    np.testing.assert_allclose(blended[:30], left[:30], atol=1e-4)
    np.testing.assert_allclose(blended[40:], right[10:], atol=1e-4)
    np.testing.assert_allclose(blended[30], (100 * left[30] + right[0]) / 101, atol=1e-4)
    np.testing.assert_allclose(blended[39], (left[39] + 100 * right[9]) / 101, atol=1e-4)


def test_a_pair_of_any_lengths_gives_the_plain_covariance_shift(tiny):
    model = Model(tiny)
    pairs = [WindowPair(SEQUENCE[:30], SEQUENCE[:12] + SEQUENCE[cut:30]) for cut in (15, 12, 8)]
    outputs, encoder = model.outputs(pairs), model.engine(pairs[0]).encoder
    for pair in pairs:
        tokens = [encoder.tokenize([one]) for one in pair]
        before, after = ([h[0, 1:-1].numpy() for h in encoder.layers(one)] for one in tokens)
        shifts = [
            np.linalg.norm(np.cov(a.T) - np.cov(b.T)) for a, b in zip(before, after, strict=True)
        ]
        assert outputs[pair]["frob_dist"] == pytest.approx(shifts, rel=1e-3, abs=1e-4)
        reading = Reading(pair.mutated)
        log_probs = model.outputs([reading])[reading]["log_probs"]
        own = log_probs[np.arange(len(log_probs)), list(map(RESIDUES.index, pair.mutated))]
        assert outputs[pair]["log_probs"][1] == pytest.approx(own.sum(), rel=1e-4)
