"""Turns corpora into a folder with the paper's tables and figures, as `cellrole reproduce` does."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from cellrole_backend.experiments.paper import tables
from cellrole_backend.experiments.paper.figures import COMPARISONS, plot_comparison, plot_stopping
from cellrole_backend.experiments.paper.plan import PARTS, ReproductionPlan
from cellrole_backend.experiments.paper.preparation import prepare
from cellrole_backend.experiments.paper.results import Results, run_plan
from cellrole_converters.corpus import load_corpus
from cellrole_converters.output import staged_folder


def reproduce(
    corpora: Sequence[Path],
    plan: ReproductionPlan,
    output: Path,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[str]:
    """Write the plan's parts into `output`, whole or not at all, and give the names of the files."""
    parts = [part for part in PARTS if part in plan.parts]
    names = ["splits.csv", *(name for part in parts for name in _file_names(part))]
    trials = prepare([sheet for corpus in corpora for sheet in load_corpus(corpus)], plan.seeds)
    # A run replaces the same command's earlier files. Other parts took long to make, so they count as another's.
    with staged_folder(output, command=f"reproduce {' '.join(parts)}", names=names) as staged:
        results = run_plan(trials, plan, jobs, progress)
        contents = [tables.splits_by_seed(trials), *(each for part in parts for each in _contents(part, results, plan))]
        for name, content in zip(names, contents, strict=True):
            if isinstance(content, pd.DataFrame):
                content.to_csv(staged / name, index=False, float_format="%.5g")
            else:
                content.savefig(staged / name, dpi=90)
    return names


def _file_names(part: str) -> tuple[str, str]:
    return f"{part}.csv", f"{part}_seeds.csv" if part.startswith("table") else f"{part}.png"


def _contents(part: str, results: Results, plan: ReproductionPlan) -> tuple[pd.DataFrame, pd.DataFrame | Figure]:
    """Give a table's means and its rows by seed, or a figure's curves and its picture."""
    if part == "table1":
        return tables.table1(by_seed := tables.classifiers_by_seed(results)), by_seed
    if part == "table2":
        return tables.table2(by_seed := tables.stops_by_seed(results, plan.settings)), by_seed
    curves = tables.curves_by_seed(results, PARTS[part])
    if part in COMPARISONS:
        return curves, plot_comparison(curves, *COMPARISONS[part])
    return curves, plot_stopping(curves, tables.stops_by_seed(results, plan.settings))
