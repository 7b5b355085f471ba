"""A table with what is known about it, and cutting it into parts that each can be read alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cellrole_converters.ranges import Box, column_index
from cellrole_converters.tables.table import SOURCE_ROW, Column

SOURCE_CELL = "source_cell"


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


class Part(NamedTuple):
    columns: list[Column]
    number: int  # from 1
    total: int  # of the table's parts
    range: str  # in the sheet, around its records; empty if it has none


def cut_into_parts(columns: list[Column], part_rows: int | None = None) -> Iterator[Part]:
    """Give parts of up to `part_rows` records. Without that, or without records, the table is one part."""
    count = max(len(columns[0].values), 1)
    size = part_rows or count
    starts = range(0, count, size)
    for number, start in enumerate(starts, 1):
        records = slice(start, start + size)
        part = [replace(each, values=each.values[records], cells=None, fills=None, readings={}) for each in columns]
        yield Part(part, number, len(starts), _range_around(part))


def _range_around(columns: list[Column]) -> str:
    if not (boxes := _long_cells(columns) or _wide_corners(columns)):
        return ""
    tops, lefts, bottoms, rights = zip(*boxes, strict=True)
    return Box(min(tops), min(lefts), max(bottoms), max(rights)).a1


def _added_texts(columns: list[Column], name: str) -> list[str]:
    """List the values of a column that Cellrole adds. A sheet's own column of that name does not count."""
    return [text for column in columns if column.name == name and not column.letter for text in column.texts() if text]


def _long_cells(columns: list[Column]) -> list[Box]:
    return list(map(Box.from_a1, _added_texts(columns, SOURCE_CELL)))


def _wide_corners(columns: list[Column]) -> list[Box]:
    """Find each column's cell in the first and in the last record."""
    if not (records := [int(text) - 1 for text in _added_texts(columns, SOURCE_ROW)]):
        return []
    corners, ends = [], (min(records), max(records))
    for source, _, offset in (column.letter.partition("+") for column in columns if column.letter):
        for record in (end + int(offset or 0) for end in ends):
            is_turned = source.isdigit()
            row, column = (int(source) - 1, record) if is_turned else (record, column_index(source))
            corners.append(Box(row, column, row + 1, column + 1))
    return corners
