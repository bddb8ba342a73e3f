"""The stages that store what the model says of each indel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from spectralbio.constants import default_score
from spectralbio.features.likelihood import Probe
from spectralbio.features.model import Model
from spectralbio.features.store import write_features
from spectralbio.features.windows import WindowPair
from spectralbio.reference.alignment import Alignment
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.indels import Surroundings
from spectralbio.scoring.calibrated.protocol import substitutions_behind
from spectralbio.scoring.calibrated.tables import picked
from spectralbio.study.beyond.indels.sets import VAL, listed_indels
from spectralbio.study.beyond.training.alignments import PinnedHomologs
from spectralbio.study.beyond.training.features import read_protein
from spectralbio.study.params import Params, load_params
from spectralbio.study.workspace import FEATURES, KEY
from spectralbio.variants import Edit

MUTANTS = FEATURES / "indels" / "mutants.parquet"
INDEL_DECIMALS = 3


def terms_path(listed: str) -> Path:
    return FEATURES / "indels" / f"{listed}.parquet"


def indel_model(listed: str, params: Params) -> Model:
    return Model(getattr(params.indels.models, listed), params.features.precision)


def indel_features(listed: str) -> None:
    """Describe one list's indels as the packaged score does, without and with Swiss-Prot."""
    params = load_params()
    model, pinned = indel_model(listed, params), PinnedHomologs(params.mirrors)
    tables = []
    for sequence, rows, edits in listed_indels(listed):
        for homologs in (None, pinned.of("", sequence).swissprot):
            terms = wild_type_terms(sequence, edits, model, homologs)
            tables.append(rows.hstack(terms).with_columns(searched=homologs is not None))
    write_features(terms_path(listed), _stored(tables))


def wild_type_terms(
    sequence: str, edits: Sequence[Edit], model: Model, homologs: Alignment | None
) -> pl.DataFrame:
    shipped, needed = default_score(), substitutions_behind(edits, sequence)
    trained = shipped.trained[model.name]
    found = read_protein(sequence, needed, model, Probe(trained.probe), shipped.likelihood)
    found |= picked(Homologs(None, homologs).tables(sequence), needed)
    around = Surroundings(sequence, needed, found, trained.combiners, homologs)
    return pl.DataFrame(list(map(around.terms, edits))).with_columns(
        level=pl.lit(around.level.value)
    )


def mutant_features() -> None:
    """Compare each indel of the first file with its wild type, at a pass for each."""
    params = load_params()
    model, listed = indel_model(VAL, params), list(listed_indels(VAL))
    radius = params.indels.radius
    model.results(window_pair(s, edit, radius) for s, _, edits in listed for edit in edits)
    tables = [rows.hstack(mutant_terms(s, edits, model, radius)) for s, rows, edits in listed]
    write_features(MUTANTS, _stored(tables))


def mutant_terms(sequence: str, edits: Sequence[Edit], model: Model, radius: int) -> pl.DataFrame:
    pairs = [window_pair(sequence, edit, radius) for edit in edits]
    outputs = model.outputs(pairs)
    sums, shifts = (
        np.array([outputs[p][name] for p in pairs]) for name in ("log_probs", "frob_dist")
    )
    return pl.DataFrame(
        {
            "log_prob_loss": np.arcsinh(sums[:, 0] - sums[:, 1]),
            "shift": np.log1p(shifts.mean(1)),
            "last_shift": np.log1p(shifts[:, -1]),
        }
    )


def window_pair(sequence: str, indel: Edit, radius: int) -> WindowPair:
    start, old, new, _ = indel.trimmed()
    before, after = sequence[: start - 1][-radius:], sequence[start - 1 + len(old) :][:radius]
    return WindowPair(before + old + after, before + new + after)


def _stored(tables: list[pl.DataFrame]) -> pl.DataFrame:
    table = pl.concat(tables, how="diagonal") if tables else pl.DataFrame(schema=KEY)
    return table.with_columns(pl.selectors.float().round(INDEL_DECIMALS).cast(pl.Float32))
