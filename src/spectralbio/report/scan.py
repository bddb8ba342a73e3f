"""The page and the figure of a scan. The browser draws the page's map, to fit its window."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from spectralbio.readers.domains import Span
from spectralbio.report.pages import Provenance, render
from spectralbio.report.scale import MARKS, NO_SCORE, Scale, mark_kind
from spectralbio.report.slide import SLIDE_FILE, Slide, site_means
from spectralbio.report.structure import Structure
from spectralbio.scoring.calibrated.acmg import WORDING
from spectralbio.stats.blend import Scores
from spectralbio.variants import THREE_LETTER, Protein

# Hydrophobic, aromatic, polar, charged, and the two that break helices.
_ROW_ORDER = "AVILMFWYCSTNQHKRDEGP"
_LISTED = 500
_MARKS = {"variant": pl.String, "rows": pl.Int64, "labels": pl.Float64, "measurements": pl.Float64}


@dataclass(frozen=True)
class Overlay:
    """A user's distinct variants of the protein, and why their other rows have no place."""

    marks: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_MARKS))
    measured: str | None = None  # the column
    unplaced: Counter[str] = field(default_factory=Counter)
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Scan:
    protein: Protein
    scores: pl.DataFrame
    overlay: Overlay
    domains: Sequence[Span]
    scale: Scale
    source: Provenance

    @property
    def site_scores(self) -> dict[int, float]:
        return dict(site_means(self.scores, "score").drop_nulls().rows())

    def slide(self) -> str:
        first, last = self._ends
        about = f"Residues {first:,} to {last:,}; {self.source.method}"
        if measured := self.overlay.measured:
            about += f"; measured: {measured}"
        slide = Slide(f"{self.protein.name}: every substitution", about, first, last, self.scale)
        slide.track("Site mean", site_means(self.scores, "score"), 80, is_score=True)
        slide.heat_map(self._grid("score"), _ROW_ORDER)
        slide.track("Measured", site_means(self._marks, "measurements"), 80, is_score=False)
        slide.lanes(self._marks)
        slide.domains(self.domains)
        return slide.finished()

    def page(self, slide: str, notes: Sequence[str], structure: Structure | None) -> str:
        (first, last), marks, overlay = self._ends, self._marks, self.overlay
        outside = sum(overlay.marks["rows"]) - sum(marks["rows"])
        hidden = overlay.unplaced + Counter({"outside the region": outside})
        data = {
            "first": first,
            "sequence": self.protein.sequence[first - 1 : last],
            "residues": _ROW_ORDER,
            "scores": _nested(self._grid("score").round(3)),
            "points": _nested(self._grid("acmg_points")) if self.scale.bands else None,
            "wording": WORDING,
            "letters": THREE_LETTER,
            "top": self.scale.top,
            "palette": self.scale.palette,
            "noScore": NO_SCORE,
            "shapes": MARKS,
            "marks": marks["variant", "kind", "measurements"].rows(),
            "measured": overlay.measured,
            "domains": self.domains,
        }
        return render(
            "scan.html",
            **vars(self.source),
            protein=self.protein,
            first=first,
            last=last,
            scored=self.scores["score"].count(),
            data=data,
            scale=self.scale,
            kinds={kind: mark for kind, mark in MARKS.items() if kind in marks["kind"]},
            marked=overlay.marks["rows"].sum() + overlay.unplaced.total(),
            shown=marks.height,
            listed=marks.sort("score", descending=True, maintain_order=True)[:_LISTED].to_dicts(),
            hidden=hidden.most_common(_LISTED),
            notes=notes,
            slide=slide,
            slide_file=SLIDE_FILE,
            structure=structure,
        )

    @cached_property
    def _ends(self) -> tuple[int, int]:
        return self.scores["position"][0], self.scores["position"][-1]

    @cached_property
    def _marks(self) -> pl.DataFrame:
        marks = self.overlay.marks.join(self.scores, "variant", maintain_order="left")
        return marks.with_columns(kind=mark_kind(pl.col("labels"), pl.col("measurements")))

    def _grid(self, column: str) -> Scores:
        first, last = self._ends
        grid = np.full((last - first + 1, len(_ROW_ORDER)), np.nan)
        rows = self.scores["mutant"].replace_strict({r: row for row, r in enumerate(_ROW_ORDER)})
        grid[self.scores["position"].to_numpy() - first, rows] = self.scores[column].to_numpy()
        return grid


def _nested(grid: Scores) -> Any:
    return np.where(np.isnan(grid), None, grid).tolist()  # type: ignore[call-overload]
