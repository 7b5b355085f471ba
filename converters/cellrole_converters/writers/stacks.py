"""Gathers the tables that are to be combined, and writes each data set at the end."""

import pickle
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from cellrole_converters.tables.combining import Schema, header_key, settle, spellings_of, with_source
from cellrole_converters.tables.listing import (
    ColumnEntry,
    describe_column,
)
from cellrole_converters.tables.table import Column
from cellrole_converters.writers.options import OutputOptions, write_table


class _Spooled(NamedTuple):
    name: str
    source: tuple[str, str, str]  # its file, sheet and range
    offset: int


@dataclass
class _Stack:
    path: str
    spellings: set[tuple[str, str]] = field(default_factory=set)
    tables: list[_Spooled] = field(default_factory=list)


class Stacks:
    """Tables wait in `spool`, a temporary file, so that only their names are kept in memory."""

    def __init__(self, folder: Path, spool: IO[bytes], options: OutputOptions) -> None:
        self._folder, self._spool, self._options = folder, spool, options
        self._stacks: dict[Hashable, _Stack] = {}

    def __len__(self) -> int:
        return len(self._stacks)

    def add(self, name: str, source: tuple[str, str, str], columns: list[Column]) -> str:
        """Give the path that the table will be written to."""
        path = f"tables/combined_{len(self._stacks) + 1}.{self._options.format}"
        stack = self._stacks.setdefault(header_key(columns) or name, _Stack(path))
        stack.spellings |= spellings_of(columns)
        stack.tables.append(_Spooled(name, source, self._spool.tell()))
        pickle.dump(columns, self._spool)
        return stack.path

    def write(self) -> Iterator[tuple[str, list[ColumnEntry]]]:
        """Write every data set, and give each table's name with its columns as they were settled."""
        for stack in self._stacks.values():
            schema = Schema()
            for table in stack.tables:
                columns = self._load(stack, table)
                yield table.name, list(map(describe_column, columns))
                schema.widen(with_source(columns, *table.source))
            parts = (schema.conform(with_source(self._load(stack, table), *table.source)) for table in stack.tables)
            with (self._folder / stack.path).open("wb") as stream:
                write_table(stream, parts, self._options)

    def _load(self, stack: _Stack, table: _Spooled) -> list[Column]:
        self._spool.seek(table.offset)
        return settle(pickle.load(self._spool), stack.spellings)
