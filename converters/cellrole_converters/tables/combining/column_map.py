"""The list of which table had which column under which name, which users may edit and pass back."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cellrole_converters.labels import read_rows

MAPPING_FILE = "combined-columns.csv"


class MappingRow(NamedTuple):
    data_set: str
    combined_column: str
    column: str
    file: str
    sheet: str
    range: str
    source_column: str
    unit: str
    remark: str


@dataclass(frozen=True)
class ColumnMap:
    path: Path
    rows: list[MappingRow]


def read_column_map(path: Path) -> ColumnMap:
    rows = read_rows(path, MappingRow._fields)
    return ColumnMap(path, [MappingRow(*(row[field] for field in MappingRow._fields)) for row in rows])
