"""Evidence that a number was computed from its neighbours, for sheets with no formulas too."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import ABOVE, LEFT, Grid, run_starts
from cellrole_converters.sheet import Indices

_NEARLY = 0.002


def _spans(values: NDArray[np.float64], lines: Indices) -> tuple[Indices, NDArray[np.float64]]:
    """For each value, where in its line the run begins that ends just before it and adds up to the closest sum.

    Also by how much that sum is off, which is infinite for a run of fewer than two.
    """
    starts = run_starts(lines)
    line_of, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    # Scaled by line, so that a line of huge numbers costs the next one no precision.
    scale = np.maximum.reduceat(values, firsts)[line_of]
    parts = values / scale
    before = np.cumsum(parts) - parts
    wanted = before - parts
    begins = np.maximum(((before[1:] + before[:-1]) / 2).searchsorted(wanted), firsts[line_of])
    return begins, np.where(begins < np.arange(len(values)) - 1, np.abs(before[begins] - wanted) * scale, np.inf)


def sums(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """For each side, the cells that add up a run of cells on that side.

    Small numbers do so by chance, so the run must be the same for a neighbour, or the number must be long.
    """
    values = np.abs(content.values)
    counted = (content.forms == Form.NUMBER) & (values > 1e-30) & (values < 1e30)
    rounding = 10.0 ** -np.minimum(content["decimals"], 12).astype(np.int8)
    slack = np.maximum(np.minimum(1.01 * rounding, 0.02 * values), _NEARLY * values)
    down, across = grid.by_column[counted[grid.by_column]], np.flatnonzero(counted)
    found = {}
    for name, cells, lines, places, side in (
        ("sum_of_above", down, grid.column_of, grid.row_of, LEFT),
        ("sum_of_below", down[::-1], grid.column_of, grid.row_of, LEFT),
        ("sum_of_left", across, grid.row_of, grid.column_of, ABOVE),
        ("sum_of_right", across[::-1], grid.row_of, grid.column_of, ABOVE),
    ):
        begins_at, errors = np.full(len(values) + 1, -1), np.zeros(len(values))
        if len(cells):
            begins, errors[cells] = _spans(values[cells], lines[cells])
            begins_at[cells] = np.where(errors[cells] <= slack[cells], places[cells[begins]], -1)
        own = begins_at[:-1]
        seconded = (begins_at[grid.nearest[side]] == own) | (begins_at[grid.nearest[side + 1]] == own)
        found[name] = (own >= 0) & (seconded | ((values > 500 * rounding) & (errors <= 1.01 * rounding)))
    return found
