"""A VCF, streamed: a row for each alternate allele."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.alleles import by_allele
from spectralbio.readers.annotations import Annotation, worth_keeping
from spectralbio.readers.changes import BLANKS, Change
from spectralbio.readers.content import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit
from spectralbio.readers.grids import titled_table
from spectralbio.readers.layouts import Layout, Places, recognise
from spectralbio.status import Kind

VCF_MAGIC = b"##fileformat=VCF"
_CHROM, _POS, _REF, _ALT, _INFO, _FIRST_SAMPLE = 0, 1, 3, 4, 7, 9
_INFO_ID = re.compile(r"##INFO=<ID=([^,>]+)")
_PACKED_FIELDS = re.compile(r"""(?:Format|annotations): *'?([^'"]+)""")
_CHUNK_BYTES = 8_000_000
# A genotype as text takes 16 bytes, and as a category 4.
MANY_SAMPLES, _SHORT_CELL = 100, 12


@dataclass(frozen=True)
class Vcf:
    """The header, and the records' lines, which can be gone through once."""

    meta: list[str]
    titles: list[str]
    records: Iterator[str]


@dataclass(frozen=True)
class _Annotator:
    """A layout's fields are packed under one INFO key, `tag`, or else are keys of their own."""

    layout: Layout
    titles: list[str]
    places: Places
    tag: str | None = None

    def notes(self, record: list[str]) -> list[Annotation]:
        info = record[_INFO]
        if self.tag:
            value = re.search(rf"(?:^|;){re.escape(self.tag)}=([^;]*)", info)
            entries = value[1].split(",") if value and value[1] != "." else []
            return [self._note(zip(self.titles, e.split("|"), strict=False)) for e in entries]
        # ANNOVAR writes a run of keys for each allele in turn.
        runs = info.removesuffix("ALLELE_END").split("ALLELE_END")
        if len(runs) != record[_ALT].count(",") + 1:
            return []
        pairs = (re.findall("([^;=]+)=([^;]*)", run.replace("\\x3b", ",")) for run in runs)
        return [self._note(own)._replace(allele_number=str(n)) for n, own in enumerate(pairs, 1)]

    def _note(self, pairs: Iterable[tuple[str, str]]) -> Annotation:
        given = {title: cell for title, cell in pairs if cell and cell not in (".", "NA")}
        fields = {
            field: next((given[title] for title in titles if title in given), "")
            for field, titles in self.places.items()
        }
        return Annotation(**fields)


def is_vcf(start: str) -> bool:
    start = start.lstrip()
    return start.startswith("##fileformat=VCF") or (
        start.startswith(("##", "#CHROM")) and "#CHROM\tPOS" in start
    )


def open_vcf(lines: Iterable[str], name: str) -> Vcf:
    meta, filled = list[str](), filter(str.strip, lines)
    for line in filled:
        if line.startswith("#CHROM\t"):
            return Vcf(meta, line[1:].split("\t"), filled)
        meta.append(line)
    raise SpectralBioError(f"{name} is a VCF without its tab-separated #CHROM line")


def read_vcf(vcf: Vcf, name: str) -> tuple[pl.DataFrame, list[tuple[Change, ...]]]:
    """The records, and each allele's change on every annotated transcript."""
    check_limit(len(vcf.titles), MAX_COLUMNS, "columns", name)
    annotator = _annotator(vcf.meta)
    changes_of = lru_cache(maxsize=10_000)(annotator.layout.changes if annotator else lambda _: [])
    changes: list[tuple[Change, ...]] = []
    chunks, lines, size = list[pl.DataFrame](), list[str](), 0
    for line in vcf.records:
        record = line.split("\t", _FIRST_SAMPLE)
        if len(record) <= _INFO:
            changes.append((Change("", Kind.UNREADABLE, detail="fewer than 8 fields"),))
            lines.append(line)
        else:
            notes = annotator.notes(record) if annotator else []
            for allele, own in _alleles(record, notes, changes_of):
                changes.append(own)
                lines.append("\t".join([*record[:_ALT], allele, *record[_ALT + 1 :]]))
        check_limit(len(changes), MAX_ROWS, "rows", name)
        check_limit(len(changes) * len(vcf.titles), MAX_CELLS, "cells", name)
        if (size := size + len(line)) > _CHUNK_BYTES:
            chunks.append(_chunk(lines, len(vcf.titles), chunks, name))
            lines, size = [], 0
    if lines:
        chunks.append(_chunk(lines, len(vcf.titles), chunks, name))
    return titled_table(vcf.titles, chunks, name), changes


def is_annotated(vcf: Vcf) -> bool:
    return _annotator(vcf.meta) is not None


def _annotator(meta: list[str]) -> _Annotator | None:
    declared = {found[1]: line for line in meta if (found := _INFO_ID.match(line))}
    for tag, line in declared.items():
        titles = packed[1].split("|") if (packed := _PACKED_FIELDS.search(line)) else []
        if layout := recognise(titles):
            return _Annotator(layout, titles, layout.places(titles), tag)
    if layout := recognise(titles := list(declared)):
        return _Annotator(layout, titles, layout.places(titles))
    return None


def _alleles(
    record: list[str], notes: list[Annotation], changes_of: Callable[[Annotation], list[Change]]
) -> Iterator[tuple[str, tuple[Change, ...]]]:
    reference, alternates = record[_REF], record[_ALT].split(",")
    for allele, own in zip(
        alternates, by_allele(notes, record[_POS], reference, alternates), strict=True
    ):
        changes = [
            change._replace(text=change.text.rpartition(":")[2])
            for note in own
            for change in changes_of(note)
        ]
        # A change that alters the length as this allele does not is another allele's.
        is_indel = len(allele) != len(reference)
        changes = [c for c in changes if not c.edit or (c.kind is Kind.INDEL) == is_indel]
        if allele in (*BLANKS, "*"):
            changes = [Change("", Kind.NO_VARIANT)]
        dna = "-".join([record[_CHROM], record[_POS], reference, allele])
        untranslated = Change(dna, Kind.DNA, dna=dna)
        yield allele, worth_keeping(changes or [untranslated])


def _chunk(lines: list[str], titles: int, earlier: list[pl.DataFrame], name: str) -> pl.DataFrame:
    widths = [line.count("\t") + 1 for line in lines]
    check_limit(width := max(titles, *widths), MAX_COLUMNS, "columns", name)
    schema: dict[str, pl.DataType] = {str(i): pl.String() for i in range(width)}
    if earlier:
        schema |= {title: kind for title, kind in earlier[0].schema.items() if title in schema}
    elif titles > MANY_SAMPLES and sum(map(len, lines)) < _SHORT_CELL * sum(widths):
        schema |= {str(i): pl.Categorical() for i in range(_FIRST_SAMPLE, titles)}
    padded = (line + "\t" * (width - own) for line, own in zip(lines, widths, strict=True))
    return pl.read_csv(
        "\n".join(padded).encode(errors="replace"),
        separator="\t",
        quote_char=None,
        has_header=False,
        schema=schema,
    ).rechunk()
