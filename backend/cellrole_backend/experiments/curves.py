"""Writes learning curves, which show how a model improves with each labelled sheet, as a table and as a plot."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

PASSIVE = "passive"  # the model on all labels


class CurvePoint(NamedTuple):
    """One row of curves.csv. Its `macro3`, `flawless`, `effort` and `table_right` are those of the test sheets."""

    strategy: str
    seed: int
    sheets: int
    macro3: float
    stop: bool
    flawless: float | None
    effort: float | None
    drawn: int | None = None  # rectangles that the annotators have drawn so far
    drawn_unaided: int | None = None  # and would have, on the same sheets, with no pre-labels
    accuracy: float | None = None  # equation 6
    deviation: float | None = None  # equation 7
    uncertainty: float | None = None  # equation 5
    table_right: float | None = None
    pool_right: float | None = None  # the share of the pool's sheets that are right, counting the labelled ones
    left: int | None = None  # sheets to check, as the banner has it
    done: bool | None = None


def write_curves(points: Sequence[CurvePoint], path: Path) -> None:
    """Write the points as a CSV file, with rounded figures and with 0 or 1 for the stop signal."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CurvePoint._fields)
        for point in points:
            values = (round(value, 4) if isinstance(value, float) else value for value in point)
            writer.writerow(int(value) if isinstance(value, bool) else value for value in values)


def mean_curve(points: Sequence[CurvePoint], strategy: str, figure: str = "macro3") -> dict[int, float]:
    """Map each number of labelled sheets to the mean of a figure over the seeds, wherever every seed has it."""
    values = defaultdict(list)
    for point in points:
        if point.strategy == strategy and getattr(point, figure) is not None:
            values[0 if strategy == PASSIVE else point.sheets].append(getattr(point, figure))
    seeds = len({point.seed for point in points if point.strategy == strategy})
    return {sheets: float(np.mean(values[sheets])) for sheets in sorted(values) if len(values[sheets]) == seeds}


def first_stops(points: Sequence[CurvePoint], strategy: str) -> dict[int, CurvePoint]:
    """Map each seed in which the stop signal came to the point at which it first did."""
    return {point.seed: point for point in reversed(points) if point.strategy == strategy and point.stop}


def plot_curves(points: Sequence[CurvePoint], path: Path) -> None:
    """Draw each strategy's mean curves as a picture, with a dot where each seed's stop signal came."""
    from matplotlib.figure import Figure

    titles = {
        "macro3": "Mean F1 of header, data and metadata",
        "flawless": "Share of flawless sheets",
        "effort": "Rectangles to draw, over those with no pre-labels",
    }
    if any(point.table_right is not None for point in points):
        titles = {"table_right": "Tables with the right box, header and totals (F1)"} | titles
    if any(point.pool_right is not None for point in points):
        titles = {"pool_right": "Share of the pool's sheets that are right"} | titles
    picture = Figure(figsize=(4.7 * len(titles), 4.2), layout="constrained")
    for axes, (figure, title) in zip(picture.subplots(1, len(titles)), titles.items(), strict=True):
        for strategy in dict.fromkeys(point.strategy for point in points):
            curve = mean_curve(points, strategy, figure)
            if strategy == PASSIVE:
                axes.axhline(curve[0], color="black", linestyle="--", linewidth=1, label="all labels")
                continue
            (line,) = axes.plot(list(curve), list(curve.values()), label=strategy)
            stops = first_stops(points, strategy).values()
            axes.scatter(
                [stop.sheets for stop in stops], [getattr(stop, figure) for stop in stops], s=12, color=line.get_color()
            )
        axes.set(title=title, xlabel="Sheets labelled")
        axes.grid(alpha=0.3)
    has_stops = any(point.stop for point in points)
    picture.axes[0].legend(title="Dots: each seed's stop signal" if has_stops else None, loc="lower right")
    picture.savefig(path, dpi=110)
