import io
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import cellrole
from cellrole import CellroleError, CellroleWarning
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import STARTER_PATH

pytestmark = pytest.mark.usefixtures("examples")
JANUARY = Path("january.xlsx")
RECORDS = "Town,Units\nØrje,12\nRome,31\nPisa,17\nBonn,41\n"


@pytest.fixture
def book(examples):
    """Its sheets are Sales, Empty, Copy and the hidden Old."""
    book = load_workbook(JANUARY)
    book.create_sheet("Empty")
    for name in ("Copy", "Old"):
        book.copy_worksheet(book["Sales"]).title = name
    book["Old"].sheet_state = "hidden"
    book.save("book.xlsx")
    return "book.xlsx"


def test_bytes_and_open_files_give_what_the_path_gives():
    content, expected = JANUARY.read_bytes(), cellrole.read_table(JANUARY)
    written = io.BytesIO()
    written.write(content)
    with JANUARY.open("rb") as file:
        tables = cellrole.extract([content, bytearray(content), written, file, JANUARY])
    name = tables[1].file
    assert [table.file for table in tables] == ["january.xlsx", name, f"{name}~2", f"{name}~3", "january.xlsx~2"]
    assert all(table.frame.equals(expected) for table in tables)
    assert (written.tell(), written.closed) == (len(content), False)
    assert [table.file for table in cellrole.extract({"may.xlsx": content})] == ["may.xlsx"]
    assert cellrole.extract(io.StringIO(RECORDS))[0].frame.Town[0] == "Ørje"


def test_an_open_file_is_read_at_the_call_of_a_generator():
    with JANUARY.open("rb") as file:
        sheets = cellrole.extract_sheets(file)
    assert [sheet.place for sheet in sheets] == ["january.xlsx / Sales"]


def test_a_file_that_is_closed_or_open_as_text_is_named_so():
    with JANUARY.open(encoding="utf-8") as file, pytest.raises(CellroleError, match='mode "rb"'):
        cellrole.extract(file)
    with pytest.raises(CellroleError, match="closed file"):
        cellrole.extract(file)


def test_sheets_are_chosen_by_name_or_position(book):
    def names(paths=book, **options):
        return [table.sheet for table in cellrole.extract(paths, **options)]

    assert names() == ["Sales", "Copy"]
    assert names(sheet="Copy") == names(sheet=2) == names([book, JANUARY], sheet="Copy") == ["Copy"]
    assert names(sheet=["Old", 0]) == ["Sales", "Old"]
    with pytest.raises(CellroleError, match="no sheet is named 'sales'; the names are 'Sales', "):
        names(sheet="sales")


def test_read_table_gives_one_table_or_says_how_to_choose(book):
    assert cellrole.read_table(book, "Copy").Units.tolist() == [12, 31, 17, 41, 101]
    assert cellrole.read_table(book, table=1).attrs["sheet"] == "Copy"
    for table in (None, 2, -1):
        with pytest.raises(CellroleError, match=r"tables Sales!A3:C8, Copy!A3:C8; choose one with sheet="):
            cellrole.read_table(book, table=table)
    for nothing in ((book, "Empty"), (b"Nothing was sold.\n",)):
        with pytest.raises(CellroleError, match="found no table"):
            cellrole.read_table(*nothing)
    with pytest.raises(CellroleError, match="takes one file, not 3"):
        cellrole.read_table("reports")


