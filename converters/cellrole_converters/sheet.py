"""A worksheet in memory, as NumPy arrays with one entry for each non-empty cell."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, IntFlag, StrEnum
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Finding
from cellrole_converters.ranges import Box

Coordinates: TypeAlias = NDArray[np.int32]
Indices: TypeAlias = NDArray[np.intp]

CELL_ARRAYS = ("rows", "columns", "texts", "kinds", "numbers", "flags", "style_ids")  # a Sheet's arrays over its cells


class Kind(IntEnum):
    """The type of a cell's stored value. CSV and HTML store only text."""

    TEXT = 0
    NUMBER = 1
    DATE = 2  # a date, with or without a time of day
    BOOLEAN = 3
    ERROR = 4
    TIME = 5  # a time of day or a duration


class Flag(IntFlag):
    """Facts about a cell that its value and style do not show. A cell can have several."""

    FORMULA = 1
    AGGREGATE = 2  # the formula calls SUM, AVERAGE or their like, or only adds cells up
    HYPERLINK = 4
    RICH_TEXT = 8  # the text has formatting runs
    QUOTED = 16  # a CSV file has it as ="007", to say that it is text


class Border(IntEnum):
    """The kind of line along one side of a cell."""

    NONE = 0
    THIN = 1
    MEDIUM = 2
    THICK = 3
    DOUBLE = 4
    DASHED = 5
    DOTTED = 6


class Style(NamedTuple):
    """How a cell looks. Colours are six hexadecimal digits, or empty for the default."""

    font: str = ""
    size: float = 11.0  # points
    colour: str = ""
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    script: int = 0  # 1 superscript, -1 subscript
    fill: str = ""
    horizontal: str = ""  # "", left, center, right, justify, fill or across (centred across blank neighbours)
    vertical: str = ""  # "" (bottom), top, center or justify
    indent: int = 0
    rotation: int = 0  # degrees anticlockwise
    wrap: bool = False
    shrink: bool = False
    border_top: int = Border.NONE
    border_right: int = Border.NONE
    border_bottom: int = Border.NONE
    border_left: int = Border.NONE
    number_format: str = ""  # an Excel format code; empty for General


class AttachmentKind(StrEnum):
    """What a cell may carry besides its value. Tasks store these names, and users see them."""

    COMMENT = "comment"
    LINK = "link"  # its target
    STRUCK = "struck"  # the cell's whole text, with ~~ around what is struck out


class Attachment(NamedTuple):
    """A text that belongs to a cell, which may be empty, and is not its value."""

    row: int
    column: int
    kind: AttachmentKind
    text: str


class DeclarationKind(StrEnum):
    """What a workbook may declare about a range. Tasks store these names."""

    TABLE = "table"  # an Excel Table, with its header and its totals
    PIVOT = "pivot"  # a pivot table, without its page filters
    HEADER = "header"  # the header rows of either
    TOTALS = "totals"  # the totals row of an Excel Table
    FILTER = "filter"  # the sheet's autofilter, whose first row names the columns; its end may be stale
    NAME = "name"  # a defined name
    PRINT_AREA = "print_area"
    PRINT_TITLES = "print_titles"  # the whole rows, or columns, that every printed page repeats
    PAGE = "page"  # the whole row after a manual page break
    FROZEN = "frozen"  # the whole rows, or columns, that stay in view
    OUTLINE = "outline"  # whole rows, or columns, that fold together; these nest, one for each level


class Declaration(NamedTuple):
    """Something that the workbook itself says of a range."""

    kind: DeclarationKind
    box: Box
    name: str = ""  # of a table, a pivot table or a defined name


def _no_coordinates(*shape: int) -> Coordinates:
    return np.zeros((0, *shape), np.int32)


