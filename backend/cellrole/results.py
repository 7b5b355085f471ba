from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.tables.combining import Schema, header_key, settle, spellings_of, with_source
from cellrole_converters.tables.extraction import Extraction
from cellrole_converters.tables.frames import to_frame
from cellrole_converters.tables.listing import (
    CAPTION_FIELDS,
    LEFTOVER_FIELDS,
    describe_column,
    list_captions,
    list_leftovers,
)
from cellrole_converters.tables.table import NO_CELL, Column, text_column


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    sheet: str  # empty for a CSV file
    range: str
    title: str
    notes: list[str] = field(repr=False)
    _columns: list[Column] = field(repr=False)
    _positions: tuple[Coordinates, Coordinates] = field(repr=False)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values. Its `attrs` hold the file, sheet, range, title and notes."""
        frame = to_frame(self._columns)
        frame.attrs = {name: getattr(self, name) for name in ("file", "sheet", "range", "title", "notes")}
        return frame

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The cell, such as B7, that each value of `frame` came from."""
        rows, columns = (each.tolist() for each in self._positions)
        return to_frame(
            [
                text_column(
                    column.name, ["" if at == NO_CELL else cell_name(rows[at], columns[at]) for at in column.cells]
                )
                for column in self._columns
                if column.cells is not None
            ]
        )

    @cached_property
    def columns(self) -> pd.DataFrame:
        """For each column of `frame`: its letter, its type, whether it is derived, and its whole header."""
        return pd.DataFrame(map(describe_column, self._columns)).set_index("column")


@dataclass(frozen=True, eq=False)
class SheetResult:
    file: str
    sheet: str
    tables: list[Table]
    notes: pd.DataFrame = field(repr=False)  # each title and note, with its table's position in `tables`
    leftovers: pd.DataFrame = field(repr=False)  # every other cell that no table holds

    @classmethod
    def of(cls, file: str, sheet: Sheet, roles: CellRoles, role_set: RoleSet, found: Extraction) -> Self:
        positions = sheet.rows, sheet.columns
        tables = [Table(file, sheet.name, t.box.a1, t.title, t.notes, t.columns, positions) for t in found.tables]
        notes = pd.DataFrame(list_captions(sheet, found.captions), columns=("table", *CAPTION_FIELDS))
        leftovers = pd.DataFrame(list_leftovers(sheet, roles, role_set, found.leftovers), columns=LEFTOVER_FIELDS)
        return cls(file, sheet.name, tables, notes.astype({"table": "Int64"}), leftovers.astype({"number": np.float64}))


def combine(tables: Iterable[Table]) -> list[pd.DataFrame]:
    """One DataFrame for each set of tables whose headers match, with columns that name each row's source."""
    stacks: dict[Hashable, list[list[Column]]] = defaultdict(list)
    for table in tables:
        columns = with_source(table._columns, table.file, table.sheet, table.range)
        stacks[header_key(columns) or table].append(columns)
    return [to_frame(_stacked(parts)) for parts in stacks.values()]


def _stacked(parts: list[list[Column]]) -> list[Column]:
    proven = set().union(*map(spellings_of, parts))
    parts, schema = [settle(columns, proven) for columns in parts], Schema()
    for columns in parts:
        schema.widen(columns)
    return [
        Column(pieces[0].name, pieces[0].type, np.concatenate([piece.values for piece in pieces]))
        for pieces in zip(*map(schema.conform, parts), strict=True)
    ]
