"""The rows of a table as the rules for nesting see them."""

from typing import TypeAlias

from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.looks import look_of
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL

Stops: TypeAlias = dict[int, int]  # for each head, the row after its last member
DEEPEST_NESTING = 12  # levels of groups


class TableBody:
    """The records and headings of a table, with the look of their labels.

    A record is a row with values, and a heading is a row that only names a group. Either may be a head, which is a row
    that other rows lie under. Rows are positions in the grid.
    """

    def __init__(
        self, grid: TableGrid, records: Indices, headings: dict[int, tuple[int, ...]], labels: Indices, derived: Mask
    ) -> None:
        self.grid, self.headings, self.derived = grid, headings, derived.tolist()
        self.records = set(records.tolist())
        self.rows = sorted({*self.records, *headings})
        self.end = len(grid.rows)
        self.next_row = dict(zip(self.rows, [*self.rows[1:], self.end], strict=True))
        labelled = zip(records.tolist(), labels.tolist(), strict=True)
        self.cells: dict[int, tuple[int, ...]] = {row: (cell,) for row, cell in labelled if cell != NO_CELL}
        self.cells |= headings
        self.looks = {row: look_of(grid.known, cells[0]) for row, cells in self.cells.items()}

    def name(self, row: int) -> str:
        """Give the row's label in a spelling that can be compared."""
        cell = self.cells[row][0] if row in self.cells else self.grid.first_cells[row]
        return str(self.grid.known.texts[cell]).strip(" :").casefold()

    def plain_records(self, start: int, stop: int) -> list[int]:
        """List the records from `start` up to `stop` that are not derived."""
        return [row for row in range(start, stop) if row in self.records and not self.derived[row]]

    def is_bold(self, row: int) -> bool:
        """Tell whether the row has a label in bold type."""
        return row in self.looks and self.looks[row].is_bold

    def is_indented(self, row: int, head: int) -> bool:
        """Tell whether the row's label visibly begins to the right of the head's."""
        return row in self.looks and self.looks[row].is_indented_from(self.looks[head])

    def share_column(self, row: int, other: int) -> bool:
        """Tell whether the labels of two rows stand in one column of the sheet."""
        columns = self.grid.known.lefts
        return bool(columns[self.cells[row][0]] == columns[self.cells[other][0]])

    def is_outside(self, row: int, head: int) -> bool:
        """Tell whether the row's label visibly begins no further right than the head's."""
        return row in self.looks and self.looks[row].is_outside(self.looks[head])
