"""Evidence that a number was computed from its neighbours, for sheets with no formulas too."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import ABOVE, LEFT, Grid, run_starts
from cellrole_converters.sheet import Indices


def _spans(values: NDArray[np.float64], slack: NDArray[np.float64], lines: Indices) -> tuple[Indices, Indices]:
    """The values that equal the sum of two or more just before them in their line, and where that sum begins."""
    starts = run_starts(lines)
    line_of, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    # Scaled by line, so that a line of huge numbers costs the next one no precision.
    scale = np.maximum.reduceat(values, firsts)[line_of]
    parts = values / scale
    before = np.cumsum(parts) - parts
    wanted, slack = before - parts, slack / scale + 1e-10
    begins = np.maximum(before.searchsorted(wanted - slack), firsts[line_of])
    begins = np.minimum(begins, len(values) - 1)
    sums = np.flatnonzero((np.abs(before[begins] - wanted) <= slack) & (begins < np.arange(len(values)) - 1))
    return sums, begins[sums]


def sums(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """For each side, the cells that add up a run of cells on that side.

    Small numbers do so by chance, so the run must be the same for a neighbour, or the number must be long.
    """
    values = np.abs(content.values)
    counted = (content.forms == Form.NUMBER) & (values > 1e-30) & (values < 1e30)
    rounding = 10.0 ** -np.minimum(content["decimals"], 12).astype(np.int8)
    slack = np.minimum(1.01 * rounding, 0.004 * values)
    down, across = grid.by_column[counted[grid.by_column]], np.flatnonzero(counted)
    found = {}
    for name, cells, lines, places, side in (
        ("sum_of_above", down, grid.column_of, grid.row_of, LEFT),
        ("sum_of_below", down[::-1], grid.column_of, grid.row_of, LEFT),
        ("sum_of_left", across, grid.row_of, grid.column_of, ABOVE),
        ("sum_of_right", across[::-1], grid.row_of, grid.column_of, ABOVE),
    ):
        begins_at = np.full(len(values) + 1, -1)
        if len(cells):
            totals, begins = _spans(values[cells], slack[cells], lines[cells])
            begins_at[cells[totals]] = places[cells[begins]]
        own = begins_at[:-1]
        seconded = (begins_at[grid.nearest[side]] == own) | (begins_at[grid.nearest[side + 1]] == own)
        found[name] = (own >= 0) & (seconded | (values > 500 * rounding))
    return found
