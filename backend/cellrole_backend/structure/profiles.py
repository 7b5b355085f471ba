"""What a model believes of each row, or each column, in and around many boxes at once. Either is called a line."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning import edges
from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.grid import run_starts
from cellrole_converters.ranges import MAX_ROWS
from cellrole_converters.sheet import Indices, Sheet

Boxes: TypeAlias = NDArray[np.intp]  # (boxes, 4) of Box fields

# What is believed of a cell. A table starts and ends across the lines, and has its sides along them.
BELIEFS = ("tabular", "header", "derived", "caption", "start", "end", "first", "last", "near_side", "far_side")
TABULAR, HEADER, DERIVED, CAPTION, START, END, FIRST, LAST, NEAR_SIDE, FAR_SIDE = range(len(BELIEFS))
_EDGES_OF_ROWS = [edges.TOP, edges.BOTTOM, edges.FIRST_DOWN, edges.LAST_DOWN, edges.LEFT, edges.RIGHT]
_EDGES_OF_COLUMNS = [edges.LEFT, edges.RIGHT, edges.FIRST_ACROSS, edges.LAST_ACROSS, edges.TOP, edges.BOTTOM]
_BOXES_AT_ONCE = 250
_REACH = 6  # the sheet's lines that are looked at beyond each end of a box
_FIRST_COLUMN = 2 * MAX_ROWS  # lines are numbered with the rows first, and the columns from here on


def in_batches(boxes: Boxes) -> list[Boxes]:
    """Cut the boxes into at least one batch. The profile of a sheet's thousands at once would take gigabytes."""
    return [boxes[start : start + _BOXES_AT_ONCE] for start in range(0, max(len(boxes), 1), _BOXES_AT_ONCE)]


class Profile(NamedTuple):
    """The lines that cross some boxes, or pass near them, each within its box's breadth. Empty ones are left out.

    All arrays have one entry for each such line. A box has two views, and the lines come view after view: the rows of
    each box, and then the columns of each.
    """

    view_of: Indices
    positions: Indices  # in the sheet
    counts: Indices  # of cells
    beliefs: NDArray[np.float64]  # (lines, BELIEFS): the means of those cells
    is_inside: NDArray[np.bool_]

    def ends(self) -> tuple[Indices, Indices]:
        """Give the first and the last line inside each view that holds a cell."""
        inside = self.is_inside.nonzero()[0]
        views = self.view_of[inside]
        return inside[run_starts(views)], inside[run_starts(views[::-1])[::-1]]


class Lines(NamedTuple):
    """A sheet's cells by row and then by column, with running sums. So any stretch of a line takes two lookups."""

    numbers: Indices  # of the lines that hold a cell, with enough empty ones to keep rows and columns out of reach
    keys: Indices
    sums: NDArray[np.float64]  # (twice the cells + 1, BELIEFS)

    @classmethod
    def of(cls, sheet: Sheet, of_roles: Scores, of_edges: Scores) -> Self:
        """Take each cell's first four BELIEFS, and the probabilities of its edges."""
        down = sheet.columns.argsort(kind="stable")
        lines = np.concatenate([sheet.rows, sheet.columns[down] + _FIRST_COLUMN], dtype=np.intp)
        sums, (n_cells, n_roles) = np.zeros((len(lines) + 1, len(BELIEFS))), of_roles.shape
        by_row, by_column = sums[1 : n_cells + 1], sums[n_cells + 1 :]
        by_row[:, :n_roles], by_row[:, n_roles:] = of_roles, of_edges[:, _EDGES_OF_ROWS]
        by_column[:, :n_roles], by_column[:, n_roles:] = of_roles[down], of_edges[down][:, _EDGES_OF_COLUMNS]
        numbers = np.sort(np.concatenate([lines[run_starts(lines)], MAX_ROWS + np.arange(_REACH)]))
        keys = lines * MAX_ROWS + np.concatenate([sheet.columns, sheet.rows[down]])
        return cls(numbers, keys, sums.cumsum(axis=0, out=sums))

    @property
    def n_tabular(self) -> float:
        """How many of the sheet's cells are expected to lie in tables."""
        return float(self.sums[len(self.keys) // 2, TABULAR])

    def profile(self, boxes: Boxes) -> Profile:
        """Give the lines of these boxes."""
        of_rows, of_columns = boxes.T[::2], boxes.T[1::2]
        starts, stops = np.concatenate([of_rows, of_columns + _FIRST_COLUMN], axis=1)
        breadths = np.concatenate([of_columns, of_rows], axis=1)
        firsts = np.maximum(self.numbers.searchsorted(starts) - _REACH, 0)
        sizes = np.minimum(self.numbers.searchsorted(stops) + _REACH, len(self.numbers)) - firsts
        view_of = np.arange(len(sizes)).repeat(sizes)
        lines = self.numbers[np.arange(len(view_of)) - (sizes.cumsum() - sizes - firsts)[view_of]]
        before, after = self.keys.searchsorted(lines * MAX_ROWS + breadths.take(view_of, axis=1))
        filled = (after > before).nonzero()[0]
        view_of, lines, before, after = view_of[filled], lines[filled], before[filled], after[filled]
        beliefs = (self.sums.take(after, axis=0) - self.sums.take(before, axis=0)) / (after - before)[:, None]
        is_inside = (starts[view_of] <= lines) & (lines < stops[view_of])
        return Profile(view_of, lines % _FIRST_COLUMN, after - before, beliefs, is_inside)
