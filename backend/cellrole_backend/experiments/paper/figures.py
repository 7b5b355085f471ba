"""Draws the paper's Figures 2 to 5 from the tables of curves and stops."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cellrole_backend.experiments.curves import PASSIVE

_LABELS = {
    "queries": "Queries",
    "cells": "Cells labelled",
    "sheets": "Sheets opened",
    "accuracy": "Test accuracy",
    "macro3": "Mean F1 of the three classes",
}
_BY_QUERIES = (("queries", "accuracy"), ("queries", "macro3"))
# Each comparison's title, and the x and y of its panels. The first panel is the paper's.
COMPARISONS = {
    "figure2": ("Start sizes", _BY_QUERIES),
    "figure3": ("Batch sizes", (("queries", "accuracy"), ("cells", "accuracy"), ("sheets", "accuracy"))),
    "figure4": ("Query strategies", _BY_QUERIES),
}
# Each criterion's column, name, colour and marker.
_CRITERIA = {
    "uncertainty": ("uncertainty", "maximum uncertainty", "C1", "s"),
    "accuracy": ("selected_accuracy", "selected accuracy", "C2", "o"),
    "deviation": ("deviation", "standard deviation", "C3", "^"),
}


def plot_comparison(curves: pd.DataFrame, title: str, panels: Sequence[tuple[str, str]]) -> Figure:
    """Draw each curve's mean over the seeds, for as many queries as every seed has."""
    seeds = curves["seed"].nunique()
    picture = Figure(figsize=(10, 3.8), layout="constrained")
    picture.suptitle(f"{title}: mean of {seeds} seeds" if seeds > 1 else title)
    for axes, (x, y) in zip(picture.subplots(1, len(panels)), panels, strict=True):
        for name, steps in curves[curves["curve"] != PASSIVE].groupby("curve", sort=False):
            by_query = steps.groupby("queries")
            means = by_query[[x, y]].mean()[by_query.size() == seeds]
            axes.plot(means[x], means[y], label=name, linewidth=1.3)
        _finish(axes, curves, x, y)
    picture.axes[0].legend(loc="lower right")
    return picture


def plot_stopping(curves: pd.DataFrame, stops: pd.DataFrame) -> Figure:
    """Draw Figure 5 for the first seed alone, since a mean would hide the swings that the criteria act on."""
    curves, stops = curves[curves["seed"] == 0], stops[stops["seed"] == 0]
    steps = curves[curves["curve"] != PASSIVE]
    picture = Figure(figsize=(10, 5.4), layout="constrained")
    picture.suptitle("Stopping criteria: the first seed")
    above, below = picture.subplots(2, 1, sharex=True)
    above.plot(steps["queries"], steps["accuracy"], label="committee")
    above.axvline(steps["queries"].iloc[steps["accuracy"].argmax()], color="grey", linestyle="--", label="best stop")
    for criterion, (column, name, colour, marker) in _CRITERIA.items():
        below.plot(steps["queries"], steps[column], color=colour, label=name)
        stop = stops[stops["rule"] == criterion].dropna()
        label = f"{name}: {'not met' if stop.empty else 'stop'}"
        above.plot(stop["queries"], stop["accuracy"], marker, color=colour, label=label, markersize=9, fillstyle="none")
    _finish(above, curves, "queries", "accuracy")
    above.set_xlabel("")
    below.set(xlabel=_LABELS["queries"], ylabel="Criterion", ylim=(-0.03, 1.03))
    below.grid(alpha=0.3)
    for axes in (above, below):
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return picture


def _finish(axes: Axes, curves: pd.DataFrame, x: str, y: str) -> None:
    baseline = curves[curves["curve"] == PASSIVE][y].mean()
    axes.axhline(baseline, color="black", linestyle=":", label="passive baseline")
    axes.margins(y=0.08)
    axes.set(xlabel=_LABELS[x], ylabel=_LABELS[y])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(alpha=0.3)
