import pytest

from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Border, Kind
from tests.converters.readers import files
from tests.converters.readers.files import ODS_STYLES, ODS_TABLES, by_cell, ods_parts, only_sheet, texts, zipped


@pytest.fixture(params=["zipped", "flat"])
def path(request, tmp_path):
    parts = ods_parts(ODS_TABLES, ODS_STYLES)
    if request.param == "zipped":
        return zipped(tmp_path / "a.ods", parts)
    (tmp_path / "a.fods").write_text(parts["content.xml"].replace("document-content", "document"), "utf-8")
    return tmp_path / "a.fods"


def test_values_repeat_and_comments_stay_out(path):
    sheet = only_sheet(path)
    assert texts(sheet) == {
        "A1": "a  b\nc",
        "A2": "04.03.19",
        "B2": "7.5%",
        "C2": "0.075",
        "A3": "04.03.19",
        "B3": "7.5%",
        "C3": "0.075",
        "A4": "36:00:00",
        "B4": "=SUM(B2:B3,Lookup!A1)",
        "C4": "#DIV/0!",
    }
    kinds, numbers = by_cell(sheet, sheet.kinds), by_cell(sheet, sheet.numbers)
    assert [kinds[cell] for cell in ("A2", "B2", "A4", "C4")] == [Kind.DATE, Kind.NUMBER, Kind.TIME, Kind.ERROR]
    assert [numbers[cell] for cell in ("A2", "B2", "A4")] == [43528, 0.075, 1.5]
    assert files.references(sheet) == [("B4", "B2:B3")]


def test_styles_inherit_and_sprawl_is_cut(path):
    sheet = only_sheet(path)
    head = files.styles(sheet)["A1"]
    assert (head.bold, head.fill, head.border_bottom) == (True, "FFFF00", Border.THICK)
    assert (files.merges(sheet), files.blanks(sheet), sheet.column_widths) == (["A1:B1"], ["C1"], {0: 20})


def test_hidden_lines_and_sheets(path):
    costs, lookup = read_workbook(path, hidden=True).sheets
    assert (costs.hidden_rows.tolist(), costs.hidden_columns.tolist()) == ([1, 2], [1])
    assert (lookup.name, texts(lookup), read_workbook(path).hidden_count) == ("Lookup", {"A1": "TRUE"}, 1)


def test_a_boolean_that_was_converted_to_a_number(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"><text:p>TRUE</text:p></table:table-cell>'
    parts = ods_parts(f"<table:table><table:table-row>{cell}</table:table-row></table:table>")
    assert list(only_sheet(zipped(tmp_path / "a.ods", parts)).kinds) == [Kind.BOOLEAN]


def test_a_span_that_runs_too_far_hides_no_value(tmp_path):
    cell = '<table:table-cell table:number-columns-spanned="{}"><text:p>{}</text:p></table:table-cell>'
    cells = cell.format(4, "2024") + "<table:table-cell/>" + cell.format(2, "2025")
    parts = ods_parts(f"<table:table><table:table-row>{cells}</table:table-row></table:table>")
    sheet = only_sheet(zipped(tmp_path / "a.ods", parts))
    assert (texts(sheet), files.merges(sheet)) == ({"A1": "2024", "C1": "2025"}, ["A1:B1", "C1:D1"])
