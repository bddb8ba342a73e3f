"""The only stages that load a model."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.layout import FEATURE_VERSION
from spectralbio.features.likelihood import Reading
from spectralbio.features.model import Model
from spectralbio.features.store import (
    drifted_columns,
    feature_frame,
    read_features,
    seed_cache,
    write_features,
)
from spectralbio.features.windows import Span, Window, shuffle_context
from spectralbio.params import Params, load_params
from spectralbio.progress import log
from spectralbio.scoring.protocols import LIKELIHOOD_COLUMNS, LikelihoodProtocol, paper_span
from spectralbio.sources.fasta import Fasta
from spectralbio.stages.workspace import (
    FEATURES,
    POOL_LIST,
    SEQUENCES,
    STORE,
    read_tsv,
    substitution_list,
)
from spectralbio.variants import RESIDUES, Protein, Substitution, parse_substitution

ESM1V = FEATURES / "esm1v.parquet"
LONG_CONTEXT = FEATURES / "long_context.parquet"


class Group(StrEnum):
    PANEL = "panel"
    ANCHOR = "anchor"
    CHECKPOINTS = "checkpoints"
    SWEEP = "sweep"
    POOL = "pool"


@dataclass(frozen=True)
class FeatureSet:
    path: Path
    model: str
    substitutions: Path
    span: Span
    shuffle_seed: int | None = None

    def windows(self, rows: pl.DataFrame) -> list[Window]:
        windows = []
        for sequence, change in _changes(rows):
            window = self.span.window(sequence, change.position, change.mutant)
            if self.shuffle_seed is not None:
                window = shuffle_context(window, self.shuffle_seed, change.position)
            windows.append(window)
        return windows


def feature_path(group: Group, *name: object) -> Path:
    return FEATURES / group / f"{quote('_'.join(map(str, name or [group])), safe='')}.parquet"


def feature_sets(group: Group, params: Params) -> list[FeatureSet]:
    model, span = params.features.model, paper_span(params.features.radius)
    if group == Group.PANEL:
        return [FeatureSet(feature_path(group), model, substitution_list("panel"), span)]
    if group == Group.POOL:
        return [FeatureSet(feature_path(group), params.screen.model, POOL_LIST, span)]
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


def esm1v() -> None:
    """Score the augmented genes with each listed ESM-1v member."""
    params, rows = load_params(), read_tsv(substitution_list("augmented"))
    windows = []
    for sequence, change in _changes(rows):
        whole = len(sequence) <= params.esm1v.full_length_limit
        span = paper_span(len(sequence) if whole else params.features.radius)
        windows.append(span.window(sequence, change.position, change.mutant))
    tables = [rows.clear().with_columns(member=pl.lit(""), ll_proper=pl.lit(0.0))]
    for member in params.esm1v.members:
        read = Model(member, params.features.precision).log_probs(
            Reading(w.residues) for w in windows
        )
        ratios = []
        for residues, site, mutant in windows:
            at_site = read[Reading(residues)].reshape(len(residues), -1)[site]
            ratios.append(at_site[RESIDUES.index(residues[site])] - at_site[RESIDUES.index(mutant)])
        scores = pl.Series("ll_proper", ratios, pl.Float64)
        tables.append(rows.with_columns(pl.lit(member).alias("member"), scores))
    write_features(ESM1V, pl.concat(tables))


def long_context() -> None:
    """Score some genes with the likelihood protocol, reusing the rows that the store holds."""
    params, rows = load_params(), read_tsv(substitution_list("long_context"))
    model, cache = Model(params.likelihood.model, params.features.precision), FeatureCache()
    recipe = (model.checkpoint.identity, model.precision, *params.likelihood.model_dump().values())
    keys = [entry_key(*recipe, sequence, str(change)) for sequence, change in _changes(rows)]
    rows = rows.with_columns(pl.Series("key", keys))
    seed_cache(STORE, keys)
    missing = rows.filter(pl.Series([cache.get(key) is None for key in keys]))
    if missing.height:
        for key, row in zip(
            missing["key"], _likelihood(missing, model, params).to_numpy(), strict=True
        ):
            cache.put(key, row)
    scores = pl.DataFrame(
        np.array([cache.get(key) for key in keys]), LIKELIHOOD_COLUMNS, orient="row"
    )
    write_features(LONG_CONTEXT, rows.hstack(scores))
    log.info("%s: %d of %d rows computed", LONG_CONTEXT, missing.height, rows.height)


def spot_check(rows: int = 3) -> None:
    """Recompute a seeded sample of every stored table from the weights, and fail on drift."""
    params = load_params()
    stored = [one for group in Group for one in feature_sets(group, params) if one.path.exists()]
    if not stored:
        raise SpectralBioError("there are no features to check: run dvc pull and dvc repro")
    rng = np.random.default_rng(params.statistics.seed)
    for name in dict.fromkeys(one.model for one in stored):
        model = Model(name, params.features.precision, cached=False)
        for one in (one for one in stored if one.model == name):
            table = read_features(one.path)
            sample = table[rng.choice(table.height, min(rows, table.height), replace=False)]
            _require_match(feature_frame(model, one.windows(sample)), sample, one.path)
    # One row costs its whole tile, so this table's sample is its shortest protein.
    table = read_features(LONG_CONTEXT)
    lengths = pl.Series([len(sequence) for sequence, _ in _changes(table)])
    sample = table.filter(gene=table["gene"][lengths.arg_sort()[0]])
    model = Model(params.likelihood.model, params.features.precision, cached=False)
    _require_match(_likelihood(sample, model, params), sample, LONG_CONTEXT)


def _likelihood(rows: pl.DataFrame, model: Model, params: Params) -> pl.DataFrame:
    """The rows come sorted by gene."""
    work: dict[Protein, list[Substitution]] = defaultdict(list)
    for gene, (sequence, change) in zip(rows["gene"], _changes(rows), strict=True):
        work[Protein(gene, sequence)].append(change)
    return LikelihoodProtocol(model.name, params.likelihood).score(work, model)


def _require_match(live: pl.DataFrame, stored: pl.DataFrame, path: Path) -> None:
    if drifted := drifted_columns(live, stored):
        raise SpectralBioError(
            f"{drifted[0]} in {path} is not what the weights give: if the engine "
            "was meant to change, raise FEATURE_VERSION and features.version"
        )
    log.info("%s: %d rows match the weights", path, stored.height)


def _changes(rows: pl.DataFrame) -> list[tuple[str, Substitution]]:
    fasta = Fasta(SEQUENCES)
    sequences = {gene: found.sequence for gene in set(rows["gene"]) if (found := fasta.find(gene))}
    return [
        (sequences[gene], parse_substitution(variant))
        for gene, variant in rows.select("gene", "variant").iter_rows()
    ]
