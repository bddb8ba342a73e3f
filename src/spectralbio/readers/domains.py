"""A user's table of domains: a name, a start and an end on each line, and perhaps a gene."""

import csv
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from spectralbio.errors import SpectralBioError
from spectralbio.readers.columns import GENE_NAMES, plain_name
from spectralbio.readers.content import read_text
from spectralbio.variants import Protein

_TITLES = {
    "name": ("name", "domain", "region", "description"),
    "start": ("start", "from", "begin", "first"),
    "end": ("end", "to", "stop", "last"),
    "gene": (*GENE_NAMES, "protein"),
}
_NEEDED = ("name", "start", "end")


class Span(NamedTuple):
    """Both ends are included. Spans with one name make one region."""

    name: str
    start: int
    end: int


def read_domains(path: Path, proteins: Collection[Protein]) -> dict[Protein, list[Span]]:
    """The spans of those `proteins` that the file is about."""
    rows = _rows(path)
    if len(proteins) > 1 and not all(row.get("gene") for row in rows):
        raise SpectralBioError(
            f"{path} must say which of the {len(proteins)} proteins each domain is in: "
            "add a gene column, or choose one with --gene"
        )
    by_gene: dict[str, list[dict[str, str]]] = {}
    for row in rows:
        by_gene.setdefault(row.get("gene", "").upper(), []).append(row)
    found = {}
    for protein in proteins:
        names = dict.fromkeys(["", protein.name.upper(), protein.accession.upper()])
        if own := [_span(row, protein, path) for name in names for row in by_gene.get(name, ())]:
            found[protein] = sorted(set(own), key=lambda span: (span.start, span.end, span.name))
    if not found:
        raise SpectralBioError(f"{path} has no domain of {next(iter(proteins)).name}")
    return found


def _rows(path: Path) -> list[dict[str, str]]:
    lines = [line for line in read_text(path).splitlines() if line.strip(" \t,;")]
    lines = [line for line in lines if not line.startswith("#")]
    separator = next((one for one in "\t,;" if lines and one in lines[0]), " ")
    try:
        split = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in split]
    except csv.Error as error:
        raise SpectralBioError(f"{path} is not a table of domains: {error}") from error
    titles = list(_NEEDED)
    if rows and not any(map(str.isdecimal, rows[0])):
        meaning = {title: field for field, own in _TITLES.items() for title in own}
        titles = [meaning.get(plain_name(title), "") for title in rows.pop(0)]
    if not rows or any(titles.count(field) != 1 for field in _NEEDED):
        raise SpectralBioError(f"{path} needs the columns name, start and end, and a row below")
    return [dict(zip(titles, row, strict=False)) for row in rows]


def _span(row: dict[str, str], protein: Protein, path: Path) -> Span:
    name, start, end = (row.get(field, "") for field in _NEEDED)
    if not (name and all(text.isdecimal() and len(text) < 10 for text in (start, end))):
        line = " ".join(row.values())[:60]
        raise SpectralBioError(f"{path}: {line!r} is not a name, a start and an end")
    if not 1 <= int(start) <= int(end) <= len(protein.sequence):
        raise SpectralBioError(
            f"{path}: {name[:40]} {start}-{end} is not within {protein.name} "
            f"(1-{len(protein.sequence)})"
        )
    return Span(name, int(start), int(end))
