"""Rank genes by how many labels they have, and fill the panel with those that are feasible."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from spectralbio.analyses.scores import Counts
from spectralbio.params import Panel


@dataclass(frozen=True)
class Selection:
    scanned: int
    passing: int
    size: int
    members: list[str]
    ranks: dict[str, int]  # in order; an anchor's is 0
    passed_over: dict[str, str]
    variants: Counts


def shortfall(counts: Counts, rules: Panel) -> str | None:
    if (
        counts.total >= rules.min_total
        and min(counts.pathogenic, counts.benign) >= rules.min_per_class
    ):
        return None
    return f"only {counts.pathogenic} pathogenic and {counts.benign} benign variants are usable"


def passing_genes(support: pl.DataFrame, rules: Panel) -> list[str]:
    """`support` has gene, pathogenic and benign. Best supported first."""
    rows = sorted(
        support.select("gene", "pathogenic", "benign").iter_rows(),
        key=lambda row: (-min(row[1:]), -sum(row[1:]), row[0]),
    )
    return [gene for gene, p, b in rows if not shortfall(Counts(p + b, p, b), rules)]


def candidates(support: pl.DataFrame, rules: Panel) -> dict[str, int]:
    """The genes to try, in order, with their ranks."""
    others = [gene for gene in passing_genes(support, rules) if gene not in rules.anchors]
    ranked = {gene: rank for rank, gene in enumerate(others[: rules.lookups], 1)}
    return dict.fromkeys(rules.anchors, 0) | ranked


def select_panel(
    support: pl.DataFrame, usable: Callable[[str], Counts | str], rules: Panel
) -> Selection:
    """`usable` gives a gene's counts once mapped to its sequence, or why it has none."""
    ranks, passed_over, chosen = dict[str, int](), {}, []
    for gene, rank in candidates(support, rules).items():
        if len(ranks) == rules.size:
            break
        counts = usable(gene)
        if isinstance(counts, str):
            passed_over[gene] = counts
        elif reason := shortfall(counts, rules):
            passed_over[gene] = reason
        else:
            ranks[gene] = rank
            chosen.append(counts)
    pathogenic, benign = sum(c.pathogenic for c in chosen), sum(c.benign for c in chosen)
    return Selection(
        scanned=support.height,
        passing=len(passing_genes(support, rules)),
        size=len(ranks),
        members=sorted(ranks),
        ranks=ranks,
        passed_over=passed_over,
        variants=Counts(pathogenic + benign, pathogenic, benign),
    )
