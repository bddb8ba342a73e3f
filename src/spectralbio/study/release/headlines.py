"""The few figures that `dvc metrics diff` shows. The rest stay in reports/metrics."""

from collections.abc import Mapping
from typing import Any

from spectralbio.files import read_json, write_json
from spectralbio.scoring.calibrated.combiner import Level
from spectralbio.study.params import Study
from spectralbio.study.release.claims import LEDGER, look_up
from spectralbio.study.workspace import REPORTS, STUDY_COHORT, read_cohort, read_metrics

# Named for the genes' roles, so that two studies line up when their genes differ.
_FIGURES = {
    "anchor": {
        "pair_auc": "anchor.{anchor}.auc.pair",
        "covariance_auc": "anchor.{anchor}.auc.frob_dist",
        "window_likelihood_auc": "anchor.{anchor}.auc.ll_proper",
    },
    "candidate": {
        "gain_over_esm1v": "augmentation.{candidate}.auc.gain.value",
        "gain_over_esm1v_low": "augmentation.{candidate}.auc.gain.low",
        "gain_over_esm1v_high": "augmentation.{candidate}.auc.gain.high",
    },
    "panel": {
        "pair_auc": "panel.mean_auc.pair",
        "window_likelihood_auc": "panel.mean_auc.ll_proper",
        "genes_better": "panel.verdicts.positive",
        "genes_worse": "panel.verdicts.negative",
        "genes_promoted": "panel.promoted_count",
    },
    "gain_over_window_likelihood": {
        "covariance": "fair.window.pooled.covariance.value",
        "blosum62": "fair.window.pooled.substitution_matrix.value",
        "covariance_on_test_genes": "properties.sets.test.gains.window_gain.value",
    },
    "gain_over_long_context": {
        "covariance": "fair.long_context.pooled.covariance.value",
        "covariance_nested": "fair.long_context.mean_nested_gain",
        "best_covariance": "fair.best_covariance.pooled.covariance.value",
        "last_layer_distance": "fair.best_covariance.pooled.last_layer_distance.value",
    },
    "calibrated": {
        "test_auc_sequence": "calibrated.{model}.sets.test.all.scores.sequence.mean",
        "test_auc": "calibrated.{model}.sets.test.all.scores.{level}.mean",
        "panel_auc": "calibrated.{model}.sets.panel.all.scores.{level}.mean",
    },
    "indels": {"test_auc": "indels.levels.sequence.apart_from_val.auc.wild_type.value"},
    "likelihood": {
        "panel_auc": "benchmarks.sets.panel.mean.default",
        "test_auc": "benchmarks.sets.test.mean.default",
        "scans_spearman": "benchmarks.sets.assays.mean.default",
    },
    "screen": {
        "regimes_passing": "screen.passing",
        "regimes_passing_by_chance": "screen.chance.mean_passing_by_chance",
    },
    "repair": {
        "gap_small_model": "repair.gaps.frob.small",
        "gap_large_model": "repair.gaps.frob.large",
    },
}


def headline_figures(metrics: Mapping[str, Any], roles: Study) -> dict[str, dict[str, Any]]:
    """All are ours. One that this study does not compute is None."""
    return {
        group: {
            name: look_up(
                metrics,
                path.format(**roles.model_dump(), model="650M", level=Level.BOTH),
                "recomputed",
            )
            for name, path in figures.items()
        }
        for group, figures in _FIGURES.items()
    }


def headlines() -> None:
    """Collect the study's headline figures."""
    cohort = read_cohort(STUDY_COHORT)
    sizes = {"genes": len(cohort.facts.ranks), "variants": cohort.variants.height}
    figures = headline_figures(read_metrics(), cohort.facts.roles)
    claims = read_json(LEDGER)["counts"]
    write_json(REPORTS / "headlines.json", {"claims": claims, "cohort": sizes, **figures})
