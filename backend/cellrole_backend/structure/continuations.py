"""Rows that are no records, but only go on with a text of the record above. Rows are positions in the grid."""

import numpy as np

from cellrole_backend.structure.contents import MOMENT, NUMBER, WORDS, contents_of, sample, usual_content
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL

_LEAST_PHRASES = 0.5  # the share of a column's texts that must have several words, for them to need a second line


def continuing_rows(grid: TableGrid, is_record: Mask) -> Indices:
    """Find the rows that hold nothing but the next line of a label, or of a narration."""
    return np.union1d(_of_labels(grid, is_record), _of_narrations(grid, is_record))


def further_lines(grid: TableGrid, rows: Indices) -> dict[int, tuple[int, ...]]:
    """Give each cell that goes on in these rows the cells that hold the rest of its text."""
    lines: dict[int, tuple[int, ...]] = {}
    for row in rows[::-1].tolist():
        cell = int(grid.first_cells[row])
        lines[int(grid.cells[row - 1, grid.filled[row].argmax()])] = (cell, *lines.pop(cell, ()))
    return lines


def _of_labels(grid: TableGrid, is_record: Mask) -> Indices:
    """The values of the row above are merged down over such a row, and the wording runs on."""
    if not len(grid.sheet.merges):
        return np.zeros(0, np.intp)
    rows = 1 + np.flatnonzero(is_record[:-1] & grid.filled[:-1, 0] & grid.filled[1:, 0])
    rows = rows[(grid.filled[rows].sum(axis=1) == 1) & grid.filled[rows - 1, 1:].any(axis=1)]
    reaches = grid.known.bottoms[grid.cells[rows - 1, 1:]] > grid.rows[rows, None]
    lines = zip(grid.texts(grid.cells[rows - 1, 0]), grid.texts(grid.cells[rows, 0]), strict=True)
    runs_on = np.array(
        [first.endswith(",") or (second[0].islower() > first[0].islower()) for first, second in lines], bool
    )
    continuing: Indices = rows[(reaches == grid.filled[rows - 1, 1:]).all(axis=1) & runs_on]
    return continuing


def _of_narrations(grid: TableGrid, is_record: Mask) -> Indices:
    """Such a row has one text, right below another, in a table whose records all have a figure.

    It may also be a record whose other values are missing. So either such texts begin in lower case where the records'
    do not, or every record begins with its date, as in a bank's statement.
    """
    is_lone = is_record & (grid.filled.sum(axis=1) == 1) & ~grid.filled[:, 0]
    records = np.flatnonzero(is_record & ~is_lone)
    if not is_lone.any() or len(records) < 2:
        return np.zeros(0, np.intp)
    column = int(np.bincount(grid.filled[is_lone].argmax(axis=1)).argmax())
    lone = np.flatnonzero(is_lone & grid.filled[:, column])
    firsts, rests = (grid.texts(sample(grid.cells[rows, column])) for rows in (records, lone))
    has_figures = (contents_of(grid.sheet, grid.cells[sample(records), 1:]) == NUMBER).any(axis=1).all()
    are_phrases = sum(" " in text for text in firsts) > _LEAST_PHRASES * len(firsts)
    if not has_figures or not are_phrases or usual_content(grid.sheet, grid.cells[records, column])[0] != WORDS:
        return lone[:0]
    is_lower = np.mean([text[0].islower() for text in rests]) > 0.5 > np.mean([text[0].islower() for text in firsts])
    keys = grid.cells[records[grid.roles[records, column] == grid.roles[lone[0], column]], 0]
    are_dated = (keys != NO_CELL).all() and usual_content(grid.sheet, keys)[0] == MOMENT
    if not is_lower and not (are_dated and len(set(rests) & set(firsts)) <= len(set(rests)) / 2):
        return lone[:0]
    is_attached = is_record[lone - 1] & grid.filled[lone - 1, column] & ~grid.after_blank[lone] & (lone > 0)
    return lone if is_attached.all() else lone[:0]  # where one is not, the texts may as well run on from above
