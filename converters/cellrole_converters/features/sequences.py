"""Features for how a row follows from those before it: in alphabetical order, or as a copy."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import HASH_MULTIPLIER, Features, share, shifted
from cellrole_converters.sheet import Indices

_WINDOW = 9  # rows
_MIXING_SHIFT = np.uint64(29)  # without this, the sum of the hashes would be a hash of the sum


def sequence_features(cells: MarkedCells) -> Features:
    """Mark rows whose first cell keeps the alphabetical order, and rows of words that come more than once.

    A lone label that keeps its list's order is a record, and a row of words that comes again is a header.
    """
    grid, wordy = cells.grid, cells.marks["wordy"]
    starts = grid.row_starts
    leads = np.array([text.lstrip().casefold() for text in cells.sheet.texts[starts].tolist()], object)
    rises = np.zeros(len(starts), bool)
    rises[1:] = (leads[1:] > leads[:-1]) & (grid.column_of[starts[1:]] == grid.column_of[starts[:-1]])
    nearby = np.convolve(rises, np.ones(_WINDOW))[_WINDOW // 2 :][: len(rises)]

    n_words = np.add.reduceat(wordy, starts, dtype=np.intp)
    is_later, is_earlier = _copies(cells.texts * len(grid.column_starts) + grid.column_of, starts) & (n_words > 1)
    features: Features = {
        "lead_in_order": rises & shifted(rises, 1),
        "leads_in_order": share(nearby / min(_WINDOW, len(rises))),
        "repeats_earlier": is_later,
        "repeated": is_later | is_earlier,
    }
    # The titles of printed pages come again, in whichever columns, and with other digits where they number the page.
    for name, keys in (("wording", cells.texts), ("shape", cells.content.shapes)):
        features[f"{name}_came_earlier"], features[f"{name}_comes_later"] = _copies(keys, starts) & (n_words > 0)
    return features


def _copies(keys: Indices, row_starts: Indices) -> NDArray[np.bool_]:
    """Mark the rows whose cells have the same keys as an earlier row's, and as a later row's, as (2, rows)."""
    of_cells = (keys + 1).astype(np.uint64) * HASH_MULTIPLIER
    hashes = np.add.reduceat(of_cells ^ of_cells >> _MIXING_SHIFT, row_starts)
    order = hashes.argsort(kind="stable")
    is_same = hashes[order[1:]] == hashes[order[:-1]]
    marks = np.zeros((2, len(hashes)), bool)
    marks[0, order[1:]] = marks[1, order[:-1]] = is_same
    return marks
