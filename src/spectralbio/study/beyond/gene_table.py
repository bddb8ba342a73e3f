"""One row for each labelled gene: its properties, and what covariance adds to three baselines."""

from typing import Any

import numpy as np
import polars as pl

from spectralbio.reference.fasta import Fasta
from spectralbio.scoring.calibrated.combiner import Level
from spectralbio.stats.blend import pair_score, values
from spectralbio.stats.entropy import entropy_bits
from spectralbio.study.beyond.fair import substitution_costs
from spectralbio.study.beyond.training.fit import OUT_OF_FOLD, read_combiners
from spectralbio.study.beyond.training.rows import read_rows
from spectralbio.study.beyond.training.sets import HELD_OUT, TRAIN
from spectralbio.study.features.likelihoods import Scored, read_scores
from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.benchmarks import ASSAYS, OUTCOMES
from spectralbio.study.inputs.support import shortfall
from spectralbio.study.paper.panel import analyse_gene
from spectralbio.study.params import Params
from spectralbio.study.scores import labels
from spectralbio.study.workspace import BENCHMARK_SEQUENCES, KEY, Group, feature_path, read_tsv

BASELINES = {"window": "ll_proper", "long_context": "score", "calibrated": "calibrated"}
# Fixed before any gene outside the panel had covariance features for all of its variants.
PROPERTIES = (
    "length",
    "constrained_share",
    "low_complexity",
    "homolog_depth",
    "pathogenic_share",
    "radical_share",
    "context_gain",
)
_CONSTRAINED = 5  # a site's mean log-likelihood ratio
_SEG_WINDOW, _SEG_BITS = 12, 2.2  # Wootton and Federhen's trigger for low complexity


def gene_table(params: Params) -> pl.DataFrame:
    layers, constants = params.score.layers, params.likelihood
    study = evidence.recomputed(layers)
    panel = evidence.joined(study.panel, read_scores(Scored.PANEL, constants))
    outside = (
        read_tsv(OUTCOMES)
        .filter(pl.col("set") != ASSAYS)
        .pipe(evidence.scored, feature_path(Group.OUTSIDE), layers)
        .pipe(evidence.joined, read_scores(Scored.UNMASKED, constants))
        .with_columns(
            label="outcome",
            wild_type=pl.col("variant").str.head(1),
            mutant=pl.col("variant").str.tail(1),
        )
    )
    table = pl.concat([panel.with_columns(set=pl.lit("panel")), outside], how="diagonal_relaxed")
    table = table.with_columns(substitution_costs(table))
    table = table.join(_calibrated(params), KEY, "left", maintain_order="left")
    sequences = {one.name: one.sequence for one in Fasta(BENCHMARK_SEQUENCES).every()}
    sequences |= study.facts.sequences
    genes = table.partition_by("set", "gene", maintain_order=True)
    found = [_describe(rows, sequences[rows["gene"][0]], params) for rows in genes]
    return pl.DataFrame(found, infer_schema_length=None).with_columns(pl.col(pl.Float64).round(6))


def _calibrated(params: Params) -> pl.DataFrame:
    """The first model's score with every homolog, out of fold for the training genes."""
    columns = {
        "gene": pl.String,
        "variant": pl.String,
        "calibrated": pl.Float64,
        "depth": pl.Float64,
    }
    if not params.training.models:
        return pl.DataFrame(schema=columns)
    model = params.training.models[0]
    held_out = read_rows(model, HELD_OUT).where(pl.col("set").is_in(["test", "panel"]))
    scores = pl.Series("score", held_out.scores(read_combiners()[model], Level.BOTH).round(6))
    trained = read_rows(model, TRAIN).where(pl.col("outcome").is_not_null(), copy=0).table
    out_of_fold = read_tsv(OUT_OF_FOLD).filter(model=model).unique(KEY)
    both = [held_out.table.with_columns(scores), trained.join(out_of_fold, KEY)]
    depth = pl.col("swissprot_depth").fill_null(0).cast(pl.Float64)
    return pl.concat(
        one.select(gene="name", variant="variant", calibrated="score", depth=depth) for one in both
    ).unique(KEY)


def _describe(rows: pl.DataFrame, sequence: str, params: Params) -> dict[str, Any]:
    alpha = params.score.alpha
    paper = analyse_gene(rows, alpha, params.statistics)
    found: dict[str, Any] = {
        "gene": rows["gene"][0],
        "set": rows["set"][0],
        "variants": rows.height,
        "has_panel_support": not shortfall(paper.counts, params.panel),
        "verdict": paper.auc.verdict,
        "meets_promotion_rule": paper.meets_promotion_rule,
        "gain_low": paper.auc.gain.low,
        "gain_high": paper.auc.gain.high,
    }
    for name, column in BASELINES.items():
        found |= dict.fromkeys(f"{name}_{figure}" for figure in ("auc", "gain", "blosum_gain"))
        if (known := rows.drop_nulls(column))["label"].n_unique() == 2:
            outcome, base = labels(known), values(known, column)
            found[f"{name}_auc"] = alone = outcome.value(base)
            for figure, added in {"gain": "frob_dist", "blosum_gain": "blosum"}.items():
                found[f"{name}_{figure}"] = (
                    outcome.value(pair_score(values(known, added), base, alpha)) - alone
                )
    return found | {
        "length": len(sequence),
        "constrained_share": (rows.unique("position")["ll_site"] > _CONSTRAINED).mean(),
        "low_complexity": low_complexity_share(sequence),
        "homolog_depth": rows["depth"].median(),
        "pathogenic_share": rows["label"].mean(),
        "radical_share": (rows["blosum"] > 0).mean(),
        "context_gain": found["long_context_auc"] - found["window_auc"],
    }


def low_complexity_share(sequence: str) -> float:
    starts = range(max(1, len(sequence) - _SEG_WINDOW + 1))
    windows = (sequence[at : at + _SEG_WINDOW] for at in starts)
    return float(np.mean([entropy_bits(window) < _SEG_BITS for window in windows]))
