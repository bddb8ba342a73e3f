"""The last stages: the claims ledger, the release bundles and the report."""

from typing import Any, Literal

import polars as pl

from spectralbio.analyses.claims import build_ledger, paper_claims
from spectralbio.esm.checkpoints import resolve
from spectralbio.files import read_json, write_json, write_text
from spectralbio.params import load_params
from spectralbio.release.build import build_archive, build_bundle
from spectralbio.release.contents import Config
from spectralbio.report.pages import render
from spectralbio.scoring.protocols import paper_span
from spectralbio.stages import evidence
from spectralbio.stages.cohorts import PAPER
from spectralbio.stages.workspace import METRICS, REPORTS, STUDY_COHORT, read_cohort

_LEDGER = REPORTS / "claims.json"
_RELEASE = REPORTS / "release"


def claims() -> None:
    """Set every result that the paper states beside ours."""
    write_json(_LEDGER, build_ledger(paper_claims(), _metrics(), load_params()))


def release() -> None:
    """Bundle the anchor gene and the candidate, and archive both."""
    params = load_params()
    study = evidence.recomputed(params.score.layers)
    facts, checkpoint = study.facts, resolve(params.features.model)
    roles: dict[str, Literal["canonical", "candidate"]] = {facts.roles.candidate: "candidate"}
    roles[facts.roles.anchor] = "canonical"
    for gene, role in roles.items():
        esm1v = evidence.esm1v_scores(study).filter(pl.lit(role == "candidate"))
        table = study.of(gene).join(esm1v, evidence.KEY, "left", maintain_order="left")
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


def report() -> None:
    """Render the study as one page."""
    page = render(
        "study/index.html",
        metrics=_metrics(),
        ledger=read_json(_LEDGER),
        params=load_params(),
        facts=read_cohort(STUDY_COHORT).facts,
    )
    write_text(REPORTS / "index.html", page)


def _metrics() -> dict[str, Any]:
    return {path.stem: read_json(path) for path in METRICS.glob("*.json")}
