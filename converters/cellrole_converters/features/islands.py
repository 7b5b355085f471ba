"""An island is a block of cells that blank rows or columns part from all others.

A whole row mixes the tables that stand side by side, so these features describe rows and columns within an island.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import run_starts, run_totals
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import Features, amount, balance, share
from cellrole_converters.sheet import Indices

_OF_ROWS = (
    *("wordy", "numeric", "date", "bold", "filled", "formula", "aggregate_down", "total_word", "field_name", "long"),
    *("family_as_above", "family_as_below", "face_as_above", "face_as_below", "shape_as_above", "shape_as_below"),
    "repeated_in_column",
)
_OF_COLUMNS = ("wordy", "numeric", "formula", "aggregate", "long", "repeated_in_column")
_OF_ISLANDS = ("wordy", "formula", "long", "family_as_above", "top")
_OF_TOP_ROWS = ("row_wordy", "row_field_name", "row_face_as_below", "row_family_as_below", "row_fullness")


def island_features(cells: MarkedCells, chosen: Indices) -> Features:
    """Describe each chosen cell's island, its place in it, and its row and its column within it."""
    sheet, grid = cells.sheet, cells.grid
    island_of, sizes = grid.islands.of_cell[chosen], np.bincount(grid.islands.of_cell)
    top, left, bottom, right = grid.islands.boxes.take(island_of, axis=1)
    rows, columns = sheet.rows[chosen], sheet.columns[chosen]
    counts = {"height": bottom - top, "width": right - left, "from_top": rows - top, "from_left": columns - left}
    counts |= {"from_bottom": bottom - rows - 1, "from_right": right - columns - 1}
    features: Features = dict(zip(counts, amount(np.array([*counts.values()])), strict=True))
    features["density"] = share(sizes[island_of] / counts["height"] / counts["width"])
    features["size"] = share(np.sqrt(sizes[island_of] / sizes.max()))
    for name in _OF_ISLANDS:
        features[name] = share(np.bincount(grid.islands.of_cell, cells.marks[name]) / sizes)[island_of]
    features |= _of_rows(cells, chosen) | _of_columns(cells, chosen)
    return {f"island_{name}": values for name, values in features.items()}


def _of_rows(cells: MarkedCells, chosen: Indices) -> Features:
    grid = cells.grid
    is_start = run_starts(grid.row_of) | run_starts(grid.islands.of_cell)
    starts, run_of = is_start.nonzero()[0], is_start.cumsum() - 1
    counts, (_, lefts, _, rights) = np.bincount(run_of), grid.islands.boxes
    shares = share(run_totals(cells.stack(_OF_ROWS), starts) / counts)
    features: Features = {f"row_{name}": values for name, values in zip(_OF_ROWS, shares, strict=True)}
    features["row_fullness"] = share(
        np.add.reduceat(grid.widths, starts) / (rights - lefts)[grid.islands.of_cell[starts]]
    )
    features["row_cells"] = amount(counts)
    top_run = np.unique(grid.islands.of_cell[starts], return_index=True)[1][grid.islands.of_cell[chosen]]
    own_run = run_of[chosen]
    return {name: values[own_run] for name, values in features.items()} | {
        f"top_{name}": features[name][top_run] for name in _OF_TOP_ROWS
    }


def _of_columns(cells: MarkedCells, chosen: Indices) -> Features:
    grid, order, lengths = cells.grid, cells.grid.by_column, cells.content["length"]
    is_start = run_starts(grid.column_of[order]) | run_starts(grid.islands.of_cell[order])
    run_of = np.empty_like(order)
    run_of[order] = is_start.cumsum() - 1
    counts, own_run = np.bincount(run_of), run_of[chosen]
    totals = run_totals(cells.stack(_OF_COLUMNS).take(order, axis=1), is_start.nonzero()[0])
    features: Features = dict(zip(_OF_COLUMNS, share(totals / counts).take(own_run, axis=1), strict=True))
    tops, _, bottoms, _ = grid.islands.boxes
    others = np.maximum(counts[own_run] - 1, 1)
    features["fullness"] = share(counts[own_run] / (bottoms - tops)[grid.islands.of_cell[chosen]])
    features["length"] = balance(lengths[chosen], (np.bincount(run_of, lengths)[own_run] - lengths[chosen]) / others)
    cases = cells.marks["upper"] + 2 * cells.content["title_case"] + 4 * (cells.content["digits"] > 0)
    for name, values in (("family", cells.families), ("style", cells.sheet.style_ids), ("case", cases)):
        features[f"same_{name}"] = share((_count_alike(run_of, values, chosen) - 1) / others)
    return {f"column_{name}": values for name, values in features.items()}


def _count_alike(run_of: Indices, values: NDArray[Any], chosen: Indices) -> Indices:
    """Count the cells of each chosen cell's run that have its value."""
    keys = run_of * (int(values.max()) + 1) + values
    ordered = np.sort(keys)
    return np.asarray(ordered.searchsorted(keys[chosen], "right") - ordered.searchsorted(keys[chosen]))
