"""The places that a table's warnings name."""

import re
from typing import NamedTuple

from cellrole_converters.ranges import Box
from cellrole_converters.tables.table import SOURCE_ROW, Table

# These read the lists that `wording.some_of` writes.
_ROWS = re.compile(rf"\b({SOURCE_ROW}|row)s? (\d{{1,8}}(?:, \d{{1,8}})*)\b")
_A1 = r"[A-Z]{1,3}[1-9]\d{0,6}(?::[A-Z]{1,3}[1-9]\d{0,6})?"
_CELLS = re.compile(rf"\b{_A1}\b")
_COLUMNS = re.compile(r"columns? (.*?)(?: and \d+ more)?: ([^:]*)$", re.DOTALL)


class Mentions(NamedTuple):
    rows: list[int]  # of the sheet
    columns: list[int]


def mentions(table: Table, starts: list[int]) -> Mentions:
    """Find rows, cells and columns' names. `starts` has the place in the sheet of each of the table's own columns."""
    found, box = Mentions([], []), table.box
    of_records, of_columns = reversed(found) if table.orientation == "columns" else found
    for warning in table.warnings:
        if listed := _COLUMNS.match(warning):  # a name such as Q1 is no cell
            names, warning = f", {listed[1]}, ", listed[2]
            own = (column for column in table.columns if column.letter)
            of_columns += (start for start, column in zip(starts, own, strict=True) if f", {column.name}, " in names)
        for noun, numbers in _ROWS.findall(warning):
            (of_records if noun == SOURCE_ROW else found.rows).extend(int(each) - 1 for each in numbers.split(", "))
        for cells in map(Box.from_a1, _CELLS.findall(warning)):
            if box.top <= cells.top < box.bottom and box.left <= cells.left < box.right:
                found.rows.append(cells.top)
                found.columns.append(cells.left)
    return found
