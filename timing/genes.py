"""Time the default score on a patient's gene list, against fair-esm's passes over the same tiles.

Run it on a quiet machine, after `make paper`. It uses the reference if one is installed.
"""

import os
import random
import tempfile
import time
from pathlib import Path

import polars as pl
import typer
from commands import measured
from engine import in_new_process

from spectralbio.constants import default_score
from spectralbio.esm.checkpoints import resolve
from spectralbio.reference.fasta import fasta_text
from spectralbio.reference.local.folder import Reference
from spectralbio.scoring.calibrated.language import plan_passes
from spectralbio.study.workspace import INPUTS
from spectralbio.variants import Edit, Protein, saturate

TARGETS = "650M 4.5x with bfloat16 and 2x on AVX2; 150M 15x and 6x; homologs 1 s a gene"
_LONGEST = 1500  # which brings the mean length near the proteome's


def gene_list(genes: int, seed: int) -> dict[Protein, Edit]:
    """Disease genes outside the training set, with one variant each."""
    rng, shipped = random.Random(seed), default_score()
    known = pl.read_csv(INPUTS / "proteingym/clinical_substitutions.csv")["DMS_id", "target_seq"]
    proteins = [
        Protein(f"G{number}", sequence)
        for number, (name, sequence) in enumerate(known.rows())
        if len(sequence) <= _LONGEST and not shipped.was_trained_on(name, sequence)
    ]
    return {
        one: rng.choice(saturate(one.sequence, range(2, len(one.sequence))))
        for one in rng.sample(proteins, genes)
    }


def fair_esm_seconds(tiles: list[str]) -> float:
    """The passes alone, with the model already loaded."""
    import torch
    from plain_loop import load_fair_esm

    model = load_fair_esm(resolve("650M").fetch())
    convert = model.alphabet.get_batch_converter()
    started = time.perf_counter()
    with torch.no_grad():
        for tile in tiles:
            model(convert([("", tile)])[2])
    return time.perf_counter() - started


def search_seconds(sequences: list[str]) -> list[float]:
    swissprot, seconds = Reference.open().swissprot, []
    for sequence in sequences if swissprot else ():
        started = time.perf_counter()
        swissprot.alignment(sequence)
        seconds.append(time.perf_counter() - started)
    return seconds


def main(
    genes: int = 60,
    seed: int = 0,
    model: list[str] = ["650M", "150M"],  # noqa: B006
    every: int = 1,
) -> None:
    """With EVERY, fair-esm runs on each such tile in order of length, and its time is scaled up."""
    listed, constants = gene_list(genes, seed), default_score().likelihood
    passes = [plan_passes(p.sequence, [edit], constants, None) for p, edit in listed.items()]
    tiles = [reading.residues for own in passes for _, reading in own]
    print(f"{genes} genes, {sum(map(len, tiles)):,} residues; reference {Reference.open().label}")
    print(f"targets: {TARGETS}")
    sample = sorted(tiles, key=len)[every // 2 :: every]
    baseline = in_new_process(fair_esm_seconds, sample) * len("".join(tiles)) / len("".join(sample))
    print(f"fair-esm's 650M passes{baseline:9.1f} s", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "genes.fasta").write_text(fasta_text(listed))
        (folder / "list.txt").write_text("".join(f"{p.name}:{e}\n" for p, e in listed.items()))
        for name in model:
            os.environ["SPECTRALBIO_CACHE"] = str(folder / name)
            command = (
                "spectralbio",
                "score",
                "list.txt",
                "--fasta",
                "genes.fasta",
                "--model",
                name,
            )
            (cold, peak), (warm, _) = (measured(*command, cwd=folder) for _ in range(2))
            print(
                f"score --model {name:8}{cold:9.1f} s {baseline / cold:5.1f}x {peak:4.1f} GB; "
                f"cached {warm:.1f} s",
                flush=True,
            )
        os.environ["SPECTRALBIO_CACHE"] = str(folder / "search")
        if seconds := search_seconds([one.sequence for one in listed]):
            print(f"homolog search: mean {sum(seconds) / genes:.2f} s, worst {max(seconds):.2f} s")


if __name__ == "__main__":
    typer.run(main)
