"""Stacking tables whose headers match."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from cellrole_converters.tables.table import (
    GROUPS,
    SOURCE_FILE,
    SOURCE_RANGE,
    SOURCE_SHEET,
    TRAILING,
    Column,
    Type,
    text_column,
)

_WIDER = {frozenset({Type.INTEGER, Type.NUMBER}): Type.NUMBER, frozenset({Type.DATE, Type.DATETIME}): Type.DATETIME}


def header_key(columns: list[Column]) -> Hashable | None:
    """Equal for tables with the same names in any order, case and spacing. None for a table without a header."""
    own = [column for column in columns if column.letter]
    return frozenset(_key(column.name) for column in own) if any(column.header for column in own) else None


def with_source(columns: list[Column], file: str, sheet: str, a1: str) -> list[Column]:
    count = len(columns[0].values)
    sources = {SOURCE_FILE: file, SOURCE_SHEET: sheet, SOURCE_RANGE: a1}
    return [*columns, *(text_column(name, [text] * count) for name, text in sources.items())]


def spellings_of(columns: list[Column]) -> set[tuple[str, str]]:
    """What each column's text proves, with the column's key."""
    return {(_key(column.name), column.spelling) for column in columns}


def settle(columns: list[Column], proven: set[tuple[str, str]]) -> list[Column]:
    """Text that one table leaves open is read as the same column proves in the others of its stack, if they agree."""
    return [_settled(column, proven) for column in columns]


def _settled(column: Column, proven: set[tuple[str, str]]) -> Column:
    fitting = [reading for spelling, reading in column.readings.items() if (_key(column.name), spelling) in proven]
    if len(fitting) != 1:
        return column
    (read,) = fitting
    return replace(column, type=read.type, values=read.values, remark=read.remark, unit=read.unit, readings={})


@dataclass
class Schema:
    """Columns that hold the values of every table seen, spelled and ordered as in the first."""

    names: dict[str, str] = field(default_factory=dict)
    types: dict[str, set[Type]] = field(default_factory=dict)

    def widen(self, columns: list[Column]) -> None:
        for column in columns:
            self.names.setdefault(_key(column.name), column.name)
            types = self.types.setdefault(_key(column.name), set())
            if not column.missing.all():
                types.add(column.type)

    def conform(self, columns: list[Column]) -> list[Column]:
        given = {_key(column.name): column for column in columns}
        count = len(columns[0].values)
        return [_as(given.get(key), self.names[key], self._type(key), count) for key in sorted(self.names, key=_rank)]

    def _type(self, key: str) -> Type:
        types = self.types[key]
        return min(types) if len(types) == 1 else _WIDER.get(frozenset(types), Type.TEXT)


def _key(name: str) -> str:
    return name.casefold()


def _rank(key: str) -> int:
    return GROUPS.index(key) - len(GROUPS) if key in GROUPS else TRAILING.index(key) + 1 if key in TRAILING else 0


def _as(column: Column | None, name: str, wanted: Type, count: int) -> Column:
    if column is None or column.missing.all():
        return text_column(name, [""] * count) if wanted == Type.TEXT else Column(name, wanted, np.full(count, np.nan))
    if wanted == Type.TEXT and column.type != Type.TEXT:
        return text_column(name, column.texts())
    return replace(column, name=name, type=wanted)
