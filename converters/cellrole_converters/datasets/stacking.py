"""Giving the tables of a data set one set of names and types."""

from dataclasses import replace

import numpy as np

from cellrole_converters.datasets.source import TableSource
from cellrole_converters.grammar.periods import source_period
from cellrole_converters.tables.table import (
    GROUPS,
    IS_DERIVED,
    IS_HIDDEN,
    MARKS,
    SOURCE_CELL,
    SOURCE_FILE,
    SOURCE_MARKS,
    SOURCE_NOTES,
    SOURCE_RANGE,
    SOURCE_ROW,
    SOURCE_SHEET,
    UNIT,
    Column,
    Type,
    text_column,
)

SOURCE_TITLE, SOURCE_PERIOD = "source_title", "source_period"
_SOURCES = (SOURCE_FILE, SOURCE_SHEET, SOURCE_RANGE, SOURCE_TITLE, SOURCE_PERIOD)
_LAST = (IS_DERIVED, IS_HIDDEN, MARKS, *_SOURCES, SOURCE_CELL, SOURCE_ROW, SOURCE_MARKS, SOURCE_NOTES)
RESERVED = (*GROUPS, *_LAST)
ADDED = {*RESERVED, UNIT} - {*_SOURCES}  # to a table, before it is combined
_WIDER = {frozenset({Type.INTEGER, Type.NUMBER}): Type.NUMBER, frozenset({Type.DATE, Type.DATETIME}): Type.DATETIME}


def with_source(columns: list[Column], source: TableSource) -> list[Column]:
    """Add the columns that say which file, sheet, range, title and period each record comes from."""
    count = len(columns[0].values)
    texts = (*source.table_key, source.title, source_period(source.file, source.sheet, source.title))
    added = (
        Column(name, Type.TEXT, np.full(count, text or None, object))
        for name, text in zip(_SOURCES, texts, strict=True)
    )
    return [*columns, *added]


def spellings_of(columns: list[Column]) -> set[tuple[str, str]]:
    """Give each column's key with the decimal sign or the order of dates that its text proves."""
    return {(column.name.casefold(), column.spelling) for column in columns}


def settle(columns: list[Column], proven: set[tuple[str, str]]) -> list[Column]:
    """Read text that a table leaves open as the same column proves in the other tables, if those agree."""
    return [_settled(column, proven) for column in columns]


def _settled(column: Column, proven: set[tuple[str, str]]) -> Column:
    fitting = [reading for spelling, reading in column.readings.items() if (column.name.casefold(), spelling) in proven]
    if len(fitting) != 1:
        return column
    (read,) = fitting
    settled = replace(column, type=read.type, values=read.values, remark=read.remark, unit=read.unit)
    return replace(settled, readings={}, left_as_text=None)


class SharedColumns:
    """The columns of a data set, with the types that each has in the tables seen so far. Case does not count."""

    def __init__(self, names: list[str]) -> None:
        """Columns that have one of `names` come in that order, and others after them."""
        self._names = {name.casefold(): name for name in (*names, *_SOURCES)}
        self._types = {name: {Type.TEXT} for name in _SOURCES}

    def widen(self, columns: list[Column]) -> None:
        """Make room for the columns of one more table."""
        for column in columns:
            self._names.setdefault(column.name.casefold(), column.name)
            types = self._types.setdefault(column.name.casefold(), set())
            if not column.missing.all():
                types.add(column.type)

    def conform(self, columns: list[Column]) -> list[Column]:
        """Give a table all the columns of the data set, in their order and with their types."""
        given = {column.name.casefold(): column for column in columns}
        count = len(columns[0].values)
        keys = sorted((key for key in self._names if key in self._types), key=_rank)
        return [_conformed(given.get(key), self._names[key], self._type(key), count) for key in keys]

    def _type(self, key: str) -> Type:
        types = self._types[key]
        return min(types) if len(types) == 1 else _WIDER.get(frozenset(types), Type.TEXT)


def _rank(key: str) -> int:
    """Put the groups first, the sheets' own columns next, and the other added columns last."""
    if key in GROUPS:
        return GROUPS.index(key) - len(GROUPS)
    return _LAST.index(key) + 1 if key in _LAST else 0


def _conformed(column: Column | None, name: str, wanted: Type, count: int) -> Column:
    """Give a column the data set's name and type. It keeps its unit, its letter and all else that describes it."""
    if column is None and name == IS_HIDDEN:
        values = np.zeros(count)
    elif column is None or column.missing.all():
        values = np.full(count, None, object) if wanted == Type.TEXT else np.full(count, np.nan)
    elif wanted == Type.TEXT and column.type != Type.TEXT:
        values = text_column(name, column.texts()).values
    else:
        values = column.values
    return Column(name, wanted, values) if column is None else replace(column, name=name, type=wanted, values=values)
