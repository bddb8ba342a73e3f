"""Time our engine beside its rivals, each in a process of its own, and check that they agree.

Run it on a quiet machine. It uses the GPU if there is one, and there needs only torch, NumPy,
safetensors, fair-esm, transformers, threadpoolctl, platformdirs and Typer.
"""

import csv
import json
import multiprocessing
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer

from spectralbio.esm.checkpoints import resolve
from spectralbio.features.windows import Span, Window
from spectralbio.files import PACKAGE_DATA
from spectralbio.readers.changes import parse_change
from spectralbio.variants import saturate

SHAPES = {"tiny": (2, 32, 4), "150M": (30, 640, 20), "650M": (33, 1280, 20)}
# bfloat16 tiles are held to the calibrated score, by precision.py, and not to this log ratio.
FAST_SHIFT_ERROR, FAST_RATIO_ERROR, EXACT_ERROR = 0.02, 0.05, 1e-3
CPU_TARGETS = "over the plain loop, exact 4x; fast 7x on a scan and 5x on a list; tiles 3x"
GPU_TARGETS = "fast 30x the plain loop and 2x batched fair-esm; tiles 3x the plain loop"
_PLAIN_WINDOWS = 57  # the plain loop is timed on this many, from the middle


class Timing(NamedTuple):
    start_up: float
    seconds: dict[str, float]  # for each variant, or each tile
    shifts: dict[Window, float]
    log_probs: Any
    gigabytes: float


