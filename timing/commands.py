"""Time each command, its Python function and each DVC analysis, at usual and tenfold size.

The model is a tiny random one, so this shows everything but the forward passes, which
`engine.py` times. Run it on a quiet machine, after `make paper`.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL
from unittest.mock import patch

import numpy as np
import typer
import yaml
from clinvar_scan import generate
from engine import SHAPES, in_new_process, write_random_weights

import spectralbio
from spectralbio.constants import default_score
from spectralbio.esm.checkpoints import resolve
from spectralbio.variants import RESIDUES, saturate

ROOT, BIN = Path(__file__).parent.parent, Path(sys.executable).parent
SCALES = (1, 10)
_TIMED_CALL = """
from time import perf_counter
from spectralbio import {name}
started = perf_counter()
{name}({source!r}, **{options!r})
print(perf_counter() - started)
"""


def run(*command: object, cwd: Path) -> str:
    return "{:7.1f} s {:4.1f} GB".format(*measured(*command, cwd=cwd))


def measured(*command: object, cwd: Path) -> tuple[float, float]:
    """Seconds, and peak gigabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [BIN / str(command[0]), *map(str, command[1:])],
        cwd=cwd,
        stdout=DEVNULL,
        stderr=DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def write_calibrated_package(model: Path, folder: Path) -> None:
    """A copy of the package in which the tiny model has a combiner, so that it gets the default."""
    shipped = default_score()
    real = shipped.trained["150M"]
    probe = np.random.default_rng(0).normal(0, 0.1, (SHAPES["tiny"][1] + 1, len(real.probe[0])))
    tiny = real.model_copy(
        update={"identities": (resolve(str(model)).identity,), "probe": probe.tolist()}
    )
    edited = shipped.model_copy(update={"trained": shipped.trained | {"tiny": tiny}})
    package = shutil.copytree(Path(spectralbio.__file__).parent, folder / "spectralbio")
    (package / "data/default_score.json").write_text(edited.model_dump_json())


def write_inputs(folder: Path, scale: int) -> None:
    rng = random.Random(scale)
    proteins = ["M" + "".join(rng.choices(RESIDUES, k=499)) for _ in range(10 * scale)]
    long = "".join(proteins[:scale])
    (folder / "one.fasta").write_text(f">ONE\n{long}\n")
    (folder / "many.fasta").write_text("".join(f">P{n}\n{s}\n" for n, s in enumerate(proteins)))
    rows = [f"P{n}:{c}" for n, s in enumerate(proteins) for c in saturate(s, range(2, 500, 9))]
    (folder / "many.txt").write_text("\n".join(rows))
    rows = [f"P{n}:{s[i]}{i + 1}del" for n, s in enumerate(proteins) for i in range(1, 500, 5)]
    (folder / "indels.txt").write_text("\n".join(rows))
    picked = rng.sample(saturate(long, range(2, len(long))), 500 * scale)
    lines = [f"{change},{rng.randrange(2)}" for change in picked]
    (folder / "labelled.csv").write_text("\n".join(["variant,label", *lines]))
    generate(folder / "summary.txt.gz", 200_000 * scale)


def time_commands(folder: Path, model: Path, scale: int) -> None:
    scoring = {"model": str(model)}
    one, many = (scoring | {"fasta": f"{name}.fasta"} for name in ("one", "many"))
    calls = {
        f"score, {10_640 * scale:,} rows": ("score", "many.txt", many),
        f"score, {1000 * scale:,} deletions": ("score", "indels.txt", many),
        f"scan, {500 * scale:,} residues": ("scan", "one.fasta", scoring),
        f"scan --all, {10 * scale} proteins": ("scan_all", "many.fasta", scoring),
        f"audit, {500 * scale:,} rows": ("audit", "labelled.csv", one),
        f"evaluate, {500 * scale:,} rows": ("evaluate", "labelled.csv", one),
        f"cohort, {200_000 * scale:,} rows": ("cohort", "summary.txt.gz", {}),
    }
    in_new_process(write_inputs, folder, scale)  # a child's peak memory starts at its parent's
    os.chdir(folder)
    for label, (name, source, options) in calls.items():
        os.environ["SPECTRALBIO_CACHE"] = str(folder / f"cache-{name}-{source}")
        options = options | {"out": f"{name}.tsv" if name in ("score", "cohort") else name}
        flags = [word for key, value in options.items() for word in (f"--{key}", value)]
        words = ("spectralbio", *name.replace("_", " --").split(), source, *flags)
        cold, warm = (run(*words, cwd=folder) for _ in range(2))
        call = _TIMED_CALL.format(name=name, source=source, options=options)
        called = float(subprocess.check_output([sys.executable, "-c", call], stderr=DEVNULL))
        print(f"{label:32}{cold}{warm}{called:9.1f} s", flush=True)


def time_stages(folder: Path) -> None:
    """The cohorts are fixed, so tenfold means ten times the resamples and permutations."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "store"))
    params = yaml.safe_load((ROOT / "params.yaml").read_bytes())
    params["mirrors"] = [str(ROOT / "data/inputs")]
    for name, stage in yaml.safe_load((ROOT / "dvc.lock").read_bytes())["stages"].items():
        if name.startswith("features"):
            continue
        cells = []
        for scale in (
            SCALES if "statistics" in stage.get("params", {}).get("params.yaml", {}) else (1,)
        ):
            larger = {
                key: scale * params["statistics"][key] for key in ("resamples", "permutations")
            }
            edited = params | {"statistics": params["statistics"] | larger}
            (folder / "params.yaml").write_text(yaml.safe_dump(edited))
            cells.append(run(*stage["cmd"].split(), cwd=folder))
        print(f"{name:32}{''.join(cells)}", flush=True)
    print(
        f"{'verify':32}{run('spectralbio', 'verify', ROOT / 'reports/release/brca2', cwd=folder)}"
    )


def main(commands: bool = True, stages: bool = True) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if commands:
            (model := Path(scratch, "model")).mkdir()
            in_new_process(write_random_weights, "tiny", model)
            write_calibrated_package(model, package := Path(scratch, "package"))
            print(f"{'':32}{'cold cache':>17}{'warm cache':>17}  API, warm")
            for scale in SCALES:
                (folder := Path(scratch, str(scale))).mkdir()
                with patch.dict(os.environ, PYTHONPATH=str(package)):
                    time_commands(folder, model, scale)
        if stages:
            print(f"{'':32}{'usual':>17}{'tenfold':>17}")
            time_stages(Path(scratch, "study"))


if __name__ == "__main__":
    typer.run(main)
