"""Time the reference's install and lookups on generated files of the published sizes."""

import json
import os
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl
import typer
from xopen import xopen

from spectralbio.cli import app
from spectralbio.reference.alignment import GAP, letters_of
from spectralbio.reference.local.folder import Reference
from spectralbio.reference.local.install import install
from spectralbio.scoring.table import Plan
from spectralbio.variants import RESIDUES

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import reference_files as files

GENES, SWISSPROT_SEQUENCES, SPECIES = 19_400, 575_000, 100
CHROMOSOMES, GENE_SPACING, LONGEST = 22, 155_000, 35_000
LETTERS = letters_of(RESIDUES)


def proteins(count: int, median: int) -> Iterator[str]:
    """The first is as long as titin. A smaller count gives the start of the same list."""
    rng = np.random.default_rng(median)
    for number in range(count):
        length = int(rng.lognormal(np.log(median), 0.7)) + 30 if number else LONGEST
        yield "M" + rng.choice(LETTERS, length).tobytes().decode()


def write_mane(folder: Path, _: float) -> None:
    genes = []
    for number, protein in enumerate(proteins(GENES, 430)):
        start, strand = 1 + number // CHROMOSOMES * GENE_SPACING, "+-"[number % 2]
        layout = {"exon": 350, "intron": 6000, "utr": 950}
        gene = files.made_up_gene(
            f"G{number}", protein, number, strand=strand, start=start, **layout
        )
        genes.append(gene._replace(chromosome=f"chr{number % CHROMOSOMES + 1}"))
    files.write_mane(folder, genes)


def write_mammals(folder: Path, share: float) -> None:
    rng = np.random.default_rng(0)
    names = ["hg38", *(f"speCie{number}" for number in range(1, SPECIES))]
    divergence = np.linspace(0, 0.2, SPECIES)[:, None]
    with xopen(folder / files.UCSC, "wt", compresslevel=1, threads=0) as stream:
        for number, protein in enumerate(proteins(round(GENES * share), 430)):
            rows = np.tile(letters_of(f"{protein}Z"), (SPECIES, 1))
            differs = rng.random(rows.shape) < divergence
            rows[differs] = rng.choice(np.append(LETTERS, np.uint8(GAP)), differs.sum())
            texts = {name: row.tobytes().decode() for name, row in zip(names, rows, strict=True)}
            stream.write(files.exon_alignment(f"ENST{number:011}.1", texts, 55))


def write_swissprot(folder: Path, share: float) -> None:
    with xopen(folder / files.SWISSPROT, "wt", compresslevel=1, threads=0) as stream:
        for number, protein in enumerate(proteins(round(SWISSPROT_SEQUENCES * share), 260)):
            stream.write(files.fasta_record(f"sp|P{number}|MADE_UP A protein OS=None", protein))


def write_vcf(path: Path, records: int) -> None:
    """Evenly spread substitutions, with the right REF where they fall in an exon."""
    mane, rng = Reference.open().mane, np.random.default_rng(0)
    assert mane
    with path.open("w") as stream:
        stream.write("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n")
        for chromosome in map(str, range(1, CHROMOSOMES + 1)):
            length = GENES // CHROMOSOMES * GENE_SPACING
            positions = np.sort(rng.integers(1, length, records // CHROMOSOMES))
            refs = ["A"] * len(positions)
            for span in (span for span in mane.spans() if span.chromosome == chromosome):
                (transcript,) = mane.find(span.refseq)
                for first, last in json.loads(span.exons):
                    for row in range(*np.searchsorted(positions, (first, last + 1))):
                        place = int(positions[row]) * transcript.strand
                        base = transcript.bases(place, place)
                        refs[row] = base if place > 0 else "TGCA"["ACGT".index(base)]
            for position, ref in zip(positions.tolist(), refs, strict=True):
                alt = random.choice("ACGT".replace(ref, "")) if position % 7 else f"{ref}CAG"
                stream.write(f"chr{chromosome}\t{position}\t.\t{ref}\t{alt}\t50\tPASS\tDP=30\n")


def install_from(folder: Path) -> str:
    reference = install(folder)
    part = next(part for part in reference.parts if part.name == folder.name.partition("_")[0])
    sizes = (folder, reference.folder / part.subfolder)
    given, built = (sum(path.stat().st_size for path in each.iterdir()) / 1e6 for each in sizes)
    return f"{given:.0f} MB of files, {built:.0f} MB installed"


def look_up(gene: str, as_isoform: bool) -> str:
    """From opening the reference to a gene's protein and its mammals."""
    started = time.process_time()
    reference = Reference.open()
    assert reference.mane
    assert reference.mammals
    protein = reference.mane.find(gene)[0].protein
    found = reference.mammals.alignment(protein[:40] + protein[70:] if as_isoform else protein)
    assert found
    return f"{len(protein):,} residues in {1000 * (time.process_time() - started):.1f} ms"


def score_genome(path: Path, suffix: str) -> str:
    """The whole command, with a constant in place of the model's scores."""

    def constant(plan: Plan, *_: object) -> pl.DataFrame:
        return pl.DataFrame({"score": np.full(sum(map(len, plan.work.values())), 0.5)})

    out, started = path.with_name(f"scored{suffix}"), time.perf_counter()
    with patch("spectralbio.api.score.score_plan", constant):
        app(["score", str(path), "-o", str(out)], standalone_mode=False)
    size = out.stat().st_size / 1e6
    out.unlink()
    return f"{time.perf_counter() - started:.0f} s in all, {size:.0f} MB written"


def measured(step: Callable[..., str | None], *arguments: Any) -> str:
    started = time.process_time()
    result = step(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{time.process_time() - started:6.1f} CPU s {peak:5.2f} GB  {result or ''}"


def report(name: str, step: Callable[..., str | None], *arguments: Any) -> None:
    """In a new process, so that each step's peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        print(f"{name:30}{pool.submit(measured, step, *arguments).result()}", flush=True)


def main(folder: Path, share: float = 1.0, records: int = 5_000_000) -> None:
    """Targets: install in 5 min and 2 GB, look up in 50 ms, map 5 million in 60 s and 1 GB.

    FOLDER keeps the generated files. SHARE scales the mammals and Swiss-Prot, but not MANE.
    """
    os.environ["SPECTRALBIO_REFERENCE"] = str(folder / "reference")
    writers = {
        "mane": write_mane,
        f"mammals_{share}": write_mammals,
        f"swissprot_{share}": write_swissprot,
    }
    for name, write in writers.items():
        if not (folder / name).exists():
            (folder / name).mkdir(parents=True)
            report(f"generate {name}", write, folder / name, share)
        report(f"install {name}", install_from, folder / name)
    for gene in ("G1", "G0"):
        report("look up a gene", look_up, gene, False)
        report("look up another isoform", look_up, gene, True)
    if not (vcf := folder / f"genome_{records}.vcf").exists():
        report("generate a VCF", write_vcf, vcf, records)
    for suffix in (".vcf.gz", ".tsv"):
        report(f"{records:,} records to {suffix}", score_genome, vcf, suffix)


if __name__ == "__main__":
    typer.run(main)
