"""Writing tables as Parquet files, which keep their types.

Parquet has times of day, but no durations: Arrow stores one as a bare integer, and only Arrow knows its unit. So a
column of times that do not all lie within a day is written as text, such as `-30:15:00`.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import pyarrow.parquet

from cellrole_converters.tables.table import Column, Type, text_column
from cellrole_converters.writers.arrow import batches
from cellrole_converters.writers.spooling import set_aside

_BYTES_IN_MEMORY = 50 << 20


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    """Write one or more tables of the same names and types into one file."""
    row_groups = batches(_with_durations_as_text(iter(parts)), times_as=pyarrow.time32("ms"))
    first = next(row_groups)
    with pyarrow.parquet.ParquetWriter(stream, first.schema) as writer:
        for row_group in chain([first], row_groups):
            writer.write_table(row_group)


def _with_durations_as_text(parts: Iterator[list[Column]]) -> Iterator[list[Column]]:
    """A file has one type for a column, and its last part may decide it. So parts with times wait for the rest."""
    first = next(parts)
    if all(column.type != Type.TIME for column in first):
        yield from chain([first], parts)
        return
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
        durations, loaders = set[str](), []
        for columns in chain([first], parts):
            durations.update(column.name for column in columns if _is_duration(column))
            loaders.append(set_aside(spool, columns))
        for load in loaders:
            yield [text_column(each.name, each.texts()) if each.name in durations else each for each in load()]


def _is_duration(column: Column) -> bool:
    return column.type == Type.TIME and bool((column.typed() // np.timedelta64(1, "D")).any())
