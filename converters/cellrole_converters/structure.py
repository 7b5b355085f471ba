"""The one reading of a sheet, which pre-labels, `predict`, `extract` and `export` all show.

A cell is an index into the Sheet's arrays. A table's records and columns are numbered as they come out, from 0.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Finding
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TITLE, CellRoles, RoleSet
from cellrole_converters.sheet import Coordinates, Indices, Sheet

NO_CELL = -1
NO_GROUP = -1
KEY_END = re.compile(r":\s|：|\s=\s")  # between a key and its value in one cell


class Span(NamedTuple):
    """A column label over the columns from `start` up to `stop`. Its parents are the spans above it."""

    cell: int
    level: int  # its header row, from the top
    start: int
    stop: int
    is_name: bool  # False for what only numbers or describes the columns
    is_caption: bool = False  # of a pivot table, which tells no column from another


class Group(NamedTuple):
    """A row label that has records below it: a group header, or the label of a record that is their parent."""

    cells: tuple[int, ...]
    parent: int  # an earlier group, or NO_GROUP


class Fill(IntEnum):
    """Why a label stands for a record whose own cell is empty."""

    NONE = 0
    MERGE = 1
    HIERARCHY = 2


class KeyValue(NamedTuple):
    """A setting outside the tables. In `Site: Oslo`, the key and the value are the same cell."""

    key: int
    value: int


class OtherReading(NamedTuple):
    """The boxes that the model would take next, in place of some that it took."""

    replaced: tuple[Box, ...]
    boxes: tuple[Box, ...]
    chance: float  # that the likeliest of `boxes` is a table's


@dataclass(frozen=True, eq=False)
class TableStructure:
    """Where one table's header, records, groups and totals lie in its sheet.

    In a transposed table, `header_rows` and `rows` are columns of the sheet, and `columns` are its rows.
    """

    box: Box
    confidence: float
    is_transposed: bool
    cells: Indices  # all that the table holds: as values, names or groups
    header_rows: Coordinates
    repeated_header: Indices  # the cells that only say the header again
    rows: Coordinates  # where each record begins
    columns: Coordinates  # where each column begins
    row_offsets: Indices  # for each column: 1 if it comes from the second row of each record, else 0
    column_labels: list[Span]
    is_label: NDArray[np.bool_]  # for each column: whether it holds row labels
    is_key_value: bool  # it has no header, and each record is a key and its value
    body: Indices  # (n_records, n_columns): each value's cell, or NO_CELL. A label is in all rows that it stands for
    fills: NDArray[np.uint8]  # (n_records, n_columns) of Fill
    further_lines: dict[int, tuple[int, ...]]  # for a text that goes on in the rows below: the cells with the rest
    groups: list[Group]
    group_of: Indices  # for each record: its innermost group, or NO_GROUP
    derived_rows: NDArray[np.bool_]
    derived_columns: NDArray[np.bool_]
    is_footing: NDArray[np.bool_]  # the derived records, and those labelled amid the values like them: "VAT"
    row_parts: dict[int, list[int]]  # the records that a derived record sums, where that is known
    column_parts: dict[int, list[int]]
    findings: list[Finding]

    def hidden_in(self, sheet: Sheet) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Tell for each record, and for each column, whether the sheet hides it."""
        rows, columns = (sheet.hidden_rows, sheet.hidden_columns)[:: -1 if self.is_transposed else 1]
        return np.isin(self.rows, rows, kind="sort"), np.isin(self.columns, columns, kind="sort")


@dataclass(frozen=True, eq=False)
class Structure:
    """The roles of a sheet's cells, with its tables and settings. `roles` and `confidence` have an entry a cell."""

    role_set: RoleSet
    roles: CellRoles  # positions in `role_set`
    confidence: NDArray[np.float32]  # of each cell's role
    tables: list[TableStructure]  # from the top; their boxes do not overlap
    key_values: list[KeyValue]
    findings: list[Finding]  # of the sheet, such as a box that gave no table
    is_labelled: NDArray[np.bool_]  # for each cell: whether a person gave it its role on this very sheet
    taught_by: str = ""  # the labelled sheets whose labels were carried to this one
    assistant: str = ""  # the language model whose labels it rests on, if any

    @property
    def boxes(self) -> list[Box]:
        """The box of each table, in the order of `tables`."""
        return [table.box for table in self.tables]


def differing_cells(first: Structure, second: Structure) -> NDArray[np.bool_]:
    """Mark where two readings of a sheet differ. Titles, notes and other cells may pass for one another."""
    bases = (np.minimum(each.role_set.to_base(each.roles), TITLE) for each in (first, second))
    return np.asarray(np.not_equal(*bases))


def same_tables(first: Structure, second: Structure) -> bool:
    """Tell whether two readings of a sheet give the same tables."""
    return first.boxes == second.boxes and not differing_cells(first, second).any()


def boxes_around(sheet: Sheet, lines: Iterable[Indices]) -> tuple[Box, ...]:
    """Give the box around each of these rows, or columns, of cells. One that is all NO_CELL has none."""
    present = (np.sort(cells[cells != NO_CELL]) for cells in lines)
    return tuple(sheet.box_around(cells) for cells in present if len(cells))
