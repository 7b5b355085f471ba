import csv
import pickle
from datetime import date, datetime
from functools import partial

import openpyxl
import pandas as pd
import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.writers import xlsx
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet
from tests.converters.tables.drawing import draw, structure_of

HOSTILE = "t:=TITLE()\nH =NAME()|Sum\n@SUM(A1)|-5\n+cmd|2\nn:-1+1\no:=LEFT()"
READERS = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="openpyxl")}


def write(folder, *sheets, **options):
    """Each sheet is a picture, or a file name, a sheet name and a picture. Returns the index."""
    options = OutputOptions(**options)
    with TableWriter(folder, options) as writer:
        for file, name, picture in (("a.xlsx", "S", each) if isinstance(each, str) else each for each in sheets):
            sheet, roles = draw(picture, name=name)
            rendered = render_sheet(file, "00", sheet, structure_of(sheet, roles), options)
            writer.add(pickle.loads(pickle.dumps(rendered)))
    return rows(folder / "index.csv")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("combine", [False, True])
@pytest.mark.parametrize("form", READERS)
def test_a_table_loads_as_it_is(tmp_path, form, combine):
    picture = "t:Sales\nH Town|Sum\nØrje|1.5\nRome|..\nS Total|1.5"
    (entry,) = write(tmp_path, picture, format=form, combine=combine)
    frame = READERS[form](tmp_path / entry["path"])
    assert frame.loc[~frame["is_derived"], "Sum"].sum() == 1.5
    assert frame["Town"].tolist() == ["Ørje", "Rome", "Total"]
    assert (entry["range"], entry["rows"], entry["derived_rows"], entry["title"]) == ("A2:B5", "3", "1", "Sales")
    assert [row["source_column"] for row in rows(tmp_path / "columns.csv")][:2] == ["A", "B"]


@pytest.mark.parametrize(("form", "day"), [("parquet", date(2024, 1, 31)), ("xlsx", datetime(2024, 1, 31))])
def test_dates_are_typed(tmp_path, form, day):
    (entry,) = write(tmp_path, "H Day|Sum\n2024-01-31|1", format=form)
    assert READERS[form](tmp_path / entry["path"])["Day"].tolist() == [day]


def test_text_never_becomes_a_formula_in_csv(tmp_path):
    (entry,) = write(tmp_path, ("=f.xlsx", "@s", HOSTILE))
    assert [(row["'=NAME()"], row["Sum"]) for row in rows(tmp_path / entry["path"])] == [
        ("'@SUM(A1)", "-5"),
        ("'+cmd", "2"),
    ]
    values = [value for path in tmp_path.rglob("*.csv") for row in rows(path) for value in (*row, *row.values())]
    assert [value for value in values if value.startswith(("=", "+", "-", "@"))] == ["-5"]


def test_text_never_becomes_a_formula_in_xlsx(tmp_path):
    (entry,) = write(tmp_path, HOSTILE + "\no:#N/A\no:a\x01b", format="xlsx", coloured=True)
    table = openpyxl.load_workbook(tmp_path / entry["path"]).active
    assert [(cell.value, cell.data_type) for cell in table[2][:2]] == [("@SUM(A1)", "s"), (-5, "n")]
    assert (table["A1"].value, table["A1"].data_type) == ("=NAME()", "s")
    copy = openpyxl.load_workbook(tmp_path / "coloured/a.S.xlsx").active
    assert {cell.data_type for row in copy for cell in row if cell.value} == {"s"}


def test_the_coloured_copy_has_each_cell_in_its_place_and_its_role_colour(tmp_path):
    write(tmp_path, "\n\n|t:Sales\n\nH |Town|Sum\n|Oslo|1", coloured=True)
    copy, legend = openpyxl.load_workbook(tmp_path / "coloured/a.S.xlsx").worksheets
    role_of = {cell.fill.fgColor.rgb: cell.value for cell in legend["A"]}
    found = {cell.coordinate: role_of[cell.fill.fgColor.rgb] for row in copy for cell in row if cell.value}
    assert found == {"B2": "title", "B4": "header", "C4": "header", "B5": "data", "C5": "data"}


def test_names_stay_inside_the_folder_and_apart(tmp_path):
    names = [("../../a.xlsx", "../../x"), ("a.xlsx", "X"), ("a.xls", "x"), ("con.csv", ""), ("表" * 200, "\\:\0")]
    index = write(tmp_path, *((file, name, "H Town|Sum\nOslo|1") for file, name in names))
    assert [entry["path"] for entry in index[:4]] == [
        f"tables/{name}.1.csv" for name in ("a.x", "a.X~2", "a.x~3", "con_")
    ]
    assert len(list((tmp_path / "tables").iterdir())) == len(names)


def test_names_keep_their_combining_marks(tmp_path):
    names = ["रिपोर्ट", "ข้อมูล", "அறிக்கை", "تَقْرِير", "Ọ̀yọ́"]
    files = [*names, "e\u0301te\u0301", "été", "ශ්\u200dරී", "plan ❤\ufe0f", "कि" * 40]
    index = write(tmp_path, *((f"{file}.xlsx", "शीट", "H नाम|राशि\nOslo|1") for file in files))
    stems = [f"{name}.शीट" for name in (*names, "été", "ශ්රී", "plan", "कि" * 11)]
    stems.insert(len(names) + 1, "été.शीट~2")
    assert [entry["path"] for entry in index] == [f"tables/{stem}.1.csv" for stem in stems]
    assert (tmp_path / index[0]["path"]).read_text("utf-8").startswith("नाम,राशि,")


