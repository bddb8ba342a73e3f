"""Score every substitution of every protein in a FASTA file."""

from collections import deque
from pathlib import Path

import polars as pl

from spectralbio.api.common import AnyPath
from spectralbio.errors import SpectralBioError
from spectralbio.execution.executors import Executor, finished_proteins
from spectralbio.execution.parts import PART_NAMES, Scorer, saturating_parts
from spectralbio.files import check_writable, write_bytes
from spectralbio.progress import log
from spectralbio.reference.fasta import Fasta
from spectralbio.scoring.methods import choose_method


def scan_all(
    fasta: AnyPath,
    *,
    out: AnyPath,
    protocol: str | None = None,
    model: str | None = None,
    precision: str | None = None,
    executor: str = "local",
    workers: int | None = None,
) -> pl.LazyFrame:
    """Write Parquet parts to the folder `out`, skipping those that it has, and scan them."""
    method, runner = choose_method(protocol, model, precision), Executor(executor, workers)
    check_writable(marker := Path(out, "_SUCCESS"))
    proteins = Fasta(Path(fasta)).every()
    scorer = Scorer(method.protocol, method.model.for_parts())
    planned = [
        scorer.files(Path(out), parts)
        for protein in proteins
        if (parts := saturating_parts(protein, method.protocol))
    ]
    if not (every := {path: part for own in planned for path, part in own.items()}):
        raise SpectralBioError(f"nothing in {fasta} can be scored")
    if set(Path(out).glob(PART_NAMES)) - every.keys():
        raise SpectralBioError(f"{out} holds the parts of another job: choose another folder")
    marker.unlink(missing_ok=True)
    runner.complete(scorer, every)
    deque(finished_proteins(scorer, planned), maxlen=0)
    write_bytes(marker, b"")
    if method.note:
        log.info("%s", method.note)
    log.info("sequences: %s; reference: %s", fasta, scorer.reference.label)
    left_out = "non-standard residues" + ("" if method.protocol.scores_start_loss else " and Met1")
    log.info("%d of %d protein(s) have rows; %s have none", len(planned), len(proteins), left_out)
    return pl.scan_parquet(list(every), glob=False, hive_partitioning=False)
