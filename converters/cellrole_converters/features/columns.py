"""Features of whole columns. Empty columns are not counted."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.grid import run_starts, run_totals
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import HALF, Features, amount, share, shifted

_COLUMN_MARKS = (
    *("wordy", "numeric", "year", "date", "decimal", "bold", "repeated_in_column", "aggregate", "formula"),
    *("sum_of_left", "sum_of_right", "shape_as_above", "text_as_above", "counts_down", "above_is_less"),
    *("left_is_less", "right_is_less", "zero_padded", "hundred", "missing"),
)
_OF_ADJACENT_COLUMNS = ("numeric", "wordy", "fullness", "shape_as_above", "decimal", "headed_total")
_HEADED = {"total": words.TOTAL, "statistic": words.STATISTIC, "key": words.KEY, "unit": words.UNIT}
# Titles, notes and headers would blur what a column holds, so wide rows outweigh them, and rows of numbers more so.
_WIDE_ROW_BONUS, _NUMERIC_ROW_BONUS = 7, 56
_LEAST_FULLNESS = 0.2  # of a column that counts as one of a table's, as a share of the fullest
_MOSTLY_ONE_SHAPE = 200  # of 255; numbers so much alike are codes


def column_features(cells: MarkedCells, rows: Features) -> Features:
    """Describe each column that holds a cell, given the features of the rows."""
    grid = cells.grid
    row_weights = 1 + _WIDE_ROW_BONUS * rows["is_wide"] + _NUMERIC_ROW_BONUS * rows["is_numeric"]
    weights = row_weights.astype(np.uint8)[grid.row_of[grid.by_column]]
    marks = cells.stack(_COLUMN_MARKS).take(grid.by_column, axis=1).view(np.uint8)
    marks *= weights
    totals = np.add.reduceat(weights, grid.column_starts, dtype=np.int32)
    features: Features = dict(zip(_COLUMN_MARKS, share(run_totals(marks, grid.column_starts) / totals), strict=True))

    is_header_row = (rows["is_wide"] | rows["indented_start"]) & ~rows["is_numeric"] & rows["is_high"]
    header_topics = cells.content["topics"] * is_header_row[grid.row_of]
    topics = np.bitwise_or.reduceat(header_topics[grid.by_column], grid.column_starts)
    features |= {f"headed_{name}": (topics & topic) > 0 for name, topic in _HEADED.items()}

    positions = np.arange(len(totals))
    features |= {
        "fullness": share(totals / totals.max()),
        "from_left": amount(positions),
        "from_right": amount(positions[::-1]),
        "after_gap": run_starts(cells.sheet.columns[grid.by_column[grid.column_starts]] - positions),
    }
    features |= _counts_on_each_side(features, totals > _LEAST_FULLNESS * totals.max())
    features |= {f"{name}{step:+}": shifted(features[name], step) for name in _OF_ADJACENT_COLUMNS for step in (-1, 1)}
    return features | cells.sums.columns


def _counts_on_each_side(columns: Features, is_full: NDArray[np.bool_]) -> Features:
    """Count the full columns of numbers, of words and of measures that lie before and after each column."""
    is_code = (columns["shape_as_above"] > _MOSTLY_ONE_SHAPE) | (columns["counts_down"] > HALF)
    is_code |= columns["zero_padded"] > 0
    is_numeric, is_wordy = ((columns[name] > HALF) & is_full for name in ("numeric", "wordy"))
    features: Features = {}
    for name, marked in (("numeric", is_numeric), ("wordy", is_wordy), ("measure", is_numeric & ~is_code)):
        so_far = marked.cumsum()
        features[f"{name}_before"], features[f"{name}_after"] = amount(so_far - marked), amount(so_far[-1] - so_far)
    return features
