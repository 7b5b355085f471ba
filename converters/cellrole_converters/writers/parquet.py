from collections.abc import Iterable
from itertools import chain
from typing import IO

import pyarrow
import pyarrow.parquet

from cellrole_converters.tables.table import Column, Type

_GROUP_CELLS, _GROUP_PARTS = 2_000_000, 1000  # small tables are gathered, since each row group has its overhead


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    tables = map(_arrow, parts)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(stream, first.schema) as writer:
        waiting, cells = [], 0
        for table in chain([first], tables):
            waiting.append(table)
            cells += table.num_rows * table.num_columns
            if cells > _GROUP_CELLS or len(waiting) > _GROUP_PARTS:
                writer.write_table(pyarrow.concat_tables(waiting))
                waiting, cells = [], 0
        if waiting:
            writer.write_table(pyarrow.concat_tables(waiting))


def _arrow(columns: list[Column]) -> pyarrow.Table:
    arrays = [
        pyarrow.array(column.typed(), pyarrow.string() if column.type == Type.TEXT else None, mask=column.missing)
        for column in columns
    ]
    return pyarrow.table(arrays, names=[column.name for column in columns])
