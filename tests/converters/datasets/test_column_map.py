import csv

import pytest
from openpyxl import Workbook

from cellrole_converters.datasets.combining.column_map import MappingRow, read_column_map
from cellrole_converters.datasets.combining.combiner import combine_tables
from cellrole_converters.errors import CellroleError
from cellrole_converters.writers.csv import safe_lines
from tests.converters.datasets.reports import combined, report, sourced, values

BUDGET, PLAN = report("Town|Stock|Budget"), report("Town|Stock|Plan")


def listed(*pictures):
    return [row.guarded() for data_set in combine_tables(sourced(pictures)) for row in data_set.mapping]


@pytest.fixture
def saved(tmp_path):
    def save(rows, fields=MappingRow._fields):
        (tmp_path / "map.csv").write_bytes(safe_lines([fields, *rows]))
        return read_column_map(tmp_path / "map.csv")

    return save


def edited(rows, column, **changes):
    return [row._replace(**changes) if row.column == column else row for row in rows]


def test_the_list_says_which_file_had_which_column():
    assert listed(report("Town|Quantity"), report("Town|Qty"))[-1] == (
        *("town_qty", "Quantity", "Qty", "b.xlsx", "S", "A2:B6", "B", ""),
        "taken to be Quantity under another name",
    )


def test_an_edit_joins_columns_also_in_files_that_come_later(saved):
    column_map = saved(edited(listed(BUDGET, PLAN), "Plan", combined_column="Budget"))
    (found,) = combined(BUDGET, PLAN, report("Town|Plan|Stock|Rent"), column_map=column_map)
    assert list(values(found)) == ["Town", "Stock", "Budget", "Rent"]
    assert values(found)["Budget"][::4] == ["18", "18", "11"]
    assert not found.warnings


def test_an_edit_parts_columns(saved):
    pictures = report("Town|Quantity"), report("Town|Qty")
    (found,) = combined(*pictures, column_map=saved(edited(listed(*pictures), "Qty", combined_column="Boxes")))
    assert [texts[::4] for texts in values(found).values()] == [["Oslo", "Oslo"], ["11", ""], ["", "11"]]


def test_an_edit_moves_tables_between_data_sets(saved):
    pictures = BUDGET, PLAN, report("Town|Rain", "Weather")
    rows = [row if row.file == "b.xlsx" else row._replace(data_set="towns") for row in listed(*pictures)]
    found = combined(*pictures, BUDGET, column_map=saved(rows))
    assert {each.name: [table.source.file[0] for table in each.tables] for each in found} == {
        "towns": ["a", "c", "d"],
        "town_stock_budget": ["b"],
    }


def test_two_columns_are_enough_and_a_persons_word_wins(saved):
    column_map = saved([("cost (usd)", "Cost"), ("Cost (EUR)", "Cost")], ("column", "combined_column"))
    (found,) = combined(report("Town|Cost (EUR)"), report("Town|Cost (USD)"), column_map=column_map)
    assert list(values(found)) == ["Town", "Cost"]
    assert "several units: EUR, USD" in found.warnings[0]


def test_a_row_does_not_hold_once_its_column_has_another_unit(saved):
    euros, dollars = report("Town|Cost", "Costs in EUR"), report("Town|Cost", "Costs in USD")
    (found,) = combined(euros, dollars, column_map=saved(listed(euros, euros)))
    assert list(values(found)) == ["Town", "Cost", "Cost (USD)"]


def test_a_long_tables_labels_can_be_renamed(saved):
    rows = edited(combined(BUDGET, PLAN, long=True)[0].mapping, "column_label = Plan", combined_column="Budget")
    (found,) = combined(BUDGET, PLAN, column_map=saved(rows), long=True)
    assert values(found)["column_label"] == ["Stock", "Budget"] * 8


@pytest.mark.parametrize("form", ["semicolons", "xlsx"])
def test_the_list_survives_a_spreadsheet_program(tmp_path, form):
    names = ["Größe", "Jan 2024", "007", "2024-01", "2024", "TRUE", "=A1", "+1+1", "1/2"]
    picture = report("|".join(["Town", *names]))
    lines = safe_lines([MappingRow._fields, *edited(listed(picture), "Town", combined_column="Ort")]).decode()
    rows = list(csv.reader(lines.splitlines()))
    assert all(row[1].startswith("'") for row in rows[3:] if row[1] != "2024")
    path = tmp_path / f"map.{'xlsx' if form == 'xlsx' else 'csv'}"
    if form == "xlsx":
        book = Workbook()
        for row in rows:
            book.active.append([int(text) if text.isdigit() else text for text in row])
        book.save(path)
    else:
        path.write_text("\r\n".join(";".join(row[::-1]) for row in rows), encoding="utf-8-sig")
    (found,) = combined(picture, column_map=read_column_map(path))
    assert list(values(found)) == ["Ort", *names]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"combined_column": ""}, "row 4: needs both"),
        ({"combined_column": "Source_File"}, "row 4: .* that Cellrole adds"),
        ({"data_set": "../up"}, "row 4: data_set must be fit to name a file"),
        ({"data_set": "other"}, "row 4: all rows of one table"),
        ({"column": "Stock"}, "row 4: an earlier row"),
        ({"combined_column": "stock"}, "two columns of a.xlsx / S / A2:C6"),
    ],
)
def test_a_faulty_list_is_refused(saved, changes, message):
    rows = listed(BUDGET)
    with pytest.raises(CellroleError, match=f"map.csv: .*{message}"):
        combined(BUDGET, column_map=saved([*rows[:2], rows[2]._replace(**changes)]))


def test_another_file_is_refused_and_an_idle_list_is_named(saved, tmp_path, caplog):
    with pytest.raises(CellroleError, match="needs the columns column,combined_column"):
        saved([("a", "b")], ("old", "new"))
    with pytest.raises(CellroleError, match=r"gone\.csv: "):
        read_column_map(tmp_path / "gone.csv")
    combined(BUDGET, column_map=saved([("Bugdet", "Plan")], ("column", "combined_column")))
    assert "none of its rows" in caplog.text
