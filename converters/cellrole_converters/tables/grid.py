"""The cells of one box as a matrix, without its blank rows and columns."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import CellRoles
from cellrole_converters.sheet import Coordinates, Indices, Sheet, Style
from cellrole_converters.tables.figures import are_figures
from cellrole_converters.tables.table import NO_CELL

Mask: TypeAlias = NDArray[np.bool_]
_NO_ROLE = -2
# A box of more places than this, nearly all of them empty, is a scatter of cells and no table.
_MOST_PLACES, _MOST_PLACES_A_CELL = 20_000_000, 20


@dataclass(frozen=True, eq=False)
class Page:
    """A sheet with what is known of each cell. The arrays have one entry more, which NO_CELL selects."""

    sheet: Sheet
    roles: CellRoles
    texts: NDArray[np.object_]  # without outer white space
    figures: Mask
    bottoms: Coordinates  # where the cell ends, if merged or not
    rights: Coordinates

    @classmethod
    def of(cls, sheet: Sheet, roles: CellRoles) -> Self:
        bottoms, rights = (np.pad(places + 1, (0, 1)) for places in (sheet.rows, sheet.columns))
        places = sheet.rows.astype(np.int64) * MAX_COLUMNS + sheet.columns
        corners = sheet.merges[:, 0].astype(np.int64) * MAX_COLUMNS + sheet.merges[:, 1]
        cells = places.searchsorted(corners)
        filled = np.append(places, -1)[cells] == corners
        bottoms[cells[filled]], rights[cells[filled]] = sheet.merges[filled, 2], sheet.merges[filled, 3]
        texts = np.array([*map(str.strip, sheet.texts.tolist()), ""], object)
        figures = np.append(are_figures(sheet, np.arange(len(sheet))), False)
        return cls(sheet, np.append(roles, np.int8(_NO_ROLE)), texts, figures, bottoms, rights)

    def style(self, cell: int) -> Style:
        style: Style = self.sheet.styles[self.sheet.style_ids[cell]]
        return style

    def indent(self, cell: int) -> int:
        """In spaces, whether it was set by style or typed. A single space is a slip."""
        text: str = self.sheet.texts[cell]
        style = self.style(cell)
        typed = len(text) - len(text.lstrip())
        return 0 if style.horizontal == "center" else 2 * style.indent + (typed if typed > 1 else 0)

    def outranks(self, cell: int, other: int) -> bool:
        """Whether a label looks like a heading beside another."""
        style, other_style = self.style(cell), self.style(other)
        text, other_text = self.texts[cell], self.texts[other]
        return bool(
            (self.sheet.columns[cell], self.indent(cell)) < (self.sheet.columns[other], self.indent(other))
            or self.rights[cell] > self.rights[other]
            or style.bold > other_style.bold
            or style.italic > other_style.italic
            or style.underline > other_style.underline
            or (len(text) > 5 and text.isupper() and other_text != other_text.upper())
        )

    def grid(self, box: Box) -> "Grid | None":
        cells = self.sheet.cells_in(box)
        rows, down = np.unique(self.sheet.rows[cells], return_inverse=True)
        columns, across = np.unique(self.sheet.columns[cells], return_inverse=True)
        if not len(cells) or len(rows) * len(columns) > max(_MOST_PLACES, _MOST_PLACES_A_CELL * len(cells)):
            return None
        matrix = np.full((len(rows), len(columns)), NO_CELL, np.intp)
        matrix[down, across] = cells
        return Grid(self, rows, columns, matrix)


@dataclass(frozen=True, eq=False)
class Grid:
    """A `line` is a row of this matrix and a `place` one of its columns; `rows` and `columns` are the sheet's."""

    page: Page
    rows: Coordinates
    columns: Coordinates
    cells: Indices

    @cached_property
    def filled(self) -> Mask:
        filled: Mask = self.cells != NO_CELL
        return filled

    @cached_property
    def roles(self) -> CellRoles:
        return self.page.roles[self.cells]

    @cached_property
    def texts(self) -> NDArray[np.object_]:
        return self.page.texts[self.cells]

    @cached_property
    def figures(self) -> Mask:
        return self.page.figures[self.cells]

    @cached_property
    def after_blank(self) -> Mask:
        after_blank: Mask = np.diff(self.rows, prepend=self.rows[0]) > 1
        return after_blank

    @cached_property
    def first_cells(self) -> Indices:
        cells: Indices = self.cells[np.arange(len(self.rows)), self.filled.argmax(axis=1)]
        return cells

    def has(self, *roles: int) -> Mask:
        found: Mask = reduce(or_, (self.roles == role for role in roles))
        return found

    def take(self, lines: Indices) -> "Grid":
        used = self.filled[lines].any(axis=0)
        return Grid(self.page, self.rows[lines], self.columns[used], self.cells[lines][:, used])

    def end_of(self, cell: int) -> int:
        """The place after the last that a cell covers."""
        return int(self.columns.searchsorted(self.page.rights[cell]))
