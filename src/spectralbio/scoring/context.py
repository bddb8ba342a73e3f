"""What every output says beside a score: its sequence, its reference, and a nearby splice site."""

from collections.abc import Sequence
from functools import cache

import polars as pl

from spectralbio.reference.local.folder import Reference
from spectralbio.scoring.calibrated.acmg import with_wording
from spectralbio.variants import TRANSCRIPT, Protein

CONTEXT_COLUMNS = ("near_splice_site", "sequence_source", "local_reference")
FROM_FASTA = "FASTA file"

Codons = tuple[str, *tuple[int, ...]]  # a protein's sequence, and positions in it


def source_of(protein: Protein) -> str:
    """Only a protein that was looked up has an accession, and MANE's is a RefSeq id."""
    if not protein.accession:
        return FROM_FASTA
    return f"{'MANE' if TRANSCRIPT.fullmatch(protein.accession) else 'UniProt'} {protein.accession}"


def with_context(
    table: pl.DataFrame,
    reference: Reference,
    sources: Sequence[str | None],
    splicing: Sequence[Codons | bool | None],
) -> pl.DataFrame:
    """Add CONTEXT_COLUMNS. For each row, `splicing` is what its DNA showed, or else its codons."""
    mane = reference.mane

    @cache
    def is_near(known: Codons | bool | None) -> bool | None:
        if not isinstance(known, tuple):
            return known
        return mane.near_splice_site(*known) if mane else None

    table = table.with_columns(
        near_splice_site=pl.Series(map(is_near, splicing), dtype=pl.Boolean),
        sequence_source=pl.Series(sources, dtype=pl.String),
        local_reference=pl.lit(reference.label),
    )
    return with_wording(table) if "acmg_points" in table.columns else table
