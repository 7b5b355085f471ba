import pytest

from tests.converters.readers.files import HTML, merges, only_sheet, texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_a_page_is_one_sheet(tmp_path, encoding):
    (tmp_path / "a.xls").write_text(HTML.replace("<head>", f'<head><meta charset="{encoding}">'), encoding)
    sheet = only_sheet(tmp_path / "a.xls")
    assert texts(sheet) == {
        "A1": "Depots",
        "A2": "Depot",
        "B2": "2025",
        "B3": "Tonnes",
        "C3": "Share",
        "A4": "Malmö & Lund\nyards",
        "B4": "007",
        "A6": "x",
        "B6": "y",
        "A7": "Source: logs",
    }
    assert merges(sheet) == ["A2:A3", "B2:C2"]


def test_a_nested_table_overwrites_nothing(tmp_path):
    (tmp_path / "a.html").write_text("<table><tr><td>a<table><tr><td>b<td>c</table>d<td>e<tr><td>f</table>")
    assert texts(only_sheet(tmp_path / "a.html")) == {"A1": "a\nd", "B1": "e", "A2": "b", "B2": "c", "A3": "f"}


@pytest.mark.parametrize("first_cell", ["<5", "<b>name</b>"])
def test_markup_in_a_csv_file_does_not_make_it_html(tmp_path, first_cell):
    (tmp_path / "a.csv").write_text(f"{first_cell},tag\n1,<table>\n")
    assert list(only_sheet(tmp_path / "a.csv").texts) == [first_cell, "tag", "1", "<table>"]
