"""The rows of the lists that come with the tables."""

from collections.abc import Iterator
from typing import NamedTuple

from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.tables.table import IS_DERIVED, Caption, Column, Table

TABLE_FIELDS = ("range", "rows", "columns", "derived_rows", "derived_columns", "title", "notes")
CAPTION_FIELDS = ("cell", "role", "text")
LEFTOVER_FIELDS = ("cell", "role", "text", "number")


class ColumnEntry(NamedTuple):
    column: str
    source_column: str
    type: str
    is_derived: bool
    header: str
    remark: str


def describe_table(table: Table) -> tuple[object, ...]:
    own = [column for column in table.columns if column.letter]
    derived_rows = next(int(column.values.sum()) for column in table.columns if column.name == IS_DERIVED)
    derived_columns = "; ".join(column.name for column in own if column.derived)
    return table.box.a1, len(table), len(own), derived_rows, derived_columns, table.title, "\n".join(table.notes)


def describe_column(column: Column) -> ColumnEntry:
    header = " | ".join(column.header)
    return ColumnEntry(column.name, column.letter, column.type.value, column.derived, header, column.remark)


def list_captions(sheet: Sheet, captions: list[Caption]) -> list[tuple[int | None, str, str, str]]:
    """Each with its table's position first."""
    return [
        (table, cell_name(sheet.rows[cell], sheet.columns[cell]), "title" if is_title else "note", sheet.texts[cell])
        for cell, is_title, table in captions
    ]


def list_leftovers(sheet: Sheet, roles: CellRoles, role_set: RoleSet, cells: Indices) -> Iterator[tuple[object, ...]]:
    """A stored number comes beside its text, which may be rounded."""
    names = map(cell_name, sheet.rows[cells].tolist(), sheet.columns[cells].tolist())
    labels = map((*role_set.names, "").__getitem__, roles[cells].tolist())
    numbers = sheet.numbers[cells].astype(object)
    numbers[sheet.kinds[cells] != Kind.NUMBER] = None
    return zip(names, labels, sheet.texts[cells].tolist(), numbers.tolist(), strict=True)
