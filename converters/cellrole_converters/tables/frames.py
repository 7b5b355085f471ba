"""Turning tables into pandas DataFrames."""

from typing import Any, Literal, TypeAlias

import pandas as pd

from cellrole_converters.tables.sql_names import sql_names
from cellrole_converters.tables.table import Column, Type

Names: TypeAlias = Literal["sheet", "sql"]


def to_frame(columns: list[Column], names: Names = "sheet") -> pd.DataFrame:
    """Make a DataFrame of the columns, under the sheet's names or under names for SQL."""
    frame = pd.DataFrame({column.name: _array(column) for column in columns})
    return frame.set_axis(sql_names(list(frame.columns)), axis="columns") if names == "sql" else frame


def _array(column: Column) -> Any:
    """Use a plain NumPy type where no value is missing, and a nullable type of pandas elsewhere."""
    if column.type == Type.TEXT:
        return pd.array(column.values, dtype="string")
    if column.type == Type.NUMBER:
        return column.values
    values, missing = column.typed(), column.missing
    if column.type in (Type.INTEGER, Type.BOOLEAN):
        nullable = pd.arrays.IntegerArray if column.type == Type.INTEGER else pd.arrays.BooleanArray
        return nullable(values, missing) if missing.any() else values
    values = values.astype("timedelta64[ms]" if column.type == Type.TIME else "datetime64[ms]")
    values[missing] = "NaT"
    return values
