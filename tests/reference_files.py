"""Small files in the formats of MANE, UCSC and Swiss-Prot, to install as a reference.

Set SPECTRALBIO_REFERENCE, write any of the parts to one folder, and call `install(folder)`.
"""

import gzip
import random

from spectralbio.variants import RESIDUES

UCSC = "knownCanonical.multiz100way.exonAA.fa.gz"
SWISSPROT = "uniprot_sprot.fasta.gz"
SPECIES = ("panTro4", "rheMac3", "mm10", "canFam3", "ornAna1")


def random_protein(length, seed):
    return "M" + "".join(random.Random(seed).choices(RESIDUES, k=length - 1))


def substituted(sequence, positions):
    """The sequence with another residue at each of these 1-based positions."""
    residues = list(sequence)
    for position in positions:
        residues[position - 1] = RESIDUES[RESIDUES.index(residues[position - 1]) - 1]
    return "".join(residues)


def made_up_mammals(human):
    """Each species' row; the later the species, the more it differs."""
    return {
        name: substituted(human, range(2 + rank, len(human) + 1, 30 - 5 * rank))
        for rank, name in enumerate(SPECIES)
    }


def write_gzip(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), 1, mtime=0))
    return path


def exon_alignment(transcript, rows, exon_length=50):
    """One transcript in UCSC's format. `rows` maps assemblies, the human one first, to residues."""
    starts = range(0, len(next(iter(rows.values()))), exon_length)
    lines = []
    for number, start in enumerate(starts, 1):
        for assembly, row in rows.items():
            exon = row[start : start + exon_length]
            place = f" chr1:{3 * start + 1}-{3 * (start + len(exon))}+" if exon.strip("-") else ""
            lines += [
                f">{transcript}_{assembly}_{number}_{len(starts)} {len(exon)} 0 0{place}",
                exon,
            ]
        lines.append("")
    return "\n".join([*lines, "", ""])


def write_ucsc(folder, proteins):
    """`proteins` maps each human sequence to its mammals, as `made_up_mammals` gives them."""
    transcripts = (
        exon_alignment(
            f"ENST{number:011}.1",
            {name: f"{row}Z" for name, row in {"hg38": human, **mammals}.items()},
        )
        for number, (human, mammals) in enumerate(proteins.items())
    )
    return write_gzip(folder / UCSC, "".join(transcripts))


def fasta_record(header, sequence, width=60):
    lines = (sequence[at : at + width] for at in range(0, len(sequence), width))
    return "\n".join([f">{header}", *lines, ""])


def write_swissprot(folder, sequences):
    records = (
        fasta_record(f"sp|P{number:05}|MADE_UP A protein OS=None", sequence)
        for number, sequence in enumerate(sequences)
    )
    return write_gzip(folder / SWISSPROT, "".join(records))
