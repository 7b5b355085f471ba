"""A name and a type for each level of labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cellrole_converters.grammar.periods import Period, period_of
from cellrole_converters.tables.table import Column, Type

ROW_LABEL, COLUMN_LABEL = "row_label", "column_label"


def period_name(column: Column) -> str:
    """Give `year`, `quarter`, `month`, `date` or `period` if most labels are such, and else nothing."""
    if column.type in (Type.DATE, Type.DATETIME):
        return "date"
    periods = [period_of(text) for text in set(column.texts()) - {""}]
    found = [period for period in periods if period]
    if 2 * len(found) <= len(periods):
        return ""
    return next((period for period in Period if 2 * found.count(period) > len(found)), Period.OTHER).value


def with_typed_years(column: Column) -> Column:
    """A level that holds nothing but years holds integers."""
    texts = column.values[~column.missing].tolist()
    if column.type != Type.TEXT or not texts:
        return column
    if not all(text.isdecimal() and period_of(text) == Period.YEAR for text in texts):
        return column
    return replace(column, type=Type.INTEGER, values=np.where(column.missing, np.nan, column.values).astype(float))


def numbered(names: Iterable[str], stem: str) -> list[str]:
    """Call those without a name `stem`, `stem_2` and so on."""
    filled, count = [], 0
    for name in names:
        count += not name
        filled.append(name or (stem if count == 1 else f"{stem}_{count}"))
    return filled