def test_read_table_warns_only_where_there_is_cause(recwarn):
    cellrole.read_table(JANUARY)
    assert not [warning for warning in recwarn if warning.category is CellroleWarning]
    book = load_workbook(JANUARY)
    book.active["B8"] = 131
    book.save(JANUARY)
    with pytest.warns(CellroleWarning, match="A3:C8: the table is in doubt.*a total differs") as caught:
        cellrole.read_table(JANUARY)
    assert [warning.filename for warning in caught if issubclass(warning.category, UserWarning)] == [__file__]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"paths": None}, TypeError, "paths must be a path, bytes or an open file.*not NoneType"),
        ({"paths": pd.DataFrame({"reports": [1]})}, TypeError, "not DataFrame"),
        ({"paths": [JANUARY, 3]}, TypeError, "not int"),
        ({"paths": {"a.xlsx": "january.xlsx"}}, TypeError, "must be bytes or an open file, not str"),
        ({"paths": []}, CellroleError, "found no spreadsheet"),
        ({"paths": "may.xlsx"}, CellroleError, "may.xlsx: no such file"),
        ({"model": "Sales"}, CellroleError, "a sheet is chosen with sheet="),
        ({"model": 0}, TypeError, "a sheet is chosen with sheet="),
        ({"sheet": 1.5}, TypeError, "sheet must be a name, a position"),
        ({"sheet": True}, TypeError, "not bool"),
        ({"sheet": -1}, CellroleError, "a position from 0"),
        ({"sheet": "Sale"}, CellroleError, "no sheet is named 'Sale'"),
        ({"sheet": []}, CellroleError, "names no sheet"),
        ({"labels": [("A1", "title")]}, TypeError, "labels must be a DataFrame"),
        ({"labels": pd.DataFrame({"range": ["A1"]})}, CellroleError, "a column named label"),
        ({"labels": "fix.csv"}, CellroleError, "fix.csv: the file cannot be read"),
        ({"hidden": "no"}, TypeError, "hidden must be True or False"),
        ({"dates": "dmy"}, CellroleError, "dates must be day-first or month-first"),
        ({"encoding": 1252}, TypeError, "encoding must be a name"),
        ({"encoding": "klingon"}, CellroleError, "klingon"),
        ({"on_error": "ignore"}, TypeError, "on_error must be a function"),
    ],
)
def test_a_wrong_argument_is_named_before_the_first_sheet_is_asked_for(arguments, error, message):
    with pytest.raises(error, match=message):
        cellrole.extract_sheets(**{"paths": JANUARY} | arguments)


def test_wrong_arguments_of_the_other_functions_are_named():
    (table,) = cellrole.extract(JANUARY)
    for call, error, message in [
        (lambda: cellrole.read_table(JANUARY, shape="tall"), CellroleError, "shape must be 'wide' or 'long'"),
        (lambda: cellrole.read_table(JANUARY, table="A3:C8"), TypeError, "table must be a position"),
        (lambda: table.to_markdown(shape=None), CellroleError, "shape must be"),
        (lambda: table.chunks(0), CellroleError, "rows must be at least 1"),
        (lambda: cellrole.combine("reports"), TypeError, "a list of Table, not str"),
        (lambda: cellrole.combine([table.frame]), TypeError, "a list of Table, not DataFrame"),
        (lambda: cellrole.train(JANUARY, "team.model"), CellroleError, "train needs labels="),
        (lambda: cellrole.train("reports", "team.model", roles=["data"]), TypeError, "roles must be text"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_model_is_loaded_again_only_once_its_file_has_changed(monkeypatch):
    loaded, load = [], Model.load
    Path("team.model").write_bytes(STARTER_PATH.read_bytes())
    cellrole.extract(JANUARY)
    monkeypatch.setattr(Model, "load", lambda path: loaded.append(path.name) or load(path))
    for model in (None, "team.model", Path("team.model")):
        cellrole.extract(JANUARY, model)
    assert loaded == ["team.model"]
    Path("team.model").write_bytes(b"damaged")
    with pytest.raises(CellroleError, match="is not a Cellrole model"):
        cellrole.extract(JANUARY, "team.model")


def test_importing_the_package_loads_no_large_library():
    program = "import cellrole, sys; print(sorted({'numpy', 'pandas'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_results_can_be_sent_to_another_process():
    (sheet,) = pickle.loads(pickle.dumps(list(cellrole.extract_sheets("visitors.xlsx"))))
    assert sheet.tables[0].long().value[0] == 120
