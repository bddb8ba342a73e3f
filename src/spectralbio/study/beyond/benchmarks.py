"""How well the long-context scores rank the panel, other genes and assays."""

from typing import Any

import polars as pl

from spectralbio.features.store import read_features
from spectralbio.study import workspace
from spectralbio.study.beyond.judging import judge
from spectralbio.study.beyond.scalings import rescaled, try_scalings
from spectralbio.study.features.likelihoods import Scored, read_scores
from spectralbio.study.inputs.benchmarks import ASSAYS, OUTCOMES, published_correlations
from spectralbio.study.inputs.evidence import joined
from spectralbio.study.params import load_params
from spectralbio.study.workspace import INPUTS, KEY, Group, feature_path

_PLAIN_AND_DEFAULT = {"plain": "ll_unmasked", "default": "score"}


def benchmarks() -> None:
    """Judge the default score, and on the tune genes what it leaves out."""
    params = load_params()
    settings, constants = params.statistics, params.likelihood
    table = joined(workspace.read_tsv(OUTCOMES), read_scores(Scored.UNMASKED, constants))
    tune, assays = table.filter(set="tune"), table.filter(set=ASSAYS)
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
        ASSAYS: judge(assays, _PLAIN_AND_DEFAULT, settings),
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
