"""Says where a cell lies in its table, which is what the sheet network and the edge scorer learn about boxes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_ROWS, Box
from cellrole_converters.sheet import Indices, Sheet

NO_TABLE = -1
# The first four say that a cell lies on that side of its table's box, and the others that no cell of the table lies
# further that way in its own column or row.
EDGE_NAMES = ("top", "bottom", "left", "right", "first_down", "last_down", "first_across", "last_across")
TOP, BOTTOM, LEFT, RIGHT, FIRST_DOWN, LAST_DOWN, FIRST_ACROSS, LAST_ACROSS = range(len(EDGE_NAMES))


def tables_of_cells(sheet: Sheet, boxes: Iterable[Box]) -> Indices:
    """Give each cell the position of the last box that holds it, or NO_TABLE."""
    table_of = np.full(len(sheet), NO_TABLE)
    for position, box in enumerate(boxes):
        table_of[sheet.cells_in(box)] = position
    return table_of


def true_edges(sheet: Sheet, table_of: Indices) -> NDArray[np.bool_]:
    """Give the edges of every cell, as (cells, EDGE_NAMES). They mean nothing for a cell that is in no table."""
    rows, columns = sheet.rows, sheet.columns
    in_column, in_row = table_of * MAX_ROWS + columns, table_of * MAX_ROWS + rows
    edges = []
    for groups, positions in ((table_of, rows), (table_of, columns), (in_column, rows), (in_row, columns)):
        distinct, group_of = np.unique(groups, return_inverse=True)
        for extreme, start in ((np.minimum, MAX_ROWS), (np.maximum, 0)):
            ends = np.full(len(distinct), start, positions.dtype)
            extreme.at(ends, group_of, positions)
            edges.append(positions == ends[group_of])
    return np.column_stack(edges)
