"""Carries a template's boxes to a sheet whose rows are aligned with it."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellrole_backend.templates.marks import Mask
from cellrole_backend.templates.matching import TemplateMatch
from cellrole_backend.templates.template import NONE
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.sheet import Indices, Sheet

_FEWEST_ROWS = 2  # of a table


def carry_boxes(match: TemplateMatch, sheet: Sheet, guesses: Sequence[Box]) -> list[Box]:
    """Give the boxes on this sheet that correspond to those that were drawn on the template's.

    The model's own boxes, `guesses`, decide on the rows and columns of which the template knows nothing. They also
    stand wherever the model had the template's box right.
    """
    slots = match.template.slots
    boxes: list[Box] = []
    box_of = match.template.field("box", match.slots, NONE)
    numbers = np.unique(slots["box"][slots["box"] != NONE]).tolist()
    unknown_rows = set(sheet.rows[match.marks.starts[match.bands == NONE]].tolist())
    other_tables = [guess.top for guess in guesses if guess.top in unknown_rows]
    for number in numbers:
        own = slots["box"] == number
        bands = np.unique(slots["band"][own])
        beside = slots["column"][np.isin(slots["band"], bands) & ~own]
        parts = list(_occurrences(match, bands, box_of == number))
        if len(parts) > 1 and len(numbers) == 1:
            continue  # nobody has said whether a header that comes again begins another table
        names = bands[match.template.has_header[bands]]
        if len(beside) and np.isin(slots["column"][own], match.changed_columns).any():
            continue  # the columns may have moved, and the edge with them
        for cells in parts:
            box = sheet.box_around(cells)
            if len(names) and not np.isin(match.bands[match.marks.row_of[cells]], names).any():
                continue  # the box would lack its header
            if box.bottom - box.top >= _FEWEST_ROWS and not any(box.top < top < box.bottom for top in other_tables):
                taken = np.unique(sheet.columns[np.isin(match.marks.columns, beside)]).tolist() if len(beside) else []
                box = _grown(match, sheet, box, guesses, set(taken))
                boxes += [box] * (box in guesses or number not in match.template.confirmed_boxes)
    return _without_short_ones(match, sheet, boxes, guesses)


def _without_short_ones(match: TemplateMatch, sheet: Sheet, boxes: list[Box], guesses: Sequence[Box]) -> list[Box]:
    """Leave each guess to the model in which these boxes would strand records or totals.

    Where blocks look alike, some rows of one table may have been aligned with those of another.
    """
    is_stranded = match.template.field("box", match.slots, NONE) != NONE
    for box in boxes:
        is_stranded[sheet.cells_in(box)] = False
    bands = match.bands[match.marks.row_of]
    is_name, is_record = match.template.has_header[bands], match.template.bands["is_records"][bands] > 0
    for guess in guesses if is_stranded.any() else ():
        cells = sheet.cells_in(guess)
        cells = cells[is_stranded[cells]]
        if len(cells) and not (is_name[cells].any() and is_record[cells].any()):  # or they are a table of their own
            boxes = [box for box in boxes if not overlap(box, guess)]
    return boxes


def _occurrences(match: TemplateMatch, bands: Indices, is_member: Mask) -> Iterator[Indices]:
    """Give the cells of each table that the box stands for. One ends where the rows leave its bands or start over."""
    rows = np.flatnonzero(match.bands != NONE)
    path = match.bands[rows]
    steps, opening = np.diff(path, prepend=NONE), bands[np.logical_and.accumulate(match.template.has_header[bands])]
    starts_over = ((path == bands[0]) & (steps != 0)) | (np.isin(path, opening) & (steps < 0))
    table_of = np.zeros(len(match.bands), np.intp)
    table_of[rows] = np.cumsum(starts_over | (path < bands[0]) | (path > bands[-1]))
    cells = np.flatnonzero(is_member)
    if len(cells):
        yield from np.split(cells, np.flatnonzero(np.diff(table_of[match.marks.row_of[cells]])) + 1)


def _grown(match: TemplateMatch, sheet: Sheet, box: Box, guesses: Sequence[Box], taken_columns: set[int]) -> Box:
    """Take in the new rows and columns at the box's edges that the model puts in the same table."""
    taken_rows = sheet.rows[match.marks.starts[match.bands != NONE]]
    above, below = taken_rows[taken_rows < box.top], taken_rows[taken_rows >= box.bottom]
    top, left, bottom, right = box
    for guess in guesses:
        if overlap(guess, box):
            top, left = min(top, guess.top), min(left, guess.left)
            bottom, right = max(bottom, guess.bottom), max(right, guess.right)
    # A new column adjoins the table or has a name. Remarks further out stay out.
    cells = sheet.cells_in(Box(box.top, left, box.bottom, right))
    is_named = np.append(match.template.has_header, False)[match.bands[match.marks.row_of[cells]]]
    filled = set(sheet.columns[cells].tolist())
    joining = [box.left, box.right - 1, *sheet.columns[cells[is_named]].tolist()]
    left, right = min(joining), max(joining) + 1
    while left - 1 in filled:
        left -= 1
    while right in filled:
        right += 1
    # Where the guess reaches over cells that the template keeps out of the box, the template has corrected that edge.
    grown = Box(
        box.top if (above >= top).any() else top,
        max([left, *(column + 1 for column in taken_columns if column < box.left)]),
        box.bottom if (below < bottom).any() else bottom,
        min([right, *(column for column in taken_columns if column >= box.right)]),
    )
    return sheet.box_around(sheet.cells_in(grown))
