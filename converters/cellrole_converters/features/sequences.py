"""Features for how a row follows from those before it: in alphabetical order, or as a copy."""

import numpy as np

from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import HASH_MULTIPLIER, Features, share, shifted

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

    of_cells = (cells.texts * len(grid.column_starts) + grid.column_of + 1).astype(np.uint64) * HASH_MULTIPLIER
    hashes = np.add.reduceat(of_cells ^ of_cells >> _MIXING_SHIFT, starts)
    _, firsts, copy_of, copies = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
    has_words = np.add.reduceat(wordy, starts, dtype=np.intp) > 1
    return {
        "lead_in_order": rises & shifted(rises, 1),
        "leads_in_order": share(nearby / min(_WINDOW, len(rises))),
        "repeats_earlier": has_words & (firsts[copy_of] < np.arange(len(starts))),
        "repeated": has_words & (copies[copy_of] > 1),
    }
