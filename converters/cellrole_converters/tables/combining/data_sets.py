"""From tables to data sets, whether the tables wait in memory or in a file."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cellrole_converters.tables.combining.column_map import ColumnMap, MappingRow
from cellrole_converters.tables.combining.schema import Schema, header_key, settle, spellings_of, with_source
from cellrole_converters.tables.combining.source import Source
from cellrole_converters.tables.listing import ColumnEntry, describe_column
from cellrole_converters.tables.table import Column

Load = Callable[[], list[Column]]


class StackedTable(NamedTuple):
    name: str
    columns: list[ColumnEntry]  # under their own names, with the types that the other tables settled
    warnings: list[str]  # of combining alone


class Stack(NamedTuple):
    """A data set whose values are loaded a table at a time."""

    name: str  # such as combined_1; it is safe as a file's name
    tables: list[StackedTable]
    sources: list[Source]  # one for each table
    mapping: list[MappingRow]
    parts: Iterable[list[Column]]  # one for each table, all with the same names and types; to be read once


@dataclass(frozen=True, eq=False)
class DataSet:
    name: str
    columns: list[Column]
    sources: list[Source]
    warnings: list[str]
    mapping: list[MappingRow]


class Combiner:
    def __init__(self, column_map: ColumnMap | None) -> None:
        self._tables: dict[Hashable, list[tuple[str, Source, Load]]] = defaultdict(list)

    def add(self, name: str, source: Source, columns: list[Column], load: Load) -> None:
        self._tables[header_key(columns) or len(self._tables)].append((name, source, load))

    def stacks(self) -> Iterator[Stack]:
        for number, tables in enumerate(self._tables.values(), 1):
            yield _stack(f"combined_{number}", tables)


def _stack(name: str, tables: list[tuple[str, Source, Load]]) -> Stack:
    proven = set().union(*(spellings_of(load()) for *_, load in tables))
    schema, stacked, mapping = Schema(), [], []
    for table, source, load in tables:
        columns = settle(load(), proven)
        stacked.append(StackedTable(table, list(map(describe_column, columns)), []))
        schema.widen(with_source(columns, *source[:3]))
        mapping += (
            MappingRow(name, schema.names[each.name.casefold()], each.name, *source[:3], each.letter, each.unit, "")
            for each in columns
            if each.letter
        )
    parts = (schema.conform(with_source(settle(load(), proven), *source[:3])) for _, source, load in tables)
    return Stack(name, stacked, [source for _, source, _ in tables], mapping, parts)


def combine_tables(tables: Iterable[tuple[Source, list[Column]]], column_map: ColumnMap | None = None) -> list[DataSet]:
    """Join the tables of each template in memory."""
    combiner = Combiner(column_map)
    for source, columns in tables:
        combiner.add(" / ".join(filter(None, source[:3])), source, columns, partial(list, columns))
    return [
        DataSet(
            stack.name,
            [_concatenated(pieces) for pieces in zip(*stack.parts, strict=True)],
            stack.sources,
            [f"{table.name}: {warning}" for table in stack.tables for warning in table.warnings],
            stack.mapping,
        )
        for stack in combiner.stacks()
    ]


def _concatenated(pieces: tuple[Column, ...]) -> Column:
    return Column(pieces[0].name, pieces[0].type, np.concatenate([piece.values for piece in pieces]))
