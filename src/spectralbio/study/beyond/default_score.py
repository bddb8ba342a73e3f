"""The one artifact that the package needs from the study."""

import numpy as np
import polars as pl

from spectralbio.constants import DefaultScore, Percentiles, Trained, fingerprint, stretches_of
from spectralbio.esm.checkpoints import resolve
from spectralbio.files import read_json, write_json
from spectralbio.scoring.percentiles import LEVELS
from spectralbio.stats.blend import values
from spectralbio.study.beyond.indels.fit import read_indel_combiners
from spectralbio.study.beyond.indels.sets import VAL, listed_indels
from spectralbio.study.beyond.training.features import read_probe
from spectralbio.study.beyond.training.fit import read_combiners
from spectralbio.study.beyond.training.sets import TRAIN, listed_proteins, symbol_of
from spectralbio.study.features.likelihoods import Scored, read_scores
from spectralbio.study.inputs.benchmarks import OUTCOMES
from spectralbio.study.inputs.evidence import joined
from spectralbio.study.params import load_params
from spectralbio.study.workspace import METRICS, REPORTS, read_tsv

DEFAULT_SCORE = REPORTS / "default_score.json"


def score_quantiles(table: pl.DataFrame, weights: str) -> Percentiles:
    benign, pathogenic = (
        np.percentile(values(table.filter(outcome=label), "score"), LEVELS).round(3).tolist()
        for label in (0, 1)
    )
    return Percentiles(weights=weights, benign=tuple(benign), pathogenic=tuple(pathogenic))


def default_score() -> None:
    """Write what the default score needs. A release copies it into the package."""
    params = load_params()
    tune = joined(
        read_tsv(OUTCOMES).filter(set="tune"), read_scores(Scored.UNMASKED, params.likelihood)
    )
    proteins = [protein for protein, _, _ in listed_proteins(TRAIN)]
    artifact = DefaultScore(
        likelihood=params.likelihood,
        masking_stride=params.masking_stride,
        percentiles=score_quantiles(tune, resolve(params.likelihood.model).identity),
        trained={model: _trained(model) for model in params.training.models},
        training_genes={symbol_of(one): fingerprint(one.sequence) for one in proteins},
        indels=read_indel_combiners(),
        indel_proteins=tuple(sorted({fingerprint(_middle(s)) for s, _, _ in listed_indels(VAL)})),
    )
    write_json(DEFAULT_SCORE, artifact.model_dump(mode="json"))


def _trained(model: str) -> Trained:
    """With only the bands that held on other genes."""
    measured = read_json(METRICS / "calibrated.json")["recomputed"][model]
    bands, test = measured["bands"], measured["sets"]["test"]["all"]["scores"]
    combiners = {}
    for level, combiner in read_combiners()[model].items():
        offered = {band["points"]: band["threshold"] for band in bands[level] if band["offered"]}
        combiners[level] = combiner.model_copy(update={"thresholds": offered})
    test_auc = {level: round(test[level]["mean"], 3) for level in combiners}
    return read_probe(model).model_copy(update={"combiners": combiners, "test_auc": test_auc})


def _middle(sequence: str) -> str:
    stretches = stretches_of(sequence)
    return stretches[len(stretches) // 2]
