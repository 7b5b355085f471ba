"""Turns corpora into a folder with the paper's tables and figures, as `cellrole reproduce` does."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from cellrole_backend.experiments.paper import tables
from cellrole_backend.experiments.paper.figures import COMPARISONS, plot_comparison, plot_stopping
from cellrole_backend.experiments.paper.plan import PARTS, ReproductionPlan
from cellrole_backend.experiments.paper.preparation import prepare
from cellrole_backend.experiments.paper.results import Results, run_plan
from cellrole_converters.corpus import load_corpus
from cellrole_converters.output import staged_folder

_SPLITS = "splits.csv"


def reproduce(
    corpora: Sequence[Path],
    plan: ReproductionPlan,
    output: Path,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[str]:
    """Write the plan's parts into `output`, whole or not at all, and give the names of the files."""
    parts = [part for part in PARTS if part in plan.parts]
    names = [_SPLITS, *(name for part in parts for name in _file_names(part))]
    trials = prepare([sheet for corpus in corpora for sheet in load_corpus(corpus)], plan.seeds)
    # A run replaces the same command's earlier files. Other parts took long to make, so they count as another's.
    with staged_folder(output, command=f"reproduce {' '.join(parts)}", names=names) as staged:
        results = run_plan(trials, plan, jobs, progress)
        _write_table(tables.splits_by_seed(trials), staged / _SPLITS)
        for part in parts:
            write = _write_tables if part.startswith("table") else _write_figure
            write(part, results, plan, *(staged / name for name in _file_names(part)))
    return names


def _file_names(part: str) -> tuple[str, str]:
    return f"{part}.csv", f"{part}_seeds.csv" if part.startswith("table") else f"{part}.png"


def _write_tables(part: str, results: Results, plan: ReproductionPlan, means_path: Path, seeds_path: Path) -> None:
    if part == "table1":
        means = tables.table1(by_seed := tables.classifiers_by_seed(results))
    else:
        means = tables.table2(by_seed := tables.stops_by_seed(results, plan.settings))
    _write_table(means, means_path)
    _write_table(by_seed, seeds_path)


def _write_figure(part: str, results: Results, plan: ReproductionPlan, table_path: Path, picture_path: Path) -> None:
    curves = tables.curves_by_seed(results, PARTS[part])
    _write_table(curves, table_path)
    if part in COMPARISONS:
        picture = plot_comparison(curves, *COMPARISONS[part])
    else:
        picture = plot_stopping(curves, tables.stops_by_seed(results, plan.settings))
    picture.savefig(picture_path, dpi=90)


def _write_table(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, index=False, float_format="%.5g")
