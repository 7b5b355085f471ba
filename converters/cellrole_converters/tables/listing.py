"""Making the rows of the lists that come with the tables, such as index.csv and notes.csv."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellrole_converters.findings import Finding
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.roles import DEFAULT_NAMES, CellRoles, RoleSet, default_base
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.structure import KEY_END, NO_CELL, Fill, KeyValue, boxes_around
from cellrole_converters.tables.footnotes import split_notes
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.settings import setting_texts
from cellrole_converters.tables.table import IS_DERIVED, SOURCE_ROW, Caption, Column, ExtractedTable

TABLE_FIELDS = ("range", "rows", "columns", "derived_rows", "derived_columns", "title", "notes")
LEFTOVER_FIELDS = ("cell", "role", "text", "number")
KEY_VALUE_FIELDS = ("key", "value", "key_cell", "value_cell")
FILLED_FIELDS = (SOURCE_ROW, "column", "from_cell", "evidence")
FINDING_FIELDS = ("code", "severity", "cells", "column", "message")
_MOST_LISTED_RANGES = 1000  # of one finding, so that its field fits into a spreadsheet's cell


class CaptionEntry(NamedTuple):
    """A title or a note, as notes.csv lists it."""

    table: int | None  # the position of the nearest table, if the sheet has any
    cell: str
    role: str
    text: str
    mark: str  # the footnote marks that its row explains


class ColumnEntry(NamedTuple):
    """A column of a table, as columns.csv lists it."""

    column: str
    source_column: str
    type: str
    is_derived: bool
    header: str
    remark: str
    unit: str
    marks: str
    is_hidden: bool


CAPTION_FIELDS = CaptionEntry._fields[1:]


def describe_table(table: ExtractedTable) -> tuple[object, ...]:
    """Give a table's values for `TABLE_FIELDS`."""
    own = [column for column in table.columns if column.letter]
    derived_rows = next(int(column.values.sum()) for column in table.columns if column.name == IS_DERIVED)
    derived_columns = "; ".join(column.name for column in own if column.derived)
    return table.box.a1, len(table), len(own), derived_rows, derived_columns, table.title, "\n".join(table.notes)


def describe_column(column: Column) -> ColumnEntry:
    """Give a column's row of columns.csv."""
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
        column.is_hidden,
    )


def describe_finding(finding: Finding, whole: str = "") -> tuple[str, ...]:
    """Give a finding's values for `FINDING_FIELDS`. One without cells of its own gets the range `whole`."""
    cells = " ".join(box.a1 for box in finding.cells[:_MOST_LISTED_RANGES]) or whole
    return finding.code.name.lower(), finding.severity.value, cells, finding.column, finding.words


def range_of(sheet: Sheet, column: Column) -> tuple[Box, ...]:
    """Give the box around a column's cells, or none if it has no cell."""
    return boxes_around(sheet, [np.asarray(column.cells)])


def list_filled(sheet: Sheet, table: ExtractedTable) -> list[tuple[object, ...]]:
    """List each label that was filled into an empty cell, with the values of `FILLED_FIELDS`."""
    rows = next(column.typed() for column in table.columns if column.name == SOURCE_ROW)
    evidence = [fill.name.lower() for fill in Fill]
    filled: list[tuple[object, ...]] = []
    for column in table.columns:
        if column.fills is not None and column.cells is not None:
            records = np.flatnonzero(column.fills)
            sources = addresses_of(sheet, column.cells[records])
            found = zip(rows[records].tolist(), sources, column.fills[records].tolist(), strict=True)
            filled += ((row, column.name, cell, evidence[fill]) for row, cell, fill in found)
    return filled


def list_key_values(sheet: Sheet, pairs: list[KeyValue]) -> list[tuple[str, str, str, str]]:
    """List the settings outside the tables. Stored numbers and dates come in full, and keys lose their colon."""
    if not pairs:
        return []
    keys, values = np.array(pairs).T
    addresses = zip(addresses_of(sheet, keys), addresses_of(sheet, values), strict=True)
    rows = []
    for (key_cell, value_cell), value, both in zip(pairs, setting_texts(sheet, values), addresses, strict=True):
        key = sheet.texts[key_cell]
        if key_cell == value_cell:
            key, value = KEY_END.split(key, maxsplit=1)
        rows.append((one_line(key).rstrip(" :：="), value.strip(), *both))
    return rows


def list_captions(sheet: Sheet, roles: CellRoles, role_set: RoleSet, captions: list[Caption]) -> list[CaptionEntry]:
    """List the titles and notes. A role of the team's own keeps its name."""
    cells = np.array([caption.cell for caption in captions], np.intp)
    rows, texts = sheet.rows[cells].tolist(), sheet.texts[cells].tolist()
    # A note's mark may have a cell of its own, so the cells of one row are read together.
    notes = defaultdict(list)
    for caption, row, text in zip(captions, rows, texts, strict=True):
        if not caption.is_title:
            notes[row, caption.table].append(text)
    marks = {key: _marks_explained_by(" ".join(pieces)) for key, pieces in notes.items()}
    own_names = {role: name for role, name in enumerate(role_set.names) if default_base(name) not in DEFAULT_NAMES}
    entries = []
    for caption, row, address, text in zip(captions, rows, addresses_of(sheet, cells), texts, strict=True):
        role = own_names.get(int(roles[caption.cell]), "title" if caption.is_title else "note")
        mark = "" if caption.is_title else marks[row, caption.table]
        entries.append(CaptionEntry(caption.table, address, role, text, mark))
    return entries


def _marks_explained_by(note: str) -> str:
    return " ".join(key for key, _ in split_notes(one_line(note)) if key)


def list_leftovers(sheet: Sheet, roles: CellRoles, role_set: RoleSet, cells: Indices) -> Iterator[tuple[object, ...]]:
    """List the cells that are in no table. A stored number comes beside its text, which may be rounded."""
    names = addresses_of(sheet, cells)
    labels = map((*role_set.names, "").__getitem__, roles[cells].tolist())
    numbers = sheet.numbers[cells].astype(object)
    numbers[sheet.kinds[cells] != Kind.NUMBER] = None
    return zip(names, labels, sheet.texts[cells].tolist(), numbers.tolist(), strict=True)


def addresses_of(sheet: Sheet, cells: Indices) -> list[str]:
    """Give each cell's address, such as B7, and "" for NO_CELL."""
    found = zip(cells.tolist(), sheet.rows[cells].tolist(), sheet.columns[cells].tolist(), strict=True)
    return ["" if cell == NO_CELL else cell_name(row, column) for cell, row, column in found]
