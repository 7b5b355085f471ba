"""What becomes of a collection's tables: data sets, and the tables that are in none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from cellrole_converters.datasets.checks import Compared, Tally, Verdict
from cellrole_converters.datasets.combining.column_map import MappingRow
from cellrole_converters.datasets.sheets import SheetView
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.findings import OPEN_SPELLING, Code, Finding, warnings_of
from cellrole_converters.ranges import Box
from cellrole_converters.tables.listing import ColumnEntry
from cellrole_converters.tables.table import Column, Type

T = TypeVar("T")


class Keep(Protocol):
    """Puts a value aside, in memory or in a file, and gives the function that fetches it."""

    def __call__(self, value: T, /) -> Callable[[], T]: ...


def in_memory(value: T) -> Callable[[], T]:
    """Keep a value where it is."""
    return lambda: value


@dataclass(eq=False)
class HeldTable:
    """A table of a collection, with what is found out about it."""

    name: str
    source: TableSource
    load: Callable[[], list[Column]]  # in the shape that was asked for
    findings: list[Finding] = field(default_factory=list)  # of making the data set alone
    columns: list[ColumnEntry] | None = None  # under their own names, if other tables may have settled their types
    is_proven: bool = False  # it states totals, and all of them agree
    is_near: bool = False  # it is in no data set, but may hold rows that are wanted

    def with_own(self, findings: Iterable[Finding]) -> list[Finding]:
        """Give the table's own findings, less those that the other tables settled, and then those of the data set."""
        typed = {entry.column for entry in self.columns or () if entry.type != Type.TEXT}
        return [each for each in findings if not (each.code in OPEN_SPELLING and each.column in typed)] + self.findings


class HeldSheet(NamedTuple):
    """A sheet of a collection. Its view has a table for each of `tables`."""

    file: str
    tables: list[HeldTable]
    load: Callable[[], SheetView]

    def with_dashes_as_zeros(self) -> "HeldSheet":
        """Give the same sheet, with 0 for each dash among its figures."""
        return self._replace(load=lambda: self.load().with_dashes_as_zeros)


class Checks:
    """The checks of a data set, which are kept aside sheet by sheet."""

    def __init__(self, keep: Keep) -> None:
        self._keep, self._tally = keep, Tally()
        self._sheets: list[tuple[list[HeldTable], Callable[[], list[Compared]]]] = []

    def add(self, tables: list[HeldTable], compared: list[Compared]) -> None:
        """Take in the totals of these tables, which lie on one sheet."""
        for each in compared:
            self._tally.add(each)
        if any(each.cells for each in compared):
            self._sheets.append((tables, self._keep(compared)))

    def settle(self) -> Iterator[dict[str, Column]]:
        """Give each sheet's checks, and note in its tables whether their totals agree."""
        for tables, load in self._sheets:
            checks = self._tally.checks(load())
            yield checks
            differing: dict[str, list[Box]] = {name: [] for name in set(checks["table"].values.tolist())}
            for at in np.flatnonzero(checks["verdict"].values == Verdict.DIFFERS).tolist():
                differing[checks["table"].values[at]].append(Box.from_a1(checks["cell"].values[at]))
            for table in tables:
                table.is_proven = differing.get(table.name) == []
                if differing.get(table.name):
                    table.findings.append(Finding(Code.TOTAL_DIFFERS, tuple(differing[table.name])))


@dataclass(eq=False)
class DataSet:
    """Tables under one set of names and types, whose values are loaded a table at a time."""

    name: str  # it is safe as a file's name
    tables: list[HeldTable]
    parts: Iterable[list[Column]]  # one for each table; to be read once
    mapping: Sequence[MappingRow] = ()  # if it was combined by its columns' names

    @cached_property
    def columns(self) -> list[Column]:
        """The parts, joined in memory."""
        return joined(self.parts)

    @property
    def warnings(self) -> list[str]:
        """What making it has found, in words that name each table."""
        return [f"{table.name}: {warning}" for table in self.tables for warning in warnings_of(table.findings)]


def joined(parts: Iterable[list[Column]]) -> list[Column]:
    """Put parts of the same names one below the other. Whole numbers give way to fractions."""
    columns = []
    for pieces in zip(*parts, strict=True):
        widest = Type.NUMBER if len({each.type for each in pieces}) > 1 else pieces[0].type
        values = np.concatenate([each.values for each in pieces])
        columns.append(Column(pieces[0].name, widest, values, decimals=pieces[0].decimals))
    return columns
