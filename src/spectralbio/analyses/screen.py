"""Is there a kind of variant that covariance rescues where ESM-1v misses it?

Two tables are screened: *reference* (the panel without its anchor) and *augmented* (the genes
with ESM-1v scores). Both need the columns `length` and `rank`.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spectralbio.analyses.chemistry import CHEMISTRY
from spectralbio.analyses.scores import by_gene, values
from spectralbio.params import Screen
from spectralbio.scoring.blend import Scores, min_max, mix

Mask = NDArray[np.bool_]
BOTH = "__AND__"


@dataclass(frozen=True)
class Regime:
    name: str
    augmented_rows: int
    reference_rows: int
    rescued: int
    harmed: int
    genes: int
    reference_gap: float
    passes: bool


@dataclass(frozen=True)
class Screening:
    """The scaled tables, with `in_regime` marking the first regime's rows."""

    regimes: list[Regime]
    reference: pl.DataFrame
    augmented: pl.DataFrame


def scale_per_gene(table: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Add frob, ll and pair on each gene's own scale, and what follows from them."""
    genes = []
    for rows in by_gene(table).values():
        frob, ll = min_max(values(rows, "frob_dist")), min_max(values(rows, "ll_proper"))
        pair = mix(frob, ll, alpha)
        added = {"frob": frob, "ll": ll, "pair": pair, "disagreement": frob - ll}
        added["advantage"] = pair - ll
        if "esm1v" in rows.columns:
            esm1v = min_max(values(rows, "esm1v"))
            added["rescue"] = mix(frob, esm1v, alpha) - esm1v
        genes.append(rows.hstack(pl.DataFrame(added)))
    return pl.concat(genes)


def screen_regimes(reference: pl.DataFrame, augmented: pl.DataFrame, rules: Screen) -> Screening:
    reference, augmented = (scale_per_gene(t, rules.alpha) for t in (reference, augmented))
    predicates = _predicates(reference, augmented, rules)
    in_reference, in_augmented = (table.select(**predicates) for table in (reference, augmented))
    masks = {n: (in_reference[n].to_numpy(), in_augmented[n].to_numpy()) for n in predicates}
    for first, second in combinations(predicates, 2):
        both = (masks[first][0] & masks[second][0], masks[first][1] & masks[second][1])
        if min(both[0].sum(), both[1].sum()) >= rules.min_rows:
            masks[f"{first}{BOTH}{second}"] = both

    advantage, reference_positive = values(reference, "advantage"), values(reference, "label") == 1
    rescue, positive = values(augmented, "rescue"), values(augmented, "label") == 1
    lifted, genes = rescue >= rules.rescue_margin, augmented["gene"].to_numpy()

    def judge(name: str, reference_rows: Mask, rows: Mask) -> Regime:
        rescued = genes[rows & lifted & positive]
        gap = _class_gap(advantage[reference_rows], reference_positive[reference_rows])
        passes = (
            len(rescued) >= rules.gate.rescued
            and len(set(rescued)) >= rules.gate.genes
            and gap >= rules.gate.gap
            and _class_gap(rescue[rows], positive[rows]) > 0
        )
        sizes = int(rows.sum()), int(reference_rows.sum())
        harmed = int((rows & lifted & ~positive).sum())
        return Regime(name, *sizes, len(rescued), harmed, len(set(rescued)), gap, passes)

    # The sort is stable, so a disagreement regime stays ahead of its advantage twin.
    regimes = sorted(
        (judge(name, *mask) for name, mask in masks.items()),
        key=lambda r: (not r.passes, -r.genes, -r.rescued, -r.reference_gap, r.harmed),
    )
    in_regime = masks[regimes[0].name]
    return Screening(
        regimes,
        reference.with_columns(pl.Series("in_regime", in_regime[0])),
        augmented.with_columns(pl.Series("in_regime", in_regime[1])),
    )


def _class_gap(scores: Scores, positive: Mask) -> float:
    """Pathogenic mean minus benign mean; an empty class has mean 0."""
    means = [scores[side].sum() / max(1, side.sum()) for side in (positive, ~positive)]
    return float(means[0] - means[1])


def _predicates(
    reference: pl.DataFrame, augmented: pl.DataFrame, rules: Screen
) -> dict[str, pl.Expr]:
    def cut(column: str, percent: int) -> float:
        quantiles = [np.percentile(values(t, column), percent) for t in (reference, augmented)]
        return float(np.mean(quantiles))

    def above(column: str, percents: tuple[int, ...]) -> dict[str, pl.Expr]:
        return {f"high_{column}_q{q}": pl.col(column) >= cut(column, q) for q in percents}

    position = pl.col("position")
    split = (pl.col("frob") >= rules.high_frob) & (pl.col("ll") <= rules.low_ll)
    narrower = ("involves_special_residue", "to_proline", "from_glycine", "to_cysteine")
    return {
        **CHEMISTRY,
        **{f"n_term_{n}": position <= n for n in rules.n_terminal},
        **{f"c_term_{n}": position > pl.col("length") - n for n in rules.c_terminal},
        **{f"support_rank_top{n}": pl.col("rank") <= n for n in rules.top_ranks},
        "high_frob_low_ll": split,
        **{f"high_frob_low_ll_and_{name}": split & CHEMISTRY[name] for name in narrower},
        "very_high_disagreement": pl.col("disagreement") >= rules.very_high_disagreement,
        **above("frob", rules.frob_quantiles),
        **{f"low_ll_q{q}": pl.col("ll") <= cut("ll", q) for q in rules.ll_quantiles},
        **above("disagreement", rules.disagreement_quantiles),
        **above("advantage", rules.disagreement_quantiles),
        **_hotspots(augmented, rules),
    }


def _hotspots(augmented: pl.DataFrame, rules: Screen) -> dict[str, pl.Expr]:
    best = (
        augmented.filter(pl.col("label") == 1, pl.col("rescue") >= rules.rescue_margin)
        .sort("rescue", descending=True, maintain_order=True)
        .group_by("gene", maintain_order=True)
        .head(rules.hotspots_per_gene)
    )
    return {
        f"hotspot_{gene.lower()}_{position}": (pl.col("gene") == gene)
        & ((pl.col("position") - position).abs() <= rules.hotspot_radius)
        for gene, position in best.select("gene", "position").iter_rows()
    }
