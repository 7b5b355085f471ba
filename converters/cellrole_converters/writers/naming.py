"""Choosing the names under which a table's columns are written."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from cellrole_converters.datasets.combining.column_map import MappingRow
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.sql_names import sql_names
from cellrole_converters.tables.table import Column
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.unicode import encodable, without_nul


def changed_names(columns: list[Column], options: OutputOptions) -> dict[str, str]:
    """Give the new name of each column that gets one."""
    names = [column.name for column in columns]
    if options.names == "sql":
        written = sql_names(names)
    elif options.format == "duckdb":  # it would end a name at a NUL
        written = unique_names(without_nul(encodable(name)) for name in names)
    else:
        return {}
    return {old: new for old, new in zip(names, written, strict=True) if old != new}


def renamed(columns: list[Column], names: Mapping[str, str]) -> list[Column]:
    """Give the columns, with the new names of those that `names` lists."""
    return [replace(column, name=names[column.name]) if column.name in names else column for column in columns]


def combined_names(rows: Iterable[MappingRow]) -> dict[tuple[str, str, str], dict[str, str]]:
    """Give, by each table's file, sheet and range, what the data set calls its columns and their columns of units."""
    names = defaultdict[tuple[str, str, str], dict[str, str]](dict)
    for row in rows:
        own = names[row.file, row.sheet, row.range]
        own[row.column] = row.combined_column
        own.setdefault(f"{row.column} unit", f"{row.combined_column} unit")
    return names
