from pathlib import Path

import openpyxl
import pytest
import xlwt

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import InMemory, check_choice, read_workbook
from tests.converters.readers.files import ods_parts, texts, xlsb_parts, zipped

NAMES = ("First", "Empty", "Hidden")
AWKWARD = Path(__file__).with_name("awkward")


def xlsx(path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name in NAMES:
        book.create_sheet(name)["A1"] = None if name == "Empty" else name
    book["Hidden"].sheet_state = "hidden"
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    for name in NAMES:
        book.add_sheet(name).write(0, 0, None if name == "Empty" else name)
    book.get_sheet(2).visibility = 1
    book.save(path)


def ods(path):
    cell = "<table:table-row><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>"
    tables = (
        f'<table:table table:name="{name}">{cell.format(name) * (name != "Empty")}</table:table>' for name in NAMES
    )
    zipped(path, ods_parts("".join(tables)))


def xlsb(path):
    zipped(path, xlsb_parts())


@pytest.mark.parametrize("make", [xlsx, xls, ods])
def test_sheets_are_chosen_by_name_or_position(tmp_path, make):
    make(path := tmp_path / "book")
    for choice, expected in (["Hidden"], ["Hidden"]), ([2, "First", 0], ["First", "Hidden"]), ([1, "No", 3], []):
        book = read_workbook(path, sheets=choice)
        assert [sheet.texts[0] for sheet in book.sheets] == expected
        assert (book.sheet_names, book.hidden_count) == (NAMES, 0)


def test_a_sheet_of_an_xlsb_file_is_chosen(tmp_path):
    xlsb(path := tmp_path / "book")
    first = read_workbook(path).sheets[0]
    assert list(map(texts, read_workbook(path, sheets=[first.name]).sheets)) == [texts(first)]
    assert read_workbook(path, sheets=["No"]).sheets == []


@pytest.mark.parametrize("file", [xlsx, xls, ods, xlsb, "html-named.xls", "one-column.csv"])
def test_bytes_are_read_as_their_file_is(tmp_path, file):
    path = AWKWARD / file if isinstance(file, str) else tmp_path / "book"
    if callable(file):
        file(path)
    on_disk, in_memory = read_workbook(path), read_workbook(InMemory("any", path.read_bytes()))
    assert (list(map(texts, in_memory.sheets)), in_memory.sha256) == (list(map(texts, on_disk.sheets)), on_disk.sha256)


@pytest.mark.parametrize(
    ("choice", "files", "message"),
    [
        (["A", "c"], [("A",), ("B", "A")], "no sheet is named 'c'; the names are 'A', 'B'$"),
        (["A"], [("",)], "one sheet without a name"),
        (["sheet 77"], [[f"Sheet {number}" for number in range(99)]], "the nearest of 99 names are 'Sheet 77', "),
        ([2], [("A", "B")], "positions run from 0 to 1"),
    ],
)
def test_a_sheet_that_no_file_has_is_refused(choice, files, message):
    with pytest.raises(CellroleError, match=message):
        check_choice(choice, files)