def workloads(variants: int, sites: int, tiles: int) -> dict[str, list[Any]]:
    """Evenly spaced picks from the packaged examples."""
    brca1, tp53 = (
        "".join((PACKAGE_DATA / f"example/{gene}.fasta").read_text().splitlines()[1:])
        for gene in ("BRCA1", "TP53")
    )
    with (PACKAGE_DATA / "example/BRCA1_variants.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        listed = [parse_change(row["variant"]).edit for row in rows]
    picked = [listed[i] for i in np.unique(np.linspace(0, len(listed) - 1, variants).astype(int))]
    first = (len(tp53) - sites) // 2 + 1
    window = Span(40, 40).window
    return {
        "1 variant": [window(tp53, 175, "H")],
        "list": [window(brca1, change.start, change.alternate) for change in picked],
        "scan": [
            window(tp53, c.start, c.alternate) for c in saturate(tp53, range(first, first + sites))
        ],
        "tile": [brca1[start : start + 1022] for start in np.linspace(0, 840, tiles).astype(int)],
    }


def timed(work: Callable[[], Any], repeats: int) -> tuple[Any, float]:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return result, float(np.median(seconds))


def measure(name: str, folder: Path, work: dict[str, list[Any]], repeats: int) -> Timing:
    started = time.perf_counter()
    import torch
    from contenders import CONTENDERS, DEVICE

    contender = CONTENDERS[name](folder)
    contender.shifts(work["1 variant"])
    contender.log_probs(["MK"])
    start_up, seconds, shifts, log_probs = time.perf_counter() - started, {}, {}, None
    for label, jobs in work.items():
        if label == "tile":
            log_probs, spent = timed(lambda jobs=jobs: contender.log_probs(jobs), repeats)
        else:
            if name.startswith("plain"):
                jobs = jobs[max(0, len(jobs) - _PLAIN_WINDOWS) // 38 * 19 :][:_PLAIN_WINDOWS]
            found, spent = timed(lambda jobs=jobs: contender.shifts(jobs), repeats)
            shifts |= found
        seconds[label] = spent / len(jobs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    peak = torch.cuda.max_memory_allocated() if DEVICE.type == "cuda" else peak
    return Timing(start_up, seconds, shifts, log_probs, peak / 1e9)


def describe_machine(folder: Path) -> tuple[list[str], str]:
    """The contenders, and a line with the best rates on the model's largest product."""
    import torch
    from contenders import CONTENDERS, DEVICE

    from spectralbio.esm.arithmetic import Arithmetic, choose_arithmetic
    from spectralbio.esm.linear import float32

    on_gpu = DEVICE.type == "cuda"
    width = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    x = torch.randn(262_144 if on_gpu else 1024, width, device=DEVICE)
    weight = torch.randn(4 * width, width, device=DEVICE)
    packed, fast = (
        float32(weight, None, False),
        choose_arithmetic("fast", DEVICE.type, has_mutants=True),
    )
    products = {"float32": [lambda: packed(x, 1), lambda: x @ weight.T]}
    if fast is not Arithmetic.FLOAT32:
        low_x, low_weight = (t.to(torch.float16 if on_gpu else torch.bfloat16) for t in (x, weight))
        products["16-bit"] = [lambda: low_x @ low_weight.T]
    rates = []
    for name, runs in products.items():
        # Reading a value waits for the GPU.
        least = min(timed(lambda run=run: run()[0, 0].item(), 1)[1] for run in runs * 30)
        rates.append(f"{name} {2e-9 * len(x) * weight.numel() / least:,.0f} GFLOP/s")
    where = torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} CPU threads"
    return list(CONTENDERS), (
        f"{where}, torch {torch.__version__}; fast is {fast}; "
        f"matmul ceiling {', '.join(rates)}\ntargets: {GPU_TARGETS if on_gpu else CPU_TARGETS}"
    )


def write_random_weights(model: str, folder: Path) -> None:
    import esm
    import torch
    from contenders import RANDOM_MARK
    from transformers import EsmConfig

    layers, width, heads = SHAPES[model]
    torch.manual_seed(0)
    random = esm.ESM2(layers, width, heads).half()
    random.embed_tokens.weight.data *= 0.05  # so that logits have about their real spread
    torch.save(random.state_dict(), folder / "pytorch_model.bin")
    EsmConfig(
        vocab_size=33,
        mask_token_id=32,
        pad_token_id=1,
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        intermediate_size=4 * width,
        position_embedding_type="rotary",
        token_dropout=True,
    ).save_pretrained(folder)
    (folder / RANDOM_MARK).touch()


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that each step's start-up and peak memory are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def errors(timing: Timing, exact: Timing) -> tuple[float, float]:
    """The 99th percentile of `frob_dist`'s relative error, and the worst log ratio's error."""
    relative = [abs(value / exact.shifts[window] - 1) for window, value in timing.shifts.items()]
    spread = np.ptp(timing.log_probs - exact.log_probs, axis=-1)
    return float(np.percentile(relative, 99)), float(spread.max())


def compare(folder: Path, work: dict[str, list[Any]], repeats: int, random: bool) -> bool:
    names, machine = in_new_process(describe_machine, folder)
    print(machine)
    timing_of = cache(lambda name: in_new_process(measure, name, folder, work, repeats))
    exact, plain = timing_of("ours, exact"), timing_of("plain loop")
    labels = "".join(f"{f'{label}, ms':>21}" for label in work)
    print(f"{'':28}{labels}  start-up  peak GB  frob_dist p99  log ratio")
    for name in names:
        timing = timing_of(name)
        cells = "".join(
            f"{1000 * spent:12.2f} ({plain.seconds[label] / spent:5.1f}x)"
            for label, spent in timing.seconds.items()
        )
        own_weights = random and "transformers" in name
        off = "" if own_weights else "{:15.3%}{:11.4f}".format(*errors(timing, exact))
        print(f"{name:28}{cells}{timing.start_up:8.1f} s{timing.gigabytes:9.1f}{off}", flush=True)
    shift, ratio = errors(timing_of("ours, fast"), exact)
    return (
        shift <= FAST_SHIFT_ERROR
        and (ratio <= FAST_RATIO_ERROR or "bfloat16" in machine)
        and max(errors(plain, exact)) <= EXACT_ERROR
    )


def main(
    model: list[str] = ["150M", "650M"],  # noqa: B006
    variants: int = 12,
    sites: int = 1,
    tiles: int = 1,
    repeats: int = 1,
    random_weights: bool = False,
    esm_cpp: Path | None = None,
) -> None:
    """ESM_CPP is the Python of an environment that has esm-cpp, which needs NumPy 1."""
    work, agreed = workloads(variants, sites, tiles), True
    for name in model:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) if random_weights else resolve(name).fetch()
            if random_weights:
                in_new_process(write_random_weights, name, folder)
            sizes = ", ".join(f"{label}: {len(jobs)}" for label, jobs in work.items())
            print(f"\n{name}, {'random' if random_weights else 'real'} weights; {sizes}")
            agreed &= compare(folder, work, repeats, random_weights)
            if esm_cpp and not random_weights:
                windows = [window.mutated for window in work["scan"]]
                script = Path(__file__).with_name("rival_esm_cpp.py")
                subprocess.run(
                    [esm_cpp, script, folder / "model.safetensors", *windows], check=True
                )
    if not agreed:
        raise SystemExit("our results are outside their error bounds")


if __name__ == "__main__":
    typer.run(main)
