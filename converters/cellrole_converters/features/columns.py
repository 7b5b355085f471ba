"""Features of whole columns. Only those that hold a cell count."""

import numpy as np

from cellrole_converters.features import words
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.scales import Features, amount, share, shifted

_COLUMN_MARKS = (
    *("wordy", "numeric", "year", "date", "decimal", "bold", "repeated_in_column", "aggregate", "formula"),
    *("sum_of_left", "sum_of_right", "shape_as_above", "text_as_above", "counts_down", "above_is_less"),
    *("left_is_less", "right_is_less", "zero_padded", "hundred", "missing", "sum_of_alternate", "calculated"),
)
_OF_ADJACENT_COLUMNS = ("numeric", "wordy", "fullness", "shape_as_above", "decimal", "headed_total")
_HEADED = {"total": words.TOTAL, "statistic": words.STATISTIC, "key": words.KEY, "unit": words.UNIT}


def column_features(cells: Cells, rows: Features) -> Features:
    grid = cells.grid
    in_numeric_row, in_wide_row = (rows[name][grid.row_of] for name in ("is_numeric", "is_wide"))
    # Titles, notes and headers would blur what a column holds, so the rows of numbers outweigh them.
    weights = (1 + 7 * in_wide_row + 56 * in_numeric_row).astype(np.uint8)[grid.by_column]
    marks = cells.stack(_COLUMN_MARKS).take(grid.by_column, axis=1) * weights
    totals = np.add.reduceat(weights, grid.column_starts, dtype=np.int32)
    shares = np.add.reduceat(marks, grid.column_starts, axis=1, dtype=np.int32) / totals
    features: Features = dict(zip(_COLUMN_MARKS, share(shares), strict=True))
    heading = (in_wide_row | rows["indented_start"][grid.row_of]) & ~in_numeric_row & rows["is_high"][grid.row_of]
    topics = np.bitwise_or.reduceat((cells.content["topics"] * heading)[grid.by_column], grid.column_starts)
    features |= {f"headed_{name}": (topics & topic) > 0 for name, topic in _HEADED.items()}
    places, full = np.arange(len(totals)), totals > 0.2 * totals.max()
    gaps = np.diff(cells.sheet.columns[grid.by_column[grid.column_starts]], prepend=-2)
    features |= {
        "fullness": share(totals / totals.max()),
        "from_left": amount(places),
        "from_right": amount(places[::-1]),
        "after_gap": gaps > 1,
    }
    coded = (features["shape_as_above"] > 200) | (features["counts_down"] > 128) | (features["zero_padded"] > 0)
    numeric, wordy = ((features[name] > 128) & full for name in ("numeric", "wordy"))
    for name, marked in (("numeric", numeric), ("wordy", wordy), ("measure", numeric & ~coded)):
        before = marked.cumsum() - marked
        features[f"{name}_before"], features[f"{name}_after"] = amount(before), amount(marked.sum() - before - marked)
    features |= {f"{name}{step:+}": shifted(features[name], step) for name in _OF_ADJACENT_COLUMNS for step in (-1, 1)}
    return features | cells.sums.columns
