"""Writing tables as Parquet files, which keep their types."""

from collections.abc import Iterable
from itertools import chain
from typing import IO

import pyarrow.parquet

from cellrole_converters.tables.table import Column
from cellrole_converters.writers.arrow import batches


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    """Write one or more tables of the same names and types into one file."""
    row_groups = batches(parts)
    first = next(row_groups)
    with pyarrow.parquet.ParquetWriter(stream, first.schema) as writer:
        for row_group in chain([first], row_groups):
            writer.write_table(row_group)
