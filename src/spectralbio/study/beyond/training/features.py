"""The stages that store the combiner's inputs. Only they need weights or homolog files."""

from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.constants import Likelihood, Trained
from spectralbio.esm.checkpoints import content_identity
from spectralbio.features.likelihood import Probe, States
from spectralbio.features.model import Model
from spectralbio.features.store import write_features
from spectralbio.files import write_json
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.language import (
    PROBED_COUNTS,
    PROBED_TABLE,
    language_features,
    plan_passes,
)
from spectralbio.scoring.calibrated.tables import Features, picked
from spectralbio.study.beyond.training.alignments import PinnedHomologs, thinned
from spectralbio.study.beyond.training.sets import TRAIN, listed_proteins, symbol_of
from spectralbio.study.params import load_params
from spectralbio.study.workspace import FEATURES, KEY
from spectralbio.variants import Edit

DECIMALS = 2  # of a stored feature: far below the noise of any, and a third of the bytes
_PROBE_DECIMALS = 5
_PROBED_DEPTH = 20  # mammals at a site that the probe learns from


def homologs_path(listed: str) -> Path:
    return FEATURES / "calibrated" / f"homologs_{listed}.parquet"


def language_path(model: str, listed: str) -> Path:
    return FEATURES / "calibrated" / f"{model}_{listed}.parquet"


def probe_path(model: str) -> Path:
    return FEATURES / "calibrated" / f"{model}_probe.json"


def read_probe(model: str) -> Trained:
    return Trained.model_validate_json(probe_path(model).read_bytes())


def homolog_features(listed: str) -> None:
    """Describe one list's substitutions by their homologs. Copy 0 has all; the rest are thinned."""
    params = load_params()
    pinned, tables = PinnedHomologs(params.mirrors), []
    for protein, rows, edits in listed_proteins(listed):
        whole = pinned.of(symbol_of(protein), protein.sequence)
        rng = np.random.default_rng(list(protein.name.encode()))
        thinnings = range(params.training.thinnings if listed == TRAIN else 0)
        copies = [whole, *(Homologs(*(thinned(one, rng) for one in whole)) for _ in thinnings)]
        for number, homologs in enumerate(copies):
            features = picked(homologs.tables(protein.sequence), edits)
            tables.append(rows.with_columns(*_stored(features), copy=number))
    table = pl.concat(tables, how="diagonal") if tables else pl.DataFrame(schema=KEY)
    write_features(homologs_path(listed), table)


def probe(model: str) -> None:
    """Learn to read a site's homologs from its state, by ridge regression and with no labels."""
    params = load_params()
    loaded, pinned = Model(model, params.features.precision), PinnedHomologs(params.mirrors)
    gram, moments = np.zeros(()), np.zeros(())
    for protein, _, edits in listed_proteins(TRAIN):
        tables = pinned.of(symbol_of(protein), protein.sequence).tables(protein.sequence)
        if not {PROBED_TABLE, *PROBED_COUNTS} <= tables.keys():
            continue
        targets = np.hstack([tables[PROBED_TABLE], *(np.log1p(tables[c]) for c in PROBED_COUNTS)])
        for start, reading in plan_passes(protein.sequence, edits, params.likelihood, None):
            job, sites = States(reading.residues), start + np.array(reading.sites)
            deep = tables["mammals_depth"][sites, 0] >= _PROBED_DEPTH
            states = np.pad(
                loaded.outputs([job])[job]["states"][deep], [(0, 0), (0, 1)], constant_values=1
            )
            gram, moments = gram + states.T @ states, moments + states.T @ targets[sites][deep]
    # Each dimension is penalised in proportion to its variance, which leaves the bias free.
    scatter = gram.diagonal() - gram[-1] ** 2 / gram[-1, -1]
    matrix = np.linalg.solve(gram + np.diag(params.training.probe_ridge * scatter), moments)
    identities = (loaded.checkpoint.identity, content_identity(loaded.checkpoint.fetch()))
    found = Trained(
        identities=identities, probe=matrix.round(_PROBE_DECIMALS).tolist(), combiners={}
    )
    write_json(probe_path(model), found.model_dump(exclude_defaults=True))


def model_features(model: str, listed: str) -> None:
    """Describe one list's substitutions by one model's pass."""
    params = load_params()
    loaded, learnt = Model(model, params.features.precision), Probe(read_probe(model).probe)
    tables = [
        rows.with_columns(
            _stored(read_protein(protein.sequence, edits, loaded, learnt, params.likelihood))
        )
        for protein, rows, edits in listed_proteins(listed)
    ]
    write_features(language_path(model, listed), pl.concat(tables))


def read_protein(
    sequence: str, edits: list[Edit], model: Model, learnt: Probe, constants: Likelihood
) -> Features:
    passes = plan_passes(sequence, edits, constants, learnt)
    return language_features(sequence, edits, passes, model.outputs(job for _, job in passes))


def _stored(features: Features) -> list[pl.Series]:
    return [
        pl.Series(name, one.round(DECIMALS) + 0.0, pl.Float32) for name, one in features.items()
    ]
