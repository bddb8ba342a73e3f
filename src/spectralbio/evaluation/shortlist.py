"""The variants that have no label or measurement yet, most damaging first."""

import polars as pl

from spectralbio.evaluation.findings import Findings, Trust
from spectralbio.variants import Form

_SCORED = (
    "gene",
    "variant",
    "score",
    "kind",
    "acmg_points",
    "acmg",
    "evidence",
    "reason",
    "region",
)
SPLICE = "near_splice_site"


def shortlist_context(
    rows: pl.DataFrame, regions: list[list[str]], findings: Findings | None, binary: bool
) -> pl.DataFrame:
    """For each of a protein's substitutions: the least trust that its `regions` have earned, and
    what is known of the others at its residue."""
    trust = {region.name: region.trust for region in findings.regions} if findings else {}
    rank = list(Trust).index
    least = [min((trust.get(n, Trust.UNKNOWN) for n in own), key=rank).value for own in regions]
    known: dict[int, list[str]] = {}
    for variant, position, outcome in (
        rows.drop_nulls("outcome").sort("variant")["variant", "position", "outcome"].iter_rows()
    ):
        word = ("pathogenic" if outcome else "benign") if binary else f"{outcome:.3g}"
        known.setdefault(position, []).append(f"{variant} {word}")
    said = {position: "; ".join(own) for position, own in known.items()}
    same = pl.Series(map(said.get, rows["position"]), dtype=pl.String)
    return pl.DataFrame({"trust_in_region": least, "same_residue": same})


def shortlist(ours: pl.DataFrame, places: pl.Series, context: pl.DataFrame) -> pl.DataFrame:
    """`ours` is our part of scores.tsv, and `places` has each row's place in `context`."""
    rows = (
        ours.hstack(context.select(pl.all().gather(places)))
        .with_columns(at=places)
        .with_row_index("rows_in_scores", 1)
        .filter(pl.col("at").is_not_null() & pl.col("outcome").is_null())
        .with_columns(pl.col("rows_in_scores").cast(pl.String).str.join(", ").over("at"))
    )
    # Several DNA changes can give one substitution: the one near a splice site speaks for them.
    distinct = rows.sort(SPLICE, descending=True, nulls_last=True, maintain_order=True).unique(
        "at", keep="first"
    )
    ranked = distinct.sort("score", "gene", "variant", "at", descending=[True, False, False, False])
    scored = [column for column in _SCORED if column in ours.columns]
    rank = pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).alias("rank")
    if "kind" in scored:  # each is ranked on its own
        ranked = ranked.sort(pl.col("kind").cast(pl.Enum(Form)), maintain_order=True)
        rank = rank.over("kind")
    return ranked.select(rank, *scored, "trust_in_region", SPLICE, "same_residue", "rows_in_scores")
