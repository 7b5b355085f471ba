"""Joining the tables of one template, such as twelve monthly reports, into a data set.

`layouts` sums up each table's columns, `templates` groups the tables, `matching` finds the columns that are the same,
`naming` names them, and `data_sets` stacks the values.
"""

from cellrole_converters.datasets.combining.column_map import MAPPING_FILE, ColumnMap, MappingRow, read_column_map
from cellrole_converters.datasets.combining.data_sets import Stack, combine_tables
from cellrole_converters.datasets.source import TableSource

__all__ = ["MAPPING_FILE", "ColumnMap", "MappingRow", "Stack", "TableSource", "combine_tables", "read_column_map"]
