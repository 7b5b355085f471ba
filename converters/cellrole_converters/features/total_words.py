"""What labels say of totals, and whether the arithmetic bears them out."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.scales import Features, share
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.sheet import Indices

_LONGEST_LABEL = 80  # characters


def labelled_cells(cells: Cells, chosen: Indices) -> Features:
    """What the nearest text above each of the chosen cells says, and the nearest to its left."""
    grid, topics, wordy = cells.grid, cells.content["topics"], cells.marks["wordy"]
    everyone = np.arange(len(wordy))
    above = np.empty_like(everyone)
    above[grid.by_column] = grid.by_column[np.maximum.accumulate(wordy[grid.by_column] * everyone)]
    above, left = above[chosen], np.maximum.accumulate(wordy * everyone)[chosen]
    under = topics[above] * (grid.column_of[above] == grid.column_of[chosen])
    after = topics[left] * (grid.row_of[left] == grid.row_of[chosen])
    return {
        "under_total_word": (under & words.TOTAL) > 0,
        "under_statistic": (under & words.STATISTIC) > 0,
        "after_total_word": (after & words.TOTAL) > 0,
        "after_statistic": (after & words.STATISTIC) > 0,
    }


def labelled_rows(cells: Cells, has_numbers: NDArray[np.bool_]) -> Features:
    content, starts = cells.content, cells.grid.row_starts
    totals = cells.marks["total_word"]
    marked = [
        totals,
        totals & (content["tokens"] == 1),
        (content["first_topics"] & words.TOTAL) > 0,
        (content["topics"] & words.RESULT) > 0,
    ]
    named, alone, first, result = np.logical_or.reduceat(marked, starts, axis=1)
    named &= has_numbers
    adds_up = cells.sums.rows["sum_strength"] >= LIKELY_BYTE
    both = np.count_nonzero(named & adds_up)
    return {
        "total_word_alone": alone,
        "total_word_first": first,
        "total_word_unproven": named & ~adds_up,
        "result_word": result,
        "total_of_earlier_label": _repeats_earlier_label(cells, np.flatnonzero(totals & named[cells.grid.row_of])),
        "sheet_totals_proven": share(np.full(len(starts), (both + 0.5) / (np.count_nonzero(named) + 1))),
        "sheet_sums_named": share(np.full(len(starts), (both + 0.5) / (np.count_nonzero(adds_up) + 1))),
    }


def _repeats_earlier_label(cells: Cells, labels: Indices) -> NDArray[np.bool_]:
    """The rows in which one of the `labels`, less its total word, is how an earlier row begins: "Total assets"."""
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
