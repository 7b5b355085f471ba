"""What a look at a sheet does not show: hidden rows and columns, comments, links and struck-out text."""

import duckdb
import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

import cellrole
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet
from tests.converters.readers.files import only_sheet
from tests.converters.tables.drawing import draw, structure_of
from tests.converters.writers.test_folder import rows

PICTURE = "H Town|2023|2024\nOslo|12|15\nRome|195|\nBern|7|9"


@pytest.fixture
def path(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    price = CellRichText(TextBlock(InlineFont(strike=True), "240"), " 195")
    for row in (["Town", "2023", "2024"], ["Oslo", 12, 15], ["Rome", price], ["Bern", 7, 9]):
        sheet.append(row)
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["C"].hidden = True
    sheet["B4"].font, sheet["A2"].hyperlink = Font(strike=True), "https://example.org/oslo"
    for cell, text in {"A1": "as in 2020", "C3": "=late", "F9": "ask Ann"}.items():
        sheet[cell].comment = Comment(text, "Bo")
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def write(path, *others, **options):
    """Writes the file's sheet and any other pictures. Returns the folder and the first table's file."""
    folder, options = path.parent / "out", OutputOptions(**options)
    with TableWriter(folder, options) as writer:
        for number, (sheet, roles) in enumerate([(only_sheet(path), draw(PICTURE)[1]), *map(draw, others)]):
            writer.add(render_sheet(f"{number}.xlsx", "00", sheet, structure_of(sheet, roles), options))
    return folder, folder / rows(folder / "index.csv")[0]["path"]


def fields(path, *names):
    return [tuple(row[name] for name in names) for row in rows(path)]


def test_a_table_and_its_lists_show_all_of_it(path):
    folder, table = write(path, names="sql")
    assert [tuple(row.values())[1:] for row in rows(table)] == [
        ("12", "15", "False", "True", "", "2"),
        ("195", "", "False", "False", "2023: ~~240~~ 195", "3"),
        ("7", "9", "False", "False", "2023: ~~7~~", "4"),
    ]
    assert [row["source_column"] for row in rows(folder / "columns.csv") if row["is_hidden"] == "True"] == ["C"]
    assert fields(folder / "findings.csv", "code", "cells") == [("struck_text", "B3 B4")]
    town, first, second = list(rows(table)[0])[:3]
    assert fields(folder / "attachments.csv", "table", "source_row", "column", "cell", "kind", "text") == [
        ("0.Sheet.1", "", town, "A1", "comment", "as in 2020"),
        ("0.Sheet.1", "2", town, "A2", "link", "https://example.org/oslo"),
        ("0.Sheet.1", "3", first, "B3", "struck", "~~240~~ 195"),
        ("0.Sheet.1", "3", second, "C3", "comment", "'=late"),
        ("0.Sheet.1", "4", first, "B4", "struck", "~~7~~"),
        ("", "", "", "F9", "comment", "ask Ann"),
    ]


def test_an_observation_is_hidden_if_its_row_or_its_column_is(path):
    assert fields(write(path, shape="long")[1], "source_cell", "is_hidden", "cell_marks") == [
        *(("B2", "True", ""), ("C2", "True", ""), ("B3", "False", "~~240~~ 195")),
        *(("B4", "False", "~~7~~"), ("C4", "True", "")),
    ]


def test_a_data_set_has_no_gaps_where_a_table_hides_nothing(path):
    folder, _ = write(path, PICTURE, combine=True, format="duckdb")
    with duckdb.connect(folder / "tables.duckdb") as database:
        (name,) = {entry["database_table"] for entry in rows(folder / "index.csv")}
        assert database.sql(f"SELECT is_hidden FROM {name}").fetchall() == [(True,), *[(False,)] * 5]
        assert database.sql('SELECT "column" FROM cellrole_columns WHERE is_hidden').fetchall() == [("2024",)]
        assert database.sql(
            "SELECT text FROM cellrole_attachments WHERE source_row = 3 AND kind = 'comment'"
        ).fetchall() == [("=late",)]


def test_the_records_of_a_turned_table_are_hidden_with_their_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Ann", "Bob", "Cy"], ["Age", 31, 45, 28], ["Town", "Oslo", "Rome", "Bern"]):
        book.active.append(row)
    book.active.column_dimensions["D"].hidden = book.active.row_dimensions[2].hidden = True
    book.active["C3"].comment = Comment("moved", "Bo")
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "labels.csv").write_text("file,sheet,range,label\na.xlsx,Sheet,A1:A3,header\na.xlsx,Sheet,B1:D3,data\n")
    (result,) = cellrole.extract_sheets(tmp_path / "a.xlsx", labels=tmp_path / "labels.csv")
    (table,) = result.tables
    assert (table.orientation, table.frame["is_hidden"].tolist()) == ("columns", [False, False, True])
    assert table.columns.query("is_hidden").index.tolist() == ["Age"]
    assert table.attachments.to_numpy().tolist() == [[3, "Town", "C3", "comment", "moved"]]
    assert result.attachments.empty
