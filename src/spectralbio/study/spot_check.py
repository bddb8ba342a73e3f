"""Guards the stored features, whose stages do not depend on the engine's source."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.likelihood import Probe, Tiling
from spectralbio.features.model import Model
from spectralbio.features.store import drifted_columns, read_features
from spectralbio.progress import log
from spectralbio.study.beyond.indels.features import (
    INDEL_DECIMALS,
    MUTANTS,
    indel_model,
    mutant_terms,
    terms_path,
    wild_type_terms,
)
from spectralbio.study.beyond.indels.sets import TEST, VAL, listed_indels
from spectralbio.study.beyond.training.features import (
    DECIMALS,
    language_path,
    read_probe,
    read_protein,
)
from spectralbio.study.beyond.training.sets import HELD_OUT, TRAIN, listed_proteins
from spectralbio.study.features.covariance import changes_of, feature_sets
from spectralbio.study.features.likelihoods import ESM1V, Scored, esm1v_ratios
from spectralbio.study.params import Params, load_params
from spectralbio.study.workspace import KEY, Group, read_tsv
from spectralbio.variants import Edit, Protein


@dataclass(frozen=True)
class Sample:
    """Some rows of a stored table, and how to compute them again."""

    path: Path
    model: str
    rows: pl.DataFrame
    compute: Callable[[pl.DataFrame, Model], pl.DataFrame]
    rounded: float = 0

    @property
    def features(self) -> pl.DataFrame:
        return self.rows.drop(*KEY, "key", "member", strict=False)


def draw_samples(params: Params, rows: int) -> list[Sample]:
    rng, samples = np.random.default_rng(params.statistics.seed), []

    def draw(table: pl.DataFrame) -> pl.DataFrame:
        return table[rng.choice(table.height, min(rows, table.height), replace=False)]

    for group in Group:
        for one in feature_sets(group, params):
            if read_tsv(one.substitutions).height:
                samples.append(Sample(one.path, one.model, draw(_stored(one.path)), one.compute))
    for member in params.esm1v.members:
        own = draw(_stored(ESM1V).filter(member=member))
        samples.append(Sample(ESM1V, member, own, partial(esm1v_ratios, params=params)))
    for table in Scored:
        own, compute = draw(_cheapest_rows(table, params)), partial(table.compute, params=params)
        samples.append(Sample(table.path, params.likelihood.model, own, compute))
    for listed in (TRAIN, HELD_OUT) if params.training.models else ():
        protein, _, edits = min(listed_proteins(listed), key=lambda one: len(one[0].sequence))
        samples += [
            _combiner_sample(m, listed, protein, edits, params) for m in params.training.models
        ]
    if params.training.models:
        samples += [_indel_sample(listed, params) for listed in (VAL, TEST)]
        samples.append(_mutant_sample(params))
    return samples


def _indel_sample(listed: str, params: Params) -> Sample:
    """Without homologs, whose terms are then empty."""
    sequence, gene, edits = _shortest_with_indels(listed)
    path, model = terms_path(listed), indel_model(listed, params).name
    stored = _stored(path).filter(gene=gene, searched=False).drop("searched", "level")
    stored = stored.select(column.name for column in stored if column.count())

    def compute(_: pl.DataFrame, loaded: Model) -> pl.DataFrame:
        return wild_type_terms(sequence, edits, loaded, None).drop("level")

    return Sample(path, model, stored, compute, _rounding(INDEL_DECIMALS))


def _mutant_sample(params: Params) -> Sample:
    sequence, gene, edits = _shortest_with_indels(VAL)
    model, stored = indel_model(VAL, params).name, _stored(MUTANTS).filter(gene=gene)

    def compute(_: pl.DataFrame, loaded: Model) -> pl.DataFrame:
        return mutant_terms(sequence, edits, loaded, params.indels.radius)

    return Sample(MUTANTS, model, stored, compute, _rounding(INDEL_DECIMALS))


def _shortest_with_indels(listed: str) -> tuple[str, str, list[Edit]]:
    sequence, rows, edits = min(listed_indels(listed), key=lambda one: len(one[0]))
    return sequence, rows["gene"][0], edits


def _combiner_sample(
    model: str, listed: str, protein: Protein, edits: list[Edit], params: Params
) -> Sample:
    """All of one protein's rows, which cost no more than one does."""

    def compute(_: pl.DataFrame, loaded: Model) -> pl.DataFrame:
        learnt = Probe(read_probe(model).probe)
        return pl.DataFrame(
            read_protein(protein.sequence, edits, loaded, learnt, params.likelihood)
        )

    path = language_path(model, listed)
    return Sample(
        path, model, _stored(path).filter(gene=protein.name), compute, _rounding(DECIMALS)
    )


def _rounding(decimals: int) -> float:
    return 0.55 * 10.0**-decimals


def _cheapest_rows(table: Scored, params: Params) -> pl.DataFrame:
    """A row costs its whole tile, so these are of the shortest protein. Every table blends its
    tiles with the same code, so only the panel's rows must lie where two tiles overlap."""
    stored = _stored(table.path)
    changes = changes_of(stored, table.sequences)
    lengths = np.array([len(sequence) for sequence, _ in changes])
    if table is Scored.PANEL:
        tiling = Tiling(params.likelihood.tile, params.likelihood.overlap)
        blended = [
            sum(start < change.start <= start + tiling.tile for start in tiling.starts(length)) > 1
            for (_, change), length in zip(changes, lengths.tolist(), strict=True)
        ]
        if any(blended):
            stored, lengths = stored.filter(blended), lengths[blended]
    return stored.filter(gene=stored["gene"][int(lengths.argmin())])


def _stored(path: Path) -> pl.DataFrame:
    if not path.exists():
        raise SpectralBioError(f"{path} is missing: run dvc pull and dvc repro")
    return read_features(path)


def spot_check(rows: int = 3) -> None:
    """Recompute a seeded sample of every stored table from the weights, and fail on drift."""
    params = load_params()
    samples = draw_samples(params, rows)
    for name in dict.fromkeys(sample.model for sample in samples):
        model = Model(name, params.features.precision, cached=False)
        for sample in (sample for sample in samples if sample.model == name):
            if drifted := drifted_columns(
                sample.compute(sample.rows, model), sample.features, sample.rounded
            ):
                raise SpectralBioError(
                    f"{drifted[0]} in {sample.path} is not what the weights give: if the engine "
                    "was meant to change, raise FEATURE_VERSION and features.version"
                )
            log.info("%s: %d rows match the weights", sample.path, sample.rows.height)
