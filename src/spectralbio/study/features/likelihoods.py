"""The stages that compute likelihoods alone: ESM-1v, and ESM2 with long context."""

from collections import defaultdict
from enum import StrEnum
from functools import partial
from pathlib import Path

import polars as pl

from spectralbio.constants import Likelihood
from spectralbio.features.cache import entry_key
from spectralbio.features.likelihood import UNMASKED, Reading, log_ratios
from spectralbio.features.model import Model
from spectralbio.features.store import read_features, stored_rows, write_features
from spectralbio.progress import log
from spectralbio.scoring.protocols import LikelihoodProtocol, paper_span, with_likelihood_score
from spectralbio.study.features.covariance import changes_of
from spectralbio.study.params import Params, load_params
from spectralbio.study.workspace import (
    BENCHMARK_SEQUENCES,
    BENCHMARKS,
    FEATURES,
    SEQUENCES,
    STORE,
    read_tsv,
    substitution_list,
)
from spectralbio.variants import RESIDUES, Edit, Protein

ESM1V = FEATURES / "esm1v.parquet"


class Scored(StrEnum):
    """The tables of long-context likelihoods. All but the panel's are of the benchmarks."""

    PANEL = "panel"
    UNMASKED = "unmasked"
    MASKED = "masked"
    ONE_AT_A_TIME = "one_at_a_time"

    @property
    def path(self) -> Path:
        return FEATURES / "long_context" / f"{self}.parquet"

    @property
    def sequences(self) -> Path:
        return SEQUENCES if self is Scored.PANEL else BENCHMARK_SEQUENCES

    def stride(self, params: Params) -> int:
        strides = {
            Scored.MASKED: params.masking_stride,
            Scored.ONE_AT_A_TIME: params.likelihood.tile,
        }
        return strides.get(self, UNMASKED)

    def compute(self, rows: pl.DataFrame, model: Model, params: Params) -> pl.DataFrame:
        """The rows come sorted by gene."""
        work: dict[Protein, list[Edit]] = defaultdict(list)
        for gene, (sequence, change) in zip(
            rows["gene"], changes_of(rows, self.sequences), strict=True
        ):
            work[Protein(gene, sequence)].append(change)
        protocol = LikelihoodProtocol(self, model.name, params.likelihood, self.stride(params))
        return protocol.likelihoods(work, model).cast(pl.Float32)


def esm1v_ratios(rows: pl.DataFrame, model: Model, params: Params) -> pl.DataFrame:
    windows = []
    for sequence, change in changes_of(rows, SEQUENCES):
        whole = len(sequence) <= params.esm1v.full_length_limit
        span = paper_span(len(sequence) if whole else params.features.radius)
        windows.append(span.window(sequence, change.start, change.alternate))
    read, ratios = model.outputs(Reading(w.residues) for w in windows), []
    for residues, site, mutant in windows:
        at_site = read[Reading(residues)]["log_probs"][[site]]
        ratios.append(log_ratios(residues[site], at_site)[0, RESIDUES.index(mutant)])
    return pl.Series("ll_proper", ratios, pl.Float64).to_frame()


def esm1v() -> None:
    """Score the augmented genes with each listed ESM-1v member."""
    params, rows = load_params(), read_tsv(substitution_list("augmented"))
    tables = [rows.clear().with_columns(member=pl.lit(""), ll_proper=pl.lit(0.0))]
    for member in params.esm1v.members:
        scores = esm1v_ratios(rows, Model(member, params.features.precision), params)
        tables.append(rows.with_columns(member=pl.lit(member)).hstack(scores))
    write_features(ESM1V, pl.concat(tables))


def long_context(table: Scored) -> None:
    """Compute one table of likelihoods, reusing the rows that the store holds."""
    params = load_params()
    listed = (
        substitution_list(table) if table is Scored.PANEL else substitution_list(table, BENCHMARKS)
    )
    rows, model = read_tsv(listed), Model(params.likelihood.model, params.features.precision)
    constants = params.likelihood.model_dump(exclude={"model", "peer_weight"}).values()
    key_of = partial(
        entry_key, model.checkpoint.identity, model.precision, table.stride(params), *constants
    )
    changes = changes_of(rows, table.sequences)
    keys = [key_of(sequence, str(change)) for sequence, change in changes]
    rows, found = rows.with_columns(pl.Series("key", keys)), list(stored_rows(STORE, keys))
    missing = rows.join(pl.concat(found), "key", "anti", maintain_order="left") if found else rows
    if missing.height:
        found.append(missing.select("key").hstack(table.compute(missing, model, params)))
    scores = pl.concat(found).unique("key", keep="first")
    write_features(table.path, rows.join(scores, "key", maintain_order="left"))
    log.info("%s: %d of %d rows computed", table.path, missing.height, rows.height)


def read_scores(table: Scored, constants: Likelihood) -> pl.DataFrame:
    stored = read_features(table.path).drop("key").cast({pl.Float32: pl.Float64})
    return with_likelihood_score(stored, constants)
