"""Is there a kind of variant that covariance rescues where ESM-1v misses it?

Two tables are screened: *reference* (the panel without its anchor) and *augmented* (the genes
with ESM-1v scores). Both need the columns `length` and `rank`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spectralbio.constants import Statistics
from spectralbio.stats.blend import Scores, min_max, mix, values
from spectralbio.study.paper.chemistry import CHEMISTRY
from spectralbio.study.params import Screen
from spectralbio.study.scores import by_gene

Mask = NDArray[np.bool_]
_SHUFFLES_AT_ONCE = 500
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
    regimes: list[Regime]  # the leading one first
    reference: pl.DataFrame
    augmented: pl.DataFrame
    masks: dict[str, tuple[Mask, Mask]]  # each regime's rows in the two tables


@dataclass(frozen=True)
class Chance:
    passing: int
    mean_passing_by_chance: float
    share_with_any_passing: float
    false_discovery_rate: float | None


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

    members = _members(masks)
    given = [values(table, "label")[:, None] for table in (reference, augmented)]
    judged = [
        column[:, 0].tolist() for column in _judge(reference, augmented, members, given, rules)
    ]
    sizes = [side.sum(1).tolist() for side in reversed(members)]
    # The sort is stable, so a disagreement regime stays ahead of its advantage twin.
    regimes = sorted(
        map(Regime, masks, *sizes, *judged, strict=True),
        key=lambda r: (not r.passes, -r.genes, -r.rescued, -r.reference_gap, r.harmed),
    )
    return Screening(regimes, reference, augmented, masks)


def chance_discoveries(screening: Screening, rules: Screen, settings: Statistics) -> Chance:
    """The same search with each gene's labels shuffled."""
    tables = (screening.reference, screening.augmented)
    variants = pl.concat(table.select("gene", "variant", "label") for table in tables)
    variants = variants.unique(["gene", "variant"], keep="first").sort("gene", "variant")
    rng = np.random.default_rng(settings.seed)
    genes = [rows["label"].cast(pl.Int8).to_numpy() for rows in by_gene(variants).values()]
    shuffled = np.hstack(
        [rng.permuted(np.tile(own, (settings.permutations, 1)), axis=1) for own in genes]
    )
    numbered = variants.select("gene", "variant").with_row_index("place")
    places = [
        table.join(numbered, ["gene", "variant"], maintain_order="left")["place"].to_numpy()
        for table in tables
    ]
    members, counts = _members(screening.masks), []
    for chunk in np.split(shuffled, range(_SHUFFLES_AT_ONCE, len(shuffled), _SHUFFLES_AT_ONCE)):
        labels = [chunk[:, place].T.astype(np.float64) for place in places]
        counts.append(_judge(*tables, members, labels, rules)[-1].sum(0))
    passing = np.concatenate(counts)
    found = sum(regime.passes for regime in screening.regimes)
    rate = min(1.0, float(passing.mean()) / found) if found else None
    return Chance(found, float(passing.mean()), float((passing > 0).mean()), rate)


def _members(masks: dict[str, tuple[Mask, Mask]]) -> list[Mask]:
    return [np.array(side) for side in zip(*masks.values(), strict=True)]


def _judge(
    reference: pl.DataFrame,
    augmented: pl.DataFrame,
    members: Sequence[Mask],
    labels: Sequence[Scores],
    rules: Screen,
) -> list[NDArray[Any]]:
    """`Regime`'s last five fields, as [regimes, labellings], from each table's [regimes, rows]
    members and [rows, labellings] labels."""
    rescue, genes = values(augmented, "rescue"), augmented["gene"].to_numpy()
    lifted = members[1] & (rescue >= rules.rescue_margin)
    per_gene = np.array([lifted[:, genes == g] @ labels[1][genes == g] for g in set(genes)])
    rescued, rescued_genes = per_gene.sum(0).astype(int), (per_gene > 0).sum(0)
    gap = _class_gaps(members[0], values(reference, "advantage"), labels[0])
    passes = (
        (rescued >= rules.gate.rescued)
        & (rescued_genes >= rules.gate.genes)
        & (gap >= rules.gate.gap)
        & (_class_gaps(members[1], rescue, labels[1]) > 0)
    )
    return [rescued, lifted.sum(1, keepdims=True) - rescued, rescued_genes, gap, passes]


def _class_gaps(members: Mask, scores: Scores, labels: Scores) -> Scores:
    """Pathogenic mean minus benign mean; an empty class has mean 0. Rounded, so that twins tie."""
    means = [
        (members * scores) @ side / np.maximum(1, members @ side) for side in (labels, 1 - labels)
    ]
    return np.asarray(means[0] - means[1]).round(12)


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
