"""Features for what labels say of totals, and for whether the arithmetic bears them out."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import Features, share
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.sheet import Indices

_LONGEST_LABEL = 80  # characters


def labelled_cells(cells: MarkedCells, chosen: Indices) -> Features:
    """Tell whether the nearest text above each chosen cell, or to its left, names a total or a statistic."""
    grid, topics, wordy = cells.grid, cells.content["topics"], cells.marks["wordy"]
    everyone = np.arange(len(wordy))
    above = np.empty_like(everyone)
    above[grid.by_column] = grid.by_column[np.maximum.accumulate(wordy[grid.by_column] * everyone)]
    above, left = above[chosen], np.maximum.accumulate(wordy * everyone)[chosen]
    topics_above = topics[above] * (grid.column_of[above] == grid.column_of[chosen])
    topics_left = topics[left] * (grid.row_of[left] == grid.row_of[chosen])
    return {
        "under_total_word": (topics_above & words.TOTAL) > 0,
        "under_statistic": (topics_above & words.STATISTIC) > 0,
        "after_total_word": (topics_left & words.TOTAL) > 0,
        "after_statistic": (topics_left & words.STATISTIC) > 0,
    }


def labelled_rows(cells: MarkedCells, has_numbers: NDArray[np.bool_]) -> Features:
    """Tell how each row's labels name a total, and how well such names agree with the sums that were found."""
    content, starts = cells.content, cells.grid.row_starts
    totals = cells.marks["total_word"]
    marks = [
        totals,
        totals & (content["tokens"] == 1),
        (content["first_topics"] & words.TOTAL) > 0,
        (content["topics"] & words.RESULT) > 0,
    ]
    is_named, alone, first, result = np.logical_or.reduceat(marks, starts, axis=1)
    is_named &= has_numbers
    adds_up = cells.sums.rows["sum_strength"] >= LIKELY_BYTE
    proven_count = np.count_nonzero(is_named & adds_up)
    labels = (totals & is_named[cells.grid.row_of]).nonzero()[0]
    return {
        "total_word_alone": alone,
        "total_word_first": first,
        "total_word_unproven": is_named & ~adds_up,
        "result_word": result,
        "total_of_earlier_label": _repeats_earlier_label(cells, labels),
        "sheet_totals_proven": share(np.full(len(starts), (proven_count + 0.5) / (np.count_nonzero(is_named) + 1))),
        "sheet_sums_named": share(np.full(len(starts), (proven_count + 0.5) / (np.count_nonzero(adds_up) + 1))),
    }


def _repeats_earlier_label(cells: MarkedCells, labels: Indices) -> NDArray[np.bool_]:
    """Mark rows in which one of the `labels`, less its total word, begins an earlier row, as in "Total assets"."""
    grid, texts = cells.grid, cells.sheet.texts
    repeats = np.zeros(len(grid.row_starts), bool)
    labels = labels[cells.content["length"][labels] <= _LONGEST_LABEL]
    if len(labels):
        leads = grid.row_starts[: grid.row_of[labels[-1]]]
        leads = leads[cells.marks["wordy"][leads]][::-1]
        first_rows = dict(zip(map(words.plain, texts[leads].tolist()), grid.row_of[leads].tolist(), strict=True))
        for text, row in zip(texts[labels].tolist(), grid.row_of[labels].tolist(), strict=True):
            repeats[row] |= first_rows.get(words.without_total(text), row) < row
    return repeats
