"""The stages that compute likelihoods alone: ESM-1v, and ESM2 with long context."""

from collections import defaultdict

import numpy as np
import polars as pl

from spectralbio.features.cache import FeatureCache, entry_key
from spectralbio.features.likelihood import Reading
from spectralbio.features.model import Model
from spectralbio.features.store import (
    seed_cache,
    write_features,
)
from spectralbio.params import Params, load_params
from spectralbio.progress import log
from spectralbio.scoring.protocols import LIKELIHOOD_COLUMNS, LikelihoodProtocol, paper_span
from spectralbio.stages.features import changes_of
from spectralbio.stages.workspace import (
    FEATURES,
    STORE,
    read_tsv,
    substitution_list,
)
from spectralbio.variants import RESIDUES, Protein, Substitution

ESM1V = FEATURES / "esm1v.parquet"
LONG_CONTEXT = FEATURES / "long_context.parquet"


def esm1v() -> None:
    """Score the augmented genes with each listed ESM-1v member."""
    params, rows = load_params(), read_tsv(substitution_list("augmented"))
    windows = []
    for sequence, change in changes_of(rows):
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
    keys = [entry_key(*recipe, sequence, str(change)) for sequence, change in changes_of(rows)]
    rows = rows.with_columns(pl.Series("key", keys))
    seed_cache(STORE, keys)
    missing = rows.filter(pl.Series([cache.get(key) is None for key in keys]))
    if missing.height:
        for key, row in zip(
            missing["key"], score_long_context(missing, model, params).to_numpy(), strict=True
        ):
            cache.put(key, row)
    scores = pl.DataFrame(
        np.array([cache.get(key) for key in keys]), LIKELIHOOD_COLUMNS, orient="row"
    )
    write_features(LONG_CONTEXT, rows.hstack(scores))
    log.info("%s: %d of %d rows computed", LONG_CONTEXT, missing.height, rows.height)


def score_long_context(rows: pl.DataFrame, model: Model, params: Params) -> pl.DataFrame:
    """The rows come sorted by gene."""
    work: dict[Protein, list[Substitution]] = defaultdict(list)
    for gene, (sequence, change) in zip(rows["gene"], changes_of(rows), strict=True):
        work[Protein(gene, sequence)].append(change)
    return LikelihoodProtocol(model.name, params.likelihood).score(work, model)
