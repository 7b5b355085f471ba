"""Rectangles of cells. Inside Cellrole, rows and columns count from 0 and ends are excluded."""

import re
from functools import cache
from typing import NamedTuple, Self

from cellrole_converters.errors import CellroleError

MAX_ROWS = 1 << 24  # CSV files may be longer than Excel's 2**20 rows
MAX_COLUMNS = 1 << 16

_CELL = r"\$?([A-Z]{1,4})\$?([1-9][0-9]{0,7})"
_RANGE = re.compile(f"{_CELL}(?::{_CELL})?")


@cache
def column_letters(column: int) -> str:
    """Give a column's name, so that 0 is `A` and 26 is `AA`."""
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


@cache
def column_index(letters: str) -> int:
    """Give the column that these capital letters name, so that `A` is 0."""
    return (26 * (column_index(letters[:-1]) + 1) if len(letters) > 1 else 0) + ord(letters[-1]) - ord("A")


def cell_name(row: int, column: int) -> str:
    """Give a cell's name in A1 notation, so that row 2 and column 1 are `B3`."""
    return f"{column_letters(column)}{row + 1}"


class Box(NamedTuple):
    """A rectangle of cells. It includes the row `top` and the column `left`, but not `bottom` and `right`."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def from_a1(cls, text: str) -> Self:
        """Read a range such as `B2` or `$A$1:c9`, whose corners may come in either order."""
        match = _RANGE.fullmatch(text.strip().upper())
        if not match:
            raise CellroleError(f"{text!r} is not a range such as B2 or A1:C9")
        first_column, first_row, last_column, last_row = match.groups()
        top, bottom = sorted((int(first_row), int(last_row or first_row)))
        left, right = sorted((column_index(first_column), column_index(last_column or first_column)))
        return cls(top - 1, left, bottom, right + 1)

    @property
    def a1(self) -> str:
        """The range as users write it, such as `B2` or `A1:C9`."""
        first, last = cell_name(self.top, self.left), cell_name(self.bottom - 1, self.right - 1)
        return first if first == last else f"{first}:{last}"


def overlap(box: Box, other: Box) -> bool:
    """Tell whether two boxes have a cell in common."""
    return box.top < other.bottom and other.top < box.bottom and box.left < other.right and other.left < box.right
