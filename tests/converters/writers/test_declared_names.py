from dataclasses import replace

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

import cellrole
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Declaration, DeclarationKind
from cellrole_converters.writers.declared_names import declared_names
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet
from tests.converters.tables.drawing import draw, structure_of
from tests.converters.writers.test_folder import rows
from tests.sheets import sheet_of


def declaring(sheet, *texts):
    found = (
        Declaration(DeclarationKind(kind), Box.from_a1(cells), name) for kind, cells, name in map(str.split, texts)
    )
    return replace(sheet, declarations=tuple(found))


@pytest.mark.parametrize(
    ("declarations", "name"),
    [
        ([], ""),
        (["table A1:C10 Sales"], "Sales"),
        (["pivot A1:Z9999 Padded"], "Padded"),
        (["name A2:C10 Records"], "Records"),
        (["name A2:C10 Records", "name A1:C10 All"], "All"),
        (["name A1:C10 All", "table A1:C9 Sales"], "Sales"),
        (["table A1:C5 Half", "name A1:B10 Columns", "name E1:G10 Beside"], ""),
    ],
)
def test_a_name_must_cover_nearly_the_same_cells(declarations, name):
    sheet = declaring(sheet_of([[1, 2, 3]] * 10), *declarations)
    assert [*declared_names(sheet, [Box.from_a1("A1:C10")])] == [name]


def test_a_name_over_two_tables_is_neither_ones():
    sheet = declaring(sheet_of([[1, 2, 3]] * 10), "name A1:C10 Both", "name A6:C10 Lower")
    assert [*declared_names(sheet, [Box.from_a1("A1:C5"), Box.from_a1("A6:C10")])] == ["", "Lower"]


@pytest.mark.parametrize("options", [{}, {"combine": True}, {"shape": "long"}])
def test_the_index_has_the_name_as_text(tmp_path, options):
    sheet, roles = draw("H Town|2023|2024\nOslo|12|15\nBern|7|9")
    sheet, options = declaring(sheet, "pivot A1:C3 =1+1"), OutputOptions(**options)
    with TableWriter(tmp_path, options) as writer:
        writer.add(render_sheet("a.xlsx", "00", sheet, structure_of(sheet, roles), options))
    (row,) = rows(tmp_path / "index.csv")
    assert row["declared_name"] == "'=1+1"
    assert [name for name in row if name != "shape"][-1] == "taught_by"


def test_python_has_the_name(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Town", "Units"], ["Oslo", 12], ["Rome", 195], ["Bern", 7], ["Riga", 31]):
        book.active.append(row)
    book.active.add_table(Table(displayName="Sales", ref="A1:B5"))
    book.save(tmp_path / "a.xlsx")
    assert [table.declared_name for table in cellrole.extract(tmp_path / "a.xlsx")] == ["Sales"]
