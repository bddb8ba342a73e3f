"""Does a larger model remove the gap between the pool's candidates and their controls?

As in the paper, the small model's scores keep their whole-gene scale, while the large model's
are scaled per gene within the pool.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from spectralbio.constants import Statistics
from spectralbio.features.windows import Span
from spectralbio.stats.blend import Scores, values
from spectralbio.stats.bootstrap import Estimate, interval
from spectralbio.stats.entropy import entropy_bits
from spectralbio.stats.permutation import mean_difference_p, sign_flip_p
from spectralbio.study import workspace
from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.paper.pool import CANDIDATE, CONTRAST_POOL, CONTROL, POOL_COLUMNS
from spectralbio.study.paper.screen import scale_per_gene
from spectralbio.study.params import Screen, load_params
from spectralbio.study.scores import by_gene
from spectralbio.study.workspace import KEY, Group, feature_path

CHANNELS = ("frob", "pair", "ll")


@dataclass(frozen=True)
class Gap:
    """Candidate mean minus control mean."""

    small: float
    large: float
    reduction: float


@dataclass(frozen=True)
class PairedReduction:
    mean: float
    p: float
    positive: int


@dataclass(frozen=True)
class Pairs:
    count: int
    genes: int
    reduction: dict[str, PairedReduction]
    frob_gaps: list[tuple[str, float, float]]  # gene, small model, large model


@dataclass(frozen=True)
class EntropyControl:
    difference: Estimate
    p: float


@dataclass(frozen=True)
class Repair:
    size: int
    roles: dict[str, int]
    gaps: dict[str, Gap]
    repaired: int
    repair_rate: float
    unrepaired: list[str]
    positive_gap_genes: int
    flipped_genes: int
    flip_rate: float | None
    matched: Pairs
    sisters: Pairs | None
    entropy: EntropyControl


def analyse_repair(
    pool: pl.DataFrame,
    large: pl.DataFrame,
    sequences: Mapping[str, str],
    rules: Screen,
    settings: Statistics,
) -> Repair | None:
    """None if the pool has no candidate with a control."""
    if CONTROL not in pool["role"]:
        return None
    large = pool.select("gene", "variant").join(large, ["gene", "variant"], maintain_order="left")
    large = scale_per_gene(large, rules.alpha).select("gene", "variant", *CHANNELS)
    pool = pool.join(large, ["gene", "variant"], suffix="_large", maintain_order="left")
    candidates, controls = _arms(pool)
    unrepaired = candidates.filter(pl.col("frob_large") >= pl.col("frob"))
    gene_gaps = [_gap(rows, "frob") for rows in by_gene(pool).values() if CONTROL in rows["role"]]
    positive = [gap for gap in gene_gaps if gap.small > 0]
    flipped = sum(gap.large <= 0 for gap in positive)

    matched = matched_pairs(pool)
    sisters = matched.filter(pl.col("position") == pl.col("position_control"))
    entropies = [_entropies(arm, sequences, rules.entropy_radius) for arm in (candidates, controls)]
    return Repair(
        size=pool.height,
        roles=dict(sorted(Counter(pool["role"]).items())),
        gaps={channel: _gap(pool, channel) for channel in CHANNELS},
        repaired=candidates.height - unrepaired.height,
        repair_rate=1 - unrepaired.height / candidates.height,
        unrepaired=sorted(unrepaired["gene"] + " " + unrepaired["variant"]),
        positive_gap_genes=len(positive),
        flipped_genes=flipped,
        flip_rate=flipped / len(positive) if positive else None,
        matched=_pairs(matched, settings),
        sisters=_pairs(sisters, settings) if sisters.height else None,
        entropy=_entropy_control(entropies[0], entropies[1], settings),
    )


def matched_pairs(pool: pl.DataFrame) -> pl.DataFrame:
    """Each gene's candidates beside its controls, both in position order."""
    nth = pl.int_range(pl.len()).over("gene").alias("nth")
    candidates, controls = (arm.with_columns(nth) for arm in _arms(pool))
    return candidates.join(controls, ["gene", "nth"], suffix="_control", maintain_order="left")


def _arms(pool: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    return pool.filter(role=CANDIDATE), pool.filter(role=CONTROL)


def _gap(pool: pl.DataFrame, channel: str) -> Gap:
    candidates, controls = _arms(pool)
    small, large = (
        float(values(candidates, column).mean() - values(controls, column).mean())
        for column in (channel, f"{channel}_large")
    )
    return Gap(small, large, small - large)


def _pairs(pairs: pl.DataFrame, settings: Statistics) -> Pairs:
    def gaps(column: str) -> Scores:
        return values(pairs, column) - values(pairs, f"{column}_control")

    reductions = {channel: gaps(channel) - gaps(f"{channel}_large") for channel in CHANNELS}
    return Pairs(
        count=pairs.height,
        genes=pairs["gene"].n_unique(),
        reduction={
            channel: PairedReduction(float(r.mean()), sign_flip_p(r, settings), int((r > 0).sum()))
            for channel, r in reductions.items()
        },
        frob_gaps=list(
            zip(pairs["gene"], gaps("frob").tolist(), gaps("frob_large").tolist(), strict=True)
        ),
    )


def _entropies(rows: pl.DataFrame, sequences: Mapping[str, str], radius: int) -> Scores:
    windows = (
        Span(radius, radius).window(sequences[gene], position, "").residues
        for gene, position in rows.select("gene", "position").iter_rows()
    )
    return np.array([entropy_bits(window) for window in windows])


def _entropy_control(candidates: Scores, controls: Scores, settings: Statistics) -> EntropyControl:
    rng = np.random.default_rng(settings.seed)
    means = [
        rng.choice(arm, (settings.resamples, len(arm))).mean(1) for arm in (candidates, controls)
    ]
    difference = float(candidates.mean() - controls.mean())
    return EntropyControl(
        interval(difference, means[0] - means[1], settings.confidence),
        mean_difference_p(candidates, controls, settings),
    )


def repair() -> None:
    """Compare each pool's gaps under the two models."""
    params, results = load_params(), dict[str, Any]()
    pools = workspace.read_tsv(workspace.POOLS).filter(pl.col("pool") != CONTRAST_POOL)
    for (name,), rows in pools.group_by("pool", maintain_order=True):
        pool = rows.select(POOL_COLUMNS)
        if name == "replayed":
            folder, large = workspace.PAPER_COHORT, Authors(workspace.INPUTS).pool_650m()
        else:
            folder = workspace.STUDY_COHORT
            large = evidence.scored(
                pool.select(KEY), feature_path(Group.POOL), params.screen.layers
            )
        # With other settings the screen picks variants that the authors never scored at 650M.
        if pool.join(large, KEY, "anti").is_empty():
            sequences = workspace.read_cohort(folder).facts.sequences
            results[name] = analyse_repair(pool, large, sequences, params.screen, params.statistics)
    workspace.write_metrics("repair", results)
