"""The stages that compute covariance features."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.layout import FEATURE_VERSION
from spectralbio.features.model import Model
from spectralbio.features.store import feature_frame, seed_cache, write_features
from spectralbio.features.windows import Span, Window, shuffle_context
from spectralbio.progress import log
from spectralbio.reference.fasta import Fasta
from spectralbio.scoring.protocols import paper_span
from spectralbio.study.params import Params, load_params
from spectralbio.study.workspace import (
    BENCHMARK_SEQUENCES,
    BENCHMARKS,
    FEATURES,
    POOL_LIST,
    SEQUENCES,
    STORE,
    Group,
    feature_path,
    read_tsv,
    substitution_list,
)
from spectralbio.variants import Edit, parse_substitution


@dataclass(frozen=True)
class FeatureSet:
    path: Path
    model: str
    substitutions: Path
    span: Span
    shuffle_seed: int | None = None
    sequences: Path = SEQUENCES

    def windows(self, rows: pl.DataFrame) -> list[Window]:
        windows = []
        for sequence, change in changes_of(rows, self.sequences):
            window = self.span.window(sequence, change.start, change.alternate)
            if self.shuffle_seed is not None:
                window = shuffle_context(window, self.shuffle_seed, change.start)
            windows.append(window)
        return windows

    def compute(self, rows: pl.DataFrame, model: Model) -> pl.DataFrame:
        return feature_frame(model, self.windows(rows))


def feature_sets(group: Group, params: Params) -> list[FeatureSet]:
    model, span = params.features.model, paper_span(params.features.radius)
    if group == Group.PANEL:
        return [FeatureSet(feature_path(group), model, substitution_list("panel"), span)]
    if group == Group.POOL:
        return [FeatureSet(feature_path(group), params.screen.model, POOL_LIST, span)]
    if group in (Group.TUNE, Group.OUTSIDE):
        rows = substitution_list(group, BENCHMARKS)
        return [FeatureSet(feature_path(group), model, rows, span, sequences=BENCHMARK_SEQUENCES)]
    if group == Group.ANCHOR:
        frozen, rows = paper_span(params.features.radius, frozen=True), substitution_list("anchor")
        return [FeatureSet(feature_path(group), model, rows, frozen)] + [
            FeatureSet(feature_path(group, "shuffled", seed), model, rows, frozen, seed)
            for seed in params.shuffle_seeds
        ]
    if group == Group.CHECKPOINTS:
        rows = substitution_list("candidate")
        return [FeatureSet(feature_path(group, m), m, rows, span) for m in params.checkpoints]
    return [
        FeatureSet(feature_path(group, m, r), m, substitution_list("swept"), paper_span(r))
        for m, radii in params.sweep.computed.items()
        for r in radii
    ]


def features(group: Group) -> None:
    """Compute one group of feature tables, reusing whatever the cache or the store holds."""
    params = load_params()
    if params.features.version != FEATURE_VERSION:
        raise SpectralBioError(f"this engine computes features.version {FEATURE_VERSION}")
    (FEATURES / group).mkdir(parents=True, exist_ok=True)
    for one in feature_sets(group, params):
        model, rows = Model(one.model, params.features.precision), read_tsv(one.substitutions)
        if not rows.height:
            continue
        windows = one.windows(rows)
        keys = [model.key(window) for window in windows]
        seed_cache(STORE, keys)
        table = rows.with_columns(pl.Series("key", keys)).hstack(feature_frame(model, windows))
        write_features(one.path, table)
        log.info("%s: %d of %d rows computed", one.path, model.computed, table.height)


def changes_of(rows: pl.DataFrame, sequences_file: Path) -> list[tuple[str, Edit]]:
    fasta = Fasta(sequences_file)
    sequences = {gene: found.sequence for gene in set(rows["gene"]) if (found := fasta.find(gene))}
    return [
        (sequences[gene], parse_substitution(variant))
        for gene, variant in rows.select("gene", "variant").iter_rows()
    ]
