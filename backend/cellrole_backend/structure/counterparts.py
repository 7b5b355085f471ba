"""Finds the cells to which a correction would apply too, in the other rows and tables of its sheet."""

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_backend.structure.reading import Choice
from cellrole_converters.features.grid import run_starts
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet

_MOST_COMPARED_ROWS = 5  # of one correction
_LIKE_SHARE, _LEAST_CHANCE = 0.5, 0.1  # a like row's chance of the new role: against the corrected one's, and at all
_FEWEST_BLOCKS = 3  # tables, from which a sheet is taken to repeat one layout
_REACH = 2  # filled rows above and below a table that belong to its block


def counterparts(sheet: Sheet, reading: Choice, cells: Indices, chances: Scores) -> Indices:
    """Give the cells that correspond to these in the model's `reading`. `chances` has each cell's of the new role."""
    return np.union1d(_in_like_rows(sheet, reading, cells, chances), _in_like_columns(sheet, reading, cells))


def _in_like_rows(sheet: Sheet, reading: Choice, cells: Indices, chances: Scores) -> Indices:
    """A like row looks the same and was read the same. It shares the first words, or else the place or a doubt."""
    roles, is_start = reading.roles, run_starts(sheet.rows)
    starts, row_of = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    sizes, places, found = np.bincount(row_of), _places(sheet.rows[starts], list(reading.boxes)), [cells[:0]]
    looks = np.array([roles[starts], sheet.style_ids[starts], np.where(sizes > 1, -1, sheet.columns[starts])])
    for row in np.unique(row_of[cells])[:_MOST_COMPARED_ROWS].tolist():
        own = cells[row_of[cells] == row]
        is_whole_row = len(own) == sizes[row]
        is_counterpart = np.isin(roles, roles[own]) & (is_whole_row or np.isin(sheet.columns, sheet.columns[own]))
        of_rows = np.bincount(row_of, chances * is_counterpart) / np.maximum(np.bincount(row_of, is_counterpart), 1)
        is_like = (looks == looks[:, [row]]).all(axis=0)
        has_its_words = is_like & (sheet.texts[starts] == sheet.texts[starts[row]]) & is_whole_row
        has_its_place = (places == places[row]) & (places > 0) & is_whole_row
        is_doubted = of_rows >= max(_LIKE_SHARE * of_rows[row], _LEAST_CHANCE)
        is_like &= has_its_words if has_its_words.sum() > 1 else has_its_place | is_doubted
        found.append(np.flatnonzero(is_counterpart & is_like[row_of]))
    return np.concatenate(found)


def _places(rows: Coordinates, boxes: list[Box]) -> Indices:
    """Give one number to the rows that lie equally far from a table's first row, or else its last, and 0 to others."""
    places = np.zeros(len(rows) + _REACH, np.intp)  # what lies beyond either end falls into the spare entries
    if len(boxes) >= _FEWEST_BLOCKS:
        firsts, stops = rows.searchsorted(np.array(boxes).T[::2])
        for distance in range(_REACH, -1, -1):
            places[stops - 1 + distance], places[firsts - distance] = 2 * distance + 1, 2 * distance + 2
    return places[: len(rows)]


def _in_like_columns(sheet: Sheet, reading: Choice, cells: Indices) -> Indices:
    """If most of a table's column was corrected, take the columns of the same name in the other tables."""
    by_name: dict[str, list[Indices]] = {}
    for box in reading.boxes:
        inside = sheet.cells_in(box)
        inside = inside[np.argsort(sheet.columns[inside], kind="stable")]
        for column in np.split(inside, np.flatnonzero(run_starts(sheet.columns[inside]))[1:]) if len(inside) else ():
            by_name.setdefault(sheet.texts[column[0]], []).append(column)
    is_corrected, found = np.bincount(cells, minlength=len(sheet)) > 0, [cells[:0]]
    for columns in by_name.values():
        for own in (column for column in columns if len(column) > 2 and is_corrected[column].mean() > 0.5):
            roles = reading.roles[own[is_corrected[own]]]
            found += [column[np.isin(reading.roles[column], roles)] for column in columns if column is not own]
    return np.concatenate(found)
