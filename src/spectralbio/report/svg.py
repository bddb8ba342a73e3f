"""A small SVG canvas. Its output depends on its input alone, so a report's bytes are stable."""

import math
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup, escape

Range = tuple[float, float]
Point = Sequence[float]

_TOP, _RIGHT, _BOTTOM = 12, 14, 42


def padded(values: Iterable[float], share: float = 0.06) -> Range:
    values = list(values)
    margin = (max(values) - min(values)) * share or 0.01
    return min(values) - margin, max(values) + margin


class Plot:
    """Coordinates are in data units. Colours come from the page's CSS classes."""

    def __init__(
        self, title: str, x: Range, y: Range, size: tuple[int, int] = (340, 280), left: int = 54
    ) -> None:
        self.x, self.y = x, y
        self._title, self._left = title, left
        self._width, self._height = size
        self._parts: list[Markup] = []

    def axes(self, x_label: str | None, y_label: str | None) -> Plot:
        """An axis without a label has no ticks."""
        for tick in ticks(self.x) if x_label else ():
            self.line([(tick, self.y[0]), (tick, self.y[1])], "grid")
            self.text(tick, self.y[0], f"{tick:g}", dy=15)
        for tick in ticks(self.y) if y_label else ():
            self.line([(self.x[0], tick), (self.x[1], tick)], "grid")
            self.text(self.x[0], tick, f"{tick:g}", "end", dx=-6)
        if x_label:
            self.text(sum(self.x) / 2, self.y[0], x_label, dy=34)
        middle = self._place((self.x[0], sum(self.y) / 2))[1]
        if y_label:
            turn = f"translate(12 {middle}) rotate(-90)"
            self._add("text", escape(y_label), {"transform": turn, "text-anchor": "middle"})
        return self

    def line(self, points: Iterable[Point], style: str) -> None:
        path = " ".join(f"{x},{y}" for x, y in map(self._place, points))
        self._add("polyline", Markup(), {"points": path, "class": style})

    def dot(self, point: Point, style: str, hint: str = "") -> None:
        x, y = self._place(point)
        title = Markup("<title>{}</title>").format(hint) if hint else Markup()
        self._add("circle", title, {"cx": x, "cy": y, "r": 3.5, "class": style})

    def specks(self, points: Iterable[Point], style: str) -> None:
        """Small dots in one element, for when there may be thousands."""
        path = "".join(f"M{x} {y}h0" for x, y in dict.fromkeys(map(self._place, points)))
        self._add("path", Markup(), {"d": path, "class": f"specks {style}"})

    def box(self, corner: Point, opposite: Point, style: str) -> None:
        (x1, y1), (x2, y2) = self._place(corner), self._place(opposite)
        size = {"width": round(abs(x2 - x1), 1), "height": round(abs(y2 - y1), 1)}
        self._add("rect", Markup(), {"x": min(x1, x2), "y": min(y1, y2), **size, "class": style})

    def text(
        self, x: float, y: float, words: str, anchor: str = "middle", dx: int = 0, dy: int = 4
    ) -> None:
        left, top = self._place((x, y))
        place = {"x": round(left + dx, 1), "y": round(top + dy, 1), "text-anchor": anchor}
        self._add("text", escape(words), place)

    def __html__(self) -> Markup:
        return Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>').format(
            self._width, self._height, self._title, Markup().join(self._parts)
        )

    def _place(self, point: Point) -> tuple[float, float]:
        across = (point[0] - self.x[0]) / (self.x[1] - self.x[0])
        down = (self.y[1] - point[1]) / (self.y[1] - self.y[0])
        return (
            round(self._left + across * (self._width - self._left - _RIGHT), 1),
            round(_TOP + down * (self._height - _TOP - _BOTTOM), 1),
        )

    def _add(self, tag: str, content: Markup, attributes: dict[str, object]) -> None:
        self._parts.append(element(tag, attributes, content))


def element(tag: str, attributes: Mapping[str, object], content: str = "") -> Markup:
    """All but `Markup` is escaped."""
    pairs = Markup(" ").join(Markup('{}="{}"').format(*pair) for pair in attributes.items())
    return Markup("<{0} {1}>{2}</{0}>").format(tag, pairs, content)


def ticks(bounds: Range, most: int = 6) -> list[float]:
    low, high = bounds
    unit = 10 ** math.floor(math.log10((high - low) / most))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= most)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [round(number * step, 10) for number in steps]
