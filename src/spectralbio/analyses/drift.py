"""What changed between two ClinVar snapshots, and how well are the newly classified scored?"""

from dataclasses import dataclass

import polars as pl

from spectralbio.analyses.scores import Subset, by_gene, judge_subset, pair
from spectralbio.params import Statistics
from spectralbio.sources.classification import BENIGN, PATHOGENIC, UNLABELLED

_LABELLED = [PATHOGENIC, BENIGN]


@dataclass(frozen=True)
class GeneDrift:
    """Counts of protein changes that are labelled in at least one of the snapshots."""

    unchanged: int
    added: int  # absent before
    withdrawn: int  # absent now
    reclassified: dict[str, int]
    newly_classified: Subset  # in today's cohort, and without a label before


def classes_of(records: pl.DataFrame) -> pl.DataFrame:
    """gene, variant and class. Records that disagree on a protein change leave it unlabelled."""
    labelled = pl.col("class").filter(pl.col("class").is_in(_LABELLED))
    return (
        records.with_columns(pl.col("gene", "class").cast(pl.String))
        .filter(pl.col("mutant") != "*")
        .group_by("gene", variant=pl.concat_str("wild_type", "position", "mutant"))
        .agg(pl.when(labelled.n_unique() == 1).then(labelled.first()).otherwise(pl.lit(UNLABELLED)))
    )


def with_current_symbols(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """Rename the earlier records' genes, through their NCBI ids, as the later ones are named."""
    before, now = (
        dict(t.select("gene_id", pl.col("gene").cast(pl.String)).drop_nulls().unique().iter_rows())
        for t in (earlier, later)
    )
    renamed = {symbol: now[gene_id] for gene_id, symbol in before.items() if gene_id in now}
    return earlier.with_columns(pl.col("gene").cast(pl.String).replace(renamed))


def analyse_drift(
    earlier: pl.DataFrame,
    later: pl.DataFrame,
    scored: pl.DataFrame,
    alpha: float,
    settings: Statistics,
) -> dict[str, GeneDrift]:
    """`earlier` and `later` come from `classes_of`; `scored` is today's cohort with features."""
    both = earlier.join(later, ["gene", "variant"], "full", suffix="_now", coalesce=True)
    before, now = pl.col("class"), pl.col("class_now")
    both = both.filter(before.is_in(_LABELLED) | now.is_in(_LABELLED))
    drift = {}
    for gene, rows in by_gene(scored).items():
        changes = both.filter(gene=gene)
        moves = changes.filter(before != now).select(pl.concat_str(before, now, separator=" to "))
        fresh = rows.with_columns(pair=pair(rows, alpha)).join(
            changes.filter(before.is_in(_LABELLED)), "variant", "anti", maintain_order="left"
        )
        drift[gene] = GeneDrift(
            unchanged=changes.filter(before == now).height,
            added=changes["class"].null_count(),
            withdrawn=changes["class_now"].null_count(),
            reclassified=dict(sorted(moves.to_series().value_counts().iter_rows())),
            newly_classified=judge_subset(fresh, settings),
        )
    return drift
