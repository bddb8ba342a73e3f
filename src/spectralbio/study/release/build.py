"""Write a bundle, and one archive of the release whose bytes depend on its contents alone."""

import io
import tarfile
from pathlib import Path
from typing import Literal

import polars as pl

from spectralbio.esm.checkpoints import resolve
from spectralbio.files import json_bytes, write_bytes, write_json, write_together
from spectralbio.reference.fasta import fasta_text
from spectralbio.report.pages import render
from spectralbio.scoring.protocols import paper_span
from spectralbio.study.inputs import evidence
from spectralbio.study.params import load_params
from spectralbio.study.release import contents
from spectralbio.study.release.contents import Config, Manifest, Verification, sha256
from spectralbio.study.release.verify import check_contents
from spectralbio.study.scores import pair
from spectralbio.study.workspace import KEY, PAPER, REPORTS, TEMPLATES
from spectralbio.variants import Protein

_RELEASE = REPORTS / "release"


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

    changed = contents.changed_parameters(config)
    page = render(
        "bundle.html", TEMPLATES, config=config, provenance=provenance, changed=changed, **metrics
    )
    files = {
        "config.json": json_bytes(config.model_dump()),
        "expected_metrics.json": json_bytes(metrics),
        "index.html": page.encode(),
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


def release() -> None:
    """Bundle the anchor gene and the candidate, and archive both."""
    params = load_params()
    study = evidence.recomputed(params.score.layers)
    facts, checkpoint = study.facts, resolve(params.features.model)
    roles: dict[str, Literal["canonical", "candidate"]] = {facts.roles.candidate: "candidate"}
    roles[facts.roles.anchor] = "canonical"
    for gene, role in roles.items():
        esm1v = evidence.esm1v_scores(study).filter(pl.lit(role == "candidate"))
        table = study.of(gene).join(esm1v, KEY, "left", maintain_order="left")
        span = paper_span(params.features.radius, frozen=role == "canonical")
        config = Config(
            gene=gene,
            role=role,
            variants=table.height,
            model=params.features.model if checkpoint.path else checkpoint.identity,
            precision=params.features.precision,
            window=(span.before, span.after),
            score=params.score,
            statistics=params.statistics,
            has_esm1v=not table["esm1v"].has_nulls(),
        )
        cohort = "the extract of the SpectralBio paper" if facts.source == PAPER else facts.source
        provenance = {
            "labels": f"ClinVar (NCBI) and its submitters: {cohort}",
            "sequence": "UniProt Consortium (CC BY 4.0)",
            "features": f"ours, from {checkpoint.identity}, version {params.features.version}",
        }
        if config.has_esm1v:
            members = ", ".join(params.esm1v.members)
            provenance["esm1v"] = (
                f"ours, from {members}" if members else "the authors' scores (MIT)"
            )
        build_bundle(_RELEASE / gene.lower(), table, facts.sequences[gene], config, provenance)
    build_archive([_RELEASE / gene.lower() for gene in roles], _RELEASE / "spectralbio-release.tar")
