"""Which table a title or note speaks of."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.table import Table

_NEIGHBOURS = 32  # tables looked at on each side of a cell
_MOST_SHARED = 20
_WRONG_SIDE = 1000


def attach(sheet: Sheet, tables: Sequence[Table], cells: Indices, is_title: Sequence[bool]) -> list[int]:
    """Give the tables, which are sorted from the top, their titles and notes. Returns each cell's nearest table.

    What stands above all tables or below them all is shared by those that it can speak of.
    """
    boxes = np.array([table.box for table in tables], order="F")
    rows, columns = sheet.rows[cells].tolist(), sheet.columns[cells].tolist()
    owners = [_nearest(boxes, *cell) for cell in zip(rows, columns, is_title, strict=True)]
    top, bottom = boxes[:, 0].min(), boxes[:, 2].max()
    lines: dict[tuple[int, int, bool], dict[str, None]] = defaultdict(dict)
    for key, text in zip(zip(rows, owners, is_title, strict=True), sheet.texts[cells].tolist(), strict=True):
        lines[key][text] = None  # a merge saved as CSV may repeat its text
    texts = [(*key, one_line(" ".join(line))) for key, line in lines.items()]
    each_noted = any(not title and top <= row < bottom for row, _, title, _ in texts)
    each_titled = any(title and owner for _, owner, title, _ in texts)
    last_title = max((row for row, _, title, _ in texts if title and row < top), default=-1)
    shared = 0
    for row, owner, title, text in texts:
        is_sheet_title = title and owner == 0 and row < top and not (each_titled and row == last_title)
        is_sheet_note = not title and row >= bottom and not each_noted
        shared += is_sheet_title or is_sheet_note
        for table in tables if (is_sheet_title or is_sheet_note) and shared <= _MOST_SHARED else [tables[owner]]:
            (table.titles if title else table.notes).append(text)
    return owners


def _nearest(boxes: Indices, row: int, column: int, is_title: bool) -> int:
    """A title belongs to a table below it, and a note rather to one above."""
    middle = int(boxes[:, 0].searchsorted(row))
    start = max(0, middle - _NEIGHBOURS)
    top, left, bottom, right = boxes[start : middle + _NEIGHBOURS].T
    above, below = np.maximum(0, top - row), np.maximum(0, row + 1 - bottom)
    aside = np.maximum(0, left - column) + np.maximum(0, column + 1 - right)
    distance = above + _WRONG_SIDE * below if is_title else 2.5 * above + below
    return start + int((distance + 2 * aside).argmin())
