"""The stage that decides which variants the study is about."""

from typing import Any

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.files import read_json, write_text
from spectralbio.reference.clinvar import scan_clinvar
from spectralbio.reference.cohort import KEPT, dropped_rows, funnel, judge_records
from spectralbio.reference.fasta import fasta_text
from spectralbio.reference.uniprot import Entry
from spectralbio.study import workspace
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.inputs.support import select_panel
from spectralbio.study.params import Params, load_params
from spectralbio.study.scores import Counts, count
from spectralbio.study.workspace import (
    CLINVAR,
    INPUTS,
    PAPER,
    Cohort,
    Facts,
    assign_roles,
    read_tsv,
)
from spectralbio.variants import Protein

_COLUMNS = ("gene", "variant", "wild_type", "position", "mutant", "label", "stars", "review")
# The authors published no review statuses; this export is from a nearby date.
_REVIEWS = INPUTS / "clinvar/web_BRCA1.txt"


def cohorts() -> None:
    """Build the paper's cohorts and, if a month is listed, that snapshot's."""
    params, authors = load_params(), Authors(INPUTS)
    study = paper = _paper_cohort(authors, params)
    tried = {gene: Counts(p + b, p, b) for gene, (p, b) in authors.usable_counts().items()}
    selection = select_panel(
        authors.support(), lambda gene: tried.get(gene, "the authors did not try it"), params.panel
    )
    metrics: dict[str, Any] = {"replayed": {"selection": selection}}
    if params.clinvar.months:
        study, metrics["recomputed"] = _snapshot_cohort(params.clinvar.months[-1], params)
    workspace.write_metrics("support", metrics)
    paper.write(workspace.PAPER_COHORT)
    study.write(workspace.STUDY_COHORT)

    facts, roles = study.facts, study.facts.roles
    proteins = (Protein(*item) for item in sorted(facts.sequences.items()))
    write_text(workspace.SEQUENCES, fasta_text(proteins))
    for name, genes in {
        "panel": tuple(facts.ranks),
        "anchor": (roles.anchor,),
        "candidate": (roles.candidate,),
        "augmented": roles.augmented,
        "swept": roles.swept,
    }.items():
        workspace.write_substitutions(workspace.substitution_list(name), study.of(*genes))


def _paper_cohort(authors: Authors, params: Params) -> Cohort:
    reviews = (
        scan_clinvar(_REVIEWS)
        .records.sort("stars", descending=True, maintain_order=True)
        .select(
            pl.col("gene", "review").cast(pl.String),
            "stars",
            variant=pl.concat_str("wild_type", "position", "mutant"),
        )
        .unique(["gene", "variant"], keep="first")
    )
    variants = authors.panel().join(reviews, ["gene", "variant"], "left", maintain_order="left")
    roles = assign_roles(params.study, list(authors.ranks))
    domains = params.strata.domains if roles.strata == params.study.strata else {}
    facts = Facts(PAPER, authors.ranks, roles, domains, authors.sequences())
    return Cohort(variants.select(_COLUMNS), facts)


def _snapshot_cohort(month: str, params: Params) -> tuple[Cohort, dict[str, Any]]:
    folder = CLINVAR / month
    looked_up = read_json(folder / "sequences.json")
    entries = {gene: Entry(**entry) for gene, entry in looked_up["entries"].items()}
    sequences = {gene: entry.sequence for gene, entry in entries.items()}
    records = pl.read_parquet(folder / "scan/records.parquet")
    judged = judge_records(
        records.filter(pl.col("gene").is_in(list(entries))), sequences, params.cohort
    )
    kept = judged.filter(reason=KEPT)
    selection = select_panel(
        read_tsv(folder / "support.tsv"),
        lambda gene: looked_up["missing"].get(gene) or count(kept.filter(gene=gene)),
        params.panel,
    )
    if not (genes := list(selection.ranks)):
        reasons = "; ".join(f"{gene}: {why}" for gene, why in selection.passed_over.items())
        raise SpectralBioError(f"no gene of {month} is feasible under `panel` ({reasons})")

    in_panel = pl.col("gene").is_in(genes)
    dropped = pl.read_parquet(folder / "scan/dropped.parquet")
    panel_rows = (dropped.filter(in_panel), judged.filter(in_panel))
    workspace.write_tsv(workspace.COHORTS / "dropped.tsv", dropped_rows(*panel_rows))

    roles = assign_roles(params.study, genes)
    named = roles.strata == params.study.strata and params.strata.domains
    facts = Facts(
        source=month,
        ranks=selection.ranks,
        roles=roles,
        domains=named or _domains(entries[roles.strata]),
        sequences={gene: sequences[gene] for gene in genes},
    )
    provenance = {"accession", "sequence_version", "release", "domains"}
    return Cohort(pl.concat(kept.filter(gene=gene).select(_COLUMNS) for gene in genes), facts), {
        "snapshot": read_json(folder / "scan/snapshot.json"),
        "rows": records.height + dropped.height,
        "unknown_terms": read_json(folder / "scan/unknown_terms.json"),
        "selection": selection,
        "funnel": funnel(*panel_rows, rules=params.cohort),
        "sequences": {gene: entries[gene].model_dump(include=provenance) for gene in genes},
    }


def _domains(entry: Entry) -> dict[str, tuple[int, int]]:
    # UniProt's regions overlap freely and mostly mark interactions.
    folded = (domain for domain in entry.domains if domain.kind != "Region")
    return {f"{d.name or d.kind} {d.start}-{d.end}": (d.start, d.end) for d in folded}
