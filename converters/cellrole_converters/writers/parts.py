"""Cutting a table into parts that each can be read alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from cellrole_converters.ranges import Box, column_index
from cellrole_converters.tables.table import SOURCE_CELL, SOURCE_ROW, Column

LEAST_PART_SIZE = 200  # characters; fewer would hold little but the heading


@dataclass(frozen=True)
class About:
    """Where a table comes from, and what its reader should know."""

    file: str = ""
    sheet: str = ""
    range: str = ""
    title: str = ""
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    confidence: float | None = None
    sha256: str = ""  # of the file


class Part(NamedTuple):
    """Some consecutive records of a table."""

    columns: list[Column]
    number: int  # from 1
    total: int  # of the table's parts
    range: str  # in the sheet, around its records; empty if it has none

    @classmethod
    def of(cls, columns: list[Column], number: int, total: int) -> Self:
        """Make a part of these columns' records."""
        return cls(columns, number, total, _range_around(columns))

    @property
    def is_turned(self) -> bool:
        """Whether its columns are rows of the sheet."""
        return any(column.letter[:1].isdigit() for column in self.columns)


def cut_into_parts(columns: list[Column], part_rows: int | None = None) -> Iterator[Part]:
    """Give parts of up to `part_rows` records. Without that, or without records, the table is one part."""
    count = max(len(columns[0].values), 1)
    size = part_rows or count
    starts = range(0, count, size)
    for number, start in enumerate(starts, 1):
        yield Part.of(records_of(columns, slice(start, start + size)), number, len(starts))


def records_of(columns: list[Column], records: slice) -> list[Column]:
    """Give the columns with only these records."""
    return [each.only(records) for each in columns]


def _range_around(columns: list[Column]) -> str:
    """Give the range of the sheet that these records come from, or "" if there are none."""
    if cells := added_column(columns, SOURCE_CELL):
        boxes = [Box.from_a1(text) for text in cells.texts() if text]
    else:
        boxes = _wide_corners(columns)
    if not boxes:
        return ""
    tops, lefts, bottoms, rights = zip(*boxes, strict=True)
    return Box(min(tops), min(lefts), max(bottoms), max(rights)).a1


def added_column(columns: list[Column], name: str) -> Column | None:
    """Find a column that Cellrole adds. A sheet's own column of that name does not count."""
    return next((column for column in columns if column.name == name and not column.letter), None)


def _wide_corners(columns: list[Column]) -> list[Box]:
    """Find each column's cell in the first and in the last record."""
    if not (rows := added_column(columns, SOURCE_ROW)) or not len(rows.values):
        return []
    corners, ends = [], (int(rows.values.min()) - 1, int(rows.values.max()) - 1)
    for source, _, offset in (column.letter.partition("+") for column in columns if column.letter):
        is_turned = source.isdigit()
        for record in (end + int(offset or 0) for end in ends):
            row, column = (int(source) - 1, record) if is_turned else (record, column_index(source))
            corners.append(Box(row, column, row + 1, column + 1))
    return corners
