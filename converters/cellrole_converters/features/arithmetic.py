"""Marks for numbers that are the sums of their neighbours. The rule of thumb and the models of 0.1.0 rely on them.

These judge single cells. The package `sums` weighs the evidence of whole rows and columns.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import ABOVE, BELOW, LEFT, RIGHT, Grid, run_starts
from cellrole_converters.sheet import Indices

Numbers: TypeAlias = NDArray[np.float64]

_SMALLEST, _LARGEST = 1e-30, 1e30  # numbers beyond these take no part
_MOST_DECIMALS = 12
_UNITS_OF_DECIMALS = np.power(10, -np.arange(_MOST_DECIMALS + 1), dtype=np.float64)
_NEARLY = 0.002  # of a total: it may always be off by so much
_ROUNDED_AT_MOST = 0.02  # of a total
_ROUNDING_SLACK = 1.01  # one unit of the last digit, and a little for floating point
_TELLING_SUM = 500  # a number matches by chance unless it is at least so many units of its last digit
_LEVELS = 3  # of totals over totals


class _Magnitudes(NamedTuple):
    values: Numbers  # without their signs; NaN for zero and where there is no number
    rounding: Numbers  # one unit of the last digit shown
    across: Indices  # the cells that have a value, in row-major order
    down: Indices  # and in column-major order


def _magnitudes(content: Content, grid: Grid) -> _Magnitudes:
    values = np.abs(content.values)
    counted = (content.forms == Form.NUMBER) & (values > _SMALLEST) & (values < _LARGEST)
    rounding = _UNITS_OF_DECIMALS.take(content["decimals"], mode="clip")
    down = grid.by_column[counted[grid.by_column]]
    return _Magnitudes(np.where(counted, values, np.nan), rounding, counted.nonzero()[0], down)


def sum_marks(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """Mark, for each side, the cells that add up a run of cells on that side, less any subtotals among them."""
    values, rounding, across, down = _magnitudes(content, grid)
    vertical = (values, rounding, grid.column_of, grid.row_of, grid.nearest[LEFT : RIGHT + 1])
    horizontal = (values, rounding, grid.row_of, grid.column_of, grid.nearest[ABOVE : BELOW + 1])
    return {
        "sum_of_above": _sums_along(down, *vertical),
        "sum_of_below": _sums_along(down[::-1], *vertical),
        "sum_of_left": _sums_along(across, *horizontal),
        "sum_of_right": _sums_along(across[::-1], *horizontal),
    }


def _sums_along(
    cells: Indices, values: Numbers, rounding: Numbers, rows: Indices, columns: Indices, beside: Indices
) -> NDArray[np.bool_]:
    """Mark those of the `cells` that add up a run before them in their row. Swap the axes to look along columns.

    Small numbers do so by chance, so the run must be the same for a cell `beside`, or the number must be long.
    """
    found, begins_at = np.zeros(len(values), bool), np.full(len(values) + 1, -1)
    if not len(cells):
        return found
    values, rounding, columns, beside = values[cells], rounding[cells], columns[cells], beside.take(cells, axis=1)
    slack = np.maximum(np.minimum(_ROUNDING_SLACK * rounding, _ROUNDED_AT_MOST * values), _NEARLY * values)
    long_slack = np.where(values > _TELLING_SUM * rounding, _ROUNDING_SLACK * rounding, -1)
    starts = run_starts(rows[cells])
    row_of, firsts = starts.cumsum() - 1, starts.nonzero()[0]
    # Scaled by row, so that a row of huge numbers costs the next one no precision.
    scale = np.maximum.reduceat(values, firsts)[row_of]
    values, firsts, addends = values / scale, firsts[row_of], np.ones(len(cells), bool)
    for _ in range(_LEVELS):
        begins, errors = _closest_runs(values, firsts, addends)
        errors *= scale
        begins_at[cells] = own = np.where(errors <= slack, columns[begins], -1)
        before, after = begins_at.take(beside) == own
        new = (own >= 0) & (before | after | (errors <= long_slack)) & addends
        if not new.any():
            break
        addends ^= new
    found[cells] = ~addends
    return found


def _closest_runs(values: Numbers, firsts: Indices, addends: NDArray[np.bool_]) -> tuple[Indices, Numbers]:
    """For each value, find the run that ends just before it and has the closest sum. No run begins before `firsts`.

    This gives where each run begins and how far its sum is off, which is infinite for fewer than two addends.
    """
    before = np.zeros(len(values))
    (values * addends)[:-1].cumsum(out=before[1:])
    counts: Indices = addends.cumsum() - addends
    wanted = before - values
    begins = np.maximum(((before[1:] + before[:-1]) / 2).searchsorted(wanted), firsts)
    return begins, np.where(counts - counts[begins] > 1, np.abs(before[begins] - wanted), np.inf)
