"""What the sizes of its figures say of whether a record is a whole, of which other records are the parts."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_converters.features.content import Content
from cellrole_converters.structure import NO_CELL

_FEWEST_PARTS = 5  # fewer figures in a column say too little about where their average lies
_CENTRAL_QUANTILES = (0.1, 0.9)  # an average lies between these quantiles of its parts
_LEAST_SHARE_OF_SUM = 0.95  # rounding may leave a total a little below the sum of its parts
_DWARFING_FACTOR = 10
_MOST_UNFITTING_COLUMNS = 0.4  # as a share; a whole may have a code, a rank or a rate of change that fits neither way


def fits_as_whole(grid: TableGrid, row: int, parts: list[int]) -> bool | None:
    """Tell whether the row is large enough to be the parts' total, or central enough to be their average.

    Each column is judged on its own, since a table may have both counts and rates. Rows are positions in the grid.
    The answer is None if there are too few figures to tell.
    """
    figures, is_bracketed = figures_of(grid, [row, *parts])
    # A figure in brackets may be a standard error, which is smaller for a whole than for any of its parts.
    figures[is_bracketed] = np.nan
    is_figure = np.isfinite(figures)
    is_compared = is_figure[0] & (is_figure[1:].sum(axis=0) >= _FEWEST_PARTS)
    if not is_compared.any():
        return None
    own, others = figures[0, is_compared], figures[1:, is_compared]
    low, high = np.nanquantile(others, _CENTRAL_QUANTILES, axis=0)
    is_average = (low <= own) & (own <= high)
    is_total = np.abs(own) >= _LEAST_SHARE_OF_SUM * np.abs(np.nansum(others, axis=0))
    return bool(np.mean(~is_average & ~is_total) <= _MOST_UNFITTING_COLUMNS)


def dwarfs_others(grid: TableGrid, rows: list[int], others: list[int]) -> bool:
    """Tell whether one of the rows has a figure far larger than any that the others have in its column."""
    sizes = np.nan_to_num(np.abs(figures_of(grid, [*rows, *others])[0]))
    largest, largest_of_others = sizes[: len(rows)].max(axis=0), sizes[len(rows) :].max(axis=0)
    return bool((largest > _DWARFING_FACTOR * largest_of_others).any())


def figures_of(grid: TableGrid, rows: list[int], columns: list[int] | None = None) -> tuple[NDArray[np.float64], Mask]:
    """Give the rows' numbers, with NaN for other cells, and which are in brackets. Both are (n_rows, n_columns)."""
    cells = grid.cells[rows] if columns is None else grid.cells[np.ix_(rows, columns)]
    present = np.sort(cells[cells != NO_CELL])
    content, positions = Content.of(grid.sheet.only(present)), present.searchsorted(cells)
    return np.where(cells == NO_CELL, np.nan, content.values[positions]), content["bracketed"][positions] > 0
