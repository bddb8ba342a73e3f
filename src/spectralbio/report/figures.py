"""The figures, drawn from metrics as they are stored. Series take the classes s0, s1, …"""

from collections.abc import Mapping, Sequence
from typing import Any

from spectralbio.report.svg import Plot, Point, padded

Stored = Mapping[str, Any]


def roc(curves: Sequence[Sequence[Point]]) -> Plot:
    plot = Plot("ROC curves", (0, 1), (0, 1), (340, 320))
    plot.axes("False positive rate", "True positive rate").line([(0, 0), (1, 1)], "guide")
    for number, curve in reversed(list(enumerate(curves))):
        plot.line(curve, f"s{number}")
    return plot


def alpha_curves(curves: Sequence[Sequence[Point]], alpha: float, metric: str = "AUC") -> Plot:
    heights = padded(point[1] for curve in curves for point in curve)
    plot = Plot(f"{metric} by α", (0, 1), heights, (340, 320)).axes(
        "α, weight of covariance", metric
    )
    plot.line([(alpha, heights[0]), (alpha, heights[1])], "guide")
    for number, curve in reversed(list(enumerate(curves))):
        plot.line(curve, f"s{number}")
    return plot


def bars(heights: Mapping[str, float], label: str) -> Plot:
    plot = Plot(label, (0, len(heights)), (0, 1), (300, 280)).axes(None, label)
    for number, (name, height) in enumerate(heights.items()):
        plot.box((number + 0.2, 0), (number + 0.8, height), f"s{len(heights) - 1 - number}")
        plot.text(number + 0.5, height, f"{height:.4f}", dy=-6)
        plot.text(number + 0.5, 0, name, dy=16)
    return plot


def forest(estimates: Mapping[str, Stored], label: str, width: int = 680, height: int = 0) -> Plot:
    """An interval that excludes zero is coloured by its side."""
    reach = padded([0, *(e[end] for e in estimates.values() for end in ("low", "high"))])
    left = 14 + 8 * max(map(len, estimates))
    plot = Plot(
        label, reach, (len(estimates), 0), (width, height or 54 + 20 * len(estimates)), left
    )
    plot.axes(label, None).line([(0, 0), (0, len(estimates))], "guide")
    for row, (name, estimate) in enumerate(estimates.items()):
        value, low, high, y = estimate["value"], estimate["low"], estimate["high"], row + 0.5
        side = "positive" if low > 0 else "negative" if high < 0 else "ambiguous"
        plot.line([(low, y), (high, y)], side)
        plot.dot((value, y), side, f"{name}: {value:+.4f} ({low:+.4f} to {high:+.4f})")
        plot.text(reach[0], y, name, "end", dx=-6)
    return plot


def gains_by_baseline(genes: Sequence[Sequence[Any]]) -> Plot:
    """Each gene is its name, its baseline's AUC, its gain and its verdict."""
    across, heights = (padded(gene[place] for gene in genes) for place in (1, 2))
    plot = Plot("Each gene's gain by its baseline", across, heights, (680, 360), 62)
    plot.axes("AUC of window likelihood", "Gain in AUC from covariance")
    plot.line([(across[0], 0), (across[1], 0)], "guide")
    for name, baseline, gain, verdict in genes:
        plot.dot((baseline, gain), verdict, f"{name}: {gain:+.3f}")
    return plot


def null_histogram(null: Stored, label: str) -> Plot:
    counts, low, observed = null["histogram"], null["min"], null["observed"]
    reach, top = padded([low, null["max"], observed]), max(counts) * 1.15
    plot = Plot(f"Null of {label}", reach, (0, top), (300, 280)).axes(label, "Permutations")
    width = (null["max"] - low) / len(counts)
    for number, count in enumerate(counts):
        plot.box((low + number * width, 0), (low + (number + 1) * width, count), "ambiguous")
    plot.line([(observed, 0), (observed, top)], "s0")
    anchor, shift = ("end", -5) if observed > sum(reach) / 2 else ("start", 5)
    plot.text(observed, top, f"observed, p = {null['p']:.4f}", anchor, dx=shift, dy=12)
    return plot


def paired_gaps(pairs: Sequence[Sequence[Any]], small: str, large: str) -> Plot:
    reach = padded([0, *(gap for pair in pairs for gap in pair[1:])])
    plot = Plot("Covariance gap of each pair", (-0.25, 1.25), reach, (300, 300))
    plot.axes(None, "Candidate minus control").line([(-0.25, 0), (1.25, 0)], "guide")
    for gene, *gaps in pairs:
        plot.line(enumerate(gaps), "s0 thin")
        for point in enumerate(gaps):
            plot.dot(point, "s0", f"{gene}: {point[1]:+.3f}")
    for place, name in enumerate((small, large)):
        plot.text(place, reach[0], name, dy=16)
    return plot
