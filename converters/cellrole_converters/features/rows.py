"""Features of whole rows. Empty rows are not counted.

A row's first cell is its lead. A row is wide if it has several cells and is not much emptier than the rows nearby, as a
table's rows are and titles and notes are not.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.grid import position_in_run, run_starts, run_totals
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import Features, amount, balance, share, shifted
from cellrole_converters.features.sequences import sequence_features
from cellrole_converters.features.total_words import labelled_rows
from cellrole_converters.sheet import Indices

_OF_ADJACENT_ROWS = (
    *("cells", "fullness", "wordy", "numeric", "year", "bold", "filled", "bottom", "indented_start", "lead_length"),
    *("family_as_below", "usual_family", "lead_total", "lead_note", "lead_colon", "merged", "any_sum"),
    *("is_wide", "lead_table", "lead_stop", "font_size"),
)
_OF_FARTHER_ROWS = ("fullness", "numeric", "indented_start")
_SHORTEST_LIST = 12  # rows
_LIST_ROWS_A_CHARACTER = 0.8  # the longer its texts are, the more rows a list needs
_NEARBY = 3  # rows
_WIDE_SHARE = 0.4  # of the cells of the fullest row nearby
_NUMERIC_SHARE = 0.25  # of a row's cells
_FONT_SIZE_RANGE = 6  # points around the median size
_FAR = 4095  # rows; this stands for the distance to something that is not there
_MARGIN = 3  # blank rows are taken to lie above and below a sheet


def _steps_since(marked: NDArray[np.bool_]) -> Indices:
    """Count the steps back to the last marked row, leaving out the row itself. Both arrays are (kinds, rows)."""
    positions = np.arange(marked.shape[1])
    last = np.maximum.accumulate(np.where(marked, positions, -2 * _FAR), axis=1)
    steps = np.full(marked.shape, _FAR)
    steps[:, 1:] = positions[1:] - last[:, :-1]
    return steps


def _nearby_maximum(values: NDArray[Any]) -> NDArray[Any]:
    window = np.arange(-_NEARBY, _NEARBY + 1)[:, None] + np.arange(len(values))
    return np.asarray(values.take(window, mode="clip").max(axis=0))


def row_features(cells: MarkedCells) -> Features:
    """Describe each row that holds a cell."""
    starts = cells.grid.row_starts
    counts = np.bincount(cells.grid.row_of)
    totals = run_totals(cells.stack(tuple(cells.marks)), starts)
    mark_counts = dict(zip(cells.marks, totals, strict=True))
    features: Features = dict(zip(cells.marks, share(totals / counts), strict=True))
    summing = np.max([mark_counts[name] for name in ("sum_of_above", "sum_of_below", "aggregate_down")], axis=0)
    features["any_sum"] = share(summing / np.maximum(mark_counts["numeric"], 1))
    features |= _size_and_spacing(cells, counts) | _first_cell(cells)
    features |= _among_other_rows(cells, counts - mark_counts["echo"], mark_counts)
    features |= _within_stretch(features)
    for names, steps in ((_OF_ADJACENT_ROWS, (-1, 1)), (_OF_FARTHER_ROWS, (-2, 2))):
        table = np.array([features[name] for name in names], np.uint8)
        for step in steps:
            features |= zip([f"{name}{step:+}" for name in names], shifted(table, step), strict=True)
    return features | cells.sums.rows | labelled_rows(cells, mark_counts["numeric"] > 0) | sequence_features(cells)


def _size_and_spacing(cells: MarkedCells, counts: Indices) -> Features:
    grid = cells.grid
    starts = grid.row_starts
    first, last = grid.column_of[starts], grid.column_of[starts + counts - 1]
    rows = cells.sheet.rows[starts]
    gaps = np.concatenate([[_MARGIN], rows[1:] - rows[:-1] - 1, [_MARGIN]])
    lengths = np.add.reduceat(cells.content["length"], starts, dtype=np.intp) // counts
    sizes = np.maximum.reduceat(cells.sizes, starts)
    usual_first = np.sort(first)[len(first) // 4]  # the lower quartile
    return {
        "cells": amount(counts),
        "single": counts == 1,
        "fullness": share(counts / counts.max()),
        "local_fullness": share(counts / _nearby_maximum(counts)),
        "covered": share(np.add.reduceat(grid.widths, starts) / counts.max()),
        "density": share(counts / (last - first + 1)),
        "first_column": amount(first),
        "indented_start": first > usual_first,
        "last_column": share((last + 1) / (last.max() + 1)),
        "cells_to_above": balance(counts, shifted(counts, -1)),
        "cells_to_below": balance(counts, shifted(counts, 1)),
        "gap_above": amount(gaps[:-1]),
        "gap_below": amount(gaps[1:]),
        "usual_gap": np.full(len(counts), round(255 * (np.count_nonzero(gaps) / len(gaps))), np.uint8),
        "length": amount(lengths),
        "font_size": share(0.5 + (sizes - np.sort(sizes)[len(sizes) // 2]) / _FONT_SIZE_RANGE),
    }


def _first_cell(cells: MarkedCells) -> Features:
    """Describe the first cell of each row."""
    leads, content = cells.grid.row_starts, cells.content
    indents, topics, first_topics = cells.indents[leads], content["topics"][leads], content["first_topics"][leads]
    return {
        "lead_wordy": cells.marks["wordy"][leads],
        "lead_bold": cells.marks["bold"][leads],
        "lead_upper": cells.marks["upper"][leads],
        "lead_repeated": cells.marks["repeated_in_column"][leads],
        "lead_length": amount(content["length"][leads]),
        "lead_total": (topics & words.TOTAL) > 0,
        "lead_statistic": (topics & words.STATISTIC) > 0,
        "lead_table": (first_topics & words.TABLE) > 0,
        "lead_note": ((first_topics & words.NOTE) | content["footnote_mark"][leads]) > 0,
        "lead_colon": content["ends_with_colon"][leads] > 0,
        "lead_stop": content["ends_with_stop"][leads] > 0,
        "lead_unit": (topics & words.UNIT) > 0,
        "lead_bracketed": content["bracketed"][leads] > 0,
        "lead_indent": amount(indents),
        "indent_to_above": balance(indents, shifted(indents, -1)),
        "indent_to_below": balance(indents, shifted(indents, 1)),
    }


def _is_in_list(wide: NDArray[np.bool_], lengths: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark narrow rows that are too many, for their length, to be titles or notes. Such a list counts as wide."""
    stretch_of = np.cumsum(run_starts(wide)) - 1
    rows = np.bincount(stretch_of)
    mean_lengths = np.bincount(stretch_of, lengths) / rows
    return np.asarray((rows >= np.maximum(_SHORTEST_LIST, _LIST_ROWS_A_CHARACTER * mean_lengths))[stretch_of])


