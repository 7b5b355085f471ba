"""Features of single cells and their nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.content import Form, Traits
from cellrole_converters.features.grid import SIDES, position_in_run, run_starts
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.scales import Bytes, Features, amount, balance, share
from cellrole_converters.features.total_words import labelled_cells
from cellrole_converters.sheet import Coordinates, Indices

_COUNTS = ("length", "tokens", "digits")
_FLAGS = slice(Traits._fields.index("starts_with_digit"), Traits._fields.index("topics"))
_TOPICS = [f"topic_{bit}" for bit in range(1, words.TOPICS)]
_TOPIC_BITS = 1 << np.arange(1, words.TOPICS, dtype=np.uint16)[:, None]
_ALONG = ("numeric", "wordy")
_WINDOW = 5  # cells
_NO_NEIGHBOUR = 99  # the distance that stands for this
_TINY = 1e-30  # keeps a divisor from being 0


def cell_features(cells: MarkedCells, chosen: Indices) -> Features:
    """Describe the chosen cells by their own content and looks, and by their neighbours'."""
    content = cells.content
    features: Features = {name: marked[chosen] for name, marked in cells.marks.items()}
    traits = content.traits.take(chosen, axis=1)
    trait = dict(zip(Traits._fields, traits, strict=True))
    features |= {name: amount(trait[name]) for name in _COUNTS}
    features |= zip(Traits._fields[_FLAGS], traits[_FLAGS] > 0, strict=True)
    features |= zip(_TOPICS, (trait["topics"] & _TOPIC_BITS) > 0, strict=True)
    features |= {
        "starts_as_note": (trait["first_topics"] & words.NOTE) > 0,
        "code": content.forms[chosen] == Form.CODE,
        "indent": amount(cells.indents[chosen]),
        "merged_down": cells.grid.heights[chosen] > 1,
        "rarity_of_face": share(np.bincount(cells.faces)[cells.faces[chosen]] / len(cells.faces)),
        "copies": amount(np.bincount(cells.texts)[cells.texts[chosen]]),
    }
    features |= _neighbours(cells, chosen) | _along_axes(cells, chosen)
    features["of_largest"] = _share_of_largest(cells, chosen)
    features |= labelled_cells(cells, chosen)
    return features | {name: values[chosen] for name, values in cells.sums.cells.items()}


def _neighbours(cells: MarkedCells, chosen: Indices) -> Features:
    nearest, distances = cells.grid.nearest.take(chosen, axis=1), cells.grid.distances.take(chosen, axis=1)
    present, lengths = nearest >= 0, cells.content["length"]
    aspects = {
        "distance": amount(np.where(present, distances - 1, _NO_NEIGHBOUR)),
        "numeric": present & cells.marks["numeric"][nearest],
        "wordy": present & cells.marks["wordy"][nearest],
        "length": balance(lengths[chosen], present * lengths[nearest]),
        "same_style": present & (cells.sheet.style_ids[nearest] == cells.sheet.style_ids[chosen]),
    }
    return {f"{side}_{name}": values[at] for name, values in aspects.items() for at, side in enumerate(SIDES)}


def _along_axes(cells: MarkedCells, chosen: Indices) -> Features:
    """Describe what lies before and after each cell in its column and in its row."""
    grid, sheet = cells.grid, cells.sheet
    everyone = np.arange(len(sheet))
    position_down = np.empty_like(everyone)
    position_down[grid.by_column] = everyone
    marks = cells.stack(_ALONG)
    down = _along_rows(
        marks.take(grid.by_column, axis=1), sheet.rows[grid.by_column], grid.column_starts, position_down[chosen]
    )
    across = _along_rows(marks, sheet.columns, grid.row_starts, chosen)
    return {
        f"{direction}_{name}": values
        for direction, features in (("down", down), ("across", across))
        for name, values in features.items()
    }


def _along_rows(marks: NDArray[np.bool_], columns: Coordinates, row_starts: Indices, chosen: Indices) -> Features:
    """Count what lies before and after the chosen cells in their rows, nearby and in all.

    `marks` is (_ALONG, cells). To look along columns, give the cells in column-major order, with the axes swapped.
    """
    row_of = row_starts.searchsorted(chosen, side="right")
    bounds = np.append(row_starts, len(columns))
    first, end, following = bounds[row_of - 1], bounds[row_of], chosen + 1
    near_first, near_end = np.maximum(first, chosen - _WINDOW), np.minimum(end, following + _WINDOW)
    starts, stops = np.array([[first, following, near_first, following], [chosen, end, chosen, near_end]])
    so_far = np.zeros((len(marks), len(columns) + 1), np.int32)
    marks.cumsum(axis=1, out=so_far[:, 1:])
    counts = np.asarray(so_far.take(stops, axis=1) - so_far.take(starts, axis=1))  # (marks, reaches, chosen)
    lengths = stops - starts
    in_all, nearby = amount(counts[:, :2]), share(counts[:, 2:] / np.maximum(lengths[2:], 1))
    features: Features = {
        f"{mark}_{reach}{side}": values[mark_position, side_position]
        for reach, values in (("", in_all), ("just_", nearby))
        for side_position, side in enumerate(("before", "after"))
        for mark_position, mark in enumerate(_ALONG)
    }
    features["before"], features["after"] = amount(lengths[:2])
    after_gap = run_starts(columns - np.arange(len(columns)))
    after_gap[row_starts] = True
    features["run_before"], features["run_after"] = (amount(count[chosen]) for count in position_in_run(after_gap))
    return features


def _share_of_largest(cells: MarkedCells, chosen: Indices) -> Bytes:
    """Compare each number with the largest of its column."""
    grid, values = cells.grid, cells.content.values
    magnitudes = np.where(np.isfinite(values) & cells.marks["numeric"], np.abs(values), 0)
    largest = np.maximum.reduceat(magnitudes[grid.by_column], grid.column_starts)[grid.column_of[chosen]]
    return share(magnitudes[chosen] / np.maximum(largest, _TINY))
