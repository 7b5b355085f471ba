"""What a corpus's labels tell under the default convention. Where the two differ, a cell has a choice of roles."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.truth import Truth
from cellrole_converters.features.grid import Grid
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.roles import (
    DATA,
    DEFAULT_ROLES,
    DERIVED,
    GROUP_HEADER,
    HEADER,
    NOTE,
    OTHER,
)


def _beside_data(truth: Truth, grid: Grid) -> NDArray[np.bool_]:
    is_value = (truth.roles == DATA) | (truth.roles == DERIVED)
    beside: NDArray[np.bool_] = np.logical_or.reduceat(is_value, grid.row_starts)[grid.row_of]
    return beside


def with_row_headers(truth: Truth) -> Truth:
    """Loosen labels that call row labels headers, mark no totals or groups, and call all loose cells notes."""
    grid, allowed = Grid.of(truth.sheet), truth.allowed.copy()
    is_header = truth.roles == HEADER
    row_labels = is_header & _beside_data(truth, grid)
    under_labels = (np.bincount(grid.column_of, row_labels) > 0)[grid.column_of]
    alone = is_header & ~row_labels & np.logical_and.reduceat(under_labels, grid.row_starts)[grid.row_of]
    allowed[row_labels, HEADER] = False
    allowed[np.ix_(row_labels | (truth.roles == DATA), [DATA, DERIVED])] = True
    allowed[np.ix_(alone, [DATA, GROUP_HEADER])] = True
    allowed[truth.roles == NOTE, OTHER] = True
    return replace(truth, allowed=allowed)


def with_few_totals(truth: Truth) -> Truth:
    """Loosen labels that leave some totals as data, and may call a label beside data a group header."""
    cells, allowed = MarkedCells.of(truth.sheet), truth.allowed.copy()
    of_row, of_column = cells.sums.rows["sum_strength"], cells.sums.columns["sum_strength"]
    adds_up = np.maximum(of_row[cells.grid.row_of], of_column[cells.grid.column_of]) >= LIKELY_BYTE
    allowed[(truth.roles == DATA) & adds_up, DERIVED] = True
    labels = (truth.roles == GROUP_HEADER) & _beside_data(truth, cells.grid)
    allowed[labels] = np.isin(np.arange(len(DEFAULT_ROLES)), (DATA, DERIVED))
    return replace(truth, allowed=allowed)
