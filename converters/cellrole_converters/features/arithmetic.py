"""Evidence that a number was computed from its neighbours, for sheets with no formulas too."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import ABOVE, BELOW, LEFT, RIGHT, Grid, place_in_run, run_starts
from cellrole_converters.sheet import Indices

Numbers: TypeAlias = NDArray[np.float64]

_NEARLY = 0.002
_LEVELS = 3  # of totals over totals


class _Magnitudes(NamedTuple):
    values: Numbers  # without their signs; NaN for zero and where there is no number
    rounding: Numbers  # one unit of the last digit shown
    across: Indices  # the cells that have a value, in row-major order
    down: Indices  # and in column-major order


def _magnitudes(content: Content, grid: Grid) -> _Magnitudes:
    values = np.abs(content.values)
    counted = (content.forms == Form.NUMBER) & (values > 1e-30) & (values < 1e30)
    rounding = np.power(10, -np.minimum(content["decimals"], 12).astype(np.int8), dtype=np.float64)
    down = grid.by_column[counted[grid.by_column]]
    return _Magnitudes(np.where(counted, values, np.nan), rounding, counted.nonzero()[0], down)


def sums(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """For each side, the cells that add up a run of cells on that side, less any subtotals among them."""
    values, rounding, across, down = _magnitudes(content, grid)
    vertical = (values, rounding, grid.column_of, grid.row_of, grid.nearest[[LEFT, RIGHT]])
    horizontal = (values, rounding, grid.row_of, grid.column_of, grid.nearest[[ABOVE, BELOW]])
    return {
        "sum_of_above": _sums_along(down, *vertical),
        "sum_of_below": _sums_along(down[::-1], *vertical),
        "sum_of_left": _sums_along(across, *horizontal),
        "sum_of_right": _sums_along(across[::-1], *horizontal),
    }


def other_results(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """Cells that follow from others in a less usual way."""
    magnitudes = _magnitudes(content, grid)
    return {
        "sum_of_alternate": _sums_of_alternate_columns(magnitudes, grid),
        "calculated": _calculated_from_left(magnitudes, grid),
        "mean_of_above": _means_of_above(magnitudes, grid),
    }


def _sums_of_alternate_columns(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    """As where each count is followed by its percentage."""
    lines = grid.row_of + grid.column_of % 2 * len(grid.row_starts)
    cells = magnitudes.across[np.argsort(lines[magnitudes.across], kind="stable")]
    along = (magnitudes.values, magnitudes.rounding, lines, grid.column_of, grid.nearest[[ABOVE, BELOW]])
    return _sums_along(cells, *along) | _sums_along(cells[::-1], *along)


def _calculated_from_left(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    """The difference, product, ratio or percentage of the two cells before."""
    values, rounding = magnitudes.values, magnitudes.rounding
    left, padded = np.append(grid.nearest[LEFT], -1), np.append(values, np.nan)
    first, second = padded[left[left[:-1]]], padded[left[:-1]]
    ratio = first / second
    results = (np.abs(first - second), first * second, ratio, 1 / ratio, 100 * ratio, 100 / ratio)
    matches = np.any([np.abs(result - values) <= rounding + 0.001 * values for result in results], axis=0)
    return np.asarray(matches & (values > 20 * rounding) & (first != 1) & (second != 1))


def _means_of_above(magnitudes: _Magnitudes, grid: Grid) -> NDArray[np.bool_]:
    found, cells = np.zeros(len(magnitudes.values), bool), magnitudes.down
    values, rounding = magnitudes.values[cells], magnitudes.rounding[cells]
    counts, _ = place_in_run(run_starts(grid.column_of[cells]))
    before = values.cumsum() - values
    means = (before - before[np.arange(len(cells)) - counts]) / np.maximum(counts, 1)
    telling = (counts > 2) & (values > 50 * rounding) & (values != np.roll(values, 1))
    found[cells] = telling & (np.abs(means - values) <= rounding)
    return found


def _sums_along(
    cells: Indices, values: Numbers, rounding: Numbers, lines: Indices, places: Indices, beside: Indices
) -> NDArray[np.bool_]:
    """Which of the `cells` add up a run that comes before them in their line.

    Small numbers do so by chance, so the run must be the same for a cell `beside`, or the number must be long.
    """
    found, begins_at = np.zeros(len(values), bool), np.full(len(values) + 1, -1)
    if not len(cells):
        return found
    values, rounding, places, beside = values[cells], rounding[cells], places[cells], beside.take(cells, axis=1)
    slack = np.maximum(np.minimum(1.01 * rounding, 0.02 * values), _NEARLY * values)
    long_slack = np.where(values > 500 * rounding, 1.01 * rounding, -1)
    starts = run_starts(lines[cells])
    line_of, firsts = starts.cumsum() - 1, starts.nonzero()[0]
    # Scaled by line, so that a line of huge numbers costs the next one no precision.
    scale = np.maximum.reduceat(values, firsts)[line_of]
    values, firsts, addends = values / scale, firsts[line_of], np.ones(len(cells), bool)
    for _ in range(_LEVELS):
        begins, errors = _closest_runs(values, firsts, addends)
        errors *= scale
        begins_at[cells] = own = np.where(errors <= slack, places[begins], -1)
        before, after = begins_at[beside] == own
        new = (own >= 0) & (before | after | (errors <= long_slack)) & addends
        if not new.any():
            break
        addends ^= new
    found[cells] = ~addends
    return found


def _closest_runs(values: Numbers, firsts: Indices, addends: NDArray[np.bool_]) -> tuple[Indices, Numbers]:
    """For each value, where the run begins, not before `firsts`, that ends just before it and has the closest sum.

    Also by how much that sum is off, which is infinite for a run of fewer than two addends.
    """
    before = np.zeros(len(values))
    (values * addends)[:-1].cumsum(out=before[1:])
    counts: Indices = addends.cumsum() - addends
    wanted = before - values
    begins = np.maximum(((before[1:] + before[:-1]) / 2).searchsorted(wanted), firsts)
    return begins, np.where(counts - counts[begins] > 1, np.abs(before[begins] - wanted), np.inf)
