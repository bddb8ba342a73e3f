"""Harder tests than the paper's: a baseline with long context, cheap rivals, one common scale."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control

from spectralbio.constants import Statistics
from spectralbio.features.store import read_features
from spectralbio.files import read_json
from spectralbio.stats.blend import Scores, pair_score, values
from spectralbio.stats.bootstrap import (
    Bootstrap,
    Comparison,
    Estimate,
    compare,
    pooled,
    two_sided_p,
)
from spectralbio.stats.nested import Nested, nested_cv
from spectralbio.stats.permutation import mean_difference_p, sign_flip_p
from spectralbio.study.beyond.scalings import RIVAL, rescaled
from spectralbio.study.features.likelihoods import Scored, read_scores
from spectralbio.study.inputs import evidence
from spectralbio.study.paper.pool import CONTRAST_POOL, PAPER_POOL
from spectralbio.study.paper.repair import matched_pairs
from spectralbio.study.params import Params, load_params
from spectralbio.study.scores import by_gene, labels, pair
from spectralbio.study.workspace import (
    KEY,
    METRICS,
    POOLS,
    Group,
    feature_path,
    read_tsv,
    write_metrics,
)

_RIVALS = {"hidden_state_distance": "hidden_dist", "substitution_matrix": "blosum"}


@dataclass(frozen=True)
class GeneTest:
    by_residue: Comparison
    gain_by_variant: Estimate
    q: float  # Benjamini-Hochberg over the genes, from the resamples of residues
    nested: Nested


@dataclass(frozen=True)
class BaselineTests:
    genes: dict[str, GeneTest]
    mean_baseline_auc: float
    mean_nested_gain: float
    pooled: dict[str, Estimate]  # the gain from covariance, and from each rival
    over_covariance: dict[str, Estimate]  # each rival's blend minus covariance's, paired


@dataclass(frozen=True)
class Flagship:
    start_loss_variants: int
    without_start_loss: Comparison
    against_long_context: Comparison


@dataclass(frozen=True)
class CommonScale:
    """Mean log ratio of a candidate's raw covariance shift to its control's."""

    pairs: int
    small: float
    large: float
    p: float


@dataclass(frozen=True)
class RepairContrast:
    regime: CommonScale
    contrast: CommonScale
    p: float  # that the two reductions differ


def substitution_costs(table: pl.DataFrame) -> pl.Series:
    from Bio.Align import substitution_matrices

    blosum = substitution_matrices.load("BLOSUM62")  # type: ignore[no-untyped-call]
    return pl.Series("blosum", [-blosum[change] for change in table["wild_type", "mutant"].rows()])


def against_baseline(
    table: pl.DataFrame,
    baseline: str,
    rivals: Mapping[str, str],
    alpha: float,
    settings: Statistics,
    rival_alpha: float | None = None,
) -> BaselineTests:
    """`baseline` and the values of `rivals` are columns. By default rivals also weigh `alpha`."""
    genes, drawn = by_gene(table), {}
    weight = alpha if rival_alpha is None else rival_alpha
    for gene, rows in genes.items():
        base = values(rows, baseline)
        blends = {name: pair_score(values(rows, c), base, weight) for name, c in rivals.items()}
        blends |= {"covariance": pair(rows, alpha, baseline), "baseline": base}
        sites = rows["position"].to_numpy()
        drawn[gene] = Bootstrap(labels(rows), blends, settings, sites)
    p_values = [two_sided_p(one.gains("covariance", "baseline")[1]) for one in drawn.values()]

    tests = {}
    for (gene, rows), q in zip(genes.items(), false_discovery_control(p_values), strict=True):
        outcome, base = labels(rows), values(rows, baseline)
        tests[gene] = GeneTest(
            by_residue=drawn[gene].compare("covariance", "baseline"),
            gain_by_variant=compare(outcome, pair(rows, alpha, baseline), base, settings).gain,
            q=float(q),
            nested=nested_cv(outcome, values(rows, "frob_dist"), base, alpha, settings),
        )

    def mean_gain(score: str, over: str) -> Estimate:
        return pooled([one.gains(score, over) for one in drawn.values()], settings.confidence)

    return BaselineTests(
        genes=tests,
        mean_baseline_auc=float(np.mean([t.by_residue.baseline.value for t in tests.values()])),
        mean_nested_gain=float(
            np.mean([t.nested.tuned - t.nested.likelihood for t in tests.values()])
        ),
        pooled={name: mean_gain(name, "baseline") for name in ("covariance", *rivals)},
        over_covariance={name: mean_gain(name, "covariance") for name in rivals},
    )


def revisit_flagship(table: pl.DataFrame, alpha: float, settings: Statistics) -> Flagship:
    """`table` has esm1v and the long-context `score`."""

    def augmented_against(rows: pl.DataFrame, baseline: str) -> Comparison:
        return compare(labels(rows), pair(rows, alpha, "esm1v"), values(rows, baseline), settings)

    missense = table.filter(pl.col("position") > 1)
    return Flagship(
        start_loss_variants=table.height - missense.height,
        without_start_loss=augmented_against(missense, "esm1v"),
        against_long_context=augmented_against(table, "score"),
    )


def contrast_repair(
    regime: pl.DataFrame, contrast: pl.DataFrame, settings: Statistics
) -> RepairContrast | None:
    """Both pools carry raw `small` and `large` covariance shifts."""
    paired = [matched_pairs(pool) for pool in (regime, contrast)]
    if not all(pairs.height for pairs in paired):
        return None
    summaries, reductions = [], list[Scores]()
    for pairs in paired:
        small, large = (
            np.log(values(pairs, model) / values(pairs, f"{model}_control"))
            for model in ("small", "large")
        )
        reductions.append(small - large)
        p = sign_flip_p(reductions[-1], settings)
        summaries.append(CommonScale(pairs.height, float(small.mean()), float(large.mean()), p))
    return RepairContrast(
        summaries[0], summaries[1], mean_difference_p(reductions[0], reductions[1], settings)
    )


def fair() -> None:
    """Covariance against long context and cheap rivals; the flagship and scale repair revisited."""
    params = load_params()
    study, settings = (
        evidence.recomputed(params.score.layers),
        (params.score.alpha, params.statistics),
    )
    panel = study.panel.with_columns(substitution_costs(study.panel))
    scalings = rescaled(read_features(feature_path(Group.PANEL)))
    for scores in (
        read_scores(Scored.PANEL, params.likelihood),
        scalings,
        evidence.esm1v_scores(study),
    ):
        panel = panel.join(scores, KEY, "left", maintain_order="left")
    candidate = panel.filter(gene=study.facts.roles.candidate)
    tuned = read_json(METRICS / "benchmarks.json")["recomputed"]["covariance"]
    best, alpha = (
        panel.with_columns(frob_dist=tuned["best"]),
        tuned["scalings"][tuned["best"]]["alpha"],
    )
    results = {
        "long_context": against_baseline(
            panel, "score", _RIVALS | {"site_mean": "ll_site"}, *settings
        ),
        "best_covariance": against_baseline(
            best,
            "score",
            {"last_layer_distance": RIVAL},
            alpha,
            params.statistics,
            rival_alpha=tuned["rival"]["alpha"],
        ),
        "window": against_baseline(panel, "ll_proper", _RIVALS, *settings),
        "flagship": None
        if candidate["esm1v"].has_nulls()
        else revisit_flagship(candidate, *settings),
        "repair": _repair(params),
    }
    write_metrics("fair", {"recomputed": results})


def _repair(params: Params) -> RepairContrast | None:
    pools, layers = read_tsv(POOLS), params.screen.layers
    if not {PAPER_POOL, CONTRAST_POOL} <= set(pools["pool"]):
        return None
    small = evidence.recomputed(layers).panel.select(*KEY, small="frob_dist")
    regime, contrast = (
        evidence.scored(pools.filter(pool=name), feature_path(Group.POOL), layers)
        .rename({"frob_dist": "large"})
        .pipe(evidence.joined, small)
        for name in (PAPER_POOL, CONTRAST_POOL)
    )
    return contrast_repair(regime, contrast, params.statistics)
