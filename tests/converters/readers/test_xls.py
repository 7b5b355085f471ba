from datetime import date

import pytest
import xlrd
import xlwt

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Border, Flag, Kind
from tests.converters.readers import files
from tests.converters.readers.files import only_sheet, texts


@pytest.fixture
def path(tmp_path):
    book = xlwt.Workbook()
    book.dates_1904 = True
    sheet = book.add_sheet("Costs")
    look = "font: bold on, colour red; pattern: pattern solid, fore_colour yellow; borders: top medium"
    sheet.write_merge(0, 0, 0, 1, "Malmö", xlwt.easyxf(look))
    sheet.write(1, 0, 0.075, xlwt.easyxf(num_format_str="0.0%"))
    sheet.write(1, 1, date(2019, 3, 4), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    sheet.write(1, 2, True)
    sheet.row(1).set_cell_error(3, "#DIV/0!")
    sheet.write(2, 0, xlwt.Formula("SUM(A1:A2)"))
    sheet.row(1).hidden = sheet.col(2).hidden = True
    lookup = book.add_sheet("Lookup")
    lookup.write(0, 0, 1)
    lookup.visibility = 1
    book.save(tmp_path / "a.xls")
    return tmp_path / "a.xls"


def test_values_styles_formulas_and_layout(path):
    sheet = only_sheet(path)
    assert list(sheet.texts) == ["Malmö", "7.5%", "2019-03-04", "TRUE", "#DIV/0!", "=SUM(A1:A2)"]
    assert (sheet.kinds[2], sheet.numbers[2]) == (Kind.DATE, 43528)
    title = files.styles(sheet)["A1"]
    assert (title.bold, title.colour, title.fill) == (True, "FF0000", "FFFF00")
    assert title.border_top == Border.MEDIUM
    assert (files.references(sheet), sheet.flags[-1]) == ([("A3", "A1:A2")], Flag.FORMULA | Flag.AGGREGATE)
    assert (files.merges(sheet), sheet.hidden_rows.tolist(), sheet.hidden_columns.tolist()) == (["A1:B1"], [1], [2])
    assert read_workbook(path).hidden_count == 1


def test_a_file_that_xlrd_rejects_is_read_by_value(path):
    # Half an emoji, as a program leaves that cuts text to a length.
    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write_merge(0, 0, 0, 1, "東京X")
    sheet.write(1, 1, date(2019, 3, 4), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(path)
    path.write_bytes(path.read_bytes().replace("京X".encode("utf-16-le"), "京".encode("utf-16-le") + b"\x3d\xd8"))
    with pytest.raises(UnicodeDecodeError):
        xlrd.open_workbook(path)
    sheet = only_sheet(path)
    assert (texts(sheet)["A1"][:2], texts(sheet)["B2"], files.merges(sheet)) == ("東京", "2019-03-04", ["A1:B1"])


@pytest.mark.parametrize("length", [8, 600, 1500])
def test_a_truncated_file_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(CellroleError, match="truncated"):
        read_workbook(path)
