"""`score` for a VCF that is streamed: one that has no annotations, or is to be written back."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import polars as pl

from spectralbio.api.common import reference_label, sequence_sources
from spectralbio.errors import SpectralBioError
from spectralbio.readers.content import Opened, display_name, lines_of
from spectralbio.readers.dna import assembly_of_header
from spectralbio.readers.grids import titled_table
from spectralbio.readers.own_output import READ_AS
from spectralbio.readers.vcf import MANY_SAMPLES, VCF_MAGIC, is_annotated, open_vcf
from spectralbio.readers.vcf_blocks import FIXED_FIELDS, VERBATIM, SpooledVcf, fields_of
from spectralbio.reference.proteins import Proteins
from spectralbio.report.vcf import is_vcf_name, vcf_pieces
from spectralbio.scoring.dna import NEEDS_MANE, check_assembly
from spectralbio.scoring.genome import Sifted, scored_blocks, titles_of
from spectralbio.scoring.methods import Method
from spectralbio.scoring.table import Plan, with_user_columns

_ALT = "4"


def to_stream(variants: object, out: Path | None, proteins: Proteins) -> Opened | None:
    """The file, if it is to be streamed. What is sure to fail does so before a genome is read."""
    wants_vcf = out and is_vcf_name(out)
    if not (isinstance(variants, Opened) and variants.start.startswith(VCF_MAGIC)):
        if wants_vcf:
            raise SpectralBioError(
                f"cannot write {out}: the input is not a VCF that starts with ##fileformat, so "
                "write a table"
            )
        return None
    name = display_name(variants.path)
    if b"\n#CHROM\t" not in variants.start:  # a header too long to look at here
        return variants
    header = open_vcf(lines_of([variants.start.decode(VERBATIM)]), name)
    if is_annotated(header):
        return variants if wants_vcf else None
    check_assembly(assembly_of_header(header.meta))
    if not proteins.mane:
        raise SpectralBioError(f"{name}: {NEEDS_MANE}")
    return variants


@dataclass(frozen=True)
class ScoredVcf:
    vcf: SpooledVcf
    sifted: Sifted
    result: pl.DataFrame  # of `sifted.table`

    def tables(self) -> Iterator[pl.DataFrame]:
        """Our rows with the VCF's columns, a block at a time, all with the same columns."""
        titles = titles_of(self.vcf)
        titles += [f"column_{n + 1}" for n in range(len(titles), FIXED_FIELDS)]
        for lines, rows in scored_blocks(self.vcf, self.sifted, self.result):
            fields = fields_of(lines, len(titles))[rows["record"]]
            fields = fields.with_columns(pl.coalesce(rows["alt"], _ALT).alias(_ALT))
            fields = fields.select(pl.all().replace("", None))
            if len(titles) > MANY_SAMPLES:
                fields = fields.cast(dict.fromkeys(fields.columns[FIXED_FIELDS:], pl.Categorical))
            theirs = titled_table([title or "_" for title in titles], [fields], self.vcf.name)
            ours = rows.drop("row", "record", "alt", READ_AS, strict=False)
            yield with_user_columns(ours, theirs, rows.get_column(READ_AS, default=None))

    def pieces(self, out: Path, plan: Plan, method: Method) -> Iterator[bytes]:
        about = [
            ("version", version("spectralbio")),
            ("method", f"{method.protocol.name} {Path(method.model.name).name}"),
            ("reference", reference_label()),
            *(("sequence", f"{name} ({own})") for name, own in sequence_sources(plan).items()),
        ]
        blocks = scored_blocks(self.vcf, self.sifted, self.result, verbatim=True)
        return vcf_pieces(out, self.vcf.header, about, blocks)
