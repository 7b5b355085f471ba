from tests.converters.readers.files import EXCEL_XML, merges, only_sheet, styles, texts


def test_values_styles_and_layout(tmp_path):
    (tmp_path / "a.xls").write_text(EXCEL_XML, "utf-8-sig")
    sheet = only_sheet(tmp_path / "a.xls")
    assert texts(sheet) == {"A1": "Malmö", "C1": "TRUE", "B3": "7.50%", "C3": "2019-03-04"}
    assert (styles(sheet)["A1"].bold, styles(sheet)["A1"].fill) == (True, "FFFF00")
    assert (sheet.name, merges(sheet), sheet.hidden_columns.tolist()) == ("Costs", ["A1:B1"], [1])
