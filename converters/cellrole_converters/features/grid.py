"""Where cells lie among each other, and functions on runs of equal values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS
from cellrole_converters.sheet import Coordinates, Indices, Sheet

SIDES = ("above", "below", "left", "right")
ABOVE, BELOW, LEFT, RIGHT = range(4)
_ENTRIES_AT_ONCE = 1_000_000
_ISLAND_STRIDE = 2 * MAX_ROWS  # between the keys of two islands, so that no cell reaches into the next


def run_starts(keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark each key that differs from the one before it."""
    starts = np.empty(len(keys), bool)
    starts[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts


def position_in_run(starts: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """Count the entries of its run that lie before each entry, and those that lie after it."""
    run_of = starts.cumsum() - 1
    before = np.arange(len(starts)) - starts.nonzero()[0][run_of]
    return before, np.bincount(run_of)[run_of] - before - 1


def run_totals(table: NDArray[Any], starts: Indices) -> NDArray[np.int32]:
    """Add up the runs that begin at `starts` in each row of a table, from (rows, entries) to (rows, runs)."""
    # NumPy first copies all that it is given to the wider type.
    step = max(_ENTRIES_AT_ONCE // table.shape[1], 1)
    totals = np.empty((len(table), len(starts)), np.int32)
    for row in range(0, len(table), step):
        np.add.reduceat(table[row : row + step], starts, axis=1, dtype=np.int32, out=totals[row : row + step])
    return totals


def occurrences(keys: NDArray[Any]) -> Indices:
    """Count the equal keys that come before each key."""
    order = keys.argsort(kind="stable")
    counts = np.empty_like(order)
    counts[order] = position_in_run(run_starts(keys[order]))[0]
    return counts


def ranks_of(positions: NDArray[Any]) -> tuple[Indices, Indices]:
    """Give the distinct positions in ascending order, and each entry's rank among them. None may be negative."""
    used = np.bincount(positions) > 0
    return used.nonzero()[0], (used.cumsum() - 1)[positions]


def cells_at(sheet: Sheet, rows: NDArray[Any], columns: NDArray[Any]) -> Indices:
    """Give the index of the cell at each row and column, or -1 where the sheet is empty."""
    if not len(sheet):
        return np.full(len(rows), -1)
    keys = sheet.rows.astype(np.int64) * MAX_COLUMNS + sheet.columns
    wanted = rows.astype(np.int64) * MAX_COLUMNS + columns
    found = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[found] == wanted, found, -1)


class Islands(NamedTuple):
    """Blocks of cells that blank rows or columns part from each other."""

    of_cell: Indices
    boxes: Indices  # (4, islands) of Box fields


def find_islands(extents: Indices) -> Islands:
    """Cut some cells apart at blank rows and columns, in turn. `extents` has their Box fields, as (4, cells)."""
    island_of = np.zeros(extents.shape[1], np.intp)
    is_first, count = np.ones(len(island_of), bool), 0
    for axis in (0, 1, 0, 1):
        starts, stops = island_of * _ISLAND_STRIDE + extents[axis::2]
        order = starts.argsort(kind="stable")
        is_first[1:] = starts[order[1:]] > np.maximum.accumulate(stops[order[:-1]])
        island_of[order] = is_first.cumsum() - 1
        if count == (count := int(is_first.sum())):
            break
    ordered, firsts = extents.take(order, axis=1), is_first.nonzero()[0]
    corners = np.minimum.reduceat(ordered[:2], firsts, axis=1), np.maximum.reduceat(ordered[2:], firsts, axis=1)
    return Islands(island_of, np.concatenate(corners))


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows, columns and neighbours of a sheet's cells. Empty rows and columns are not counted."""

    row_of: Indices  # each cell's position among the rows that are not empty
    column_of: Indices
    row_starts: Indices  # each such row's first cell
    by_column: Indices  # the cells in column-major order
    column_starts: Indices  # each such column's first position in `by_column`
    nearest: Indices  # (sides, cells): the next cell in the same column or row, or -1
    distances: Coordinates  # (sides, cells): 1 where that cell is adjacent, 0 where there is none
    heights: Indices  # of the cell's merge
    widths: Indices
    sheet: Sheet

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Work out where the cells of this sheet lie."""
        cells = np.arange(len(sheet))
        by_column = np.argsort(sheet.columns.astype(np.uint16), kind="stable")
        new_row, new_column = run_starts(sheet.rows), run_starts(sheet.columns[by_column])
        column_of = np.empty_like(cells)
        column_of[by_column] = new_column.cumsum() - 1
        nearest, distances = np.full((4, len(sheet)), -1), np.zeros((4, len(sheet)), np.int32)
        for side, order, new, coordinates in (
            (ABOVE, by_column, new_column, sheet.rows),
            (LEFT, cells, new_row, sheet.columns),
        ):
            pairs = (~new).nonzero()[0]
            before, after = order[pairs - 1], order[pairs]
            nearest[side, after], nearest[side + 1, before] = before, after
            distances[side, after] = distances[side + 1, before] = coordinates[after] - coordinates[before]
        heights, widths = np.ones((2, len(sheet)), np.intp)
        if len(sheet.merges):
            anchors = cells_at(sheet, sheet.merges[:, 0], sheet.merges[:, 1])
            top, left, bottom, right = sheet.merges[anchors >= 0].T
            heights[anchors[anchors >= 0]], widths[anchors[anchors >= 0]] = bottom - top, right - left
        row_starts, column_starts = new_row.nonzero()[0], new_column.nonzero()[0]
        row_of = new_row.cumsum() - 1
        return cls(row_of, column_of, row_starts, by_column, column_starts, nearest, distances, heights, widths, sheet)

    @cached_property
    def islands(self) -> Islands:
        """The sheet's islands. A merged cell covers all its rows and columns."""
        rows, columns = self.sheet.rows, self.sheet.columns
        return find_islands(np.array([rows, columns, rows + self.heights, columns + self.widths]))
