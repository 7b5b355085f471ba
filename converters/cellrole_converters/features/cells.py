"""Features of single cells and their nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.content import Form, Traits
from cellrole_converters.features.declared import declared_features
from cellrole_converters.features.grid import SIDES, position_in_run, ranks_of, run_starts
from cellrole_converters.features.islands import island_features
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.parts import part_features
from cellrole_converters.features.scales import Bytes, Features, amount, balance, share
from cellrole_converters.features.total_words import labelled_cells
from cellrole_converters.ranges import MAX_COLUMNS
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
    features |= labelled_cells(cells, chosen) | _frames(cells, chosen) | _recurrences(cells, chosen)
    features |= island_features(cells, chosen) | part_features(cells, chosen) | declared_features(cells.sheet, chosen)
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


def _frames(cells: MarkedCells, chosen: Indices) -> Features:
    """Describe the lines beside each chosen cell, and the empty neighbours that are ruled or filled like a table's."""
    sheet = cells.sheet
    used, style_of = ranks_of(sheet.style_ids[chosen])
    styles = map(sheet.styles.__getitem__, used.tolist())
    looks = np.array([(each.border_left, each.border_right, each.number_format != "") for each in styles], bool)
    features: Features = dict(zip(("ruled_left", "ruled_right", "formatted"), looks[style_of].T, strict=True))
    heights, widths = cells.grid.heights[chosen], cells.grid.widths[chosen]
    own = sheet.rows[chosen].astype(np.intp) * MAX_COLUMNS + sheet.columns[chosen]
    beside = np.array([own - MAX_COLUMNS, own + heights * MAX_COLUMNS, own - 1, own + widths])
    blanks = np.sort(sheet.blanks[:, 0].astype(np.intp) * MAX_COLUMNS + sheet.blanks[:, 1])
    is_styled = blanks.searchsorted(beside, "right") > blanks.searchsorted(beside)
    return features | {f"{side}_styled_blank": marked for side, marked in zip(SIDES, is_styled, strict=True)}


def _recurrences(cells: MarkedCells, chosen: Indices) -> Features:
    """Tell where a cell's text comes again in its row and its column, as the names of like tables do."""
    grid, features = cells.grid, Features()
    for name, lines in (("row", grid.row_of), ("column", grid.column_of)):
        keys = lines * len(lines) + cells.texts
        ordered = np.sort(keys * len(lines) + np.arange(len(lines)))
        own = keys[chosen] * len(lines)
        first, at, end = ordered.searchsorted([own, own + chosen, own + len(lines)])
        features |= {f"text_earlier_in_{name}": at > first, f"text_later_in_{name}": at + 1 < end}
    return features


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
