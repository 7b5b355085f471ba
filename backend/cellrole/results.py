from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cellrole_converters.ranges import cell_name
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.structure import NO_CELL, Structure
from cellrole_converters.tables.combining import Source, combine_tables
from cellrole_converters.tables.doubt import is_in_doubt
from cellrole_converters.tables.extraction import Extraction
from cellrole_converters.tables.frames import to_frame
from cellrole_converters.tables.listing import (
    CAPTION_FIELDS,
    FILLED_FIELDS,
    KEY_VALUE_FIELDS,
    LEFTOVER_FIELDS,
    column_warnings,
    describe_column,
    list_captions,
    list_filled,
    list_key_values,
    list_leftovers,
)
from cellrole_converters.tables.table import Column, text_column

_ATTRIBUTES = ("file", "sheet", "range", "title", "notes", "warnings", "confidence")


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    sheet: str  # empty for a CSV file
    range: str
    title: str
    confidence: float  # the probability that its box, header and totals are all right
    notes: list[str] = field(repr=False)
    warnings: list[str] = field(repr=False)  # what may be wrong with it
    orientation: str = field(repr=False)  # "columns" if it was turned, else "rows"
    taught_by: str = field(repr=False)  # the labelled sheets whose labels were carried to its sheet
    _filled: list[tuple[object, ...]] = field(repr=False)
    _columns: list[Column] = field(repr=False)
    _positions: tuple[Coordinates, Coordinates] = field(repr=False)

    @property
    def is_in_doubt(self) -> bool:
        """Whether `extract --strict` would fail on it."""
        return is_in_doubt(self.confidence, "\n".join(self.warnings))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values. Its `attrs` hold the file, sheet, range, title, notes, warnings and confidence."""
        frame = to_frame(self._columns)
        frame.attrs = {name: getattr(self, name) for name in _ATTRIBUTES}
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
    def filled(self) -> pd.DataFrame:
        """The labels that were filled into empty cells, each with the cell that it came from and the evidence."""
        return pd.DataFrame(self._filled, columns=FILLED_FIELDS)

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
    key_values: pd.DataFrame = field(repr=False)  # the settings among the notes and leftovers
    warnings: list[str] = field(repr=False)  # one for each table that was found but cannot be given
    taught_by: str = field(repr=False)  # the labelled sheets whose labels were carried to this one

    @classmethod
    def of(cls, file: str, sheet: Sheet, structure: Structure, found: Extraction) -> Self:
        tables = [
            Table(
                file,
                sheet.name,
                table.box.a1,
                table.title,
                table.confidence,
                table.notes,
                table.warnings + column_warnings(list(map(describe_column, table.columns))),
                table.orientation,
                structure.taught_by,
                list_filled(sheet, table),
                table.columns,
                (sheet.rows, sheet.columns),
            )
            for table in found.tables
        ]
        captions = list_captions(sheet, structure.roles, structure.role_set, found.captions)
        notes = pd.DataFrame(captions, columns=("table", *CAPTION_FIELDS))
        leftovers = list_leftovers(sheet, structure.roles, structure.role_set, found.leftovers)
        return cls(
            file,
            sheet.name,
            tables,
            notes.astype({"table": "Int64"}),
            pd.DataFrame(leftovers, columns=LEFTOVER_FIELDS).astype({"number": np.float64}),
            pd.DataFrame(list_key_values(sheet, structure.key_values), columns=KEY_VALUE_FIELDS),
            structure.warnings,
            structure.taught_by,
        )


def combine(tables: Iterable[Table]) -> list[pd.DataFrame]:
    """One DataFrame for each set of tables whose headers match, with columns that name each row's source."""
    sourced = ((Source(each.file, each.sheet, each.range, each.title, each.notes), each._columns) for each in tables)
    return [to_frame(data_set.columns) for data_set in combine_tables(sourced)]
