"""A protein as one SVG file that needs no style sheet: tracks above one another, and a key."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from markupsafe import Markup

from spectralbio.errors import printable
from spectralbio.readers.domains import Span
from spectralbio.report.scale import MARKS, PALETTE, Scale
from spectralbio.report.svg import Range, element, padded, ticks
from spectralbio.stats.blend import Scores

SLIDE_FILE = "protein.svg"
SLIDE_MARK = rb"<svg [^>]*><desc>Made with SpectralBio"
_WIDTH, _LEFT, _RIGHT, _GAP = 1280, 130, 1240, 18
_MOST_COLUMNS = 700
_INK, _SOFT, _RULE, _MEASURED = "#1c2430", "#5a6675", "#d5dae1", "#17805c"
_LETTER_WIDTH = 0.56  # of the font's size, on average


class Slide:
    """Each method draws below the last."""

    def __init__(self, title: str, subtitle: str, first: int, last: int, scale: Scale) -> None:
        self._first, self._last, self._scale = first, last, scale
        self._parts: list[Markup] = []
        self._kinds: set[str] = set()
        self._title = _fitted(title, _RIGHT - 40, 28)
        self._text(40, 48, self._title, 28, weight="bold")
        self._text(40, 76, _fitted(subtitle, _RIGHT - 40, 16), 16, fill=_SOFT)
        self._top = 104.0

    def track(self, title: str, sites: pl.DataFrame, height: int, *, is_score: bool) -> None:
        """A bar for each row of `sites`: a position and a value."""
        if not (rows := self._inside(sites.drop_nulls()).rows()):
            return
        heights = [value for _, value in rows]
        reach = self._reach(heights) if is_score else padded([0, *heights])
        if is_score:  # the palest bars need a ground
            self._add("path", d=_box(_LEFT, self._top, _RIGHT - _LEFT, height), fill="#e6e9ed")
        self._frame(title, reach, height)
        base, bars = self._y(0, reach, height), defaultdict(list)
        for position, value in rows:
            y, x = self._y(value, reach, height), self._x(position - 0.5)
            shape = _box(x, min(y, base), max(self._step, 1), abs(y - base) + 0.5)
            bars[self._scale.colour(value) if is_score else _MEASURED].append(shape)
        self._fill(bars)
        self._top += height + _GAP

    def dots(self, title: str, variants: pl.DataFrame, height: int) -> None:
        """A mark for each row: a position, a score and a kind."""
        rows = self._inside(variants).rows()
        reach = self._reach([score for _, score, _ in rows])
        if len(self._scale.bands) == 1:
            for band in next(iter(self._scale.bands.values())):
                top, bottom = (self._y(end, reach, height) for end in (band.high, band.low))
                shape = _box(_LEFT, top, _RIGHT - _LEFT, bottom - top)
                self._add("path", d=shape, fill=band.colour, opacity=0.3)
        self._frame(title, reach, height)
        for position, score, kind in sorted(rows, key=lambda row: -list(MARKS).index(row[2])):
            self._mark(kind, self._x(position), self._y(score, reach, height), 1.25)
        self._top += height + _GAP

    def heat_map(self, grid: Scores, residues: str) -> None:
        """`grid` is [sites, residues]. Where columns would be too thin, neighbours are averaged."""
        size, height = math.ceil(len(grid) / _MOST_COLUMNS), 12
        starts, cells = np.arange(0, len(grid), size), defaultdict(list)
        with np.errstate(invalid="ignore"):
            sums = np.add.reduceat(np.nan_to_num(grid), starts)
            means = sums / np.add.reduceat(1.0 * ~np.isnan(grid), starts)
        for start, column in zip(starts.tolist(), means.tolist(), strict=True):
            x, width = self._x(self._first + start - 0.5), min(size, len(grid) - start) * self._step
            for row, score in enumerate(column):
                cells[self._scale.colour(score)].append(
                    _box(x, self._top + row * height, width + 0.05, height)
                )
        self._fill(cells)
        for row, residue in enumerate(residues):
            self._text(_LEFT - 12, self._top + row * height + 10, residue, 12, "middle")
        title = "Mutant" + (f" (means of {size} sites)" if size > 1 else "")
        self._side_title(title, len(residues) * height)
        self._top += len(residues) * height + _GAP

    def lanes(self, variants: pl.DataFrame) -> None:
        """A lane of positions for each kind of variant, save those that have a track."""
        inside = self._inside(variants)
        for kind in [kind for kind in MARKS if kind != "measured"]:
            if positions := inside.filter(kind=kind)["position"].unique().sort().to_list():
                self._text(_LEFT - 10, self._top + 5, kind, 14, "end")
                self._add("path", d=f"M{_LEFT} {self._top}H{_RIGHT}", stroke=_RULE)
                for position in positions:
                    self._mark(kind, self._x(position), self._top, 1.2)
                self._top += _GAP

    def domains(self, spans: Iterable[Span], title: str = "domains") -> None:
        """Those that overlap, or whose names would, go on lanes of their own."""
        ends: list[float] = []
        for name, start, end in spans:
            if end < self._first or start > self._last:
                continue
            left = self._x(max(start, self._first) - 0.5)
            right = self._x(min(end, self._last) + 0.5)
            words = _fitted(name, max(right - left, 220), 14)
            half = len(words) * 14 * _LETTER_WIDTH / 2
            middle = min((left + right) / 2, _WIDTH - half - 4)
            free = (lane for lane, taken in enumerate(ends) if taken <= min(left, middle - half))
            lane = next(free, len(ends))
            ends[lane : lane + 1] = [max(right, middle + half)]
            y = self._top + 34 * lane
            self._add("path", d=_box(left, y, right - left, 13), fill="#8146a8", stroke="#ffffff")
            self._text(middle, y + 28, words, 14, "middle")
        if ends:
            self._text(_LEFT - 10, self._top + 11, title, 14, "end")
            self._top += 34 * len(ends) + 6

    def finished(self) -> str:
        """With the axis and the key."""
        self._add("path", d=f"M{_LEFT} {self._top}H{_RIGHT}", stroke=_SOFT)
        self._text(_LEFT - 22, self._top + 21, "residue", 14, "end")
        for tick in ticks((self._first - 0.5, self._last + 0.5), 10):
            if tick == int(tick):
                self._add("path", d=f"M{self._x(tick):.1f} {self._top}v5", stroke=_SOFT)
                self._text(self._x(tick), self._top + 21, f"{tick:.0f}", 14, "middle")
        height = round(self._key(self._top + 58) + 34)
        self._text(_RIGHT, height - 12, "SpectralBio. For research, not diagnosis.", 12, "end")
        head = Markup("<desc>Made with SpectralBio</desc><title>{}</title>").format(self._title)
        paper = element("path", {"d": _box(0, 0, _WIDTH, height), "fill": "#ffffff"})
        attributes = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {_WIDTH} {height}",
            "width": _WIDTH,
            "height": height,
            "font-family": "Helvetica, Arial, sans-serif",
        }
        return f"{element('svg', attributes, Markup().join([head, paper, *self._parts]))}\n"

    def _key(self, top: float) -> float:
        scale, width = self._scale, 480
        self._text(_LEFT, top, f"{scale.meaning}: higher is more damaging", 14)
        for number, kind in enumerate(kind for kind in MARKS if kind in self._kinds):
            self._mark(kind, 760 + 125 * number, top - 5, 1.3)
            self._text(772 + 125 * number, top, kind, 14)
        step = width / len(PALETTE)
        for number, colour in enumerate(PALETTE):
            self._add("path", d=_box(_LEFT + number * step, top + 8, step + 0.5, 14), fill=colour)
        for value, words in scale.ticks.items():
            self._text(_LEFT + width * value / scale.top, top + 38, words, 13, "middle")
        top += 46
        for level, bands in scale.bands.items():
            for band in bands:
                shape = _box(_LEFT + width * band.low, top, width * (band.high - band.low), 16)
                self._add("path", d=shape, fill=band.colour, stroke="#ffffff")
                if abs(band.points) <= 1:
                    middle = _LEFT + width * (band.low + band.high) / 2
                    self._text(middle, top + 12, band.name.split()[0], 12, "middle")
            words = f"ACMG evidence from {level}; darker is stronger"
            self._text(_LEFT + width + 10, top + 13, words, 13, fill=_SOFT)
            top += 19
        return top

    @property
    def _step(self) -> float:
        return (_RIGHT - _LEFT) / (self._last - self._first + 1)

    def _x(self, position: float) -> float:
        return _LEFT + (position - self._first + 0.5) * self._step

    def _y(self, value: float, reach: Range, height: int) -> float:
        return self._top + height * (reach[1] - value) / (reach[1] - reach[0])

    def _reach(self, scores: Sequence[float]) -> Range:
        return min([0, *scores]), max([self._scale.top, *scores])

    def _inside(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(pl.col("position").is_between(self._first, self._last))

    def _frame(self, title: str, reach: Range, height: int) -> None:
        for tick in ticks(reach, 3 if height < 150 else 6):
            y = self._y(tick, reach, height)
            self._add("path", d=f"M{_LEFT} {y:.1f}H{_RIGHT}", stroke=_RULE)
            self._text(_LEFT - 8, y + 4, f"{tick:g}", 13, "end", _SOFT)
        self._side_title(title, height)

    def _side_title(self, title: str, height: int) -> None:
        turn = f"translate(66 {self._top + height / 2}) rotate(-90)"
        self._text(0, 0, _fitted(title, height + _GAP, 14), 14, "middle", transform=turn)

    def _mark(self, kind: str, x: float, y: float, size: float) -> None:
        self._kinds.add(kind)
        path, fill, stroke = MARKS[kind]
        place = f"translate({x:.1f} {y:.1f}) scale({size})"
        self._add("path", d=path, fill=fill, stroke=stroke, transform=place)

    def _fill(self, by_colour: dict[str, list[str]]) -> None:
        for colour, shapes in by_colour.items():
            self._add("path", d="".join(shapes), fill=colour, **{"shape-rendering": "crispEdges"})

    def _text(
        self,
        x: float,
        y: float,
        words: str,
        size: int,
        anchor: str = "start",
        fill: str = _INK,
        weight: str = "normal",
        **more: object,
    ) -> None:
        font = {"font-size": size, "font-weight": weight, "text-anchor": anchor, "fill": fill}
        self._parts.append(element("text", {"x": f"{x:.1f}", "y": f"{y:.1f}"} | font | more, words))

    def _add(self, tag: str, **attributes: object) -> None:
        self._parts.append(element(tag, attributes))


def site_means(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    return rows.group_by("position").agg(pl.col(column).sort().mean()).sort("position")


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:.2f} {y:.1f}h{width:.2f}v{height:.1f}h{-width:.2f}z"


def _fitted(words: str, width: float, size: int) -> str:
    """A user's words, with nothing that XML forbids, and no wider than their place."""
    words = "".join(filter(str.isprintable, printable(words)))
    most = int(width / (size * _LETTER_WIDTH))
    return words if len(words) <= most else f"{words[: most - 1]}…"
