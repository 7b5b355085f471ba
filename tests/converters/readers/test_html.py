import pytest

from cellrole_converters.sheet import Kind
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


def read_table(tmp_path, content):
    (tmp_path / "a.html").write_text(f"<html><table>{content}</table>", "utf-8")
    return only_sheet(tmp_path / "a.html")


@pytest.mark.parametrize(
    ("cell", "kind", "number"),
    [
        ('<td x:num="1.23456">1.2', Kind.NUMBER, 1.23456),
        ('<td sdval="-1234.567">(1.234,57 €)', Kind.NUMBER, -1234.567),
        ('<td x:num="0.1234">12%', Kind.NUMBER, 0.1234),
        ("<td x:num>1.234", Kind.NUMBER, 1.234),
        ('<td x:num="0">-', Kind.NUMBER, 0),
        ('<td x:num="45306">15-Jan', Kind.DATE, 45306),
        ('<td x:num="45306.375">9:00', Kind.DATE, 45306.375),
        ('<td x:num="1.5">36:00', Kind.TIME, 1.5),
    ],
)
def test_the_value_saved_beside_a_text_counts(tmp_path, cell, kind, number):
    sheet = read_table(tmp_path, f"<tr>{cell}<td>7")
    assert (sheet.kinds.tolist(), sheet.numbers[0], sheet.texts[0]) == ([kind, Kind.TEXT], number, cell.split(">")[1])


@pytest.mark.parametrize("cell", ['"45306">2024', '"45306">Monday', '"501">00501', '"0">#N/A', '"many">5'])
def test_a_saved_value_that_the_text_does_not_show_is_passed_over(tmp_path, cell):
    assert read_table(tmp_path, f"<tr><td x:num={cell}").kinds[0] == Kind.TEXT


def test_a_foot_comes_last(tmp_path):
    inner = "<table><tfoot><tr><td>e</tfoot><tbody><tr><td>d</tbody></table>"
    content = f"<thead><tr><th>a</thead><tfoot><tr><td>c{inner}</tfoot><tbody><tr><td>b</tbody>"
    assert "".join(read_table(tmp_path, content).texts) == "abcde"


def test_a_foot_takes_its_merges_links_and_hidden_rows_along(tmp_path):
    sheet = read_table(
        tmp_path, '<tfoot><tr hidden><td colspan=2><a href="#s">sum</a><tbody><tr><td rowspan=2>a<td>1<tr><td>2'
    )
    assert texts(sheet) == {"A1": "a", "B1": "1", "B2": "2", "A3": "sum"}
    assert (merges(sheet), sheet.hidden_rows.tolist(), sheet.attachments[0].row) == (["A1:A2", "A3:B3"], [2], 2)


@pytest.mark.parametrize(
    ("span", "merged"),
    [("2px", ["A1:B2"]), (" +2.9", ["A1:B2"]), ("2e1", ["A1:B2"]), ("0", ["A1:A3"]), ("-2", []), ("x2", []), ("٢", [])],
)
def test_a_span_is_the_digits_that_its_attribute_begins_with(tmp_path, span, merged):
    page = f'<html><table><tr><td rowspan="{span}" colspan="{span}">a<td>b<tr><td>c<tr hidden><td>d</table>'
    (tmp_path / "a.html").write_text(page, encoding="utf-8")
    sheet = only_sheet(tmp_path / "a.html")
    assert (merges(sheet), sheet.hidden_rows.tolist()) == (merged, [2])
