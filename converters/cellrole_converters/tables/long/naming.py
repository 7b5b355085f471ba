"""A name and a type for each level of labels."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cellrole_converters.grammar.periods import Period, period_of
from cellrole_converters.tables.table import GROUPS, Column, Type

_ROW_LABEL, COLUMN_LABEL = "row_label", "column_label"
_VARIABLE = re.compile(
    r"""(?:\w+\ ){0,3}(?:year|quarter|month|period|time|age|sex|gender|region|country|industry|sector|type|size|status
    |class|category|group|level)(?:\ of(?:\ \w+){1,3})?""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_NAMED_LEVELS = 4  # a header with more lists each column's attributes
_SPLIT_CORNER = re.compile(r"\s*\\\s*(?=[^\W\d])|\s*/\s*(?=(?:time|year|period|month|quarter)$)", re.IGNORECASE)


def label_names(row_levels: list[Column], column_levels: list[Column]) -> list[str]:
    """Name the levels as the sheet does, else by the periods that they hold, else by their position."""
    names, corner = [level.name for level in row_levels], ""
    if row_levels:
        names[-1], corner = _split_corner(row_levels[-1], column_levels)
    names = [
        name if name and name not in GROUPS else period_name(level) or name
        for name, level in zip(names, row_levels, strict=True)
    ]
    return _numbered(names, _ROW_LABEL) + _level_names(column_levels, corner)


def period_name(column: Column) -> str:
    """Give `year`, `quarter`, `month`, `date` or `period` if most labels are such, and else nothing."""
    if column.type in (Type.DATE, Type.DATETIME):
        return "date"
    periods = [period_of(text) for text in set(column.texts()) - {""}]
    found = [period for period in periods if period]
    if len(found) <= len(periods) / 2:
        return ""
    return next((period for period in Period if found.count(period) > len(found) / 2), Period.OTHER).value


def _level_names(levels: list[Column], corner: str) -> list[str]:
    """Name the levels of column labels. Their values are those of the measures, and then an empty one.

    A label such as `Age group` over all the measures names the level below it. `corner` is what the table's corner says
    of the columns, and names the only level, or the one of periods.
    """
    names = [level.name or period_name(level) for level in levels]
    for index, level in enumerate(levels[:-1]):
        label, *others = set(level.texts()[:-1])
        if not others and len(levels) <= _MOST_NAMED_LEVELS and _VARIABLE.fullmatch(label):
            names[index + 1] = label
    if corner and (len(levels) == 1 or any(map(period_name, levels))):
        names[next((index for index, level in enumerate(levels) if period_name(level)), 0)] = corner
    return _numbered(names, COLUMN_LABEL)


def _split_corner(corner: Column, levels: list[Column]) -> tuple[str, str]:
    """Give what the name of the last row labels says of the rows, and what it says of the columns.

    `Region \\ Year` says both. `Year` above towns and beside years speaks only of the columns.
    """
    rows, *columns = _SPLIT_CORNER.split(corner.name, maxsplit=1)
    if columns and levels:
        return rows, columns[0]
    is_misplaced = not period_name(corner) and corner.name.casefold() in map(period_name, levels)
    return ("", corner.name) if is_misplaced and corner.type == Type.TEXT else (corner.name, "")


def with_typed_years(column: Column) -> Column:
    """Give the level as integers if it holds nothing but years, and otherwise as it is."""
    texts = column.values[~column.missing].tolist()
    if column.type != Type.TEXT or not texts:
        return column
    if not all(text.isdecimal() and period_of(text) == Period.YEAR for text in texts):
        return column
    return replace(column, type=Type.INTEGER, values=np.where(column.missing, np.nan, column.values).astype(float))


def _numbered(names: Iterable[str], stem: str) -> list[str]:
    """Call those without a name `stem`, `stem_2` and so on."""
    filled, count = [], 0
    for name in names:
        count += not name
        filled.append(name or (stem if count == 1 else f"{stem}_{count}"))
    return filled
