"""Finding the rows and columns that a table's warnings name, so that the review page can show them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cellrole_converters.ranges import Box
from cellrole_converters.tables.table import ExtractedTable

# These read the lists that `wording.some_of` writes.
_ROWS = re.compile(r"\brows? (\d{1,8}(?:, \d{1,8})*)\b")
_A1 = r"[A-Z]{1,3}[1-9]\d{0,6}(?::[A-Z]{1,3}[1-9]\d{0,6})?"
_RANGES = re.compile(rf"\b(?:cell|range)s? ({_A1}(?:, {_A1})*)\b")
_COLUMNS = re.compile(r"columns? ")
_AFTER_NAME = (", ", ": ", " and ")


class Mentions(NamedTuple):
    """The rows and columns of the sheet that some warnings name."""

    rows: list[int]  # of the sheet
    columns: list[int]


def mentions(table: ExtractedTable, starts: list[int]) -> Mentions:
    """Find rows, ranges and columns' names. `starts` has the sheet's column for each of the table's own columns."""
    found = Mentions([], [])
    of_columns = found.rows if table.orientation == "columns" else found.columns
    for warning in table.warnings:
        if noun := _COLUMNS.match(warning):
            start_of = dict(zip((column.name for column in table.columns if column.letter), starts, strict=True))
            warning = warning[noun.end() :]
            while name := _name_at_start(warning, start_of):  # each is taken off, since "row 1" may be a name
                of_columns.append(start_of[name])
                warning = warning.removeprefix(name).removeprefix(", ")
        for numbers in _ROWS.findall(warning):
            found.rows.extend(int(each) - 1 for each in numbers.split(", "))
        for box in (Box.from_a1(a1) for listed in _RANGES.findall(warning) for a1 in listed.split(", ")):
            is_one_row, is_one_column = box.bottom - box.top == 1, box.right - box.left == 1
            if is_one_row or not is_one_column:
                found.rows.append(box.top)
            if is_one_column or not is_one_row:
                found.columns.append(box.left)
    return found


def _name_at_start(text: str, names: Iterable[str]) -> str:
    """Take the longest that fits, since a name may itself hold a comma or a colon."""
    fitting = (name for name in names if text.startswith(name) and text.startswith(_AFTER_NAME, len(name)))
    return max(fitting, key=len, default="")
