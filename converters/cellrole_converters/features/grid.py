"""Where cells lie among each other."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.sheet import Indices, Sheet

SIDES = ("above", "below", "left", "right")
ABOVE, BELOW, LEFT, RIGHT = range(4)


def run_starts(keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a key differs from the one before it."""
    starts = np.empty(len(keys), bool)
    starts[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts


def place_in_run(starts: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """How many entries of its run lie before each entry, and how many after."""
    run_of = starts.cumsum() - 1
    before = np.arange(len(starts)) - starts.nonzero()[0][run_of]
    return before, np.bincount(run_of)[run_of] - before - 1


def occurrences(keys: NDArray[Any]) -> Indices:
    """How many equal keys come before each."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = place_in_run(run_starts(keys[order]))[0]
    return counts


def cells_at(sheet: Sheet, rows: NDArray[Any], columns: NDArray[Any]) -> Indices:
    """The index of the cell at each place, or -1."""
    if not len(sheet):
        return np.full(len(rows), -1)
    places = sheet.rows.astype(np.int64) * MAX_COLUMNS + sheet.columns
    wanted = rows.astype(np.int64) * MAX_COLUMNS + columns
    found = np.minimum(places.searchsorted(wanted), len(places) - 1)
    return np.where(places[found] == wanted, found, -1)


@dataclass(frozen=True, eq=False)
class Grid:
    row_of: Indices  # each cell's position among the rows that are not empty
    column_of: Indices
    row_starts: Indices  # each such row's first cell
    by_column: Indices  # the cells in column-major order
    column_starts: Indices  # each such column's first place in `by_column`
    nearest: Indices  # (sides, cells): the next cell in the same column or row, or -1
    distances: Indices  # (sides, cells): 1 where that cell is adjacent, 0 where there is none
    heights: Indices  # of the cell's merge
    widths: Indices

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        cells = np.arange(len(sheet))
        by_column = np.argsort(sheet.columns.astype(np.uint16), kind="stable")
        new_row, new_column = run_starts(sheet.rows), run_starts(sheet.columns[by_column])
        column_of = np.empty_like(cells)
        column_of[by_column] = np.cumsum(new_column) - 1
        nearest, distances = np.full((4, len(sheet)), -1), np.zeros((4, len(sheet)), np.intp)
        for side, order, new, places in (
            (ABOVE, by_column, new_column, sheet.rows),
            (LEFT, cells, new_row, sheet.columns),
        ):
            pairs = np.flatnonzero(~new)
            before, after = order[pairs - 1], order[pairs]
            nearest[side, after], nearest[side + 1, before] = before, after
            distances[side, after] = distances[side + 1, before] = places[after] - places[before]
        heights, widths = np.ones((2, len(sheet)), np.intp)
        if len(sheet.merges):
            anchors = cells_at(sheet, sheet.merges[:, 0], sheet.merges[:, 1])
            top, left, bottom, right = sheet.merges[anchors >= 0].T
            heights[anchors[anchors >= 0]], widths[anchors[anchors >= 0]] = bottom - top, right - left
        row_starts, column_starts = np.flatnonzero(new_row), np.flatnonzero(new_column)
        row_of = np.cumsum(new_row) - 1
        return cls(row_of, column_of, row_starts, by_column, column_starts, nearest, distances, heights, widths)
