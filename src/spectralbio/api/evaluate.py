"""Judge the score on a user's labelled or measured variants, and rank the others."""

import filecmp
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import polars as pl

from spectralbio.api.common import (
    OUR_COLUMNS,
    AnyPath,
    log_summary,
    page_mark,
    plan_table,
    read_table,
    report_paths,
    result_table,
)
from spectralbio.api.context import checked_region, known_domains, provenance
from spectralbio.api.outcomes import (
    check_direction,
    distinct_outcomes,
    protein_names,
    reading_notes,
    substitution_means,
)
from spectralbio.constants import default_score, paper_constants
from spectralbio.errors import SpectralBioError
from spectralbio.evaluation.evaluate import ProteinEvaluation, Question, evaluate_protein
from spectralbio.evaluation.findings import too_few
from spectralbio.evaluation.regions import stretches
from spectralbio.evaluation.shortlist import SPLICE, shortlist, shortlist_context
from spectralbio.files import PACKAGE_DATA, json_bytes, write_together
from spectralbio.readers.columns import Columns, chosen_column
from spectralbio.readers.content import display_name
from spectralbio.readers.outcomes import Outcomes, read_outcomes
from spectralbio.readers.tables import Variants
from spectralbio.reference.proteins import Proteins
from spectralbio.report.evaluate import Section, evaluation_page, evaluation_slide
from spectralbio.report.scale import Scale, scale_of
from spectralbio.report.sheet import SHEET_MARK, shortlist_sheet
from spectralbio.report.slide import SLIDE_FILE, SLIDE_MARK
from spectralbio.report.tables import check_format, table_bytes
from spectralbio.scoring.methods import choose_method
from spectralbio.scoring.table import Plan, status_counts
from spectralbio.variants import Form, Protein

FORMAT_VERSION = 1
_RESAMPLES = 2000
_GROUP = ("protein", "form")
_PLURALS = {Form.INDEL: "in-frame indels", Form.MULTIPLE: "multiple substitutions"}
_FILES = {
    "scores.tsv": rb"gene\tvariant\tscore\t[^\n]*\tregion\toutcome\t[^\n]*status\b",
    "metrics.json": rb'\{\s*"format": \d+,\s*"command": "evaluate"',
    "report.html": page_mark(rb"Can the score be trusted on .*"),
    "shortlist.xlsx": SHEET_MARK,
}
_EXAMPLE = PACKAGE_DATA / "example/BRCA1_variants.tsv"
_EXAMPLE_NOTE = (
    "The example's labels are UniProt's. They include old pathogenic calls that ClinVar now rates "
    "benign (Y465D, G552V, G960D), which is why the score does less well here than on the study's "
    "BRCA1 variants."
)


@dataclass(frozen=True)
class Evaluation:
    scores: pl.DataFrame
    proteins: dict[str, ProteinEvaluation]
    shortlist: pl.DataFrame


