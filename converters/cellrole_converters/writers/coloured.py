"""A copy of a sheet with its cells coloured by role, for checking by eye."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box, column_letters
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Kind, Sheet
from cellrole_converters.tasks.config import role_colours
from cellrole_converters.writers.xlsx import MAX_COLUMNS, MAX_ROWS, text_cell

_TINT = 0.3


def coloured_copy(sheet: Sheet, roles: CellRoles, role_set: RoleSet, boxes: Sequence[Box]) -> bytes:
    """A workbook of the sheet as it is shown, without its formulas, and a legend with the tables' ranges."""
    if len(sheet) and (sheet.rows[-1] >= MAX_ROWS or sheet.columns.max() >= MAX_COLUMNS):
        raise CellroleError("a sheet is larger than xlsx can hold, so it has no coloured copy; leave out --coloured")
    workbook = Workbook(write_only=True)
    fills = [PatternFill("solid", _tint(colour)) for colour in role_colours(role_set)]
    _copy_cells(workbook.create_sheet("Roles"), sheet, roles, fills)
    legend = workbook.create_sheet("Legend")
    legend.column_dimensions["A"].width = 24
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


def _tint(colour: str) -> str:
    return bytes(round(255 - _TINT * (255 - channel)) for channel in bytes.fromhex(colour.lstrip("#"))).hex().upper()


def _copy_cells(target: Any, sheet: Sheet, roles: CellRoles, fills: list[PatternFill]) -> None:
    @cache
    def look(role: int, style_id: int, is_text: bool) -> Cell:
        style, model = sheet.styles[style_id], WriteOnlyCell(target)
        model.font = Font(name="Calibri", size=style.size, bold=style.bold, italic=style.italic)
        side = style.horizontal if style.horizontal in ("left", "center", "right") else None
        side = side or ("left" if is_text else "right")
        model.alignment = Alignment(horizontal=side, indent=min(style.indent, 250), wrap_text=style.wrap)
        model.number_format = "@"
        if role != UNLABELLED:
            model.fill = fills[role]
        return model

    for column, width in sheet.column_widths.items():
        if column < MAX_COLUMNS and width > 0:
            target.column_dimensions[column_letters(column)].width = width
    target.merged_cells = MultiCellRange({CellRange(Box(*merge).a1) for merge in sheet.merges.tolist()})
    written = 0
    for cells in np.split(np.arange(len(sheet)), np.flatnonzero(np.diff(sheet.rows)) + 1) if len(sheet) else ():
        for _ in range(sheet.rows[cells[0]] - written):
            target.append([])
        row: list[Cell | None] = [None] * (sheet.columns[cells[-1]] + 1)
        for cell in cells.tolist():
            row[sheet.columns[cell]] = copied = text_cell(target, sheet.texts[cell])
            model = look(roles[cell], sheet.style_ids[cell], sheet.kinds[cell] == Kind.TEXT)
            copied._style = copy(model._style)  # type: ignore[attr-defined]  # far quicker than setting each part
        target.append(row)
        written = sheet.rows[cells[0]] + 1
