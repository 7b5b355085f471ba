"""Reads what formulas say of sums."""

import numpy as np

from cellrole_converters.features.sums.matrix import Mask
from cellrole_converters.sheet import Flag, Indices, Sheet

FORMULA_BITS = 30.0  # an aggregate formula counts as a sum of this strength


def spans(sheet: Sheet, *, transposed: bool) -> tuple[Indices, Indices, Indices]:
    """Find the references of formulas that draw on several cells of their own column, and on no other column.

    Each has the formula's cell, and the first row and the end of its range. Rows and columns swap if `transposed`.
    """
    cells, top, left, bottom, right = sheet.references.T.astype(np.intp)
    own = sheet.columns[cells]
    if transposed:
        own, top, left, bottom, right = sheet.rows[cells], left, top, right, bottom
    strays = np.bincount(cells, (left != own) | (right != own + 1))
    kept = ((strays == 0) & (np.bincount(cells, bottom - top) > 1))[cells]
    return cells[kept], top[kept], bottom[kept]


def are_aggregates(sheet: Sheet, cells: Indices) -> Mask:
    """Tell which of the cells hold a formula that adds up or averages other cells."""
    return np.asarray((sheet.flags[cells] & Flag.AGGREGATE) > 0)
