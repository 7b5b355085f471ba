"""The boxes that a sheet's tables may have. They overlap, and the true ones are nearly always among them."""

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_backend.structure.grid import Mask
from cellrole_backend.structure.profiles import END, START, TABULAR, Boxes, Lines, Profile, in_batches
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


def propose(sheet: Sheet, cells: Indices, tabular: Scores, edge_odds: Scores, lines: Lines) -> Boxes:
    """Propose distinct boxes around some of these cells. `tabular` and `edge_odds` are for all cells of the sheet.

    They come from the seams that the model sees, from blank rows and columns, and from the workbook's declarations.
    Each of those is also tried with one side moved.
    """
    possible, likely = (cells[tabular[cells] > least] for least in (_POSSIBLY_TABULAR, _LIKELY_TABULAR))
    found = [declared_boxes(sheet, kind) for kind in DECLARED_KINDS]
    found.append(boxes_between_seams(sheet, likely, edge_odds))
    if len(possible) < len(cells):
        found.append(_islands(sheet, cells, (0, 0)))
    for gaps in _ISLAND_GAPS:
        found.append(_islands(sheet, possible, gaps))
        if len(found[-1]) <= 1:
            break
    return _distinct(np.concatenate([_varied(batch, lines) for batch in in_batches(_distinct(np.concatenate(found)))]))


def _varied(boxes: Boxes, lines: Lines) -> Boxes:
    """Give the boxes as they are and with a side moved, but for those of titles, notes and strays."""
    boxes = _distinct(tightened(boxes, lines))
    profile = lines.profile(boxes)
    is_telling = profile.is_inside & (profile.beliefs[:, TABULAR] > _LEAST_EXPECTED)
    is_kept = np.bincount(profile.view_of, is_telling)[: len(boxes)] > 0
    moved = _with_a_side_moved(boxes, is_kept, profile)
    return np.concatenate([boxes[is_kept], *(tightened(batch, lines) for batch in in_batches(moved))])


def tightened(boxes: Boxes, lines: Lines) -> Boxes:
    """Shrink each box to its cells, and drop those that have none."""
    profile = lines.profile(boxes)
    first, last = profile.ends()
    return np.concatenate([profile.positions[first], profile.positions[last] + 1]).reshape(4, -1).T


def _distinct(boxes: Boxes) -> Boxes:
    return np.array(sorted(set(map(tuple, boxes.tolist()))), np.intp).reshape(-1, 4)


def _islands(sheet: Sheet, cells: Indices, gaps: tuple[int, int]) -> Boxes:
    if not len(cells):
        return np.zeros((0, 4), np.intp)
    margins = np.array([0, 0, *gaps])
    rows, columns = sheet.rows[cells], sheet.columns[cells]
    extents = np.array([rows, columns, rows + 1, columns + 1]) + margins[:, None]
    return np.asarray(find_islands(extents).boxes.T - margins)


def _with_a_side_moved(boxes: Boxes, is_kept: Mask, profile: Profile) -> Boxes:
    """Move each side of the kept boxes to the next line, and to those where the model most expects it."""
    view_of, everyone, moved = profile.view_of, np.arange(len(profile.view_of)), []
    axis_of, box_of = np.divmod(view_of, max(len(boxes), 1))
    first, last = (ends[view_of] for ends in profile.ends())
    for side, belief, own, is_possible in ((0, START, first, everyone <= last), (1, END, last, everyone >= first)):
        is_possible &= is_kept[box_of] & (everyone != own)
        expected = (is_possible & (profile.beliefs[:, belief] > _LEAST_EXPECTED)).nonzero()[0]
        expected = expected[np.argsort(-profile.beliefs[expected, belief], kind="stable")]
        is_tried = is_possible & (np.abs(everyone - own) == 1)
        is_tried[expected[occurrences(view_of[expected]) < _MOVES]] = True
        moved.append(tried := boxes[box_of[is_tried]])
        tried[np.arange(len(tried)), axis_of[is_tried] + 2 * side] = profile.positions[is_tried] + side
    return np.concatenate(moved)
