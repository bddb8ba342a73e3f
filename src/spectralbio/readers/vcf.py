"""Protein changes from a VCF annotated by VEP (CSQ) or SnpEff (ANN): a row per alternate allele."""

import io
import re
from collections.abc import Iterator
from urllib.parse import unquote

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.annotations import MAIN_TRANSCRIPT_FLAGS, change_text, protein_length
from spectralbio.readers.changes import Change, parse_change
from spectralbio.readers.columns import plain_name
from spectralbio.readers.content import MAX_ROWS, check_limit
from spectralbio.readers.grids import table_of
from spectralbio.readers.headers import Row
from spectralbio.status import Kind

_REF, _ALT, _INFO = 3, 4, 7
_DECLARATION = re.compile(r'##INFO=<ID=(CSQ|ANN|vep),.*(?:Format|annotations): *\'?([^\'"]+)')


def is_vcf(text: str) -> bool:
    return text.lstrip().startswith(("##", "#CHROM")) and "#CHROM\tPOS" in text


def read_vcf(text: str, name: str) -> tuple[pl.DataFrame, list[tuple[Change, ...]]]:
    """The records, and each one's change on every annotated transcript, the preferred first."""
    check_limit(text.count("\n"), MAX_ROWS, "rows", name)
    meta, _, body = text.partition("#CHROM\t")
    declared = _DECLARATION.search(meta)
    fields = [plain_name(field) for field in declared[2].split("|")] if declared else []
    if not declared or not {"hgvsp", "aminoacids"} & set(fields):
        raise SpectralBioError(
            f"{name} has no protein changes: annotate it first with VEP (--hgvs --symbol) or "
            "SnpEff, which add the CSQ or ANN field"
        )
    lines = (line.rstrip("\n").split("\t") for line in io.StringIO(body, newline=None))
    header = ["CHROM", *next(lines)]
    changes: list[tuple[Change, ...]] = []

    def alleles() -> Iterator[Row]:
        for number, record in enumerate(lines, meta.count("\n") + 2):
            if not "".join(record).strip():
                continue
            if len(record) <= _INFO:
                raise SpectralBioError(f"{name}, line {number}: fewer than 8 tab-separated fields")
            value = re.search(rf"(?:^|;){declared[1]}=([^;]*)", record[_INFO])
            entries = value[1].split(",") if value else []
            notes = [dict(zip(fields, entry.split("|"), strict=False)) for entry in entries]
            alternates = record[_ALT].split(",")
            for allele in alternates:
                own = _of_allele(notes, record[_REF], allele, alternates)
                changes.append(_candidates(own))
                yield [*record[:_ALT], allele, *record[_ALT + 1 :]]

    return table_of(header, alleles(), name), changes


def _of_allele(
    notes: list[dict[str, str]], reference: str, allele: str, alternates: list[str]
) -> list[dict[str, str]]:
    if len(alternates) == 1:
        return notes
    # Where a record has an indel, VEP drops a first base that all its alleles share.
    shared = all(other[:1] == reference[:1] for other in alternates)
    trimmed = allele[1:] or "-" if shared else allele
    all_trimmed = {note.get("allele") for note in notes} - set(alternates)
    return [note for note in notes if note.get("allele") == (trimmed if all_trimmed else allele)]


def _candidates(notes: list[dict[str, str]]) -> tuple[Change, ...]:
    notes = sorted(notes, key=lambda note: [not note.get(flag) for flag in MAIN_TRANSCRIPT_FLAGS])
    flagged = [(_change(note), any(map(note.get, MAIN_TRANSCRIPT_FLAGS))) for note in notes]
    with_main = {change.gene for change, is_main in flagged if is_main}
    changes = [c._replace(is_minor=c.gene in with_main and not is_main) for c, is_main in flagged]
    coding = tuple(change for change in changes if change.kind != Kind.NO_PROTEIN_CHANGE)
    return coding or tuple(changes[:1]) or (Change("", Kind.NO_PROTEIN_CHANGE),)


def _change(note: dict[str, str]) -> Change:
    position = note.get("aaposaalength") or note.get("proteinposition", "")
    text = unquote(note.get("hgvsp", "")).rpartition(":")[2] or change_text(
        note.get("aminoacids", ""), position, note.get("consequence", "")
    )
    change = parse_change(text) if text else Change("", Kind.NO_PROTEIN_CHANGE)
    return change._replace(
        protein_length=protein_length(position),
        gene=note.get("symbol") or note.get("genename") or note.get("gene") or None,
        transcript=note.get("feature") or note.get("featureid") or None,
    )