def _among_other_rows(cells: MarkedCells, counts: Indices, mark_counts: dict[str, Indices]) -> Features:
    """Say where each row lies among wide rows, rows of numbers, blank rows and rows like itself."""
    starts, positions = cells.grid.row_starts, np.arange(len(counts))
    wide = (counts > 1) & (counts >= _WIDE_SHARE * _nearby_maximum(counts))
    wide |= _is_in_list(wide, cells.content["length"][starts])
    numeric = wide & (mark_counts["numeric"] - mark_counts["counts_across"] >= np.maximum(_NUMERIC_SHARE * counts, 1))
    features: Features = {
        "from_top": amount(positions),
        "from_bottom": amount(positions[::-1]),
        "depth": share(positions / len(positions)),
    }
    noted = ((cells.content["first_topics"][starts] & words.NOTE) > 0) & ~wide
    marked = np.array([wide, numeric, wide & ~numeric, noted])
    so_far, since, until = marked.cumsum(axis=1), _steps_since(marked), _steps_since(marked[:, ::-1])[:, ::-1]
    amounts = amount(np.array([so_far - marked, so_far[:, -1:] - so_far, since, until]))
    for kind, name in enumerate(("wide", "numeric", "heading")):
        features[f"is_{name}"] = marked[kind]
        names = f"{name}_above", f"{name}_below", f"since_{name}", f"until_{name}"
        features |= zip(names, amounts[:, kind], strict=True)
    features["is_high"] = ~numeric & np.where(numeric.any(), numeric.cumsum() == 0, wide.cumsum() <= 1)
    features["heading_is_next"] = features["until_heading"] < features["until_numeric"]
    features["heading_was_last"] = features["since_heading"] < features["since_numeric"]
    since_wide, _, _, since_note = since
    features["after_note"] = noted | (since_note < since_wide)
    return features | _among_like_rows(cells, wide, numeric)


def _among_like_rows(cells: MarkedCells, wide: NDArray[np.bool_], numeric: NDArray[np.bool_]) -> Features:
    """Say where each row lies in three kinds of run.

    A band has no blank row in it, rows are alike if each column holds the same family, and a stretch is all narrow,
    all wide or all numeric.
    """
    starts, positions = cells.grid.row_starts, np.arange(len(wide))
    # This is a cheap hash of which family lies in which column.
    patterns = np.add.reduceat((cells.grid.column_of + 7) ** 3 * (cells.families + 1) ** 2, starts)
    _, pattern_of, alike = np.unique(patterns, return_inverse=True, return_counts=True)
    features: Features = {"rows_alike": share(alike[pattern_of] / len(wide))}
    bands = run_starts(cells.sheet.rows[starts] - positions)
    for name, run in (("band", bands), ("alike", run_starts(patterns)), ("stretch", run_starts(wide * 1 + numeric))):
        features[f"{name}_before"], features[f"{name}_after"] = map(amount, position_in_run(run))
    band_of = bands.cumsum() - 1
    band_sizes = np.bincount(band_of)
    features["band_numeric"] = share(np.bincount(band_of, numeric) / band_sizes)[band_of]
    features["band_wide"] = share(np.bincount(band_of, wide) / band_sizes)[band_of]
    features["sheet_numeric"] = np.full(len(wide), round(255 * (np.count_nonzero(numeric) / len(numeric))), np.uint8)
    return features


def _within_stretch(rows: Features) -> Features:
    """Compare each row with the others of its stretch, such as the rows of text above a table."""
    starts = rows["stretch_before"] == 0
    stretch_of, firsts = starts.cumsum() - 1, starts.nonzero()[0]
    names = ("lead_table", "lead_bold", "lead_note", "lead_length", "font_size")
    values = np.array([rows[name] for name in names], np.intp)
    lift = stretch_of << 8  # more than any byte, so that a running maximum starts afresh with each stretch
    earlier = np.where(starts, 0, shifted(np.maximum.accumulate(values + lift, axis=1), -1) - lift)
    largest = np.maximum.reduceat(values, firsts, axis=1)[:, stretch_of]
    return {
        **{f"{name}_outdoes_earlier": marked for name, marked in zip(names, values > earlier, strict=True)},
        **{f"{name}_outdone": marked for name, marked in zip(names, values < largest, strict=True)},
        **{f"{name}_earlier": marked for name, marked in zip(names[:3], earlier > 0, strict=False)},
    }
