"""Holds a model's roles and boxes against what the sheet itself proves, and against what may be chance.

This comes before the Structure is made, so that pre-labels and tables agree. It never touches people's labels.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.contents import WORDS, contents_of
from cellrole_backend.structure.continuations import narration_lines
from cellrole_backend.structure.grid import CellFacts, TableGrid
from cellrole_backend.structure.plain_lists import FEWEST_LIST_ROWS, PlainList
from cellrole_backend.structure.printing import find_listing, page_lines
from cellrole_backend.structure.proofs import (
    PROBED_RECORDS,
    closing_totals,
    ends_in_total_of_one,
    independent_sums,
    named_total_columns,
)
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, NOTE, OTHER, TITLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import DeclarationKind, Indices

_RULE = re.compile(r"[\s|+]*+(?:[-–—_=─═~]{4,}+[\s|+]*+)+")  # a line that is drawn with signs
_NOTABLE_DOUBT = 0.02  # by so much more than is usual in its table, a row must seem to be no record to be looked at
_LIKELY, _SURE = 0.5, 0.97  # probabilities
_FIRST_LOOK = 32  # cells


class Revision(NamedTuple):
    """What is to change in a model's reading."""

    roles: CellRoles  # for each cell: a position in DEFAULT_NAMES, or UNLABELLED where the model's role stands
    boxes: dict[Box, Box]  # each box that stays or is new, with the model's box that it was


def revise(known: CellFacts, found: list[Box], drawn: list[Box], doubts: NDArray[np.float32]) -> Revision:
    """Revise the tables that the model `found` and those that people have `drawn`, whose boxes stay as they are.

    `doubts` has each cell's probability of being anything but data.
    """
    sheet = known.sheet
    roles, boxes = np.full(len(sheet), UNLABELLED, np.int8), {box: box for box in drawn + found}
    if (listing := find_listing(known, boxes)) and set(listing.parts).isdisjoint(drawn):
        known = replace(known, roles=known.roles.copy())
        roles[listing.headings] = known.roles[listing.headings] = GROUP_HEADER
        boxes = {box: box for box in boxes if box not in listing.parts} | {listing.box: min(listing.parts)}
    for box, origin in sorted(boxes.items()):
        if box not in boxes or not len(cells := sheet.cells_in(box)):
            continue
        if box not in drawn and len(remarks := _remarks_below_declared_table(known, box)):
            roles[remarks], cells = NOTE, cells[: -len(remarks)]
            boxes[sheet.box_around(cells)] = boxes.pop(box)
            continue
        below = cells[:0] if box in drawn else _cells_right_below(known, box)
        if not (grid := TableGrid.of(known, np.append(cells, below))):
            continue
        height = int(grid.rows.searchsorted(box.bottom))
        revised = _roles_of_plain_list(grid, height, doubts)
        for rows, role in _proven_rows(grid, height, doubts[grid.cells] * (revised == UNLABELLED)):
            revised[rows] = role
        is_revised = (revised != UNLABELLED) & grid.filled
        if is_revised[height:].any():
            grown = box._replace(bottom=int(grid.rows[is_revised.any(axis=1)][-1]) + 1)
            held = [other for other in boxes if overlap(grown, other)]
            if any(other in drawn or other.bottom > grown.bottom for other in held):
                is_revised[height:] = False
            else:
                boxes = {other: boxes[other] for other in boxes.keys() - held} | {grown: origin}
        for cells, role in _proven_columns(grid, height, doubts):
            roles[cells] = role
        roles[grid.cells[is_revised]] = revised[is_revised]
    if not boxes and (header := _lone_header(known)):
        roles[sheet.cells_in(header)], boxes[header] = HEADER, header
    roles[known.is_given[:-1]] = UNLABELLED
    return Revision(roles, boxes)


def _remarks_below_declared_table(known: CellFacts, box: Box) -> Indices:
    """Give the cells by which the box runs on below an Excel Table, if they are only some words in its first column."""
    sheet = known.sheet
    for declared in (each.box for each in sheet.declarations if each.kind == DeclarationKind.TABLE):
        if declared == box._replace(bottom=declared.bottom) and declared.bottom < box.bottom:
            cells = sheet.cells_in(box._replace(top=declared.bottom))
            is_remark = (sheet.columns[cells] == box.left) & (contents_of(sheet, cells) == WORDS)
            if box.right - box.left > 1 and (is_remark & ~known.is_given[cells]).all():
                return cells
    return np.zeros(0, np.intp)


def _cells_right_below(known: CellFacts, box: Box) -> Indices:
    """Give the cells of the rows that follow the box without a gap, in its columns, up to a header or a label."""
    sheet, size = known.sheet, _FIRST_LOOK
    start = int(sheet.rows.searchsorted(box.bottom))
    while True:  # a sheet may have thousands of boxes, so each looks no further than it must
        cells = np.arange(start, min(start + size, len(sheet)))
        rows, columns = sheet.rows[cells], sheet.columns[cells]
        is_stop = (np.diff(rows, prepend=box.bottom - 1) > 1) | (columns < box.left) | (columns >= box.right)
        is_stop |= known.is_given[cells] | ((known.roles[cells] == HEADER) & (columns > box.left))
        if is_stop.any() or len(cells) < size:
            return cells[rows < rows[is_stop.argmax()]] if is_stop.any() else cells
        size *= _FIRST_LOOK


