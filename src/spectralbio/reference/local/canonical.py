"""UniProt's canonical human sequences by gene, kept from the Swiss-Prot file."""

import re
from collections.abc import Iterable
from pathlib import Path

from spectralbio.reference.local.database import creating, has_database, query
from spectralbio.variants import Protein

_HUMAN = re.compile(r"sp\|(\w+)\|\w+_HUMAN .*\bGN=(\S+)")
_SCHEMA = "CREATE TABLE proteins (gene COLLATE NOCASE, sequence, accession);"


def human_protein(header: str, sequence: str) -> Protein | None:
    found = _HUMAN.match(header)
    return Protein(found[2], sequence, found[1]) if found else None


def build_canonical(proteins: Iterable[Protein], folder: Path) -> None:
    with creating(folder, f"{_SCHEMA} CREATE INDEX by_gene ON proteins (gene);") as database:
        database.executemany("INSERT INTO proteins VALUES (?, ?, ?)", proteins)


def canonical_proteins(folder: Path, gene: str) -> list[Protein]:
    """A few genes, such as CDKN2A, have several."""
    if not has_database(folder):
        return []
    return [Protein(*row) for row in query(folder, "SELECT * FROM proteins WHERE gene = ?", gene)]
