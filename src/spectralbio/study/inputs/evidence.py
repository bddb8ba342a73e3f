"""The two inputs of every analysis: the authors' scores (replayed) and ours (recomputed)."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.store import layer_means, read_features
from spectralbio.study.features.likelihoods import ESM1V
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.workspace import (
    INPUTS,
    KEY,
    PAPER,
    PAPER_COHORT,
    STUDY_COHORT,
    Cohort,
    Facts,
    Group,
    feature_path,
    read_cohort,
)


@dataclass(frozen=True)
class Evidence:
    panel: pl.DataFrame
    facts: Facts

    def of(self, gene: str) -> pl.DataFrame:
        return self.panel.filter(gene=gene)


def scored(rows: pl.DataFrame, path: Path, layers: str) -> pl.DataFrame:
    """These rows, in their order, with the stored features averaged over `layers`."""
    return joined(rows, layer_means(read_features(path).drop("key"), layers))


def replayed() -> Evidence:
    cohort = read_cohort(PAPER_COHORT)
    scores = Authors(INPUTS).panel().drop("wild_type", "position", "mutant", "label")
    return Evidence(joined(cohort.variants, scores), cohort.facts)


def recomputed(layers: str) -> Evidence:
    """As in the paper, the anchor gene has the frozen window and the others the stated one."""
    cohort = read_cohort(STUDY_COHORT)
    anchor = cohort.facts.roles.anchor
    others = cohort.variants.filter(pl.col("gene") != anchor)
    tables = (
        scored(cohort.of(anchor), feature_path(Group.ANCHOR), layers),
        scored(others, feature_path(Group.PANEL), layers),
    )
    return Evidence(pl.concat(tables), cohort.facts)


def both(layers: str) -> dict[str, Evidence]:
    return {"replayed": replayed(), "recomputed": recomputed(layers)}


def esm1v_scores(cohort: Cohort | Evidence) -> pl.DataFrame:
    """gene, variant and esm1v: ours if members are listed, else the authors' for their cohort."""
    ours = read_features(ESM1V).group_by(KEY, maintain_order=True).agg(esm1v=pl.mean("ll_proper"))
    if ours.height or cohort.facts.source != PAPER:
        return ours
    return _published(cohort.facts).select(*KEY, "esm1v")


def augmented(evidence: dict[str, Evidence]) -> dict[str, pl.DataFrame]:
    """The genes with ESM-1v scores, in the row order of those scores."""
    ours = evidence["recomputed"]
    tables = {
        "replayed": _published(evidence["replayed"].facts),
        "recomputed": joined(esm1v_scores(ours), ours.panel),
    }
    return {name: table for name, table in tables.items() if table.height}


def _published(facts: Facts) -> pl.DataFrame:
    return Authors(INPUTS).augmented().filter(pl.col("gene").is_in(facts.roles.augmented))


def joined(rows: pl.DataFrame, columns: pl.DataFrame) -> pl.DataFrame:
    table = rows.join(columns, KEY, maintain_order="left")
    if table.height != rows.height:
        raise SpectralBioError("the features are not those of the cohort: run dvc repro")
    return table
