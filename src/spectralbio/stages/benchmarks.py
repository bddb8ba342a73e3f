"""The stages that measure the default score on the panel, on other genes and on assays."""

import hashlib
from typing import Any

import polars as pl

from spectralbio.analyses.benchmarks import judge, score_quantiles, split_of
from spectralbio.analyses.scalings import rescaled, try_scalings
from spectralbio.esm.checkpoints import resolve
from spectralbio.features.store import read_features
from spectralbio.files import write_json, write_text
from spectralbio.params import Benchmarks, load_params
from spectralbio.sources.authors import Authors
from spectralbio.sources.benchmarks import (
    assay_measurements,
    clinical_labels,
    published_correlations,
)
from spectralbio.sources.fasta import fasta_text
from spectralbio.stages import workspace
from spectralbio.stages.evidence import KEY, joined
from spectralbio.stages.features import Group, feature_path
from spectralbio.stages.likelihoods import Scored, read_scores
from spectralbio.stages.workspace import BENCHMARKS, INPUTS, substitution_list
from spectralbio.variants import Protein

_OUTCOMES = BENCHMARKS / "outcomes.tsv"
_ASSAYS = "assays"
_PLAIN_AND_DEFAULT = {"plain": "ll_unmasked", "default": "score"}


def benchmark_sets() -> None:
    """Gather the genes outside the paper's panel, and the assays."""
    settings = load_params().benchmarks
    table = pl.concat([_outside_genes(settings), _assays(settings)], how="diagonal")
    proteins = table.select("gene", "sequence").unique().sort("gene").rows()
    write_text(workspace.BENCHMARK_SEQUENCES, fasta_text(Protein(*row) for row in proteins))
    workspace.write_tsv(_OUTCOMES, table.drop("sequence"))

    is_tune = pl.col("set") == "tune"
    is_short = pl.col("sequence").str.len_bytes() <= settings.masked_max_length
    digests = [hashlib.sha256(":".join(row).encode()).hexdigest() for row in table[KEY].rows()]
    drawn = pl.col("digest").rank().over("gene", "outcome") <= settings.covariance_per_class
    for name, rows in {
        Scored.UNMASKED: table,
        Scored.MASKED: table.filter((is_tune & is_short) | (pl.col("set") == _ASSAYS)),
        Scored.ONE_AT_A_TIME: table.filter(pl.col("name").is_in(settings.reproduced)),
        Group.TUNE: table.with_columns(digest=pl.Series(digests)).filter(is_tune).filter(drawn),
    }.items():
        workspace.write_substitutions(substitution_list(name, BENCHMARKS), rows)


def _outside_genes(settings: Benchmarks) -> pl.DataFrame:
    fewest = pl.min_horizontal(pl.sum("outcome"), (1 - pl.col("outcome")).sum()).over("gene")
    rows = clinical_labels(INPUTS).filter(
        fewest >= settings.min_per_class, ~pl.col("gene").is_in(list(Authors(INPUTS).ranks))
    )
    splits = pl.Series("set", list(map(split_of, rows["gene"])), pl.String)
    return rows.with_columns(splits, name="gene").sort("gene", maintain_order=True)


def _assays(settings: Benchmarks) -> pl.DataFrame:
    """Assays of one sequence share its scores, under the name of the first."""
    rows = pl.concat(
        assay_measurements(INPUTS, name).with_columns(name=pl.lit(name)) for name in settings.assays
    )
    return rows.with_columns(gene=pl.first("name").over("sequence"), set=pl.lit(_ASSAYS))


def benchmarks() -> None:
    """Judge the default score, and on the tune genes what it leaves out."""
    params = load_params()
    settings, constants = params.statistics, params.likelihood
    table = joined(workspace.read_tsv(_OUTCOMES), read_scores(Scored.UNMASKED, constants))
    tune, assays = table.filter(set="tune"), table.filter(set=_ASSAYS)
    panel = joined(
        workspace.read_cohort(workspace.STUDY_COHORT).variants, read_scores(Scored.PANEL, constants)
    ).with_columns(name="gene", outcome=pl.col("label").cast(pl.Float64))
    masked = table.join(
        read_scores(Scored.MASKED, constants).select(*KEY, masked="score"),
        KEY,
        maintain_order="left",
    )
    reproduced = joined(
        assays.filter(pl.col("name").is_in(params.benchmarks.reproduced)),
        read_scores(Scored.ONE_AT_A_TIME, constants).select(*KEY, "ll_masked"),
    )
    with_rival = _PLAIN_AND_DEFAULT | {"alphamissense": "alphamissense"}
    sets = {
        "panel": judge(panel, _PLAIN_AND_DEFAULT, settings),
        "tune": judge(tune, with_rival, settings),
        "test": judge(table.filter(set="test"), with_rival, settings),
        _ASSAYS: judge(assays, _PLAIN_AND_DEFAULT, settings),
    }
    sample = tune.join(
        rescaled(read_features(feature_path(Group.TUNE))), KEY, maintain_order="left"
    )
    ours: dict[str, Any] = {
        "sets": sets,
        "masking": {
            rows["set"][0]: judge(rows, {"default": "score", "masked": "masked"}, settings)
            for rows in masked.partition_by("set", maintain_order=True)
        },
        "one_at_a_time": judge(
            reproduced, {"plain": "ll_unmasked", "masked": "ll_masked"}, settings
        ),
        "covariance": try_scalings(sample, settings),
    }
    quoted = published_correlations(INPUTS).filter(pl.col("name").is_in(params.benchmarks.assays))
    workspace.write_metrics(
        "benchmarks",
        {
            "recomputed": ours,
            "quoted": {
                "mean": quoted.drop("name").mean().row(0, named=True),
                "each": quoted.rows_by_key("name", named=True, unique=True),
            },
        },
    )
    weights = {"weights": resolve(constants.model).identity}
    write_json(workspace.REPORTS / "percentiles.json", weights | score_quantiles(tune))
