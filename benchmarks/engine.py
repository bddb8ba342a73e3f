"""Time the exact engine beside the plain loop and this CPU's matmul rate. Run on a quiet CPU."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import polars as pl
import torch
import typer
from plain_loop import load_fair_esm, plain_features
from threadpoolctl import threadpool_limits

from spectralbio.esm.linear import make_linear
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame
from spectralbio.features.windows import Span, Window
from spectralbio.files import PACKAGE_DATA
from spectralbio.scoring.blend import layer_means
from spectralbio.sources.fasta import Fasta
from spectralbio.variants import parse_change

SPEED_UP_TARGET, CEILING_SHARE_TARGET = 4, 0.7
T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def example_windows(count: int) -> list[Window]:
    """Evenly spaced variants of the packaged BRCA1 example."""
    sequence = Fasta(PACKAGE_DATA / "example/BRCA1.fasta").find("BRCA1").sequence
    table = pl.read_csv(PACKAGE_DATA / "example/BRCA1_variants.tsv", separator="\t")
    picked = table["variant"].gather(np.linspace(0, table.height - 1, count).astype(int))
    changes = [parse_change(text).substitution for text in picked]
    return [Span(40, 40).window(sequence, change.position, change.mutant) for change in changes]


def matmul_rate(width: int) -> float:
    """The best FLOP/s that either backend reaches on the model's largest product."""
    x, weight, bias = (
        torch.randn(1024, width),
        torch.randn(4 * width, width),
        torch.zeros(4 * width),
    )
    packed = make_linear(weight, bias)
    products = (lambda: packed(x), lambda: torch.nn.functional.linear(x, weight, bias))
    return 2 * len(x) * weight.numel() / min(timed(run)[1] for run in products for _ in range(30))


def main(model: str = "150M", variants: int = 32) -> None:
    windows, ours = example_windows(variants), Model(model, cached=False)
    oracle = load_fair_esm(ours.checkpoint.fetch())
    plain_features(oracle, windows[:1])
    feature_frame(ours, windows[:1])

    features, our_seconds = timed(lambda: feature_frame(ours, windows))
    expected, default_seconds = timed(lambda: plain_features(oracle, windows))
    # On few cores NumPy's idle BLAS threads compete with torch's, which is no fault of fair-esm.
    with threadpool_limits(1, user_api="blas"):
        _, plain_seconds = timed(lambda: plain_features(oracle, windows))
    found = layer_means(features, "all")["frob_dist", "trace_ratio", "sps_log", "ll_proper"]
    np.testing.assert_allclose(found.to_numpy(), expected, rtol=1e-3, atol=1e-4)

    passes = [*{window.residues for window in windows}, *(window.mutated for window in windows)]
    flops = 24 * oracle.num_layers * oracle.embed_dim**2 * sum(len(p) + 2 for p in passes)
    ceiling = matmul_rate(oracle.embed_dim)
    print(f"{model}, {variants} variants, {len(passes)} windows, {torch.get_num_threads()} threads")
    print(f"ours                         {our_seconds / len(passes):.3f} s a window")
    for name, seconds in {"as it comes": default_seconds, "one BLAS thread": plain_seconds}.items():
        print(
            f"plain loop, {name:16} {seconds / len(passes):.3f} s a window: "
            f"{seconds / our_seconds:.1f}x (target {SPEED_UP_TARGET}x; "
            f"the matmul rate allows {seconds * ceiling / flops:.1f}x)"
        )
    print(
        f"matmul rate {ceiling / 1e9:.0f} GFLOP/s; ours is {flops / our_seconds / ceiling:.0%} "
        f"of it (target {CEILING_SHARE_TARGET:.0%} where the rate forbids {SPEED_UP_TARGET}x)"
    )


if __name__ == "__main__":
    typer.run(main)
