"""Finds the cells that formulas refer to."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import Grid
from cellrole_converters.ranges import MAX_ROWS
from cellrole_converters.sheet import Sheet

_COLUMN_STRIDE = 2 * MAX_ROWS  # between the keys of two columns, so that no range reaches into the next
_MAX_STRIPS = 2_000_000  # beyond these, each range is cut short at its right


def referred_to(sheet: Sheet, grid: Grid, formulas: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark each cell that lies in a range to which one of the cells marked in `formulas` refers."""
    referred = np.zeros(len(sheet), bool)
    boxes = sheet.references[formulas[sheet.references[:, 0]], 1:].astype(np.int64)
    if not len(boxes):
        return referred
    # Cut each range into strips of one column: in column-major order, a strip is a slice of the cells.
    columns = sheet.columns[grid.by_column[grid.column_starts]]
    first = columns.searchsorted(boxes[:, 1])
    widths = np.clip(columns.searchsorted(boxes[:, 3]) - first, 0, max(_MAX_STRIPS // len(boxes), 1))
    box_of = np.repeat(np.arange(len(boxes)), widths)
    strip_columns = np.arange(len(box_of)) - (widths.cumsum() - widths - first)[box_of]
    strips = strip_columns * _COLUMN_STRIDE
    keys = (grid.column_of * _COLUMN_STRIDE + sheet.rows)[grid.by_column]
    opened, closed = (
        np.bincount(keys.searchsorted(strips + boxes[box_of, edge]), minlength=len(sheet) + 1) for edge in (0, 2)
    )
    referred[grid.by_column] = np.cumsum(opened - closed)[:-1] > 0
    return referred
