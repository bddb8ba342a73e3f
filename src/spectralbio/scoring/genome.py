"""A whole genome's VCF. Nearly all its records lie in introns or between genes: those are settled
in bulk, and only the others are read as a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.readers.content import decode
from spectralbio.readers.coordinates import Allele
from spectralbio.readers.tables import VariantTable, vcf_table
from spectralbio.readers.vcf import Vcf, is_annotated
from spectralbio.readers.vcf_blocks import FIXED_FIELDS, VERBATIM, SpooledVcf, alleles_in, fields_of
from spectralbio.reference.local.bulk import translate_alleles
from spectralbio.reference.local.changes import KINDS
from spectralbio.reference.local.effects import Effect
from spectralbio.reference.local.mane import Mane
from spectralbio.scoring.table import summary

_FAR_FROM_EXONS = {e.value: KINDS[e].value for e in (Effect.INTRONIC, Effect.OUTSIDE_GENES)}
_WRITTEN_AS_DNA = r"^(chr)?(\d\d?|X|Y)-\d+-[ACGT]{1,400}-[ACGT]{1,400}$"


@dataclass(frozen=True)
class Sifted:
    table: VariantTable  # its columns are each allele's `block`, and its `row` there
    settled: list[pl.DataFrame]  # for each block: row, gene, transcript and status

    def counts(self) -> Counter[str]:
        return _counts(self.settled)


def sift(vcf: SpooledVcf, mane: Mane | None) -> Sifted:
    """An annotated file's records are all read, since its annotator has a say in each."""
    settled, keys = list[pl.DataFrame](), list[pl.DataFrame]()
    mane = None if is_annotated(vcf.header) else mane

    def unsettled() -> Iterator[str]:
        for number, lines in enumerate(vcf.blocks()):
            alleles = alleles_in(lines).with_row_index("row")
            settled.append(_far_from_exons(alleles, mane))
            left = alleles.join(settled[-1], "row", "anti", maintain_order="left")
            keys.append(left.select(block=pl.lit(number, pl.UInt32), row="row"))
            fields = fields_of(lines.gather(left["record"].unique().sort()), FIXED_FIELDS + 1)
            fixed = pl.concat_str(fields.columns[:FIXED_FIELDS], separator="\t", ignore_nulls=True)
            yield from fields.select(fixed).to_series()
        if settled and not any(part.height for part in keys):
            raise SpectralBioError(f"nothing can be scored: {summary(_counts(settled))}")

    header = Vcf(vcf.header.meta, vcf.header.titles[:FIXED_FIELDS], unsettled())
    return Sifted(replace(vcf_table(header, vcf.name), columns=pl.concat(keys)), settled)


def scored_blocks(
    vcf: SpooledVcf, sifted: Sifted, result: pl.DataFrame, *, verbatim: bool = False
) -> Iterator[tuple[pl.Series, pl.DataFrame]]:
    """Each block's lines, and our rows for them in order, with their `row`, `record` and `alt`.
    `result` is that of `sifted.table`."""
    blocks = zip(vcf.blocks(verbatim=verbatim), sifted.settled, strict=True)
    for number, (lines, settled) in enumerate(blocks):
        alleles = alleles_in(lines)
        settled = settled.cast({pl.Categorical: pl.String}).with_columns(
            variant=alleles.select(_as_text()).to_series().gather(settled["row"]),
            near_splice_site=False,
            local_reference=pl.lit(result["local_reference"][0]),
        )
        rows = pl.concat([result.filter(block=number).drop("block"), settled], how="diagonal")
        rows = rows.sort("row", maintain_order=True)
        yield lines, rows.hstack(alleles.select(pl.col("record", "alt").gather(rows["row"])))


def titles_of(vcf: SpooledVcf) -> list[str]:
    return [decode(title.encode(VERBATIM), vcf.name) for title in vcf.header.titles]


def _as_text() -> pl.Expr:
    return pl.concat_str(Allele._fields, separator="-")


def _counts(settled: list[pl.DataFrame]) -> Counter[str]:
    return sum((Counter(dict(s["status"].value_counts().rows())) for s in settled), Counter())


def _far_from_exons(alleles: pl.DataFrame, mane: Mane | None) -> pl.DataFrame:
    """A row for each gene of each allele, in the records of which no allele comes near an exon."""
    if not mane:
        names = dict.fromkeys(("gene", "transcript", "status"), pl.Categorical)
        return pl.DataFrame(schema={"row": pl.UInt32, **names})
    found = translate_alleles(mane, alleles)
    is_plain = alleles.select(_as_text().str.contains(_WRITTEN_AS_DNA).fill_null(False)).to_series()
    found = found.with_columns(
        record=alleles["record"].gather(found["row"]),
        status=pl.col("effect").cast(pl.String).replace_strict(_FAR_FROM_EXONS, default=None),
    )
    is_far = pl.col("status").is_not_null() & ~pl.col("near_splice_site")
    near = found.filter(~(is_far & is_plain.gather(found["row"])))
    found = found.join(near, "record", "anti", maintain_order="left")
    found = found.select("row", "gene", "transcript", pl.col("status").cast(pl.Categorical))
    return found.unique(["row", "gene"], keep="first", maintain_order=True)
