"""Translating a whole genome's alleles: only those near an exon are looked at one by one."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spectralbio.readers.dna import GRCH38, NO_ALLELE, parse_allele, parse_chromosome
from spectralbio.reference.local.effects import Consequence, Effect
from spectralbio.reference.local.mane import Mane
from spectralbio.reference.local.transcripts import NEAR_SPLICE_SITE

SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "effect": pl.Enum(Effect),
        "gene": pl.Categorical(),
        "transcript": pl.Categorical(),
        "start": pl.Int32(),  # this and the next two are the Edit
        "reference": pl.String(),
        "alternate": pl.String(),
        "near_splice_site": pl.Boolean(),
        "ref_fits": pl.Boolean(),
        "detail": pl.Categorical(),
    }
)
_BATCH = 250_000
_CONTIG_LENGTH = 1 << 32  # contigs are laid end to end, so that one number gives a position

Numbers = NDArray[np.int64]


class _Map(NamedTuple):
    offsets: dict[str, int]
    names: pl.DataFrame  # each transcript's gene and id
    spans: Numbers  # [transcripts, 2]
    exon_starts: Numbers  # sorted, with a margin
    exon_reach: Numbers  # the furthest end among the exons before each, and then among all


def translate_alleles(mane: Mane, alleles: pl.DataFrame) -> pl.DataFrame:
    """What `Mane.translate` gives for each row of `chromosome`, `position`, `ref` and `alt`.

    A row has one allele. The result has SCHEMA, in which `row` counts the alleles from 0.
    """
    alleles = alleles.select("chromosome", "position", "ref", "alt").with_row_index("row")
    batches = (_translate_batch(mane, batch) for batch in alleles.iter_slices(_BATCH))
    return pl.concat([SCHEMA.to_frame(), *batches], rechunk=False)


def count_ref_checks(alleles: pl.DataFrame, consequences: pl.DataFrame) -> tuple[int, int]:
    """How many distinct positions fit and how many do not, for `is_another_assembly`."""
    checked = consequences.select("row", "ref_fits").drop_nulls()
    sites = alleles.select(pl.col("chromosome", "position").gather(checked["row"]))
    fits = sites.with_columns(checked["ref_fits"]).unique()["ref_fits"]
    return int(fits.sum()), int((~fits).sum())


def _translate_batch(mane: Mane, alleles: pl.DataFrame) -> pl.DataFrame:
    genome = _map(mane)
    contig, position = pl.col("chromosome").cast(pl.String), pl.col("position")
    offsets = {}
    for name in alleles.select(contig.unique().drop_nulls()).to_series():
        chromosome, assembly = parse_chromosome(name)
        if assembly in (None, GRCH38) and chromosome in genome.offsets:
            offsets[name] = genome.offsets[chromosome]
    position = position.cast(pl.Int64, strict=False)
    offset = contig.replace_strict(offsets, default=None, return_dtype=pl.Int64)
    ref, alt = pl.col("ref"), pl.col("alt")
    alleles = alleles.with_columns(
        at=pl.when(position.is_between(1, 999_999_999), ref.str.contains("^[ACGTN]+$")).then(
            offset + position
        )
    )
    starts = alleles["at"].fill_null(0).to_numpy()
    ends = starts + alleles["ref"].str.len_bytes().fill_null(1).to_numpy() - 1
    near_exon = genome.exon_reach[np.searchsorted(genome.exon_starts, ends, "right")] >= starts
    is_placed = pl.col("at").is_not_null()
    is_empty = (is_placed & alt.is_in(NO_ALLELE)).fill_null(False)
    is_plain = is_placed & ~pl.Series(near_exon) & alt.str.contains("^[ACGT]+$") & (ref != alt)
    is_plain = is_plain.fill_null(False)
    others = alleles.filter(~is_empty, ~is_plain).sort("at")  # so each gene is read once
    parts = [
        _with_effect(alleles.filter(is_empty).select("row"), Effect.NO_CHANGE),
        *_between_exons(genome, alleles.filter(is_plain).select("row", "at").sort("at")),
        pl.DataFrame(list(_one_by_one(mane, others)), SCHEMA, orient="row"),
    ]
    return pl.concat([SCHEMA.to_frame(), *parts], how="diagonal").sort("row", maintain_order=True)


def _between_exons(genome: _Map, alleles: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """These sorted alleles touch no exon, so each transcript around one has it in an intron."""
    firsts, stops = np.searchsorted(alleles["at"].to_numpy(), genome.spans + np.array([0, 1])).T
    inside = genome.names.with_columns(index=pl.int_ranges(pl.Series(firsts), pl.Series(stops)))
    inside = inside.filter(stops > firsts).explode("index")
    rows = alleles["row"].gather(inside["index"])
    yield _with_effect(inside.drop("index").with_columns(rows), Effect.INTRONIC)
    outside = alleles.select("row").join(rows.to_frame(), "row", how="anti")
    yield _with_effect(outside, Effect.OUTSIDE_GENES)


def _with_effect(rows: pl.DataFrame, effect: Effect) -> pl.DataFrame:
    return rows.with_columns(effect=pl.lit(effect.value, SCHEMA["effect"]), near_splice_site=False)


def _one_by_one(mane: Mane, alleles: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    texts = pl.col("chromosome", "position", "ref", "alt").cast(pl.String).fill_null("")
    for row, *fields in alleles.select("row", texts).iter_rows():
        change = parse_allele(*fields)
        for found in mane.translate(change) if change else [Consequence(Effect.UNREADABLE)]:
            yield (
                row,
                found.effect.value,
                found.gene,
                found.transcript and found.transcript.refseq,
                *(found.edit[:3] if found.edit else (None, None, None)),
                found.near_splice_site,
                found.ref_fits,
                found.detail or None,
            )


@lru_cache(maxsize=1)
def _map(mane: Mane) -> _Map:
    spans = mane.spans()
    contigs = sorted({span.chromosome for span in spans})
    offsets = {name: number * _CONTIG_LENGTH for number, name in enumerate(contigs)}
    names = pl.DataFrame(
        [(span.gene, span.refseq) for span in spans],
        {name: SCHEMA[name] for name in ("gene", "transcript")},
        orient="row",
    )
    limits = np.array([np.add((s.start, s.end), offsets[s.chromosome]) for s in spans])
    exons = np.concatenate([np.add(json.loads(s.exons), offsets[s.chromosome]) for s in spans])
    starts, ends = exons[np.argsort(exons[:, 0])].T
    reach = np.maximum.accumulate(np.concatenate([[-1], ends + NEAR_SPLICE_SITE]))
    return _Map(offsets, names, limits, starts - NEAR_SPLICE_SITE, reach)
