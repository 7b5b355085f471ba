"""Writing tables as xlsx workbooks, in which text stays text."""

import re
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import Cell, WriteOnlyCell

from cellrole_converters.defusing import defuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.tables.table import Column, Type

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1 << 20, 1 << 14, 32_767
# What XML cannot hold is written like _x000B_, and so is the underscore of a text that only looks like that.
_TO_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_COLUMN_WIDTH = len("2026-01-31 12:00:00")
_FIRST_TRUE_DAY = 61  # Excel has no dates before 1900, and a 29 February in that year


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    """Write tables of the same names and types into one workbook. Rows beyond a worksheet's last go on in the next."""
    workbook = Workbook(write_only=True)
    sheet, room = None, MAX_ROWS - 1
    for columns in parts:
        check_fits(columns)
        if sheet is None:  # a table without records still has its header
            sheet = _new_sheet(workbook, columns)
        for row in zip(*map(_values, columns), strict=True):
            if not room:
                sheet, room = _new_sheet(workbook, columns), MAX_ROWS - 1
            sheet.append([text_cell(sheet, value) if isinstance(value, str) else value for value in row])
            room -= 1
    workbook.save(stream)


def check_fits(columns: list[Column]) -> None:
    """Raise an error if a table has more columns, or a longer text, than a worksheet can hold."""
    texts = (text for column in columns if column.type == Type.TEXT for text in column.values if text)
    if len(columns) > MAX_COLUMNS or any(len(_escaped(text)) > MAX_TEXT for text in texts):
        raise CellroleError("a table has more columns or a longer text than xlsx can hold; use --format csv or parquet")


def text_cell(sheet: Any, text: str) -> Cell:
    """Make a cell whose text stays text, also when someone edits it."""
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"
    if defuse(text) != text:
        cell.quotePrefix = True
    return cell


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _new_sheet(workbook: Workbook, columns: list[Column]) -> Any:
    sheet = workbook.create_sheet(f"Table {len(workbook.worksheets) + 1}".removesuffix(" 1"))
    sheet.freeze_panes = "A2"
    sheet.sheet_format.defaultColWidth = _COLUMN_WIDTH
    sheet.append([text_cell(sheet, column.name) for column in columns])
    return sheet


def _values(column: Column) -> list[Any]:
    """Give a column's values for openpyxl. Dates become text if one of them is too early for Excel."""
    is_too_early = column.type in (Type.DATE, Type.DATETIME) and (column.values < _FIRST_TRUE_DAY).any()
    values: list[Any] = column.texts() if is_too_early else column.typed().tolist()
    for position in np.flatnonzero(column.missing).tolist():
        values[position] = None
    return values