@dataclass(frozen=True, eq=False)
class Sheet:
    """One worksheet, whatever format it came from.

    The first seven arrays have one entry for each non-empty cell, in row-major order. A cell that holds only white
    space is empty, and so is one that lies under a merge.
    """

    rows: Coordinates
    columns: Coordinates
    texts: NDArray[np.object_]  # str, as the user sees it
    kinds: NDArray[np.uint8]  # Kind
    numbers: NDArray[np.float64]  # NaN for text and errors; dates in days since 1899-12-30, times in days
    flags: NDArray[np.uint8]  # Flag
    style_ids: Coordinates  # positions in `styles`
    name: str = ""  # empty for a CSV file
    styles: tuple[Style, ...] = (Style(),)
    # (n, 4) of Box fields
    merges: Coordinates = field(default_factory=lambda: _no_coordinates(4))
    # (n, 5): a formula cell's index, then the Box of a range on this sheet that it refers to
    references: Coordinates = field(default_factory=lambda: _no_coordinates(5))
    # (n, 3): row, column and style id of empty cells that are filled, bordered or `across`, in row-major order
    blanks: Coordinates = field(default_factory=lambda: _no_coordinates(3))
    column_widths: Mapping[int, float] = field(default_factory=dict)  # in characters, where the file sets one
    hidden_rows: Coordinates = field(default_factory=_no_coordinates)  # ascending
    hidden_columns: Coordinates = field(default_factory=_no_coordinates)
    from_1904: bool = False  # whether its serials count from 1904; `numbers` allows for that in dates
    attachments: tuple[Attachment, ...] = ()  # in row-major order
    declarations: tuple[Declaration, ...] = ()
    # These tell how the file was read, and a task's payload holds neither.
    findings: tuple[Finding, ...] = ()  # what the reader had to guess
    encoding: str = ""  # the one that the user gave, if the file needed it

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def struck(self) -> dict[int, str]:
        """The text of each cell that is struck out, wholly or in part, with ~~ around those parts."""
        is_struck = np.array([style.strike for style in self.styles])[self.style_ids]
        texts = {cell: f"~~{self.texts[cell].strip()}~~" for cell in np.flatnonzero(is_struck).tolist()}
        for row, column, kind, text in self.attachments:
            if kind == AttachmentKind.STRUCK:
                texts |= dict.fromkeys(self.cells_in(Box(row, column, row + 1, column + 1)).tolist(), text)
        return texts

    def filled_rows(self) -> Coordinates:
        """List the rows that hold a cell, in ascending order."""
        return self.rows[np.diff(self.rows, prepend=np.int32(-1)) > 0]

    def spans(self) -> Coordinates:
        """List the merges, and the texts that are centred across blank cells, as (n, 4) of Box fields."""
        is_across = np.array([style.horizontal == "across" for style in self.styles])
        blanks = set(map(tuple, self.blanks[is_across[self.blanks[:, 2]], :2].tolist()))
        cells, boxes = is_across[self.style_ids], []
        for row, left in zip(self.rows[cells].tolist(), self.columns[cells].tolist(), strict=True):
            right = next(column for column in count(left + 1) if (row, column) not in blanks)
            boxes += [(row, left, row + 1, right)] * (right > left + 1)
        return np.concatenate([np.array(boxes, np.int32).reshape(-1, 4), self.merges])

    def only(self, cells: Indices) -> Self:
        """Make a sheet of just these cells, whose indices must ascend. They keep their rows and columns."""
        if len(cells) == len(self):
            return self
        formulas = self.references[:, 0]
        references = self.references[cells.searchsorted(formulas, "right") > cells.searchsorted(formulas)]
        references[:, 0] = cells.searchsorted(references[:, 0])
        return replace(self, references=references, **{name: getattr(self, name)[cells] for name in CELL_ARRAYS})

    def cells_in(self, box: Box) -> Indices:
        """Give the indices of the non-empty cells in `box`, in ascending order."""
        start, stop = self.rows.searchsorted(np.array([box.top, box.bottom], np.int32))
        columns = self.columns[start:stop]
        cells: Indices = start + np.flatnonzero((columns >= box.left) & (columns < box.right))
        return cells

    def shrunk(self, boxes: Iterable[Box]) -> list[Box]:
        """Shrink each box to the cells in it, and drop those that have none."""
        return [self.box_around(cells) for cells in map(self.cells_in, boxes) if len(cells)]

    def boxes_of(self, cells: Indices | list[int]) -> tuple[Box, ...]:
        """Give a box of one cell for each of these cells."""
        found = zip(self.rows[cells].tolist(), self.columns[cells].tolist(), strict=True)
        return tuple(Box(row, column, row + 1, column + 1) for row, column in found)

    def box_around(self, cells: Indices) -> Box:
        """Give the smallest box that holds these cells. There must be at least one, and they must ascend."""
        columns = self.columns[cells]
        return Box(int(self.rows[cells[0]]), int(columns.min()), int(self.rows[cells[-1]]) + 1, int(columns.max()) + 1)
