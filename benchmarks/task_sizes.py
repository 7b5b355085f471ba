"""How large tasks are, and what their folds hide.

python benchmarks/task_sizes.py CORPUS... [--folds 2 3 4]
"""

import argparse
import json
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tasks.geometry import Band
from cellrole_converters.tasks.regions import folded_boxes
from cellrole_converters.tasks.task import make_task, open_task


class Measures(NamedTuple):
    """What is measured of one sheet's task. The last four fields count cells."""

    size: int
    make_seconds: float
    open_seconds: float
    excerpted: bool
    cells: int
    unseen: int
    folded: int
    misled: int


def misled_cells(sheet: Sheet, roles: CellRoles, folded: NDArray[np.bool_]) -> Indices:
    """List the folded cells that an annotator cannot get right.

    Their role is that of neither the nearest unfolded cell above nor the nearest below, or it changes inside the fold.
    """
    by_column = np.argsort(sheet.columns, kind="stable")
    unlike, changed = np.ones(len(sheet), bool), np.zeros(len(sheet), bool)
    for cells in (by_column, by_column[::-1]):
        last_unfolded = np.maximum.accumulate(np.where(folded[cells], 0, np.arange(len(cells))))
        nearest, first_folded = cells[last_unfolded], cells[np.minimum(last_unfolded + 1, len(cells) - 1)]
        unlike[cells] &= (roles[nearest] != roles[cells]) | (sheet.columns[nearest] != sheet.columns[cells])
        changed[cells] |= (roles[first_folded] != roles[cells]) & (roles[first_folded] != UNLABELLED)
    return np.flatnonzero(folded & (roles != UNLABELLED) & (unlike | changed))


def cells_within(sheet: Sheet, boxes: list[Box]) -> NDArray[np.bool_]:
    """Mark the cells that lie in any of the boxes."""
    within = np.zeros(len(sheet), bool)
    for box in boxes:
        within[sheet.cells_in(box)] = True
    return within


def measure(labelled: LabelledSheet) -> Measures:
    """Make and open one sheet's task."""
    sheet = labelled.sheet
    started = time.process_time()
    made = make_task(sheet, labelled.file, labelled.sha256)
    finished = time.process_time()
    task = open_task(made["data"])
    opened = time.process_time()
    roles, folded = labelled.labels.roles(sheet, DEFAULT_ROLES), cells_within(sheet, folded_boxes(task))
    return Measures(
        size=len(json.dumps(made)),
        make_seconds=finished - started,
        open_seconds=opened - finished,
        excerpted=not task.complete,
        cells=len(sheet),
        unseen=cells_within(sheet, task.geometry.boxes(Band.UNSEEN)).sum(),
        folded=folded.sum(),
        misled=len(misled_cells(sheet, roles, folded)),
    )


def report(name: str, sheets: list[Measures]) -> None:
    """Print the totals and medians of some sheets."""
    size, make, opening, excerpted, cells, unseen, folded, misled = np.array(sheets, float).T
    print(
        f"{name}: {len(sheets)} sheets, {cells.sum():,.0f} cells\n"
        f"  size: median {np.median(size) / 1e3:.0f} KB, {np.mean(size < 200_000):.1%} under 200 KB, "
        f"largest {size.max() / 1e3:,.0f} KB, {excerpted.sum():.0f} excerpts\n"
        f"  CPU: median {np.median(make) * 1e3:.0f} ms to make, {np.median(opening) * 1e3:.1f} ms to open\n"
        f"  folded: {folded.sum():,.0f} cells in {np.count_nonzero(folded)} sheets\n"
        f"  folded with another role than the rows around: {misled.sum():,.0f} in {np.count_nonzero(misled)} sheets\n"
        f"  not shown: {unseen.sum():,.0f} cells in {np.count_nonzero(unseen)} sheets"
    )


def main() -> None:
    """Report on each corpus, and then on all together."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--folds", nargs="+", type=int, help="only these folds of each corpus's split.csv")
    arguments = parser.parse_args()
    everything = []
    for folder in arguments.corpora:
        sheets = [sheet for sheet in load_corpus(folder) if not arguments.folds or sheet.fold in arguments.folds]
        measures = [measure(sheet) for sheet in sheets]
        report(folder.name, measures)
        everything += measures
    report("all", everything)


if __name__ == "__main__":
    main()
