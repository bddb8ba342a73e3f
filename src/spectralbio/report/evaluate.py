"""The page and the figure of an evaluation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from spectralbio.evaluation.evaluate import ProteinEvaluation, Question
from spectralbio.evaluation.findings import CHANCE, PROMISING, USEFUL
from spectralbio.evaluation.regions import CONSTRAINED, Regions
from spectralbio.report.pages import Provenance, render
from spectralbio.report.scale import Scale, mark_kind
from spectralbio.report.slide import Slide, site_means
from spectralbio.report.svg import Plot, padded

_LISTED, _BINS = 200, 20


class Section(NamedTuple):
    """One protein's variants of one form. `rows` has a row for each."""

    name: str
    rows: pl.DataFrame
    regions: Regions
    evaluation: ProteinEvaluation
    shown: tuple[int, int]
    slide: str | None
    scale: Scale


def evaluation_page(
    metrics: Mapping[str, object],
    sections: Sequence[Section],
    slides: Mapping[str, str],
    shortlist: pl.DataFrame,
    question: Question,
    scale: Scale,
) -> str:
    return render(
        "evaluate.html",
        **metrics,
        sections=sections,
        slides=slides,
        listed=shortlist.filter(pl.col("rank") <= _LISTED).to_dicts(),
        unlabelled=shortlist.height,
        question=question,
        scale=scale,
        chance=CHANCE,
        useful=USEFUL,
        promising=PROMISING,
        distributions=_distributions,
        scatter=_scatter,
    )


def evaluation_slide(section: Section, question: Question, source: Provenance) -> str:
    rows, found = section.rows, section.evaluation.findings
    about = f"{question.column} in {question.file}; {source.method}"
    if found:
        about = f"{found.metric} {found.score.value:.3f} over the whole protein, against {about}"
    title = "scores of your variants" if question.binary else "predicted and measured"
    slide = Slide(f"{section.name}: {title}", about, *section.shown, section.scale)
    if question.binary:
        kind = mark_kind(pl.col("outcome"), pl.lit(None))
        slide.dots("Score", rows.select("position", "score", kind), 400)
    else:
        slide.track("Score, site mean", site_means(rows, "score"), 190, is_score=True)
        slide.track("Measured, site mean", site_means(rows, "outcome"), 190, is_score=False)
    if section.regions.source == "scores":
        constrained = [span for span in section.regions.spans if span.name == CONSTRAINED]
        slide.domains((span._replace(name="") for span in constrained), "constrained")
    else:
        slide.domains(section.regions.spans)
    return slide.finished()


def _distributions(rows: pl.DataFrame, scale: Scale) -> Plot:
    """A histogram for each class, each as tall as the other."""
    scores = rows["score"].to_numpy()
    reach = (min(0, scores.min()), max(scale.top, scores.max()))
    classes = {"pathogenic": 1, "benign": 0, "unlabelled": None}
    groups = {
        name: own
        for name, label in classes.items()
        if len(own := rows.filter(pl.col("outcome").eq_missing(label))["score"])
    }
    plot = Plot("Scores by class", reach, (0, len(groups)), (340, 320), 14).axes("Score", None)
    for base, (name, own) in zip(range(len(groups))[::-1], groups.items(), strict=True):
        counts, edges = np.histogram(own, _BINS, reach)
        for count, low, high in zip(counts, edges, edges[1:], strict=False):
            plot.box((low, base), (high, base + 0.75 * count / counts.max()), name)
        plot.text(reach[0], base + 0.86, f"{name}, {len(own):,}", "start", dx=4)
    return plot


def _scatter(rows: pl.DataFrame, column: str) -> Plot:
    known = rows.drop_nulls("outcome")
    reach = padded(known["score"]), padded(known["outcome"])
    plot = Plot("Measurements by score", *reach, (400, 340), 62).axes(
        "Our score", f"Measured ({column[:30]})"
    )
    plot.specks(known["score", "outcome"].iter_rows(), "s0")
    return plot
