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

ROWS, COLUMNS = 0, 1
# What is believed of a cell. A table starts and ends across the lines, and has its sides along them.
BELIEFS = ("tabular", "header", "derived", "caption", "start", "end", "first", "last", "near_side", "far_side")
TABULAR, HEADER, DERIVED, CAPTION, START, END, FIRST, LAST, NEAR_SIDE, FAR_SIDE = range(len(BELIEFS))
_EDGES = {
    ROWS: [edges.TOP, edges.BOTTOM, edges.FIRST_DOWN, edges.LAST_DOWN, edges.LEFT, edges.RIGHT],
    COLUMNS: [edges.LEFT, edges.RIGHT, edges.FIRST_ACROSS, edges.LAST_ACROSS, edges.TOP, edges.BOTTOM],
}
_BOXES_AT_ONCE = 500
_REACH = 6  # the sheet's lines that are looked at beyond each end of a box


def in_batches(boxes: Boxes) -> list[Boxes]:
    """Cut the boxes into at least one batch. The profile of a sheet's thousands at once would take gigabytes."""
    return np.split(boxes, range(_BOXES_AT_ONCE, len(boxes), _BOXES_AT_ONCE))


class Profile(NamedTuple):
    """The lines that cross some boxes, or pass near them, each within its box's breadth. Empty ones are left out.

    All arrays have one entry for each such line, box after box.
    """

    box_of: Indices
    positions: Indices  # in the sheet
    counts: Indices  # of cells
    beliefs: NDArray[np.float64]  # (lines, BELIEFS): the means of those cells
    is_inside: NDArray[np.bool_]

    def ends(self) -> tuple[Indices, Indices]:
        """Give the first and the last line inside each box that holds a cell."""
        inside = self.is_inside.nonzero()[0]
        is_first = run_starts(self.box_of[inside])
        return inside[is_first], inside[np.roll(is_first, -1)]


class Lines(NamedTuple):
    """A sheet's cells, sorted by row or by column, with running sums. So any stretch of a line takes two lookups."""

    axis: int
    positions: Indices  # of the lines that hold a cell
    keys: Indices
    sums: NDArray[np.float64]  # (cells + 1, BELIEFS)

    @classmethod
    def of(cls, sheet: Sheet, of_roles: Scores, of_edges: Scores, axis: int) -> Self:
        """Take each cell's first four BELIEFS, and the probabilities of its edges."""
        lines, across = (sheet.rows, sheet.columns)[:: -1 if axis else 1]
        keys = lines.astype(np.intp) * MAX_ROWS + across
        order = keys.argsort(kind="stable")
        sums = np.zeros((len(sheet) + 1, len(BELIEFS)))
        np.cumsum(np.hstack([of_roles, of_edges[:, _EDGES[axis]]])[order], axis=0, dtype=float, out=sums[1:])
        return cls(axis, np.unique(lines).astype(np.intp), keys[order], sums)

    def profile(self, boxes: Boxes) -> Profile:
        """Give the lines of these boxes."""
        (starts, stops), breadths = boxes.T[self.axis :: 2], boxes.T[1 - self.axis :: 2]
        firsts = np.maximum(self.positions.searchsorted(starts) - _REACH, 0)
        sizes = np.minimum(self.positions.searchsorted(stops) + _REACH, len(self.positions)) - firsts
        box_of = np.arange(len(boxes)).repeat(sizes)
        positions = self.positions[np.arange(len(box_of)) - (sizes.cumsum() - sizes - firsts)[box_of]]
        before, after = self.keys.searchsorted(positions * MAX_ROWS + breadths[:, box_of])
        is_filled = after > before
        box_of, positions, before, after = (each[is_filled] for each in (box_of, positions, before, after))
        beliefs = (self.sums.take(after, axis=0) - self.sums.take(before, axis=0)) / (after - before)[:, None]
        is_inside = (starts[box_of] <= positions) & (positions < stops[box_of])
        return Profile(box_of, positions, after - before, beliefs, is_inside)
