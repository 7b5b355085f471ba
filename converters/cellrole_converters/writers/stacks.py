"""Keeping the tables that are to be combined in a temporary file until the end of the run."""

import pickle
from collections.abc import Iterator
from functools import partial
from typing import IO

from cellrole_converters.tables.combining import ColumnMap, TableSource
from cellrole_converters.tables.combining.data_sets import Combiner, Stack
from cellrole_converters.tables.table import Column


class Stacks:
    """The tables to be combined. Their values wait in the file `spool`, and only their layouts in memory."""

    def __init__(self, spool: IO[bytes], column_map: ColumnMap | None) -> None:
        self._spool, self._combiner = spool, Combiner(column_map)

    def add(self, name: str, source: TableSource, columns: list[Column]) -> None:
        """Put a table aside until all have come."""
        self._combiner.add(name, source, columns, partial(self._load, self._spool.tell()))
        pickle.dump(columns, self._spool)

    def data_sets(self) -> Iterator[Stack]:
        """Stack the tables. Which of them belong together is known only once all have been added."""
        return self._combiner.stacks()

    def _load(self, offset: int) -> list[Column]:
        self._spool.seek(offset)
        columns: list[Column] = pickle.load(self._spool)
        return columns
