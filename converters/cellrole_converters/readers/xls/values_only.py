"""Values, merges and hidden sheets through python-calamine, for the valid files that xlrd rejects."""

from datetime import date, time, timedelta
from io import BytesIO
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from cellrole_converters.ranges import Box
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.values import BOOLEANS, Value, error_value, moment_value


def read_values(data: bytes) -> list[Draft]:
    """Read each worksheet from the file's bytes, without styles, number formats or formulas."""
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    drafts = []
    for entry in book.sheets_metadata:
        if entry.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=True)
        draft = Draft(entry.name, entry.visible != SheetVisibleEnum.Visible)
        draft.merges = [Box(*first, last[0] + 1, last[1] + 1) for first, last in sheet.merged_cell_ranges]
        grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row, values in enumerate(grid):
            for column, value in enumerate(values):
                if value != "":
                    draft.add(row, column, _value(value))
        drafts.append(draft)
    return drafts


def _value(value: Any) -> Value:
    match value:
        case str():
            return value
        case bool():
            return BOOLEANS[value]
        case CellError():
            return error_value(value.value)
        case date() | time() | timedelta():
            return moment_value(value)
    return float(value)
