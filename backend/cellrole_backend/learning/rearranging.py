"""Moves the cells of a training sheet about, with all that hangs on them, and makes one sheet of two."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from cellrole_backend.learning.edges import NO_TABLE
from cellrole_backend.learning.truth import Truth
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.sheet import CELL_ARRAYS, Coordinates, DeclarationKind
from cellrole_converters.tasks.excerpt import NOTHING, Omissions, excerpt

_OF_ONE_TABLE = {DeclarationKind[name] for name in ("TABLE", "PIVOT", "HEADER", "TOTALS", "NAME")}


def without(truth: Truth, rows: Coordinates | None = None, columns: Coordinates | None = None) -> Truth:
    """Delete rows or columns, so that those after them move up."""
    omissions = [
        NOTHING if deleted is None else Omissions.of([(at, at + 1) for at in deleted.tolist()])
        for deleted in (rows, columns)
    ]
    sheet, cells = excerpt(replace(truth.sheet, column_widths={}), *omissions)
    return truth.part(cells, sheet)


def with_blank_rows(truth: Truth, rows: Coordinates) -> Truth:
    """Insert a blank row before each of these rows, which ascend."""
    return _moved(truth, lambda at: at + rows.searchsorted(at, "right"), lambda at: at)


def shifted(truth: Truth, down: int, across: int) -> Truth:
    """Move everything. No cell may leave the sheet."""
    return _moved(truth, lambda at: at + down, lambda at: at + across)


def _moved(truth: Truth, *moves: Callable[[Any], Any]) -> Truth:
    """Move everything by one function for rows, and one for columns."""

    def moved(positions: Any, first_end: int = 2) -> Coordinates:
        sides = [moves[at % 2](side - (at >= first_end)) + (at >= first_end) for at, side in enumerate(positions.T)]
        return np.asarray(np.maximum(np.column_stack(sides), 0), np.int32)

    sheet = truth.sheet
    declared = np.array([each.box for each in sheet.declarations], np.int32).reshape(-1, 4)
    is_whole = np.tile(declared[:, 2:] == (MAX_ROWS, MAX_COLUMNS), 2)
    boxes = np.where(is_whole, declared, moved(declared)).tolist()
    rows, columns = moved(np.column_stack([sheet.rows, sheet.columns])).T.copy()
    sheet = replace(
        sheet,
        rows=rows,
        columns=columns,
        merges=moved(sheet.merges),
        references=np.column_stack([sheet.references[:, 0], moved(sheet.references[:, 1:])]),
        blanks=np.column_stack([moved(sheet.blanks[:, :2]), sheet.blanks[:, 2]]),
        declarations=tuple(each._replace(box=Box(*box)) for each, box in zip(sheet.declarations, boxes, strict=True)),
    )
    return replace(truth, sheet=sheet)


def cropped(truth: Truth, box: Box) -> Truth:
    """Keep only what lies in the box."""
    truth = truth.part(truth.sheet.cells_in(box))
    sheet, (top, left, bottom, right) = truth.sheet, box

    def inside(positions: Coordinates) -> Coordinates:
        rows, columns = positions.T[:2]
        return np.asarray(positions[(top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)])

    declarations = tuple(each for each in sheet.declarations if len(inside(np.array([each.box]))))
    return replace(
        truth, sheet=replace(sheet, merges=inside(sheet.merges), blanks=inside(sheet.blanks), declarations=declarations)
    )


def overlaid(first: Truth, second: Truth) -> Truth:
    """Make one sheet of two, which must not both have a cell at the same row and column."""
    one, two = first.sheet, replace(second.sheet, style_ids=second.sheet.style_ids + len(first.sheet.styles))
    arrays = {name: np.concatenate([getattr(one, name), getattr(two, name)]) for name in CELL_ARRAYS}
    order = np.lexsort((arrays["columns"], arrays["rows"]))
    references = np.concatenate([one.references, two.references])
    references[len(one.references) :, 0] += len(one)
    references[:, 0] = np.argsort(order)[references[:, 0]]
    sorted_arrays: dict[str, Any] = {name: array[order] for name, array in arrays.items()}
    sheet = replace(
        one,
        styles=one.styles + two.styles,
        merges=np.concatenate([one.merges, two.merges]),
        references=references,
        blanks=np.concatenate([one.blanks, two.blanks + np.array([0, 0, len(one.styles)], np.int32)]),
        declarations=(*one.declarations, *(each for each in two.declarations if each.kind in _OF_ONE_TABLE)),
        **sorted_arrays,
    )
    later_tables = np.where(second.table_of == NO_TABLE, NO_TABLE, second.table_of + first.table_of.max(initial=0) + 1)
    pairs: Any = (first.roles, second.roles), (first.allowed, second.allowed), (first.table_of, later_tables)
    roles, allowed, table_of = (np.concatenate(pair)[order] for pair in pairs)
    return Truth(sheet, roles, allowed, table_of, has_boxes=True)
