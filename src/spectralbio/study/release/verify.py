"""Check a bundle. Nothing in it is trusted: its metrics are recomputed from its scores."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.features.model import Model
from spectralbio.features.store import drifted_columns, feature_frame, layer_means
from spectralbio.features.windows import Span
from spectralbio.files import read_json
from spectralbio.readers.changes import parse_change
from spectralbio.reference.fasta import Fasta
from spectralbio.stats.blend import values
from spectralbio.status import Kind
from spectralbio.study.release import contents
from spectralbio.study.release.contents import Config, Manifest, Verification, sha256
from spectralbio.study.scores import pair
from spectralbio.variants import parse_substitution

_ROUNDING = 2e-8


def verify(bundle: str | PathLike[str], *, live: int = 0) -> list[str]:
    """The names of the checks, all passed; raises at the first that fails. `live` variants,
    drawn at random, are also rescored from the weights."""
    folder, passed = Path(bundle), list[str]()
    if not folder.is_dir():
        raise SpectralBioError(f"{folder} is not the folder of a bundle: unpack it first")
    with _check("file set", folder, passed):
        expected = {*contents.CHECKSUMMED, contents.MANIFEST, contents.VERIFICATION}
        found = {path.name for path in folder.iterdir()}
        _require(not expected - found, f"missing {', '.join(sorted(expected - found))}")
        _require(not found - expected, f"unexpected {', '.join(sorted(found - expected))}")
    checks = check_contents(folder)
    passed += checks
    with _check("verification record", folder, passed):
        record = Verification(**read_json(folder / contents.VERIFICATION))
        manifest = sha256((folder / contents.MANIFEST).read_bytes())
        _require(record.manifest_sha256 == manifest, "it was made for another manifest")
        _require(record.checks == checks, "it lists other checks")
    if live:
        config, table, sequence = _read(folder)
        sample = table.sample(min(live, table.height))
        changes = map(parse_substitution, sample["variant"])
        windows = [Span(*config.window).window(sequence, c.start, c.alternate) for c in changes]
        fresh = feature_frame(Model(config.model, config.precision, cached=False), windows)
        with _check(f"{sample.height} variants rescored from weights", folder, passed):
            means = layer_means(fresh, config.score.layers).select(contents.FEATURES)
            drifted = drifted_columns(means, sample.select(contents.FEATURES))
            _require(not drifted, f"the weights give another {', '.join(drifted)}")
    return passed


def headlines(bundle: str | PathLike[str]) -> list[str]:
    """What a bundle shows, a sentence a line. Call `verify` first: it checks these figures."""
    config = Config(**read_json(Path(bundle, "config.json")))
    summary = read_json(Path(bundle, "summary.json"))
    counts = summary["counts"]
    lines = [
        f"{config.gene}: {counts['pathogenic']} pathogenic and {counts['benign']} benign variants.",
        f"The pair's AUC is {summary['pair_auc_unrounded']}.",
    ]
    for baseline, key in (("window likelihood", "likelihood"), ("ESM-1v", "esm1v")):
        if gain := summary[f"gain_over_{key}"]:
            lines.append(
                f"Adding covariance to {baseline} changes the AUC by {gain['value']:+.4f} "
                f"({100 * config.statistics.confidence:g}% interval "
                f"{gain['low']:+.4f} to {gain['high']:+.4f})."
            )
    lines.append(
        f"The promotion rule is {'met' if summary['meets_promotion_rule'] else 'not met'}."
    )
    if changed := contents.changed_parameters(config):
        lines.append(f"The parameters are not the paper's: {'; '.join(changed)}.")
    return lines


def check_contents(folder: Path) -> list[str]:
    passed: list[str] = []
    with _check("checksums", folder, passed):
        manifest = Manifest(**read_json(folder / contents.MANIFEST))
        _require(
            set(manifest.sha256) == set(contents.CHECKSUMMED), "the manifest lists other files"
        )
        for name, digest in manifest.sha256.items():
            _require(sha256((folder / name).read_bytes()) == digest, f"{name} has changed")
    with _check("schema", folder, passed):
        config, table, sequence = _read(folder)
    with _check("completeness", folder, passed):
        _require(table.height == config.variants, f"{table.height} rows, not {config.variants}")
        _require(table["variant"].is_unique().all(), "a variant is repeated")
        _require(set(table["gene"]) == {config.gene}, "a row is of another gene")
        _require(set(table["label"]) == {0, 1}, "the labels are not 0 and 1")
        numbers = table.select(config.score_columns).to_numpy()
        _require(bool(np.isfinite(numbers).all()), "a score is missing")
        for variant in table["variant"]:
            read = parse_change(variant or "")
            change = read.edit if read.kind is Kind.OK else None
            _require(change and not change.mismatch(sequence), f"{variant} is not on the sequence")
    with _check("metrics", folder, passed):
        error = np.abs(pair(table, config.score.alpha) - values(table, "score")).max()
        _require(error < _ROUNDING, "score is not the pair of frob_dist and ll_proper")
        metrics = contents.compute_metrics(table, config)
        _compare(metrics, read_json(folder / "expected_metrics.json"), "expected_metrics.json")
        summary = contents.summarise(metrics, config)
        _compare(summary, read_json(folder / "summary.json"), "summary.json")
    return passed


def _read(folder: Path) -> tuple[Config, pl.DataFrame, str]:
    def table(name: str, schema: dict[str, type[pl.DataType]]) -> pl.DataFrame:
        rows = pl.read_csv(folder / name, separator="\t", infer_schema=False)
        _require(rows.columns == list(schema), f"{name} must have {', '.join(schema)}")
        return rows.cast(pl.Schema(schema))

    config = Config(**read_json(folder / "config.json"))
    variants = table("variants.tsv", {"gene": pl.String, "variant": pl.String, "label": pl.Int64})
    scores = table(
        "scores.tsv", {"variant": pl.String} | dict.fromkeys(config.score_columns, pl.Float64)
    )
    _require(scores["variant"].equals(variants["variant"]), "the two tables list other variants")
    protein = Fasta(folder / "sequence.fasta").find(config.gene)
    return config, variants.hstack(scores.drop("variant")), protein.sequence if protein else ""


def _compare(computed: Any, stated: Any, where: str) -> None:
    if isinstance(computed, dict) and isinstance(stated, dict) and computed.keys() == stated.keys():
        for key, value in computed.items():
            _compare(value, stated[key], f"{where}: {key}")
    elif isinstance(computed, float) and isinstance(stated, float):
        close = math.isclose(computed, stated, rel_tol=1e-11, abs_tol=_ROUNDING)
        _require(close, f"{where} is {stated}, but the scores give {computed}")
    else:
        _require(computed == stated, f"{where} is not what the scores give")


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise SpectralBioError(problem)


@contextmanager
def _check(name: str, folder: Path, passed: list[str]) -> Iterator[None]:
    try:
        yield
    except (SpectralBioError, ValueError, TypeError, pl.exceptions.PolarsError) as error:
        raise SpectralBioError(f"{folder} fails the check of its {name}: {error}") from error
    passed.append(name)
