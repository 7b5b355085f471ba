"""Features for figures that equal their parts, judged together with all the figures under the same name.

A small number is often the sum of its neighbours by chance, and a total may have a single part or be zero. One cell
therefore proves little, but a whole column of them does. The same holds for the figures after a row's label.
"""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import LEFT, run_starts, run_totals
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import Features, amount, share
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.sheet import Indices

_LARGEST = 1e30  # larger numbers are clipped, so that no sum overflows
_TOLERANCE = 0.001  # as a share of the total
_TINY = 1e-30  # keeps a divisor from being 0


def part_features(cells: MarkedCells, chosen: Indices) -> Features:
    """Tell how many of the figures under a cell's name, and after its label, are the sums of those beside them."""
    grid, wordy = cells.grid, cells.marks["wordy"]
    magnitudes = np.minimum(np.abs(np.nan_to_num(cells.content.values)), _LARGEST)
    across, down = np.arange(len(wordy)), grid.by_column
    begins_across = wordy | run_starts(grid.row_of)
    begins_down = wordy[down] | run_starts(grid.column_of[down])
    copies_left = (magnitudes == magnitudes[grid.nearest[LEFT]]) & (grid.nearest[LEFT] >= 0)
    is_proven = {name: cells.sums.cells[f"sum_strength_{name}"] >= LIKELY_BYTE for name in ("across", "down")}
    aggregate, aggregate_down = cells.marks["aggregate"], cells.marks["aggregate_down"]
    of_columns = [*_sums(magnitudes, across, begins_across), is_proven["across"], aggregate & ~aggregate_down]
    of_rows = [*_sums(magnitudes, down, begins_down), is_proven["down"], aggregate_down]
    begins_across |= run_starts(grid.islands.of_cell)

    features: Features = {"zero": (cells.content.values == 0)[chosen]}
    for name, marks, order, begins in (
        ("under_name", [*of_columns, copies_left], down, begins_down),
        ("after_label", of_rows, across, begins_across),
    ):
        run_of = np.empty_like(order)
        run_of[order] = begins.cumsum() - 1
        counted = np.array([np.ones(len(order), bool), *marks]) & (magnitudes > 0)
        totals = run_totals(counted.take(order, axis=1), begins.nonzero()[0]).take(run_of[chosen], axis=1)
        shares = share(totals[1:] / np.maximum(totals[0], 1))
        aspects = ("add_before", "add_after", "proven", "aggregate", "copies")
        features |= {f"{name}_{aspect}": values for aspect, values in zip(aspects, shares, strict=False)}
        features[f"{name}_figures"] = amount(totals[0])
        first = order[begins][run_of[chosen]]
        features[f"{name}_is_bare_total"] = cells.marks["total_word"][first] & (cells.content["tokens"][first] == 1)
    return features


def _sums(magnitudes: NDArray[np.float64], order: Indices, begins: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the figures that add up some of those just before them in their run, and those just after, as (2, cells).

    `begins` marks where a run begins among the cells in this `order`.
    """
    values, starts, run_of = magnitudes[order], begins.nonzero()[0], begins.cumsum() - 1
    # Scaled by run, so that a run of huge numbers costs the next one no precision.
    values = values / (np.maximum.reduceat(values, starts)[run_of] + _TINY)
    running = np.append(0, values.cumsum())
    first, end, slack = starts[run_of], np.append(starts[1:], len(values))[run_of], _TOLERANCE * values
    before, after = running[:-1] - values, running[1:] + values
    earliest = np.maximum(running.searchsorted(before - slack), first)
    latest = np.minimum(running.searchsorted(after + slack, "right") - 1, end)
    found = np.empty((2, len(values)), bool)
    found[:, order] = running[earliest] <= before + slack, running[latest] >= after - slack
    return found
