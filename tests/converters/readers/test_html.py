import pytest

from tests.converters.readers.files import HTML, merges, only_sheet, styles, texts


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


def test_comments_and_sort_keys_stay_out_and_bold_is_kept(tmp_path):
    (tmp_path / "a.html").write_text(
        '<table><tr><td><b>Depot</b>*<td style="font-weight: 700">Tonnes<tr style="display:none">'
        '<td><comment>remark</comment>Lund <b>2</b><td><span style="display: none">0012</span>12</table>'
    )
    sheet = only_sheet(tmp_path / "a.html")
    assert list(sheet.texts) == ["Depot*", "Tonnes", "Lund 2", "12"]
    assert [style.bold for style in styles(sheet).values()] == [True, True, False, False]


@pytest.mark.parametrize(
    ("declared", "true", "text"),
    [("iso-8859-2", "iso-8859-2", "Śląsk"), ("iso-8859-1", "cp1252", "€5"), ("iso-8859-1", "utf-8", "Malmö")],
)
def test_a_declared_encoding_counts_unless_the_page_is_unicode(tmp_path, declared, true, text):
    (tmp_path / "a.html").write_text(f'<meta charset="{declared}"><table><tr><td>{text}</table>', true)
    assert list(only_sheet(tmp_path / "a.html").texts) == [text]
