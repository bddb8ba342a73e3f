"""Which properties of a gene make covariance useful, neutral or harmful?"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import polars as pl
from scipy.stats import false_discovery_control

from spectralbio.constants import Statistics
from spectralbio.files import write_text
from spectralbio.stats.blend import values
from spectralbio.stats.bootstrap import Estimate, mean_estimate
from spectralbio.stats.partial import partial_spearman
from spectralbio.study.beyond.gene_table import BASELINES, PROPERTIES, gene_table
from spectralbio.study.paper.panel import VERDICTS
from spectralbio.study.params import load_params
from spectralbio.study.workspace import REPORTS, write_metrics

_FEWEST_GENES = 20


@dataclass(frozen=True)
class Relation:
    """Partial rank correlations of a property with a gain, at equal baseline AUC."""

    property: str
    baseline: str
    found: Estimate  # on the panel and the tune genes
    q: float
    on_test: Estimate
    over_blosum: Estimate  # on the test genes, with BLOSUM62's gain subtracted
    confirmed: bool


class _Trial(NamedTuple):
    property: str
    baseline: str
    found: Estimate
    p: float
    on_test: Estimate
    test_p: float
    over_blosum: Estimate


def relate(genes: pl.DataFrame, settings: Statistics) -> list[Relation]:
    """Relations are found outside the test genes. Only those found can be confirmed on them."""
    level, trials = 1 - settings.confidence, list(_trials(genes, settings))
    q_values = false_discovery_control([one.p for one in trials]).tolist()
    leads = [one for one, q in zip(trials, q_values, strict=True) if q < level]
    test_q_values = false_discovery_control([one.test_p for one in leads])
    confirmed = [
        one
        for one, q in zip(leads, test_q_values, strict=True)
        if q < level and one.found.value * one.on_test.value > 0
    ]
    return [
        Relation(
            one.property, one.baseline, one.found, q, one.on_test, one.over_blosum, one in confirmed
        )
        for one, q in zip(trials, q_values, strict=True)
    ]


def _trials(genes: pl.DataFrame, settings: Statistics) -> Iterator[_Trial]:
    for name, baseline in product(PROPERTIES, BASELINES):
        known = genes.drop_nulls([name, f"{baseline}_gain"])
        finding, test = known.filter(pl.col("set") != "test"), known.filter(set="test")
        if min(finding.height, test.height) < _FEWEST_GENES:
            continue
        gain = pl.col(f"{baseline}_gain")
        cases = ((finding, gain), (test, gain), (test, gain - pl.col(f"{baseline}_blosum_gain")))
        (found, p), (on_test, test_p), (over_blosum, _) = (
            partial_spearman(rows.select(name, own, f"{baseline}_auc").to_numpy(), settings)
            for rows, own in cases
        )
        yield _Trial(name, baseline, found, p, on_test, test_p, over_blosum)


def _summarise(genes: pl.DataFrame, settings: Statistics) -> dict[str, Any]:
    gains = {
        f"{baseline}_{figure}": mean_estimate(values(known, f"{baseline}_{figure}"), settings)
        for baseline in BASELINES
        if (known := genes.drop_nulls(f"{baseline}_gain")).height
        for figure in ("gain", "blosum_gain")
    }
    return {
        "genes": genes.height,
        "median_variants": genes["variants"].median(),
        "verdicts": {name: (genes["verdict"] == name).sum() for name in VERDICTS},
        "meeting_promotion_rule": genes["meets_promotion_rule"].sum(),
        "window_auc": genes["window_auc"].mean(),
        "gains": gains,
    }


def properties() -> None:
    """Apply the paper's tests to every labelled gene, and relate the gains to genes' properties."""
    params = load_params()
    genes, settings = gene_table(params), params.statistics
    write_text(REPORTS / "genes.tsv", genes.write_csv(separator="\t"))
    sets = {
        own["set"][0]: _summarise(own, settings)
        for own in genes.partition_by("set", maintain_order=True)
    }
    # A verdict depends on the number of labels, so only these compare fairly with the panel.
    if (supported := genes.filter(pl.col("set") != "panel", "has_panel_support")).height:
        sets["supported"] = _summarise(supported, settings)
    result = {
        "sets": sets,
        "with_window_auc": {
            gain: genes.select(pl.corr("window_auc", gain, method="spearman")).item()
            for gain in ("window_gain", "window_blosum_gain")
        },
        "relations": relate(genes, settings),
        "points": genes.select("gene", "window_auc", "window_gain", "verdict").rows(),
    }
    write_metrics("properties", {"recomputed": result})
