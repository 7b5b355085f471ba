"""Writing a run's tables and lists into one DuckDB database."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import duckdb
import numpy as np

from cellrole_converters.datasets.combining.column_map import MappingRow
from cellrole_converters.defusing import undefuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.limits import MAX_FILE_BYTES
from cellrole_converters.tables.sql_names import SqlNamer
from cellrole_converters.tables.table import Column, Type, text_column
from cellrole_converters.writers.arrow import batches
from cellrole_converters.writers.unicode import encodable

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",  # so that a user's older DuckDB opens the file
    "default_block_size": 16_384,  # the least; each table takes a block, and most tables are small
}
_LIST_TYPES = {
    **dict.fromkeys(("rows", "columns", "derived_rows", "source_row"), Type.INTEGER),
    **dict.fromkeys(("sheets", "tables", "tables_in_doubt"), Type.INTEGER),
    **dict.fromkeys(("confidence", "number", "stated", "sum", "difference"), Type.NUMBER),
    **dict.fromkeys(("is_derived", "is_hidden"), Type.BOOLEAN),
}
_LIST_ROWS = 50_000  # are read at a time


class Database:
    """A database that is being written. Values reach it as arrays, so users' text is never part of a statement."""

    def __init__(self, path: Path, lists: Iterable[str]) -> None:
        """Open it. `lists` are the names of the CSV files that `finish` copies in from beside the database."""
        self._namer = SqlNamer()
        self._lists = {self._namer.name(f"cellrole_{name.partition('.')[0]}"): path.with_name(name) for name in lists}
        location = str(path.absolute())  # DuckDB would take the start of md:out for the name of an extension
        if encodable(location) != location:
            raise CellroleError("DuckDB cannot write into a folder whose path is not UTF-8")
        with _reporting():
            self._connection = duckdb.connect(location, config=_SETTINGS)
            self._connection.execute("SET enable_progress_bar = false")
            self._connection.begin()

    def close(self) -> None:
        """Close the file. What `finish` has not saved is dropped."""
        self._connection.close()

    def add(self, name: str, parts: Iterable[list[Column]]) -> str:
        """Stack the parts into a new table, and give its name in the database."""
        table = self._namer.name(name)
        self._create(table, parts)
        return table

    def finish(self) -> None:
        """Copy the lists in, and save everything."""
        for table, path in self._lists.items():
            self._create(table, _read_list(path))
        with _reporting():
            self._connection.commit()
            self._connection.execute("CHECKPOINT")  # closing would do it too, but hides a failure

    def _create(self, table: str, parts: Iterable[list[Column]]) -> None:
        with _reporting():
            for position, batch in enumerate(batches(parts)):
                rows = self._connection.from_arrow(batch)
                (rows.insert_into if position else rows.create)(table)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except duckdb.OperationalError as error:  # such as a full disk
        raise CellroleError(f"the database cannot be written: {str(error).splitlines()[0]}") from error


def _read_list(path: Path) -> Iterator[list[Column]]:
    """Read a list in parts. There is at least one, so that an empty list has its columns too."""
    csv.field_size_limit(MAX_FILE_BYTES)
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.reader(file)
        fields = next(lines)
        while True:
            rows: list[Sequence[str]] = [list(map(undefuse, row)) for row in islice(lines, _LIST_ROWS)]
            if tuple(fields) == MappingRow._fields:
                rows = [MappingRow(*row).unguarded() for row in rows]
            yield [_list_column(field, [row[index] for row in rows]) for index, field in enumerate(fields)]
            if len(rows) < _LIST_ROWS:
                return


def _list_column(field: str, texts: list[str]) -> Column:
    if field not in _LIST_TYPES:
        return text_column(field, texts)
    if _LIST_TYPES[field] == Type.BOOLEAN:
        return Column(field, Type.BOOLEAN, np.array([text == "True" for text in texts], float))
    return Column(field, _LIST_TYPES[field], np.array([text or "nan" for text in texts], float))
