import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.sheet import Flag
from tests.converters.readers.files import by_cell, merges, only_sheet, texts, xlsb_parts, zipped


def test_values_formats_and_layout(tmp_path):
    sheet = only_sheet(zipped(tmp_path / "named-wrongly.xlsx", xlsb_parts()))
    assert texts(sheet) == {
        "A1": "Malmö " * 30,
        "A2": "-5",
        "B2": "12.34",
        "C2": "1.5",
        "D2": "7.5%",
        "E2": "4-Mar-19",
        "A3": "TRUE",
        "B3": "#DIV/0!",
        "C3": "3",
        "D3": "on",
        "XFD1048576": "far",
    }
    assert (sheet.name, merges(sheet), by_cell(sheet, sheet.flags)["C3"]) == ("Costs", ["A1:C1"], Flag.FORMULA)
    assert (sheet.hidden_rows.tolist(), sheet.hidden_columns.tolist(), sheet.column_widths) == ([1], [1], {1: 20})


def test_a_sheet_that_ends_early_is_refused(tmp_path):
    parts = xlsb_parts()
    parts["xl/worksheets/sheet1.bin"] = parts["xl/worksheets/sheet1.bin"].partition(b"\x92\x01\x00")[0]
    with pytest.raises(CellroleError, match="truncated"):
        only_sheet(zipped(tmp_path / "a.xlsb", parts))
