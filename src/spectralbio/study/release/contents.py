"""What a bundle holds, and the metrics that its scores must give."""

import hashlib
from typing import Any, Literal

import polars as pl

from spectralbio.constants import Score, Section, Statistics, paper_constants, paper_values
from spectralbio.esm.checkpoints import resolve
from spectralbio.files import to_plain
from spectralbio.scoring.protocols import paper_span
from spectralbio.stats.blend import values
from spectralbio.stats.outcome import roc_curve
from spectralbio.study.paper.augmentation import analyse_augmentation
from spectralbio.study.paper.panel import analyse_gene
from spectralbio.study.params import departures
from spectralbio.study.scores import labels, pair

MANIFEST, VERIFICATION = "manifest.json", "verification.json"
CHECKSUMMED = (
    "config.json",
    "expected_metrics.json",
    "index.html",
    "scores.tsv",
    "sequence.fasta",
    "summary.json",
    "variants.tsv",
)
FEATURES = ("frob_dist", "trace_ratio", "sps_log", "ll_proper", "ll_crude")
DECIMALS = 9


class Config(Section):
    gene: str
    role: Literal["canonical", "candidate"]
    variants: int
    model: str
    precision: str
    window: tuple[int, int]  # residues before and after the site
    score: Score
    statistics: Statistics
    has_esm1v: bool

    @property
    def score_columns(self) -> tuple[str, ...]:
        return ("score", *FEATURES, *(["esm1v"] if self.has_esm1v else []))


class Manifest(Section):
    format: Literal[1]
    sha256: dict[str, str]
    provenance: dict[str, str]


class Verification(Section):
    manifest_sha256: str
    passed: Literal[True]
    checks: list[str]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def changed_parameters(config: Config) -> list[str]:
    """Where a bundle departs from the paper's benchmark of the same role."""
    features, canonical = paper_constants().features, config.role == "canonical"
    span = paper_span(features.radius, frozen=canonical)
    paper = {
        "gene": paper_values()["study"]["anchor" if canonical else "candidate"],
        "model": resolve(features.model).identity,
        "precision": features.precision,
        "window": [span.before, span.after],
    }
    return departures(config, paper) + departures(config)


def compute_metrics(table: pl.DataFrame, config: Config) -> dict[str, Any]:
    alpha, outcome = config.score.alpha, labels(table)
    scores = {name: values(table, name) for name in config.score_columns}
    metrics = {
        "pair_auc_unrounded": outcome.value(pair(table, alpha)),
        "auc": {name: outcome.value(score) for name, score in scores.items()},
        # An edit too small to move a rank still moves these.
        "column_sums": {name: round(float(score.sum()), 6) for name, score in scores.items()},
        "promotion": analyse_gene(table, alpha, config.statistics),
        "roc": {
            name: roc_curve(outcome, scores[name]) for name in ("score", "frob_dist", "ll_proper")
        },
    }
    if config.has_esm1v:
        metrics["augmentation"] = analyse_augmentation(table, alpha, config.statistics)
    return dict(to_plain(metrics))


def summarise(metrics: dict[str, Any], config: Config) -> dict[str, Any]:
    promotion = metrics["promotion"]
    return {
        "gene": config.gene,
        "role": config.role,
        "counts": promotion["counts"],
        "pair_auc_unrounded": metrics["pair_auc_unrounded"],
        "gain_over_likelihood": promotion["auc"]["gain"],
        "meets_promotion_rule": promotion["meets_promotion_rule"],
        "gain_over_esm1v": metrics["augmentation"]["auc"]["gain"] if config.has_esm1v else None,
    }