def _proven_rows(grid: TableGrid, height: int, doubts: NDArray[np.float32]) -> Iterator[tuple[list[int], int]]:
    """Give drawn lines, the lines of pages and of narrations, and proven totals, with their roles.

    `doubts` has the shape of the grid, and is 0 where a plain list has settled a cell.
    """
    firsts = grid.known.texts[grid.first_cells[:height]]
    lined = [row for row, text in enumerate(firsts.tolist()) if not text[-1].isalnum() and _RULE.fullmatch(text)]
    yield [row for row in lined if all(map(_RULE.fullmatch, filter(None, grid.texts(grid.cells[row]))))], OTHER
    yield [row for row in page_lines(grid) if row < height and not grid.known.is_given[grid.cells[row]].any()], NOTE
    n_data, n_derived = ((grid.roles == role).sum(axis=1) for role in (DATA, DERIVED))
    is_record, is_lone = n_data + n_derived > 0, (grid.filled.sum(axis=1) == 1) & ~grid.filled[:, 0]
    is_record[lined] = is_record[height:] = is_lone[lined] = False
    is_lone[height:] = np.logical_and.accumulate(is_lone[height:])
    lines = narration_lines(grid, is_record | (is_lone & np.logical_or.accumulate(is_record)))
    yield (lines.tolist() if (lines < height).any() else []), DATA  # a single line below a table is a note
    records, is_data = np.flatnonzero(is_record), grid.roles == DATA
    totals = closing_totals(grid, records, n_derived > n_data)
    totals += records[-1:].tolist() * ends_in_total_of_one(grid, records)
    is_likely = is_record & (n_data > n_derived) & ((doubts * is_data).sum(axis=1) > _LIKELY * n_data)
    if is_likely.any() and len(records) <= PROBED_RECORDS:  # not likely enough for a total, unless it adds up
        totals += [each.total for each in independent_sums(grid, records) if is_likely[each.total]]
    yield [row for row in totals if not grid.known.is_given[grid.cells[row]].any()], DERIVED


def _proven_columns(grid: TableGrid, height: int, doubts: NDArray[np.float32]) -> Iterator[tuple[Indices, int]]:
    """Give the cells of each column that is called a total and equals its parts, and theirs, each with their role.

    A model that is sure of the opposite may have learned a team's convention, and is believed.
    """
    is_record = (grid.roles[:height] == DATA).any(axis=1)
    header, records = np.flatnonzero((grid.roles[: is_record.argmax()] == HEADER).any(axis=1)), is_record.nonzero()[0]
    for total, parts in named_total_columns(grid, header, records).items() if len(header) else ():
        for column, wrong, right in ((total, DATA, DERIVED), *((part, DERIVED, DATA) for part in parts)):
            cells = grid.cells[records[grid.roles[records, column] == wrong], column]
            if len(cells) and not grid.known.is_given[cells].any() and 1 - _SURE < doubts[cells].mean() < _SURE:
                yield cells, right


def _roles_of_plain_list(grid: TableGrid, height: int, doubts: NDArray[np.float32]) -> CellRoles:
    """If the table is a plain list, settle what the model missed or doubts: its header, records and remarks.

    The result has the shape of the grid, with UNLABELLED where nothing changes.
    """
    revised = np.full(grid.cells.shape, UNLABELLED, np.int8)
    if height < FEWEST_LIST_ROWS:
        return revised
    cells, roles, is_filled = grid.cells[1:height], grid.roles[1:height], grid.filled[1:height]
    of_rows = (doubts[cells] * is_filled).sum(axis=1) / is_filled.sum(axis=1)
    doubted = 1 + np.flatnonzero(of_rows > np.sort(of_rows)[len(of_rows) // 4] + _NOTABLE_DOUBT)
    is_remark = (roles >= TITLE) & (roles == DATA).any(axis=1, keepdims=True)
    lacks_header = not (grid.roles[0] == HEADER).any() and not grid.known.is_given[grid.cells[0]].any()
    if not (len(doubted) or height < len(grid.rows) or lacks_header or is_remark.any()):
        return revised
    if not (table := PlainList.of(grid, height)):
        return revised
    is_given = grid.known.is_given[cells]
    usual_roles = np.where(np.isin(table.usual_roles, (HEADER, DERIVED)), table.usual_roles, DATA)
    if not (is_given & (roles != usual_roles)).any():
        revised[0] = HEADER if lacks_header else UNLABELLED
        revised[1:height][is_remark] = DATA
        records = table.records_among(doubted[~is_given[doubted - 1].any(axis=1)])
        # Most of a column may be subtotals, which says nothing of the rest.
        revised[records] = np.where(usual_roles == DERIVED, UNLABELLED, usual_roles)
        revised[table.continued_rows()] = usual_roles
    return revised


def _lone_header(known: CellFacts) -> Box | None:
    """Find a row of names without records, as an export with no results has: the sheet's only row of several cells."""
    sheet = known.sheet
    shared = np.unique(sheet.rows[1:][sheet.rows[1:] == sheet.rows[:-1]])
    if len(shared) != 1:
        return None
    cells = np.flatnonzero(sheet.rows == shared[0])
    box, names = sheet.box_around(cells), sheet.texts[cells].tolist()
    are_names = (contents_of(sheet, cells) == WORDS).mean() > 0.5 and len(set(names)) == box.right - box.left
    ends_sheet = cells[-1] == len(sheet) - 1 and (len(cells) > 2 or cells[0] == 0)
    is_header = (known.roles[cells] == HEADER).mean() > 0.5 or (ends_sheet and not any(":" in name for name in names))
    return box if are_names and is_header and not known.is_given[cells].any() else None
