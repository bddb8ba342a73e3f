"""The pinned homologs that the calibrated score is trained and measured with."""

import gzip
import io
import re
import tarfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.files import cache_root
from spectralbio.reference.alignment import GAP, Alignment, letters_of
from spectralbio.reference.local.projection import project
from spectralbio.reference.swissprot import SwissProt, build_index
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.study.beyond.training.sets import HOMOLOG_PINS
from spectralbio.study.inputs.pinned import Pin, obtain
from spectralbio.study.workspace import read_tsv
from spectralbio.variants import RESIDUES

_BLAST_SEQUENCES = "./usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta.psq"
_BLAST_LETTERS = b" ABCDEFGHIKLMNPQRSTVWXYZU*OJ".ljust(256)


class PinnedHomologs:
    def __init__(self, mirrors: Iterable[Path]) -> None:
        self._mirrors = tuple(mirrors)
        pins = read_tsv(HOMOLOG_PINS).select("gene", *Pin._fields)
        self._mammals = {gene: Pin(*pin) for gene, *pin in pins.drop_nulls("gene").rows()}
        self._package = Pin(*pins.filter(pl.col("gene").is_null()).row(0)[1:])

    def of(self, symbol: str, sequence: str) -> Homologs:
        pin = self._mammals.get(symbol)
        mammals = project(*read_mammals(obtain(pin, self._mirrors)), sequence) if pin else None
        return Homologs(mammals, self._swissprot().alignment(sequence))

    def _swissprot(self) -> SwissProt:
        """Release 2014_01, the one that can be pinned: Debian packages it as a BLAST database."""
        folder = cache_root() / f"swissprot-{self._package.sha256[:16]}"
        if not (done := folder / "done").exists():
            package = obtain(self._package, self._mirrors).read_bytes()
            # The last member of a Debian package is its files, after a 60-byte header.
            files = io.BytesIO(package[package.index(b"data.tar.xz") + 60 :])
            with tarfile.open(fileobj=files, mode="r|xz") as archive:
                member = next(one for one in archive if one.name == _BLAST_SEQUENCES)
                content = archive.fileobj.read(member.size)
            build_index(content.translate(_BLAST_LETTERS).decode().split(), folder)
            done.touch()
        return SwissProt(folder)


def read_mammals(path: Path) -> tuple[str, Alignment]:
    """The human protein and the other rows. Their digits and letter case say nothing new."""
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    (_, human, *_), *others = map(str.split, lines)
    human = human.removesuffix("*")
    rows = [re.sub(f"[^{RESIDUES}]", chr(GAP), re.sub(r"\d", "", row.upper())) for _, row in others]
    letters = np.array([letters_of(row[: len(human)]) for row in rows])
    return human, Alignment(tuple(name for name, _ in others), letters)


def thinned(alignment: Alignment | None, rng: np.random.Generator) -> Alignment | None:
    """From one row to half of them, each without a random stretch."""
    if not alignment or not (count := len(alignment.rows)):
        return alignment
    kept = np.sort(rng.choice(count, round(max(1, count / 2) ** rng.random()), replace=False))
    rows, sites = alignment.rows[kept], np.arange(alignment.rows.shape[1])
    first, last = np.sort(rng.integers(0, len(sites), (2, len(kept), 1)), axis=0)
    rows[(first <= sites) & (sites < (first + last) / 2)] = GAP
    return Alignment(tuple(alignment.names[row] for row in kept), rows)
