"""The rows of the lists that come with the tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import DEFAULT_NAMES, CellRoles, RoleSet, default_base
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.structure import KEY_END, Fill, KeyValue
from cellrole_converters.tables.footnotes import split_notes
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.settings import setting_texts
from cellrole_converters.tables.table import IS_DERIVED, LEFT_AS_TEXT, SOURCE_ROW, Caption, Column, Table
from cellrole_converters.wording import some_of

TABLE_FIELDS = ("range", "rows", "columns", "derived_rows", "derived_columns", "title", "notes")
CAPTION_FIELDS = ("cell", "role", "text", "mark")
LEFTOVER_FIELDS = ("cell", "role", "text", "number")
KEY_VALUE_FIELDS = ("key", "value", "key_cell", "value_cell")
FILLED_FIELDS = (SOURCE_ROW, "column", "from_cell", "evidence")


class ColumnEntry(NamedTuple):
    column: str
    source_column: str
    type: str
    is_derived: bool
    header: str
    remark: str
    unit: str
    marks: str


def describe_table(table: Table) -> tuple[object, ...]:
    own = [column for column in table.columns if column.letter]
    derived_rows = next(int(column.values.sum()) for column in table.columns if column.name == IS_DERIVED)
    derived_columns = "; ".join(column.name for column in own if column.derived)
    return table.box.a1, len(table), len(own), derived_rows, derived_columns, table.title, "\n".join(table.notes)


def describe_column(column: Column) -> ColumnEntry:
    header = " | ".join(column.header)
    return ColumnEntry(
        column.name,
        column.letter,
        column.type.value,
        column.derived,
        header,
        column.remark,
        column.unit,
        " ".join(column.marks),
    )


def column_warnings(entries: list[ColumnEntry]) -> list[str]:
    """For the columns that an option would settle."""
    names = defaultdict(list)
    for entry in entries:
        if entry.remark.startswith(LEFT_AS_TEXT):
            names[entry.remark].append(entry.column)
    return [f"{some_of('column', each)}: {remark}" for remark, each in names.items()]


def list_filled(sheet: Sheet, table: Table) -> list[tuple[object, ...]]:
    """Each label that was filled into an empty cell."""
    rows = next(column.typed() for column in table.columns if column.name == SOURCE_ROW)
    evidence = [fill.name.lower() for fill in Fill]
    filled: list[tuple[object, ...]] = []
    for column in table.columns:
        if column.fills is not None and column.cells is not None:
            records = np.flatnonzero(column.fills)
            found = zip(
                rows[records].tolist(),
                _names(sheet, column.cells[records]),
                column.fills[records].tolist(),
                strict=True,
            )
            filled += ((row, column.name, cell, evidence[fill]) for row, cell, fill in found)
    return filled


def list_key_values(sheet: Sheet, pairs: list[KeyValue]) -> list[tuple[str, str, str, str]]:
    """Stored numbers and dates come in full, and keys without their colon."""
    if not pairs:
        return []
    keys, values = np.array(pairs).T
    rows = []
    texts = setting_texts(sheet, values)
    for (key, value), text, *cells in zip(pairs, texts, _names(sheet, keys), _names(sheet, values), strict=True):
        name, text = KEY_END.split(sheet.texts[key], maxsplit=1) if key == value else (sheet.texts[key], text)
        rows.append((one_line(name).rstrip(" :：="), text.strip(), cells[0], cells[1]))
    return rows


def list_captions(sheet: Sheet, roles: CellRoles, role_set: RoleSet, captions: list[Caption]) -> list[tuple[Any, ...]]:
    """Each with its table's position first. A role of the team's own keeps its name.

    A note's mark may have a cell of its own, so the cells of one row are read together.
    """
    lines = defaultdict(list)
    for cell, is_title, table in captions:
        lines[sheet.rows[cell], is_title, table].append(sheet.texts[cell])
    marks = {
        (row, table): " ".join(key for key, _ in split_notes(one_line(" ".join(texts))) if key)
        for (row, is_title, table), texts in lines.items()
        if not is_title
    }
    rows = []
    for cell, is_title, table in captions:
        name = (*role_set.names, "")[roles[cell]]
        is_own = name and default_base(name) not in DEFAULT_NAMES
        role = name if is_own else "title" if is_title else "note"
        mark = "" if is_title else marks[sheet.rows[cell], table]
        rows.append((table, cell_name(sheet.rows[cell], sheet.columns[cell]), role, sheet.texts[cell], mark))
    return rows


def list_leftovers(sheet: Sheet, roles: CellRoles, role_set: RoleSet, cells: Indices) -> Iterator[tuple[object, ...]]:
    """A stored number comes beside its text, which may be rounded."""
    names = _names(sheet, cells)
    labels = map((*role_set.names, "").__getitem__, roles[cells].tolist())
    numbers = sheet.numbers[cells].astype(object)
    numbers[sheet.kinds[cells] != Kind.NUMBER] = None
    return zip(names, labels, sheet.texts[cells].tolist(), numbers.tolist(), strict=True)


def _names(sheet: Sheet, cells: Indices) -> Iterator[str]:
    return map(cell_name, sheet.rows[cells].tolist(), sheet.columns[cells].tolist())
