"""Turning tables into Arrow's form, which Parquet and DuckDB take."""

from collections.abc import Iterable, Iterator

import pyarrow

from cellrole_converters.tables.table import Column, Type
from cellrole_converters.writers.unicode import encodable

_BATCH_CELLS, _BATCH_TABLES = 2_000_000, 1000
_DURATION = pyarrow.duration("ms")


def batches(tables: Iterable[list[Column]], times_as: pyarrow.DataType = _DURATION) -> Iterator[pyarrow.Table]:
    """Gather small tables of the same names and types, since each batch has its overhead."""
    waiting, cells = [], 0
    for columns in tables:
        names = [encodable(column.name) for column in columns]
        table = pyarrow.table([_array(column, times_as) for column in columns], names=names)
        waiting.append(table)
        cells += table.num_rows * table.num_columns
        if cells > _BATCH_CELLS or len(waiting) > _BATCH_TABLES:
            yield pyarrow.concat_tables(waiting)
            waiting, cells = [], 0
    if waiting:
        yield pyarrow.concat_tables(waiting)


def _array(column: Column, times_as: pyarrow.DataType) -> pyarrow.Array:
    if column.type == Type.TIME:
        return pyarrow.array(column.typed().astype(f"int{times_as.bit_width}"), times_as, mask=column.missing)
    if column.type != Type.TEXT:
        return pyarrow.array(column.typed(), mask=column.missing)
    return pyarrow.array([text and encodable(text) for text in column.values.tolist()], pyarrow.string())
