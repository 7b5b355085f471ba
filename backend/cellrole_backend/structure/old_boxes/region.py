"""A set of cells that may hold tables, seen row by row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, HEADER, TITLE, CellRoles
from cellrole_converters.sheet import Coordinates, Indices, Sheet


@dataclass(frozen=True, eq=False)
class Region:
    """A `line` counts the rows that have cells."""

    sheet: Sheet
    roles: CellRoles  # of the whole sheet
    cells: Indices  # ascending, and never none

    def part(self, selection: slice | Indices | NDArray[np.bool_]) -> "Region":
        return Region(self.sheet, self.roles, self.cells[selection])

    def lines(self, start: int, stop: int) -> "Region":
        return self if stop - start == len(self.rows) else self.part(slice(self.starts[start], self.starts[stop]))

    @cached_property
    def columns(self) -> Coordinates:
        return self.sheet.columns[self.cells]

    @cached_property
    def starts(self) -> Indices:
        """Where each line begins in `cells`, and where the last ends."""
        return np.flatnonzero(np.diff(self.sheet.rows[self.cells], prepend=-1, append=-1))

    @cached_property
    def rows(self) -> Coordinates:
        return self.sheet.rows[self.cells[self.starts[:-1]]]

    @cached_property
    def widths(self) -> Indices:
        return np.diff(self.starts)

    @cached_property
    def box(self) -> Box:
        return Box(int(self.rows[0]), int(self.columns.min()), int(self.rows[-1]) + 1, int(self.columns.max()) + 1)

    @cached_property
    def is_value(self) -> NDArray[np.bool_]:
        roles = self.roles[self.cells]
        is_value: NDArray[np.bool_] = (roles == DATA) | (roles == DERIVED)
        return is_value

    @cached_property
    def value_counts(self) -> Indices:
        return self._count(self.is_value)

    @cached_property
    def name_counts(self) -> Indices:
        """Header cells of each line, less those that label rows."""
        is_header = self.roles[self.cells] == HEADER
        beside_values = np.repeat(self.value_counts > 0, self.widths)
        columns = self.columns - self.box.left
        votes = np.bincount(columns, beside_values * (is_header * 2.0 - 1))
        return self._count(is_header & (votes[columns] <= 0))

    @cached_property
    def is_heading(self) -> NDArray[np.bool_]:
        """Also where a model took the header for data when it came again."""
        is_heading = self.name_counts > self.value_counts
        first = int((is_heading & (self.widths > 1)).argmax())
        names = self.line_texts(first)
        if is_heading[first] and len(set(names)) > 1:
            first_texts = self.sheet.texts[self.cells[self.starts[:-1]]]
            for line in np.flatnonzero((first_texts == names[0]) & ~is_heading & (self.widths > 1)).tolist():
                is_heading[line] = self.line_texts(line)[: len(names)] == names
        return is_heading

    @cached_property
    def is_record(self) -> NDArray[np.bool_]:
        return (self.value_counts > 0) & ~self.is_heading

    def line_cells(self, line: int) -> Indices:
        return self.cells[self.starts[line] : self.starts[line + 1]]

    def line_columns(self, line: int) -> set[int]:
        return set(self.columns[self.starts[line] : self.starts[line + 1]].tolist())

    def line_texts(self, line: int) -> list[str]:
        texts: list[str] = self.sheet.texts[self.line_cells(line)].tolist()
        return texts

    def names_columns(self, line: int) -> bool:
        return bool(self.is_heading[line] and len(set(self.line_texts(line))) > 1)

    def has_title_before(self, line: int) -> bool:
        between = self.box._replace(top=int(self.rows[line - 1]) + 1, bottom=int(self.rows[line]))
        return bool((self.roles[self.sheet.cells_in(between)] == TITLE).any())

    def _count(self, marks: NDArray[np.bool_]) -> Indices:
        return np.add.reduceat(marks.astype(np.intp), self.starts[:-1])
