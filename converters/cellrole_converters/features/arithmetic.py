"""Marks for numbers that were computed from their neighbours, which work for sheets with no formulas too.

These judge single cells. The package `sums` weighs the evidence of whole rows and columns.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import ABOVE, BELOW, LEFT, RIGHT, Grid, position_in_run, run_starts
from cellrole_converters.sheet import Indices

Numbers: TypeAlias = NDArray[np.float64]

_SMALLEST, _LARGEST = 1e-30, 1e30  # numbers beyond these take no part
_MOST_DECIMALS = 12
_UNITS_OF_DECIMALS = np.power(10, -np.arange(_MOST_DECIMALS + 1), dtype=np.float64)
_NEARLY = 0.002  # of a total: it may always be off by so much
_ROUNDED_AT_MOST = 0.02  # of a total
_RESULT_TOLERANCE = 0.001  # of a product or a ratio
_ROUNDING_SLACK = 1.01  # one unit of the last digit, and a little for floating point
# A number matches by chance unless it is at least so many units of its last digit.
_TELLING_RESULT, _TELLING_MEAN, _TELLING_SUM = 20, 50, 500
_FEWEST_AVERAGED = 3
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


def other_results(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """Mark the cells that follow from others in a less usual way than by a plain sum."""
    magnitudes = _magnitudes(content, grid)
    return {
        "sum_of_alternate": _sums_of_alternate_columns(magnitudes, grid),
        "calculated": _calculated_from_left(magnitudes, grid),
        "mean_of_above": _means_of_above(magnitudes, grid),
    }


def _sums_of_alternate_columns(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    """Mark sums of every second column, as where each count is followed by its percentage."""
    # The odd columns of each row count as a row of their own.
    rows = grid.row_of + grid.column_of % 2 * len(grid.row_starts)
    cells = magnitudes.across[np.argsort(rows[magnitudes.across], kind="stable")]
    along = (magnitudes.values, magnitudes.rounding, rows, grid.column_of, grid.nearest[ABOVE : BELOW + 1])
    return _sums_along(cells, *along) | _sums_along(cells[::-1], *along)


def _calculated_from_left(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    """Mark each difference, product, ratio or percentage of the two cells to its left."""
    values, rounding = magnitudes.values, magnitudes.rounding
    left, padded = np.append(grid.nearest[LEFT], -1), np.append(values, np.nan)
    first, second = padded[left[left[:-1]]], padded[left[:-1]]
    ratio = first / second
    results = (np.abs(first - second), first * second, ratio, 1 / ratio, 100 * ratio, 100 / ratio)
    allowed, matches = rounding + _RESULT_TOLERANCE * values, np.zeros(len(values), bool)
    for result in results:
        matches |= np.abs(result - values) <= allowed
    return np.asarray(matches & (values > _TELLING_RESULT * rounding) & (first != 1) & (second != 1))


def _means_of_above(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    found, cells = np.zeros(len(magnitudes.values), bool), magnitudes.down
    values, rounding = magnitudes.values[cells], magnitudes.rounding[cells]
    counts, _ = position_in_run(run_starts(grid.column_of[cells]))
    before = values.cumsum() - values
    means = (before - before[np.arange(len(cells)) - counts]) / np.maximum(counts, 1)
    telling = (counts >= _FEWEST_AVERAGED) & (values > _TELLING_MEAN * rounding) & run_starts(values)
    found[cells] = telling & (np.abs(means - values) <= rounding)
    return found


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