@pytest.mark.parametrize("form", READERS)
def test_matching_tables_are_stacked(tmp_path, form):
    index = write(
        tmp_path,
        ("01.csv", "", "H Town|Sum|Code\nOslo|1|5"),
        ("02.csv", "", "H sum|TOWN|Code\ng:South\n2.5|Rome|B7"),
        "H Fruit|Price\nFig|2",
        "Oslo|1\nRome|2",
        "Fig|1\nPlum|2",
        format=form,
        combine=True,
    )
    names = ("sum_town_code", "sum_town_code", "fruit_price", "s", "s_2")
    assert [entry["path"] for entry in index] == [f"tables/{name}.{form}" for name in names]
    frame = READERS[form](tmp_path / index[0]["path"]).astype(object).fillna("")
    assert frame[["row_group", "Town", "Sum", "source_file", "source_row"]].to_numpy().tolist() == [
        ["", "Oslo", 1, "01.csv", 2],
        ["South", "Rome", 2.5, "02.csv", 3],
    ]
    assert frame["Code"].tolist() == ["5", "B7"]


def test_xlsx_goes_on_in_another_worksheet_and_never_cuts_text(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    (entry,) = write(tmp_path, "H Town|Sum\nOslo|1\nRome|2\nPisa|3", format="xlsx")
    sheets = READERS["xlsx"](tmp_path / entry["path"], sheet_name=None).values()
    assert [frame["Sum"].tolist() for frame in sheets] == [[1, 2], [3]]
    with pytest.raises(CellroleError, match="longer text"):
        write(tmp_path, f"H Town|Sum\n{'a' * 40_000}|1", format="xlsx")


def test_stacked_tables_settle_each_others_spelling(tmp_path):
    undecided = "H Day|Sum\n01/02/2024|1,100\n03/02/2024|n/a"
    entry, _ = write(tmp_path, undecided, "H Day|Sum\n13/01/2024|1,200.5", combine=True)
    assert [(row["Day"], row["Sum"], row["cell_marks"]) for row in rows(tmp_path / entry["path"])] == [
        ("2024-02-01", "1100.0", ""),
        ("2024-02-03", "", "Sum: n/a"),
        ("2024-01-13", "1200.5", ""),
    ]
    assert {row["remark"] for row in rows(tmp_path / "columns.csv")} == {""}


def test_stacked_tables_that_disagree_settle_nothing(tmp_path):
    days = ["01/02/2024", "13/01/2024", "01/14/2024"]
    entry, *_ = write(tmp_path, *(f"H Day|Sum\n{day}|1" for day in days), combine=True)
    assert [row["Day"] for row in rows(tmp_path / entry["path"])] == ["01/02/2024", "2024-01-13", "2024-01-14"]
    assert "--dates" in rows(tmp_path / "columns.csv")[0]["remark"]


def test_fills_settings_units_and_warnings_are_listed(tmp_path):
    picture = "o:Keeper:|o:Ann\nH Land|Sex|Fee|Cost\nN|Men|$1|€2\n|Women|$2|£3\nS|Men|$3|€4\n|Women|$4|€5"
    (entry,) = write(tmp_path, picture)
    assert [list(row.values())[1:] for row in rows(tmp_path / "filled.csv")] == [
        ["4", "Land", "A3", "hierarchy"],
        ["6", "Land", "A5", "hierarchy"],
    ]
    assert [list(row.values()) for row in rows(tmp_path / "key_values.csv")] == [
        ["a.xlsx", "S", "Keeper", "Ann", "A1", "B1"]
    ]
    assert [row["unit"] for row in rows(tmp_path / "columns.csv")][:4] == ["", "", "$", ""]
    assert [row["Cost unit"] for row in rows(tmp_path / entry["path"])] == ["€", "£", "€", "€"]
    places = [warning.split(":")[0] for warning in entry["warnings"].splitlines()]
    assert places == ["range A3", "column Land", "column Cost"]
    assert [list(row.values())[3:7] for row in rows(tmp_path / "findings.csv")] == [
        ["guessed_fill", "doubt", "A3:A5", ""],
        ["filled_blanks", "warning", "A3:A5", "Land"],
        ["several_units", "warning", "D3:D6", "Cost"],
    ]


@pytest.mark.parametrize("combine", [False, True])
def test_a_column_that_stacking_settles_is_not_warned_of(tmp_path, combine):
    index = write(tmp_path, "H Day|Sum\n01/02/2024|1", "H Day|Sum\n13/01/2024|2", combine=combine)
    assert ["--dates" in entry["warnings"] for entry in index] == [not combine, False]


@pytest.mark.parametrize("combine", [False, True])
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_table_without_records_is_written(tmp_path, form, combine):
    (entry,) = write(tmp_path, "H Town|Sum", format=form, combine=combine)
    assert READERS[form](tmp_path / entry["path"]).columns[:2].tolist() == ["Town", "Sum"]


def test_stacking_lets_no_column_settle_another(tmp_path):
    entry, _ = write(tmp_path, *["H Part|Version|Sum\nHinge|~1.5|~1.234"] * 2, combine=True)
    assert "--decimal" in entry["warnings"]
