"""The stage that tests covariance harder than the paper does."""

from spectralbio.analyses.fair import (
    RepairContrast,
    against_baseline,
    contrast_repair,
    revisit_flagship,
    substitution_costs,
)
from spectralbio.analyses.scalings import rescaled
from spectralbio.features.store import read_features
from spectralbio.files import read_json
from spectralbio.params import Params, load_params
from spectralbio.stages import evidence
from spectralbio.stages.evidence import KEY
from spectralbio.stages.features import Group, feature_path
from spectralbio.stages.likelihoods import Scored, read_scores
from spectralbio.stages.screen import CONTRAST_POOL, PAPER_POOL
from spectralbio.stages.workspace import METRICS, POOLS, read_tsv, write_metrics

_RIVALS = {"hidden_state_distance": "hidden_dist", "substitution_matrix": "blosum"}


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
        "best_covariance": against_baseline(best, "score", {}, alpha, params.statistics),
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
