"""The variants of the screen's regime, and their controls, that a larger model scores again."""

from collections.abc import Sequence

import polars as pl

from spectralbio.analyses.screen import BOTH, Mask, Screening
from spectralbio.params import Pool

CANDIDATE, CONTROL, BENIGN = "candidate", "control", "benign"
POOL_COLUMNS = ("gene", "variant", "position", "role", "frob", "ll", "pair")


def choose_pool(screening: Screening, sizes: Pool, regime: Sequence[Mask] = ()) -> pl.DataFrame:
    """From the leading regime, unless `regime` marks other rows of the two tables."""
    reference, augmented = (
        table.with_columns(pl.Series("in_regime", rows))
        for table, rows in zip(
            (screening.reference, screening.augmented),
            regime or screening.masks[screening.regimes[0].name],
            strict=True,
        )
    )
    pathogenic, in_regime = pl.col("label") == 1, pl.col("in_regime")

    def top(rows: pl.DataFrame, column: str, size: int, role: str) -> pl.DataFrame:
        best = rows.sort(column, descending=True, maintain_order=True).head(size)
        return best.with_columns(role=pl.lit(role)).select(POOL_COLUMNS)

    without_esm1v = ~pl.col("gene").is_in(augmented["gene"].unique().to_list())
    candidates = pl.concat(
        [
            top(augmented.filter(in_regime, pathogenic), "rescue", sizes.rescued, CANDIDATE),
            top(
                reference.filter(in_regime, pathogenic, without_esm1v),
                "advantage",
                sizes.extension,
                CANDIDATE,
            ),
        ]
    )
    unused = reference.filter(~in_regime, pathogenic).join(
        candidates, ["gene", "variant"], "anti", maintain_order="left"
    )
    controls = []
    for gene, position, ll in candidates.select("gene", "position", "ll").iter_rows():
        distance = (pl.col("position") - position).abs() + sizes.ll_cost * (pl.col("ll") - ll).abs()
        own = unused.filter(pl.col("gene") == gene).with_columns(closeness=-distance)
        controls.append(top(own, "closeness", 1, CONTROL))
        unused = unused.join(controls[-1], ["gene", "variant"], "anti", maintain_order="left")
    benign = top(augmented.filter(in_regime, ~pathogenic), "rescue", sizes.benign, BENIGN)
    return pl.concat([candidates, *controls, benign]).sort("gene", "position", "variant")


def contrast_pool(screening: Screening, regime: str, sizes: Pool) -> pl.DataFrame | None:
    """Selected as hard as a two-part regime's pool, but from outside its first predicate."""
    first, _, second = regime.partition(BOTH)
    if not {first, second} <= screening.masks.keys():
        return None
    sides = zip(screening.masks[first], screening.masks[second], strict=True)
    pool = choose_pool(screening, sizes, [~kind & hard for kind, hard in sides])
    return pool.filter(pl.col("role") != BENIGN)


def rescale_pool(pool: pl.DataFrame, screening: Screening) -> pl.DataFrame:
    """The same members, with another screening's scores."""
    tables = (screening.augmented, screening.reference)
    scores = pl.concat(t.select("gene", "variant", "frob", "ll", "pair") for t in tables)
    scores = scores.unique(["gene", "variant"], keep="first", maintain_order=True)
    members = pool.select("gene", "variant", "position", "role")
    return members.join(scores, ["gene", "variant"], maintain_order="left").select(POOL_COLUMNS)
