"""From ClinVar records to one labelled row per protein change, with a reason for every other."""

from collections.abc import Mapping

import polars as pl

from spectralbio.constants import Cohort
from spectralbio.readers.classification import BENIGN, PATHOGENIC, UNKNOWN
from spectralbio.reference.clinvar import ID_COLUMNS, ROW_FILTERS
from spectralbio.status import Kind

KEPT = "kept"
_CHANGE = ("gene", "wild_type", "position", "mutant")
_PENDING = pl.col("reason").is_null()


def _record_filters(rules: Cohort) -> dict[str, pl.Expr]:
    return {
        Kind.STOP_GAIN: pl.col("mutant") == "*",
        "unknown classification term": pl.col("class") == UNKNOWN,
        "neither pathogenic nor benign": ~pl.col("class").is_in([PATHOGENIC, BENIGN]),
        Kind.START_LOSS: (pl.col("position") == 1) & pl.lit(not rules.start_loss),
        "too few review stars": pl.col("stars") < rules.min_stars,
    }


_GENE_FILTERS = {
    "on a minor transcript": pl.col("transcript") != pl.col("main_transcript"),
    "no sequence for the gene": pl.col("expected") == "?",
    "wild type does not match the sequence": pl.col("expected") != pl.col("wild_type"),
    "opposite labels for one protein change": (
        pl.col("class").filter(_PENDING).n_unique().over(_CHANGE) > 1
    ),
    "a better-reviewed row has this protein change": _PENDING.cum_sum().over(_CHANGE) > 1,
}


def count_support(records: pl.DataFrame, rules: Cohort) -> pl.DataFrame:
    """Each gene's pathogenic and benign records."""
    filters = _record_filters(rules)
    if rules.count_stop_gains:
        del filters[Kind.STOP_GAIN], filters[Kind.START_LOSS]
    return (
        records.filter(~pl.any_horizontal(filters.values()))
        .group_by(pl.col("gene").cast(pl.String))
        .agg(
            pathogenic=(pl.col("class") == PATHOGENIC).sum(),
            benign=(pl.col("class") == BENIGN).sum(),
        )
    )


def main_transcripts(records: pl.DataFrame) -> pl.DataFrame:
    """The transcript that most of each gene's records are named on."""
    return (
        records.group_by("gene", "transcript")
        .len()
        .select(pl.col("gene", "transcript").cast(pl.String), "len")
        .sort("len", "transcript", descending=[True, False])
        .unique("gene", keep="first")
        .select("gene", main_transcript="transcript")
    )


def judge_records(
    records: pl.DataFrame, sequences: Mapping[str, str] | None, rules: Cohort
) -> pl.DataFrame:
    """Add `variant`, `label` and `reason`. Without sequences, wild types go unchecked."""
    rows = (
        records.with_columns(pl.col(pl.Categorical).cast(pl.String), reason=pl.lit(None, pl.String))
        .join(main_transcripts(records), "gene")
        .sort("gene", "position", "mutant", -pl.col("stars"), "allele_id", "clinvar_id")
    )
    rows = rows.with_columns(expected=_expected_residues(rows, sequences))
    for reason, drop in (_record_filters(rules) | _GENE_FILTERS).items():
        rows = rows.with_columns(reason=pl.coalesce("reason", pl.when(drop).then(pl.lit(reason))))
    return rows.drop("expected", "main_transcript").with_columns(
        pl.col("reason").fill_null(KEPT),
        variant=pl.concat_str(_CHANGE[1:]),
        label=(pl.col("class") == PATHOGENIC).cast(pl.Int64),
    )


def funnel(*tables: pl.DataFrame, rules: Cohort) -> dict[str, int]:
    """How many rows each filter drops, in the order that they apply, and how many are kept."""
    counts = dict.fromkeys([*ROW_FILTERS, *_record_filters(rules), *_GENE_FILTERS, KEPT], 0)
    for table in tables:
        for reason, rows in table["reason"].value_counts().iter_rows():
            counts[reason] += rows
    return {reason: rows for reason, rows in counts.items() if rows or reason == KEPT}


def dropped_rows(*tables: pl.DataFrame) -> pl.DataFrame:
    """The gene, the ids and the reason of every row that is not kept."""
    columns = (
        pl.col("gene").cast(pl.String),
        *ID_COLUMNS,
        pl.col("reason").cast(pl.String),
    )
    return pl.concat(table.select(columns) for table in tables).filter(pl.col("reason") != KEPT)


def _expected_residues(rows: pl.DataFrame, sequences: Mapping[str, str] | None) -> pl.Series:
    if sequences is None:
        return rows["wild_type"]
    residues = [
        sequences[gene][position - 1 : position] if gene in sequences else "?"
        for gene, position in rows.select("gene", "position").iter_rows()
    ]
    return pl.Series(residues, dtype=pl.String)
