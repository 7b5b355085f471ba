"""Holds a model's roles and boxes against what the sheet itself proves, and against what may be chance.

This comes before the Structure is made, so that pre-labels and tables agree. It never touches people's labels.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.contents import WORDS, contents_of
from cellrole_backend.structure.grid import CellFacts, TableGrid
from cellrole_backend.structure.plain_lists import PlainList
from cellrole_backend.structure.proofs import closing_totals
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DATA, DERIVED, HEADER, OTHER, UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices, Sheet

_RULE = re.compile(r"[\s|+]*(?:[-–—_=─═~]{4,}[\s|+]*)+")  # a line that is drawn with signs
_NOTABLE_DOUBT = 0.02  # by so much more than is usual in its table, a row must seem to be no record to be looked at
_FEWEST_LIST_ROWS = 3


class Revision(NamedTuple):
    """What is to change in a model's reading."""

    roles: CellRoles  # for each cell: a position in DEFAULT_NAMES, or UNLABELLED where the model's role stands
    boxes: dict[Box, Box]  # each box that stays or is new, with the model's box that it was


def revise(known: CellFacts, found: list[Box], drawn: list[Box], doubts: NDArray[np.float32]) -> Revision:
    """Revise the tables that the model `found` and those that people have `drawn`, whose boxes stay as they are.

    `doubts` has each cell's probability of being anything but data.
    """
    sheet = known.sheet
    roles, boxes = np.full(len(sheet), UNLABELLED, np.int8), {box: box for box in drawn} | _rejoined(known, found)
    for box, origin in sorted(boxes.items()):
        if box not in boxes or not len(cells := sheet.cells_in(box)):
            continue
        below = np.zeros(0, np.intp) if box in drawn else _cells_right_below(known, box)
        if grid := TableGrid.of(known, np.append(cells, below)):
            height = int(grid.rows.searchsorted(box.bottom))
            for rows, role in _proven_rows(grid, height):
                roles[grid.cells[rows][grid.filled[rows]]] = role
            records, usual_roles = _plain_records(grid, height, doubts)
            if len(records) and records[0] == 0:
                roles[grid.cells[0, grid.filled[0]]] = HEADER
            grown = box._replace(bottom=max(box.bottom, int(grid.rows[records].max(initial=0)) + 1))
            taken_in = [other for other in boxes if other != box and overlap(grown, other)] if grown != box else []
            if any(other in drawn or other.bottom > grown.bottom or other.top < box.bottom for other in taken_in):
                records, grown, taken_in = records[records < height], box, []
            is_open = grid.filled[records] & (roles[grid.cells[records]] == UNLABELLED)
            roles[grid.cells[records][is_open]] = np.broadcast_to(usual_roles, is_open.shape)[is_open]
            for other in (box, *taken_in):
                del boxes[other]
            boxes[grown] = origin
    if not boxes and (header := _lone_header(known)):
        roles[sheet.cells_in(header)], boxes[header] = HEADER, header
    roles[known.is_given[:-1]] = UNLABELLED
    return Revision(roles, boxes)


def _rejoined(known: CellFacts, found: list[Box]) -> dict[Box, Box]:
    """Join the boxes that cut one plain list in two from top to bottom. Give each with the first that it was."""
    boxes: dict[Box, Box] = {}
    ending_at: dict[tuple[int, int, int], Box] = {}
    for box in sorted(found):
        joined, origin = box, box
        if left := ending_at.get((box.top, box.bottom, box.left)):
            grid = TableGrid.of(known, known.sheet.cells_in(whole := left._replace(right=box.right)))
            if grid and len(grid.rows) >= _FEWEST_LIST_ROWS and PlainList(grid, len(grid.rows)).is_plain():
                joined, origin = whole, boxes.pop(left)
        boxes[joined], ending_at[box.top, box.bottom, box.right] = origin, joined
    return boxes


