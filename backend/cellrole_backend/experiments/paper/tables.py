"""Turns the results into tables: one with a row for each seed, and the paper's own, which has their means."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cellrole_backend.experiments.curves import PASSIVE
from cellrole_backend.experiments.paper.plan import COMMITTEE, Recipe
from cellrole_backend.experiments.paper.preparation import SeedSplit
from cellrole_backend.experiments.paper.results import Results
from cellrole_backend.experiments.paper.runs import Step
from cellrole_backend.experiments.paper.stops import NO_STOPPING, RULES, find_stop, slope
from cellrole_backend.learning.settings import Settings
from cellrole_converters.roles import PAPER_ROLES

_SIGNALS = ("uncertainty", "selected_accuracy", "deviation")


def splits_by_seed(trials: Sequence[SeedSplit]) -> pd.DataFrame:
    """Count the sheets and the prepared cells on each side of each split."""
    return pd.DataFrame(
        {"seed": trial.seed, "side": side, "sheets": len(np.unique(cells.sheets))}
        | dict(zip(PAPER_ROLES.names, np.bincount(cells.classes, minlength=len(PAPER_ROLES)), strict=True))
        for trial in trials
        for side, cells in (("pool", trial.pool_cells), ("test", trial.test_cells))
    )


def classifiers_by_seed(results: Results) -> pd.DataFrame:
    """Give a row for each classifier and seed, with its scores and its chosen parameters."""
    return pd.DataFrame(
        {"classifier": name, "seed": seed, **grades._asdict()}
        for name, by_seed in results.classifiers.items()
        for seed, grades in enumerate(by_seed)
    )


def table1(by_seed: pd.DataFrame) -> pd.DataFrame:
    """Average each classifier's scores over the seeds."""
    return by_seed.drop(columns=["seed", "parameters"]).groupby("classifier", sort=False).mean().reset_index()


def stops_by_seed(results: Results, settings: Settings) -> pd.DataFrame:
    """Give a row for each stop rule and seed. A run that was cut short before its rule was met has no figures."""
    rows = []
    for rule in (NO_STOPPING, *RULES):
        for seed, (curve, baseline) in enumerate(zip(results.curves[COMMITTEE], results.baselines, strict=True)):
            stop = find_stop(curve, baseline, rule, settings)
            end = (stop.queries, stop.step.accuracy, stop.step.macro3) if stop else (np.nan,) * 3
            rows.append((rule, seed, curve[0].accuracy, *end))
    return pd.DataFrame(rows, columns=["rule", "seed", "start_accuracy", "queries", "accuracy", "macro3"])


def table2(by_seed: pd.DataFrame) -> pd.DataFrame:
    """Give each rule's means over the seeds whose run ended, and the slope of those means."""
    rows = []
    for rule, runs in by_seed.groupby("rule", sort=False):
        ended = runs.dropna()
        start, queries, end, macro3 = ended[["start_accuracy", "queries", "accuracy", "macro3"]].mean()
        rows.append((rule, len(ended), 100 * (end - start), queries, slope(start, end, queries), end, macro3))
    columns = ["rule", "seeds_ended", "gain_points", "queries", "slope", "accuracy", "macro3"]
    return pd.DataFrame(rows, columns=columns)


def curves_by_seed(results: Results, recipes: Mapping[str, Recipe]) -> pd.DataFrame:
    """Give a row for each step of each curve of a figure, and for the passive baseline."""
    rows = [
        {"curve": name, "seed": seed, "queries": queries, **_figures(step)}
        for name, recipe in recipes.items()
        for seed, curve in enumerate(results.curves[recipe])
        for queries, step in enumerate(curve)
    ]
    rows += [{"curve": PASSIVE, "seed": seed, **_figures(step)} for seed, step in enumerate(results.baselines)]
    return pd.DataFrame(rows).astype(dict.fromkeys(_SIGNALS, float))


def _figures(step: Step) -> dict[str, float | None]:
    marks = {"sheets": step.sheets, "cells": step.cells, "accuracy": step.accuracy, "macro3": step.macro3}
    return marks | {name: getattr(step.signals, name, None) for name in _SIGNALS}
