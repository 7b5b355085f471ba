"""The boxes that a sheet's tables may have. They overlap, and the true ones are nearly always among them."""

from collections.abc import Sequence

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_backend.structure.profiles import END, START, TABULAR, Boxes, Lines, in_batches
from cellrole_backend.structure.seams import boxes_between_seams
from cellrole_converters.features.grid import find_islands, occurrences
from cellrole_converters.sheet import DeclarationKind, Indices, Sheet

DECLARED_KINDS = (DeclarationKind.TABLE, DeclarationKind.PIVOT, DeclarationKind.FILTER, DeclarationKind.NAME)
_MOST_DECLARED = 200  # of one kind
_POSSIBLY_TABULAR, _LIKELY_TABULAR = 0.1, 0.5  # probabilities
_ISLAND_GAPS = ((0, 0), (1, 0), (3, 1))  # the blank rows, and columns, that do not part islands
_MOVES = 3  # of each side, to the lines where the model most expects it
_LEAST_EXPECTED = 0.02  # the probability of a side


def declared_boxes(sheet: Sheet, kind: DeclarationKind) -> Boxes:
    """Give the ranges of one kind that the workbook declares."""
    boxes = [each.box for each in sheet.declarations if each.kind == kind][:_MOST_DECLARED]
    return np.array(boxes, np.intp).reshape(-1, 4)


def propose(sheet: Sheet, cells: Indices, tabular: Scores, edge_odds: Scores, lines: Sequence[Lines]) -> Boxes:
    """Propose distinct boxes around some of these cells. `tabular` and `edge_odds` are for all cells of the sheet.

    They come from the seams that the model sees, from blank rows and columns, and from the workbook's declarations.
    Each of those is also tried with one side moved.
    """
    possible, likely = (cells[tabular[cells] > least] for least in (_POSSIBLY_TABULAR, _LIKELY_TABULAR))
    found = [declared_boxes(sheet, kind) for kind in DECLARED_KINDS]
    found += [boxes_between_seams(sheet, likely, edge_odds), _islands(sheet, cells, (0, 0))]
    found += [_islands(sheet, possible, gaps) for gaps in _ISLAND_GAPS]
    return _distinct(np.concatenate([_varied(batch, lines) for batch in in_batches(_distinct(np.concatenate(found)))]))


def _varied(boxes: Boxes, lines: Sequence[Lines]) -> Boxes:
    """Give the boxes as they are and with a side moved, but for those of titles, notes and strays."""
    boxes = _distinct(tightened(boxes, lines))
    profile = lines[0].profile(boxes)
    boxes = boxes[np.unique(profile.box_of[profile.is_inside & (profile.beliefs[:, TABULAR] > _LEAST_EXPECTED)])]
    moved = np.concatenate([_with_a_side_moved(boxes, each) for each in lines])
    return np.concatenate([boxes, *(tightened(batch, lines) for batch in in_batches(moved))])


def tightened(boxes: Boxes, lines: Sequence[Lines]) -> Boxes:
    """Shrink each box to its cells, and drop those that have none."""
    starts, stops = [], []
    for each in lines:
        profile = each.profile(boxes)
        first, last = profile.ends()
        starts.append(profile.positions[first])
        stops.append(profile.positions[last] + 1)
    return np.column_stack(starts + stops)


def _distinct(boxes: Boxes) -> Boxes:
    return np.array(sorted(set(map(tuple, boxes.tolist()))), np.intp).reshape(-1, 4)


def _islands(sheet: Sheet, cells: Indices, gaps: tuple[int, int]) -> Boxes:
    if not len(cells):
        return np.zeros((0, 4), np.intp)
    margins = np.array([0, 0, *gaps])
    rows, columns = sheet.rows[cells], sheet.columns[cells]
    extents = np.array([rows, columns, rows + 1, columns + 1]) + margins[:, None]
    return np.asarray(find_islands(extents).boxes.T - margins)


def _with_a_side_moved(boxes: Boxes, lines: Lines) -> Boxes:
    """Move each box's start, or its end, to the next line and to those where the model most expects it."""
    profile, moved = lines.profile(boxes), []
    box_of, everyone = profile.box_of, np.arange(len(profile.box_of))
    first, last = (ends[box_of] for ends in profile.ends())
    for side, belief, own, is_possible in ((0, START, first, everyone <= last), (1, END, last, everyone >= first)):
        expected = profile.beliefs[:, belief] * (is_possible & (everyone != own))
        order = np.argsort(-expected, kind="stable")
        is_tried = is_possible & (np.abs(everyone - own) == 1)
        is_tried[order] |= (occurrences(box_of[order]) < _MOVES) & (expected[order] > _LEAST_EXPECTED)
        moved.append(boxes[box_of[is_tried]])
        moved[-1][:, lines.axis + 2 * side] = profile.positions[is_tried] + side
    return np.concatenate(moved)
