"""Making a copy of a sheet with its cells coloured by role and its tables outlined, for checking by eye."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cache
from io import BytesIO
from itertools import pairwise, product
from typing import Any, TypeAlias
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray
from openpyxl import Workbook
from openpyxl.cell.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box, column_letters
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Kind, Sheet
from cellrole_converters.writers.tints import role_tints
from cellrole_converters.writers.xlsx import MAX_COLUMNS, MAX_ROWS, text_cell

Outlines: TypeAlias = dict[int, dict[int, frozenset[str]]]  # by row and column: the cell's sides that are on a box
_OUTLINE, _NO_SIDES = Side("medium", "FF000000"), frozenset[str]()
_NARROWEST, _WIDEST, _WIDEST_WRAPPED, _PADDING = 5, 60, 30, 2  # in digits of the usual size
_LEGEND_WIDTH = 24
_USUAL_SIZE, _CAPITAL_WIDTH = 11, 1.2
_MOST_INDENTS = 250  # that Excel takes


def coloured_copy(sheet: Sheet, roles: CellRoles, role_set: RoleSet, boxes: Sequence[Box]) -> bytes:
    """Make a workbook of the sheet as it is shown, without formulas, and a legend with the tables' ranges."""
    if len(sheet) and (sheet.rows[-1] >= MAX_ROWS or sheet.columns.max() >= MAX_COLUMNS):
        raise CellroleError("a sheet is larger than xlsx can hold, so it has no coloured copy; leave out --coloured")
    workbook = Workbook(write_only=True)
    fills = [PatternFill("solid", tint) for tint in role_tints(role_set)]
    target = workbook.create_sheet("Roles")
    for column, width in _fitting_widths(sheet, np.append(role_set.in_tables, False)[roles]).items():
        target.column_dimensions[column_letters(column)].width = width
    _copy_cells(target, sheet, roles, fills, _outlines(boxes))
    legend = workbook.create_sheet("Legend")
    legend.column_dimensions["A"].width = _LEGEND_WIDTH
    for name, fill in zip(role_set.names, fills, strict=True):
        cell = text_cell(legend, name)
        cell.fill = fill
        legend.append([cell])
    legend.append([])
    for number, box in enumerate(boxes, 1):
        legend.append([f"table {number}", box.a1])
    stream = BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def _copy_cells(target: Any, sheet: Sheet, roles: CellRoles, fills: list[PatternFill], outlines: Outlines) -> None:
    @cache
    def look(role: int, style_id: int, is_text: bool, sides: frozenset[str]) -> Cell:
        style, model = sheet.styles[style_id], WriteOnlyCell(target)
        model.font = Font(name="Calibri", size=style.size, bold=style.bold, italic=style.italic)
        side = style.horizontal if style.horizontal in ("left", "center", "right") else None
        side = side or ("left" if is_text else "right")
        model.alignment = Alignment(horizontal=side, indent=min(style.indent, _MOST_INDENTS), wrap_text=style.wrap)
        model.number_format = "@"
        model.border = Border(**dict.fromkeys(sides, _OUTLINE))  # type: ignore[arg-type]
        if role != UNLABELLED:
            model.fill = fills[role]
        return model

    def styled(cell: Cell, model: Cell) -> Cell:
        cell._style = copy(model._style)  # type: ignore[attr-defined]  # far quicker than setting each part
        return cell

    target.merged_cells = MultiCellRange({CellRange(Box(*merge).a1) for merge in sheet.merges.tolist()})
    row_count = max(int(sheet.rows.max(initial=-1)), max(outlines, default=-1)) + 1
    starts = sheet.rows.searchsorted(np.arange(row_count + 1)).tolist()
    for row, (start, stop) in enumerate(pairwise(starts)):
        sides, cells = outlines.get(row, {}), {}
        for cell, column in enumerate(sheet.columns[start:stop].tolist(), start):
            model = look(
                roles[cell], sheet.style_ids[cell], sheet.kinds[cell] == Kind.TEXT, sides.get(column, _NO_SIDES)
            )
            cells[column] = styled(text_cell(target, sheet.texts[cell]), model)
        for column in sides.keys() - cells.keys():
            cells[column] = styled(WriteOnlyCell(target), look(UNLABELLED, 0, True, sides[column]))
        target.append([cells.get(column) for column in range(max(cells, default=-1) + 1)])


def _outlines(boxes: Sequence[Box]) -> Outlines:
    outlines: Outlines = defaultdict(dict)
    for top, left, bottom, right in boxes:
        rows, columns = range(top, min(bottom, MAX_ROWS)), range(left, min(right, MAX_COLUMNS))
        edges = {
            "top": product(rows[:1], columns),
            "bottom": product(rows[-1:], columns),
            "left": product(rows, columns[:1]),
            "right": product(rows, columns[-1:]),
        }
        for side, cells in edges.items():
            for row, column in cells:
                outlines[row][column] = _with_side(outlines[row].get(column, _NO_SIDES), side)
    return outlines


@cache  # so that the cells of a long outline share a few sets
def _with_side(sides: frozenset[str], side: str) -> frozenset[str]:
    return sides | {side}


def _fitting_widths(sheet: Sheet, is_in_table: NDArray[np.bool_]) -> dict[int, float]:
    """Fit each column to its cells, but not to those that are merged across others or that can run on to the right."""
    is_stopped = np.append((np.diff(sheet.rows) == 0) & (np.diff(sheet.columns) == 1), False)
    counts = is_in_table | is_stopped | (sheet.kinds != Kind.TEXT)
    merged = {(top, left) for top, left, _, right in sheet.merges.tolist() if right - left > 1}
    widths: dict[int, float] = {}
    for cell in np.flatnonzero(counts).tolist():
        row, column, style = int(sheet.rows[cell]), int(sheet.columns[cell]), sheet.styles[sheet.style_ids[cell]]
        if (row, column) not in merged:
            width = _length(sheet.texts[cell]) * style.size / _USUAL_SIZE + style.indent + _PADDING
            widths[column] = max(widths.get(column, _NARROWEST), min(width, _WIDEST_WRAPPED if style.wrap else _WIDEST))
    return widths


def _length(text: str) -> float:
    """Estimate the longest line's width, in digits."""
    longest = max(len(line) + _count_wide_characters(line) for line in text.split("\n"))
    return longest * _CAPITAL_WIDTH if text.isupper() else longest


def _count_wide_characters(text: str) -> int:
    return 0 if text.isascii() else sum(east_asian_width(character) in "WF" for character in text)
