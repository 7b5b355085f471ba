import csv
import hashlib
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlrd
import xlwt

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import html, limits, read_workbook, xlsb
from tests.converters.readers.files import merges, ods_parts, only_sheet, texts, xlsb_parts, xlsx_parts, zipped

AWKWARD = Path(__file__).parent / "awkward"
EXPECTED = list(csv.reader((AWKWARD / "expected.txt").read_text("utf-8").splitlines()))[1:]
TWINS = xlsx_parts("")
TWINS["xl/workbook.xml"] = TWINS["xl/workbook.xml"].replace("</sheets>", '<sheet name="Twin" r:id="r0"/></sheets>')


@pytest.mark.parametrize("name", sorted({name for name, cell, _ in EXPECTED if cell != "refused"}))
def test_awkward_files_show_what_a_user_sees(name):
    assert texts(only_sheet(AWKWARD / name)) == {cell: text for file, cell, text in EXPECTED if file == name}


def test_sprawl_is_cut_to_the_area_in_use():
    sheet = only_sheet(AWKWARD / "styled-to-the-edge.xlsx")
    assert merges(sheet) == ["A3:A4", "B3:C3", "D3:D4"]
    assert (sheet.blanks[:, :2] < (9, 4)).all()


def test_hidden_sheets_are_counted_and_label_sheets_never_come(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = 1
    states = {"Lookup": "hidden", "Secret": "veryHidden", "Range_Annotations_Data": "hidden"}
    for name, state in (states | {"Annotation_Status_Data": "visible"}).items():
        book.create_sheet(name).sheet_state = state
        book[name]["A1"] = 1
    book.create_sheet("Empty").sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")

    usual, whole = read_workbook(path), read_workbook(path, hidden=True)
    assert ([sheet.name for sheet in usual.sheets], usual.hidden_count) == (["Sheet"], 2)
    assert ([sheet.name for sheet in whole.sheets], whole.hidden_count) == (["Sheet", "Lookup", "Secret"], 0)
    assert usual.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\r\n , \r\n", "empty"),
        ((AWKWARD / "password.xlsx").read_bytes(), "password"),
        ((AWKWARD / "clean.xlsx").read_bytes()[:3000], "truncated"),
        (b"%PDF-1.7 a,b", "PDF"),
        (bytes(range(256)) * 9, "neither a workbook nor text"),
        (b"<?xml version='1.0'?><orders><order>1</order></orders>", "without a table"),
        ({"word/document.xml": "<document/>"}, "not a workbook"),
        ({"content.xml": "<document-content><body><text/></body></document-content>"}, "not a spreadsheet"),
        ({"content.xml": b"\x93\x01", "META-INF/manifest.xml": "<encryption-data/>"}, "password"),
        (xlsx_parts("<row><c><v>1</v></c>"), "truncated"),
        (xlsx_parts('<row><c t="s"><v>7</v></c></row>'), "damaged"),
        (TWINS, "two sheets"),
        (xlsx_parts('<row r="99999999"><c><v>1</v></c></row>'), "beyond the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(tmp_path, content, cause):
    path = tmp_path / "a.xlsx"
    if isinstance(content, dict):
        zipped(path, content)
    else:
        path.write_bytes(content)
    with pytest.raises(CellroleError, match=cause):
        read_workbook(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(CellroleError, match="No such file"):
        read_workbook(tmp_path / "gone.csv")
    with pytest.raises(CellroleError, match="not a file"):
        read_workbook(tmp_path)


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_CELLS", "MAX_FILE_CELLS", "MAX_CHARACTERS"]
)
def test_each_limit_refuses(tmp_path, monkeypatch, limit):
    path = zipped(tmp_path / "a.xlsb", xlsb_parts())
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(CellroleError, match="the limit"):
        read_workbook(path)


def test_the_cell_limit_is_exact_and_comes_before_parsing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 4)
    path = tmp_path / "a.csv"
    path.write_text("alpha,beta,\ngamma,delta,\n")
    assert len(only_sheet(path)) == 4
    path.write_text("alpha,beta,\ngamma,delta,one more\n")
    with pytest.raises(CellroleError, match="limit of 4 "):
        read_workbook(path)
    with pytest.raises(CellroleError, match="limit of 4 "):
        read_workbook(zipped(path, xlsx_parts("<broken" + "<c><v>1</v></c>" * 5)))


def test_other_formats_are_counted_before_reading(tmp_path, monkeypatch):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    for column, value in enumerate([1, 2, 3, "text", 0.1234567891]):
        sheet.write(0, column, value)
    book.save(tmp_path / "a.xls")
    (tmp_path / "a.html").write_text("<table><tr><td></td><td>&nbsp;</td>" + "<td>1</td>" * 5)
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    assert len(only_sheet(tmp_path / "a.xls")) == len(only_sheet(tmp_path / "a.html")) == 5

    monkeypatch.setattr(limits, "MAX_CELLS", 4)
    for owner, reader in ((xlrd.Book, "sheet_by_index"), (html, "_HtmlPage"), (xlsb, "_read_sheet")):
        monkeypatch.setattr(owner, reader, lambda *_: pytest.fail("the cells were read"))
    for path in (tmp_path / "a.xls", tmp_path / "a.html", zipped(tmp_path / "a.xlsb", xlsb_parts())):
        with pytest.raises(CellroleError, match="limit of 4 "):
            read_workbook(path)


def test_a_hidden_sheet_is_read_only_as_far_as_its_first_value(tmp_path):
    parts = xlsx_parts("<row><c><v>1</v></c></row>" * 1000 + "<broken")
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace("<sheet ", '<sheet state="hidden" ')
    assert read_workbook(zipped(tmp_path / "a.xlsx", parts)).hidden_count == 1


def test_a_part_is_not_unpacked_past_its_stated_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 20_000_000)
        archive.filelist[0].file_size = 500
    tracemalloc.start()
    try:
        with pytest.raises(CellroleError, match="damaged"):
            read_workbook(tmp_path / "a.xlsx")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_repeats_cannot_blow_a_small_file_up(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell>'
    table = f'<table:table><table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row></table:table>'
    with pytest.raises(CellroleError, match="the limit"):
        read_workbook(zipped(tmp_path / "a.ods", ods_parts(table)))


def test_reading_xlsx_imports_no_other_format_library():
    script = (
        "import sys, pathlib, cellrole_converters.readers as readers; readers.read_workbook(pathlib.Path(sys.argv[1]));"
        "print(sorted({'openpyxl', 'pandas', 'lxml', 'xlrd', 'chardet', 'babel'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, AWKWARD / "clean.xlsx"], text=True).strip() == "[]"
