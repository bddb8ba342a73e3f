"""Write a bundle, and one archive of the release whose bytes depend on its contents alone."""

import io
import tarfile
from pathlib import Path

import polars as pl

from spectralbio.analyses.scores import pair
from spectralbio.files import json_bytes, write_bytes, write_json, write_together
from spectralbio.release import contents
from spectralbio.release.contents import Config, Manifest, Verification, sha256
from spectralbio.release.verify import check_contents
from spectralbio.report.pages import render
from spectralbio.sources.fasta import fasta_text
from spectralbio.variants import Protein


def build_bundle(
    folder: Path, table: pl.DataFrame, sequence: str, config: Config, provenance: dict[str, str]
) -> None:
    # The metrics come from the scores as they are printed, since those are what a reader has.
    table = table.with_columns(pl.col(pl.Float64).round(contents.DECIMALS))
    scores = pl.Series("score", pair(table, config.score.alpha)).round(contents.DECIMALS)
    table = table.with_columns(scores)
    metrics = contents.compute_metrics(table, config)

    def tsv(*columns: str) -> bytes:
        return (
            table.select(columns)
            .write_csv(separator="\t", float_precision=contents.DECIMALS)
            .encode()
        )

    files = {
        "config.json": json_bytes(config.model_dump()),
        "expected_metrics.json": json_bytes(metrics),
        "index.html": render(
            "bundle.html", config=config, provenance=provenance, **metrics
        ).encode(),
        "scores.tsv": tsv("variant", *config.score_columns),
        "sequence.fasta": fasta_text([Protein(config.gene, sequence)]).encode(),
        "summary.json": json_bytes(contents.summarise(metrics, config)),
        "variants.tsv": tsv("gene", "variant", "label"),
    }
    checksums = {name: sha256(content) for name, content in files.items()}
    manifest = Manifest(format=1, sha256=checksums, provenance=provenance)
    files[contents.MANIFEST] = json_bytes(manifest.model_dump())
    write_together({folder / name: content for name, content in files.items()})
    verification = Verification(
        manifest_sha256=sha256(files[contents.MANIFEST]), passed=True, checks=check_contents(folder)
    )
    write_json(folder / contents.VERIFICATION, verification.model_dump())


def build_archive(bundles: list[Path], target: Path) -> None:
    """Uncompressed, because compressors differ between machines."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path in sorted(file for bundle in bundles for file in bundle.iterdir()):
            entry = tarfile.TarInfo(f"{path.parent.name}/{path.name}")
            entry.size = path.stat().st_size
            archive.addfile(entry, io.BytesIO(path.read_bytes()))
    write_bytes(target, buffer.getvalue())