def evaluate(
    variants: Variants,
    *,
    fasta: AnyPath | None = None,
    gene: str | None = None,
    out: AnyPath | None = None,
    outcome_column: str | None = None,
    higher_is: str | None = None,
    compare: str | Sequence[str] = (),
    domains: AnyPath | None = None,
    region: tuple[int, int] | None = None,
    protocol: str | None = None,
    model: str | None = None,
    precision: str | None = None,
    columns: Columns | None = None,
    transcript: str | None = None,
    offset: int = 0,
) -> Evaluation:
    """Score every row as `score` does, judge each protein's scores on the rows that have a label
    or a measurement, and rank the rest. With `out`, that folder gets scores.tsv, metrics.json,
    report.html, shortlist.xlsx and a figure, which `region` narrows."""
    method, inputs = choose_method(protocol, model, precision), (variants, fasta, domains)
    check_direction(higher_is)
    paths = report_paths(out, _FILES, *inputs)
    proteins = Proteins(fasta, gene, transcript)
    table = read_table(variants, columns, proteins, offset)
    outcomes, rivals = _read_columns(table.columns, outcome_column, higher_is, compare)
    plan = plan_table(table, proteins, method.protocol)
    if region and len(plan.work) > 1:
        raise SpectralBioError("--region is a part of one protein: choose it with --gene")
    shown = {protein: checked_region(region, protein) for protein in plan.work}
    annotated, domain_notes = known_domains(plan.work, domains)
    rows, notes = distinct_outcomes(plan, outcomes)
    question = Question(
        file=display_name(Path(path.name)) if (path := _path_of(variants)) else "the table",
        column=outcomes.column,
        binary=outcomes.kind == "labels",
        higher_is=higher_is,
        rivals={rival.column: f"rival {number}" for number, rival in enumerate(rivals)},
        settings=paper_constants().statistics.model_copy(update={"resamples": _RESAMPLES}),
    )
    groups = _groups(plan)
    slides = _slide_names(groups, rows, question.binary)
    if out:
        report_paths(out, dict.fromkeys(slides.values(), SLIDE_MARK), *inputs)
        check_format(paths[-1], rows["outcome"].null_count())
    for rival in rivals:
        means = substitution_means(plan, rival.values)
        rows = rows.with_columns(means.alias(question.rivals[rival.column]))
        notes += reading_notes(rival)
    plan = replace(plan, notes=[*plan.notes, *notes, *domain_notes])

    scores = method.protocol.score(plan.work, method.model)
    sections, contexts, region_column = [], [], list[str]()
    shipped, scale = default_score(), scale_of(method.protocol, scores)
    for (name, (protein, form)), own in zip(
        groups.items(), rows.hstack(scores).partition_by(_GROUP), strict=True
    ):
        regions = annotated.get(protein) or stretches(own)
        trained_on = shipped.was_trained_on(protein.name, protein.sequence) or (
            form is Form.INDEL and shipped.indels_were_trained_on(protein.sequence)
        )
        found = evaluate_protein(name, own, regions, question, trained_on=trained_on)
        names = regions.names(own["position"])
        region_column += map("; ".join, names)
        contexts.append(shortlist_context(own, names, found.findings, question.binary))
        own_scale = scale if form is Form.MISSENSE else Scale(1, f"Score of {_PLURALS[form]}")
        sections.append(
            Section(name, own, regions, found, shown[protein], slides.get(name), own_scale)
        )
    scores = scores.with_columns(region=pl.Series(region_column), outcome=rows["outcome"])
    result = result_table(plan, scores, table)
    ours = result.select("gene", "variant", *scores.columns, SPLICE)
    ranked = shortlist(ours, plan.places(), pl.concat(contexts))
    evaluation = Evaluation(result, {one.name: one.evaluation for one in sections}, ranked)

    if out:
        source = provenance(plan, method)
        metrics = {
            "format": FORMAT_VERSION,
            "command": "evaluate",
            "outcome": {"file": question.file, "column": outcomes.column, "kind": outcomes.kind},
            **vars(source),
            "statistics": question.settings.model_dump(include={"seed", "resamples", "confidence"}),
            "rows": status_counts(plan.rows),
            "notes": [*filter(None, [_example_note(variants), method.note]), *plan.notes],
            "proteins": evaluation.proteins,
        }
        drawn = {
            one.slide: evaluation_slide(one, question, source) for one in sections if one.slide
        }
        page = evaluation_page(metrics, sections, drawn, ranked, question, scale)
        files = [table_bytes(result), json_bytes(metrics), page.encode(), shortlist_sheet(ranked)]
        figures = {Path(out, name): slide.encode() for name, slide in drawn.items()}
        write_together(dict(zip(paths, files, strict=True)) | figures)
    log_summary(plan, method)
    return evaluation


def _read_columns(
    table: pl.DataFrame, choice: str | None, higher_is: str | None, compare: str | Sequence[str]
) -> tuple[Outcomes, list[Outcomes]]:
    """The outcomes and the other predictors. A predictor is never taken for the outcome."""
    asked = [compare] if isinstance(compare, str) else compare
    names = list(dict.fromkeys(chosen_column(table, name) for name in asked))
    if choice and chosen_column(table, choice) in names:
        raise SpectralBioError(f"{choice!r} is the outcome, so it cannot also go to --compare")
    rivals = [read_outcomes(table, name) for name in names]
    for rival in rivals:
        if not rival.values.count():
            raise SpectralBioError(f"--compare needs numbers, and {rival.column!r} has none")
    others = table.with_columns(pl.lit(None, pl.String).alias(name) for name in names)
    return read_outcomes(others, choice, OUR_COLUMNS, higher_is), rivals


def _groups(plan: Plan) -> dict[str, tuple[Protein, Form]]:
    """By name. Each is judged apart, since the forms' scores are not on one scale."""
    return {
        name if form is Form.MISSENSE else f"{name} ({_PLURALS[form]})": (protein, form)
        for protein, name in protein_names(plan).items()
        for form in dict.fromkeys(edit.form for edit in plan.work[protein])
    }


def _slide_names(names: Collection[str], rows: pl.DataFrame, binary: bool) -> dict[str, str]:
    """Among several groups, only those with enough outcomes to be judged get a figure."""
    if len(names) == 1:
        return dict.fromkeys(names, SLIDE_FILE)
    found, taken = {}, set[str]()
    for name, own in zip(names, rows.partition_by(_GROUP), strict=True):
        if not too_few(own.drop_nulls("outcome"), binary):
            stem = re.sub(r"[^A-Za-z\d-]+", "_", name.removesuffix(")"))[:60]
            while stem.lower() in taken:
                stem += "_"
            taken.add(stem.lower())
            found[name] = f"{stem}.{SLIDE_FILE}"
    return found


def _path_of(variants: Variants) -> Path | None:
    return Path(variants) if isinstance(variants, str | PathLike) else None


def _example_note(variants: Variants) -> str | None:
    path = _path_of(variants)
    is_example = path and path.is_file() and filecmp.cmp(path, _EXAMPLE, shallow=False)
    return _EXAMPLE_NOTE if is_example else None