def _cells_right_below(known: CellFacts, box: Box) -> Indices:
    """Give the cells of the rows that follow the box without a gap, keep within its columns, and have no labels."""
    sheet = known.sheet
    start = int(sheet.rows.searchsorted(box.bottom))
    if start == len(sheet) or sheet.rows[start] > box.bottom:
        return np.zeros(0, np.intp)
    rows, columns = sheet.rows[start:], sheet.columns[start:]
    is_stop = (np.diff(rows, prepend=box.bottom) > 1) | (columns < box.left) | (columns >= box.right)
    is_stop |= known.is_given[start:-1]
    return np.arange(start, sheet.rows.searchsorted(rows[is_stop.argmax()]) if is_stop.any() else len(sheet))


def _proven_rows(grid: TableGrid, height: int) -> Iterator[tuple[list[int], int]]:
    """Give the rows that only draw a line, and the totals that the model missed, each with their role."""
    firsts = grid.known.texts[grid.first_cells[:height]]
    lined = [row for row, text in enumerate(firsts.tolist()) if not text[-1].isalnum() and _RULE.fullmatch(text)]
    yield [row for row in lined if all(map(_RULE.fullmatch, filter(None, grid.texts(grid.cells[row]))))], OTHER
    roles = grid.roles[:height]
    n_data, n_derived = ((roles == role).sum(axis=1) for role in (DATA, DERIVED))
    totals = closing_totals(grid, np.setdiff1d(np.flatnonzero(n_data + n_derived), lined), n_derived > n_data)
    yield [row for row in totals if not grid.known.is_given[grid.cells[row]].any()], DERIVED


def _plain_records(grid: TableGrid, height: int, doubts: NDArray[np.float32]) -> tuple[Indices, Indices]:
    """If the table is a plain list, give its rows that the model doubts or left out, and each column's usual role."""
    none = np.zeros(0, np.intp), np.full(len(grid.columns), DATA)
    if height < _FEWEST_LIST_ROWS or len(grid.columns) < 2:
        return none
    is_filled = grid.filled[1:height]
    of_rows = (doubts[grid.cells[1:height]] * is_filled).sum(axis=1) / is_filled.sum(axis=1)
    doubted = 1 + np.flatnonzero(of_rows > np.quantile(of_rows, 0.25) + _NOTABLE_DOUBT)
    lacks_header = not (grid.roles[0] == HEADER).any() and not grid.known.is_given[grid.cells[0]].any()
    if not len(doubted) and height == len(grid.rows) and not lacks_header:
        return none
    table = PlainList(grid, height)
    is_given = grid.known.is_given[grid.cells[1:height]]
    if not table.is_plain() or (is_given & (grid.roles[1:height] != table.usual_roles)).any():
        return none
    doubted = doubted[~is_given[doubted - 1].any(axis=1)]
    usual_roles = np.where(np.isin(table.usual_roles, (HEADER, DERIVED)), table.usual_roles, DATA)
    rows = (np.flatnonzero([lacks_header]), table.records_among(doubted), table.continued_rows())
    return np.concatenate(rows), usual_roles


def _lone_header(known: CellFacts) -> Box | None:
    """Find a row of names without records, as an export with no results has: the sheet's only row of several cells."""
    sheet: Sheet = known.sheet
    shared = np.unique(sheet.rows[1:][sheet.rows[1:] == sheet.rows[:-1]])
    if len(shared) != 1:
        return None
    cells = np.flatnonzero(sheet.rows == shared[0])
    box, names = sheet.box_around(cells), sheet.texts[cells].tolist()
    are_names = (contents_of(sheet, cells) == WORDS).mean() > 0.5 and len(set(names)) == box.right - box.left
    ends_sheet = cells[-1] == len(sheet) - 1 and (len(cells) > 2 or cells[0] == 0)
    is_header = (known.roles[cells] == HEADER).mean() > 0.5 or (ends_sheet and not any(":" in name for name in names))
    return box if are_names and is_header and not known.is_given[cells].any() else None
