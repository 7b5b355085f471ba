"""Rows that are no records, but only go on with a text of the record above. Rows are positions in the grid."""

import re

import numpy as np

from cellrole_backend.structure.contents import MOMENT, NUMBER, WORDS, contents_of, sample, usual_content
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_converters.sheet import Indices

_LEAST_PHRASES = 0.5  # the share of a column's texts that must have several words, for them to need a second line
_FEWEST_LINES, _LEAST_CONTINUED = 3, 0.15  # in all, and for each record, if only their number shows them to run on
_CENTS = re.compile(r"\d[.,]\d\d?(?!\d)")


def continuing_rows(grid: TableGrid, is_record: Mask) -> Indices:
    """Find the rows that hold nothing but the next line of a label, or of a narration."""
    return np.union1d(_of_labels(grid, is_record), narration_lines(grid, is_record))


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


def narration_lines(grid: TableGrid, is_record: Mask) -> Indices:
    """Find the rows with just one text, right below another, in a table whose records all have a figure.

    Such a row may also be a heading, or a record whose other values are missing. So either such texts begin in lower
    case where the records' do not, or they are frequent in a dated list of sums of money, as a bank's statement is.
    """
    is_lone = is_record & (grid.filled.sum(axis=1) == 1) & ~grid.filled[:, 0]
    records = np.flatnonzero(is_record & ~is_lone)
    if not is_lone.any() or len(records) < 2:
        return np.zeros(0, np.intp)
    column = int(np.bincount(grid.filled[is_lone].argmax(axis=1)).argmax())
    lone, sampled = np.flatnonzero(is_lone & grid.filled[:, column]), grid.cells[sample(records)]
    firsts, rests = (grid.texts(sample(grid.cells[rows, column])) for rows in (records, lone))
    is_figure = contents_of(grid.sheet, sampled[:, 1:]) == NUMBER
    are_phrases = sum(" " in text for text in firsts) > _LEAST_PHRASES * len(firsts)
    are_words = all(usual_content(grid.sheet, grid.cells[rows, column])[0] == WORDS for rows in (records, lone))
    # Where one does not stand below a text, the texts may as well run on from above.
    are_attached = (is_record[lone - 1] & grid.filled[lone - 1, column] & ~grid.after_blank[lone] & (lone > 0)).all()
    if not (is_figure.any(axis=1).all() and are_phrases and are_words and are_attached):
        return lone[:0]
    is_statement = usual_content(grid.sheet, sampled[:, 0])[0] == MOMENT and any(
        map(_CENTS.search, grid.texts(sampled[:, 1:][is_figure]))
    )
    are_frequent = len(lone) >= max(_FEWEST_LINES, _LEAST_CONTINUED * len(records))
    return lone if (are_lower(rests) and not are_lower(firsts)) or (is_statement and are_frequent) else lone[:0]


def are_lower(texts: list[str]) -> bool:
    """Tell whether most of the texts begin in lower case, as the rest of a sentence does."""
    return sum(text[0].islower() for text in texts) > len(texts) / 2
