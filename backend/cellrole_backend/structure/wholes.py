"""Whether a record's figures could be those of a whole, of which some other records are the parts."""

import numpy as np

from cellrole_backend.structure.grid import Grid
from cellrole_converters.features.bands import part_of
from cellrole_converters.features.content import Content
from cellrole_converters.structure import NO_CELL

_FEWEST_PARTS = 5  # fewer figures in a column say too little about where their average lies
_CENTRAL_QUANTILES = (0.1, 0.9)  # an average lies between these quantiles of its parts
_LEAST_SHARE_OF_SUM = 0.95  # rounding may leave a total a little below the sum of its parts
_MOST_UNFITTING_COLUMNS = 0.4  # as a share; a whole may have a code, a rank or a rate of change that fits neither way


def fits_as_whole(grid: Grid, row: int, parts: list[int]) -> bool | None:
    """Tell whether the row is large enough to be the parts' total, or central enough to be their average.

    Each column is judged on its own, since a table may have both counts and rates. Rows are positions in the grid.
    The answer is None if there are too few figures to tell.
    """
    cells = grid.cells[[row, *parts]]
    present = np.sort(cells[cells != NO_CELL])
    content = Content.of(part_of(grid.sheet, present))
    # A figure in brackets may be a standard error, which is smaller for a whole than for any of its parts.
    values = np.where(content["bracketed"] > 0, np.nan, content.values)
    figures = np.where(cells == NO_CELL, np.nan, values[present.searchsorted(cells)])
    is_figure = np.isfinite(figures)
    is_compared = is_figure[0] & (is_figure[1:].sum(axis=0) >= _FEWEST_PARTS)
    if not is_compared.any():
        return None
    own, others = figures[0, is_compared], figures[1:, is_compared]
    low, high = np.nanquantile(others, _CENTRAL_QUANTILES, axis=0)
    is_average = (low <= own) & (own <= high)
    is_total = np.abs(own) >= _LEAST_SHARE_OF_SUM * np.abs(np.nansum(others, axis=0))
    return bool(np.mean(~is_average & ~is_total) <= _MOST_UNFITTING_COLUMNS)
