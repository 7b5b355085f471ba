"""The cells of one table as a matrix, without its blank rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import cells_at
from cellrole_converters.features.sums import SumSearch
from cellrole_converters.roles import DATA, UNLABELLED, CellRoles
from cellrole_converters.sheet import Coordinates, Indices, Sheet, Style
from cellrole_converters.structure import NO_CELL

Mask: TypeAlias = NDArray[np.bool_]
# A table with more entries than this is too sparse to write, unless its cells fill enough of them.
_MOST_ENTRIES, _MOST_ENTRIES_A_CELL = 20_000_000, 20


def rank_coordinates(coordinates: Coordinates) -> tuple[Coordinates, Indices]:
    """Give the distinct rows or columns, ascending, and each entry's position among them.

    This is `np.unique` with `return_inverse`, but counts where that sorts.
    """
    first = coordinates.min()
    offsets = coordinates - first
    is_used = np.bincount(offsets) > 0
    return (is_used.nonzero()[0] + first).astype(np.int32), (is_used.cumsum() - 1)[offsets]


@dataclass(frozen=True, eq=False)
class CellFacts:
    """What is known of each cell of a sheet. The arrays have one entry more, which NO_CELL selects."""

    sheet: Sheet
    roles: CellRoles  # positions in DEFAULT_NAMES; an unlabelled cell counts as data
    is_given: Mask
    texts: NDArray[np.object_]
    lefts: Coordinates  # its column, or the one that it would have on the first page of a report
    bottoms: Coordinates  # where the cell ends, merged or not
    rights: Coordinates
    searches: Sequence[SumSearch]  # for sums, that have been made of the whole sheet

    @classmethod
    def of(cls, sheet: Sheet, roles: CellRoles, is_given: Mask, searches: Sequence[SumSearch] = ()) -> Self:
        """Gather it from the sheet and its roles, which are positions in DEFAULT_NAMES."""
        bottoms, rights = (np.append(starts + 1, np.int32(0)) for starts in (sheet.rows, sheet.columns))
        if len(spans := sheet.spans()):
            anchors = cells_at(sheet, spans[:, 0], spans[:, 1])
            filled = anchors != NO_CELL
            bottoms[anchors[filled]], rights[anchors[filled]] = spans[filled, 2:].T
        roles = np.append(np.where(roles == UNLABELLED, DATA, roles), np.int8(UNLABELLED)).astype(np.int8)
        texts = np.append(sheet.texts, np.array([""], object))
        return cls(
            sheet,
            roles,
            np.append(is_given, False),
            texts,
            np.append(sheet.columns, np.int32(0)),
            bottoms,
            rights,
            searches,
        )

    @cached_property
    def is_style_bold(self) -> Mask:
        """Whether each of the sheet's styles is bold."""
        return np.array([style.bold for style in self.sheet.styles])

    def style(self, cell: int) -> Style:
        """Give the style of a cell, which must not be NO_CELL."""
        style: Style = self.sheet.styles[self.sheet.style_ids[cell]]
        return style


@dataclass(frozen=True, eq=False)
class TableGrid:
    """A table as a matrix. `cells` has the shape (n_rows, n_columns), and NO_CELL for each blank."""

    known: CellFacts
    rows: Coordinates  # the sheet's row for each of the matrix
    columns: Coordinates
    cells: Indices
    is_transposed: bool = False  # then its rows are columns of the sheet
    resumed: Sequence[int] = ()  # the sheet's rows in which it goes on after a page break
    n_added: int = 0  # the last columns, which only later pages have. They do not lie in the sheet's order

    @classmethod
    def of(cls, known: CellFacts, cells: Indices) -> Self | None:
        """Lay the cells out as a matrix, or give None if they are too scattered to be a table."""
        rows, down = rank_coordinates(known.sheet.rows[cells])
        columns, across = rank_coordinates(known.sheet.columns[cells])
        if len(rows) * len(columns) > max(_MOST_ENTRIES, _MOST_ENTRIES_A_CELL * len(cells)):
            return None
        matrix = np.full((len(rows), len(columns)), NO_CELL, np.intp)
        matrix[down, across] = cells
        return cls(known, rows, columns, matrix)

    @property
    def sheet(self) -> Sheet:
        return self.known.sheet

    @cached_property
    def filled(self) -> Mask:
        """Whether each entry of the matrix has a cell."""
        filled: Mask = self.cells != NO_CELL
        return filled

    @cached_property
    def roles(self) -> CellRoles:
        """The role of each entry of the matrix, and UNLABELLED for a blank."""
        return self.known.roles[self.cells]

    @cached_property
    def first_cells(self) -> Indices:
        """The leftmost cell of each row."""
        cells: Indices = self.cells[np.arange(len(self.rows)), self.filled.argmax(axis=1)]
        return cells

    @cached_property
    def after_blank(self) -> Mask:
        """Whether each row follows a row of the sheet in which the table has no cell. A page break is none."""
        after_blank: Mask = np.concatenate([[False], self.rows[1:] - self.rows[:-1] > 1])
        return after_blank & ~np.isin(self.rows, self.resumed, kind="sort")

    def texts(self, cells: Indices) -> list[str]:
        """Give the texts of a row or column of cells, without outer white space."""
        return list(map(str.strip, self.known.texts[cells].tolist()))

    def transposed(self) -> "TableGrid":
        """Give the same table with its rows and columns swapped."""
        known = replace(self.known, bottoms=self.known.rights, rights=self.known.bottoms)
        return TableGrid(known, self.columns, self.rows, self.cells.T, is_transposed=True)
