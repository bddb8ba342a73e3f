"""What each part is made from, where that is published, and how it is built."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from spectralbio.reference.local.canonical import build_canonical, human_protein
from spectralbio.reference.local.mammals import build_mammals
from spectralbio.reference.local.mane import build_mane
from spectralbio.reference.local.sources import SourceError, fasta_records
from spectralbio.reference.swissprot import build_index

MANE_RELEASE = "1.5"
RELEASE_IN_NAME = re.compile(r"(?<=\.v)\d+(?:\.\d+)*")


class Recipe(NamedTuple):
    name: str
    files: tuple[str, ...]  # official names, in which {release} stands for a number
    default_address: str
    build: Callable[[list[Path], Path], str]  # fills a folder, and returns the release

    @property
    def address(self) -> str:
        moved = os.environ.get(f"SPECTRALBIO_{self.name.upper()}_URL")
        return (moved or self.default_address).rstrip("/")

    def names(self, release: str = MANE_RELEASE) -> list[str]:
        return [name.format(release=release) for name in self.files]


def _build_mane(files: list[Path], folder: Path) -> str:
    summary, gtf, rna = files
    build_mane(summary, gtf, rna, folder)
    return str(RELEASE_IN_NAME.findall(summary.name)[0])


def _build_swissprot(files: list[Path], folder: Path) -> str:
    """The file does not name its release, so its count of sequences stands for one."""
    (path,), count, human = files, 0, []

    def sequences() -> Iterator[str]:
        nonlocal count
        for header, sequence in fasta_records(path):
            if not (sequence.isascii() and sequence.isalpha()):
                raise SourceError(path, f"{header[:40]} is not a protein")
            count += 1
            if protein := human_protein(header, sequence):
                human.append(protein)
            yield sequence

    build_index(sequences(), folder)
    build_canonical(human, folder)
    return f"{count}seqs"


RECIPES = (
    Recipe(
        "mane",
        (
            "MANE.GRCh38.v{release}.summary.txt.gz",
            "MANE.GRCh38.v{release}.refseq_genomic.gtf.gz",
            "MANE.GRCh38.v{release}.refseq_rna.fna.gz",
        ),
        f"https://ftp.ncbi.nlm.nih.gov/refseq/MANE/MANE_human/release_{MANE_RELEASE}",
        _build_mane,
    ),
    Recipe(
        "mammals",
        ("knownCanonical.multiz100way.exonAA.fa.gz",),
        "https://hgdownload.soe.ucsc.edu/goldenPath/hg38/multiz100way/alignments",
        lambda files, folder: build_mammals(files[0], folder),
    ),
    Recipe(
        "swissprot",
        ("uniprot_sprot.fasta.gz",),
        "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/complete",
        _build_swissprot,
    ),
)
