"""The places that a table's warnings name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cellrole_converters.ranges import Box
from cellrole_converters.tables.table import SOURCE_ROW, Table

# These read the lists that `wording.some_of` writes.
_ROWS = re.compile(rf"\b({SOURCE_ROW}|row)s? (\d{{1,8}}(?:, \d{{1,8}})*)\b")
_A1 = r"[A-Z]{1,3}[1-9]\d{0,6}(?::[A-Z]{1,3}[1-9]\d{0,6})?"
_CELLS = re.compile(rf"\b{_A1}\b")
_COLUMNS = re.compile(r"columns? ")
_AFTER_NAME = (", ", ": ", " and ")


class Mentions(NamedTuple):
    rows: list[int]  # of the sheet
    columns: list[int]


def mentions(table: Table, starts: list[int]) -> Mentions:
    """Find rows, cells and columns' names. `starts` has the place in the sheet of each of the table's own columns."""
    found, box = Mentions([], []), table.box
    of_records, of_columns = reversed(found) if table.orientation == "columns" else found
    for warning in table.warnings:
        if noun := _COLUMNS.match(warning):
            start_of = dict(zip((column.name for column in table.columns if column.letter), starts, strict=True))
            warning = warning[noun.end() :]
            while name := _name_at_start(warning, start_of):  # each is taken off, since a name such as Q1 is no cell
                of_columns.append(start_of[name])
                warning = warning.removeprefix(name).removeprefix(", ")
        for kind, numbers in _ROWS.findall(warning):
            (of_records if kind == SOURCE_ROW else found.rows).extend(int(each) - 1 for each in numbers.split(", "))
        for cells in map(Box.from_a1, _CELLS.findall(warning)):
            if box.top <= cells.top < box.bottom and box.left <= cells.left < box.right:
                found.rows.append(cells.top)
                found.columns.append(cells.left)
    return found


def _name_at_start(text: str, names: Iterable[str]) -> str:
    """Take the longest that fits, since a name may itself hold a comma or a colon."""
    fitting = (name for name in names if text.startswith(name) and text.startswith(_AFTER_NAME, len(name)))
    return max(fitting, key=len, default="")
