"""Storing a run's tables, in a file each or in one database."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cellrole_converters.tables.table import Column
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.parts import About

DATABASE = "tables.duckdb"
# DuckDB keeps this beside a database whose changes are not yet saved, and would apply it to the next of that name.
DATABASE_LOG = f"{DATABASE}.wal"


class Location(NamedTuple):
    """Where a table was stored."""

    path: str  # within the folder
    database_table: str = ""


class Store:
    """Puts tables into the folder `tables`, or into the database if that is the format."""

    def __init__(self, folder: Path, options: OutputOptions, lists: Iterable[str]) -> None:
        """Prepare the folder. `lists` name the CSV files that a database holds too."""
        self._folder, self._options, self._database = folder, options, None
        if options.format == "duckdb":
            from cellrole_converters.writers.database import Database

            self._database = Database(folder / DATABASE, lists)
        else:
            (folder / "tables").mkdir(exist_ok=True)

    def add_file(self, name: str, content: bytes) -> Location:
        """Keep a table that a worker has written."""
        path = self._path(name)
        (self._folder / path).write_bytes(content)
        return Location(path)

    def add(self, name: str, tables: Iterable[tuple[list[Column], About]]) -> Location:
        """Write tables of the same names and types as one."""
        if self._database:
            return Location(DATABASE, self._database.add(name, (columns for columns, _ in tables)))
        path = self._path(name)
        with (self._folder / path).open("wb") as stream:
            write_table(stream, tables, self._options)
        return Location(path)

    def finish(self) -> None:
        """Save the database, if there is one. The lists must be complete by now."""
        if self._database:
            self._database.finish()

    def close(self) -> None:
        """Release the database, whether or not it was finished."""
        if self._database:
            self._database.close()

    def _path(self, name: str) -> str:
        return f"tables/{name}.{self._options.format}"
