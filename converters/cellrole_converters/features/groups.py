"""Cells that are alike and lie in like surroundings form a group, which is classified once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import occurrences, position_in_run, run_starts
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import HALF, HASH_MULTIPLIER, Features, shifted
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.sheet import Indices

_FIRST_ROWS, _LAST_ROWS = 8, 3  # each of these has groups of its own
_MOST_DISTINCT_ROWS = 300
_FEW_ROWS = 300  # in a longer sheet, even rows of one or two cells share groups
_ONE = np.uint64(1)
_THIRD = 86  # of a share, which runs to 255
_WEAK_BITS = np.uint64(20)  # the low bits of a hash, which are poorly mixed
_ROW_FACTS = (
    "first_column",
    "lead_total",
    "lead_statistic",
    "lead_colon",
    "lead_bold",
    "lead_wordy",
    "lead_indent",
    "repeated",
)
_ROW_SHARES = ("local_fullness", "numeric", "any_sum", "bold", "usual_family", "year", "heading_word", "field_name")


def _hashed(*parts: NDArray[Any]) -> NDArray[np.uint64]:
    """Combine arrays of equal length into one key for each entry."""
    keys = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        keys ^= part.astype(np.uint64)
        keys *= HASH_MULTIPLIER
        keys += _ONE
    return keys


def _row_keys(cells: MarkedCells, rows: Features) -> NDArray[np.uint64]:
    """Give equal keys to rows that are alike, and whose neighbours above and below are alike too."""
    keys = _hashed(
        *(rows[name] for name in _ROW_FACTS),
        *(rows[name] // _THIRD for name in _ROW_SHARES),
        *(rows[name] > 0 for name in ("gap_above", "gap_below", "total_word")),
        rows["sum_strength"] >= LIKELY_BYTE,
        cells.faces[cells.grid.row_starts],
    )
    positions = np.arange(len(keys))
    alone = (positions < _FIRST_ROWS) | (positions >= len(keys) - _LAST_ROWS)
    if len(keys) <= _FEW_ROWS:
        alone |= ~rows["is_wide"]
    return _hashed(keys, shifted(keys, -1), shifted(keys, 1), alone * (positions + 1))


def _column_keys(cells: MarkedCells, columns: Features) -> Indices:
    """Give one key to a run of like columns of numbers, except for a few columns at its ends."""
    names = ("numeric", "fullness", "aggregate", "sum_of_left", "sum_of_right", "zero_padded", "counts_down", "hundred")
    facts = columns["headed_total"], columns["headed_key"], columns["sum_strength"] >= LIKELY_BYTE
    starts = run_starts(_hashed(*(columns[name] // HALF for name in names), *facts))
    before, after = position_in_run(starts | columns["after_gap"])
    is_own = (before <= 2) | (after == 0) | (columns["numeric"] < HALF)
    # One of several stacked tables may end, or have its total, in a column that is plain in all the others.
    grid = cells.grid
    is_marked = cells.marks["total_word"] | (cells.sheet.columns + 1 == grid.islands.boxes[3, grid.islands.of_cell])
    marked = np.bincount(grid.column_of, is_marked) > 0
    return np.cumsum(is_own | marked | shifted(marked, -1))


def _distinct_rows(cells: MarkedCells, row_keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Mark rows that differ from a neighbour, or follow one that does. Of too many, each kind keeps its first few."""
    grid = cells.grid
    patterns = np.add.reduceat(_hashed(_hashed(grid.column_of, cells.families) >> _WEAK_BITS), grid.row_starts)
    before, after = position_in_run(run_starts(_hashed(row_keys, patterns)))
    rows = np.flatnonzero((before < 2) | (after == 0))
    distinct = np.zeros(len(row_keys), bool)
    if len(rows) > _MOST_DISTINCT_ROWS:
        rows = rows[occurrences(row_keys[rows]).argsort(kind="stable")[:_MOST_DISTINCT_ROWS]]
    distinct[rows] = True
    return distinct


def group_cells(cells: MarkedCells, rows: Features, columns: Features) -> tuple[Indices, Indices]:
    """Give each cell's group, and each group's first cell, which stands for it. Groups are in row-major order.

    The first cells make up a folded copy of the sheet, in which runs of like rows and like columns are cut short.
    """
    grid = cells.grid
    row_keys, column_keys = _row_keys(cells, rows), _column_keys(cells, columns)
    _, lefts, _, rights = grid.islands.boxes
    spans = (lefts * MAX_COLUMNS + rights)[grid.islands.of_cell]
    keys = _hashed(row_keys[grid.row_of], column_keys[grid.column_of], cells.families, cells.faces, spans)
    order = keys.argsort(kind="stable")
    is_first = _distinct_rows(cells, row_keys)[grid.row_of] & run_starts(column_keys)[grid.column_of]
    is_first[order[run_starts(keys[order])]] = True
    starts, group_of = is_first[order], np.empty_like(order)
    group_of[order] = (is_first.cumsum() - 1)[order[starts]][starts.cumsum() - 1]
    return group_of, is_first.nonzero()[0]
