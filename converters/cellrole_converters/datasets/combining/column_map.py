"""The list of which table had which column under which name, which users may edit and pass back."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from cellrole_converters.datasets.combining.layouts import Field
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.datasets.stacking import RESERVED
from cellrole_converters.errors import CellroleError
from cellrole_converters.grammar.dates import MONTHS_IN_LABELS
from cellrole_converters.grammar.words import folded
from cellrole_converters.labels import name_of, read_rows
from cellrole_converters.readers.files import File

MAPPING_FILE = "combined-columns.csv"
_FILE_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,59}", re.IGNORECASE)
_PLAIN_INTEGER = re.compile(r"[1-9]\d{0,8}|0")
_LETTERS = re.compile(r"[^\W\d_]+")
_PARTS_OF_VALUES = {*MONTHS_IN_LABELS, "e", "t", "am", "pm"}
_TRUTH_VALUES = {"true", "false", "wahr", "falsch", "vrai", "faux"}


class MappingRow(NamedTuple):
    """One column of one table, as combined-columns.csv lists it."""

    data_set: str
    combined_column: str
    column: str
    file: str
    sheet: str
    range: str
    source_column: str
    unit: str
    remark: str

    def guarded(self) -> "MappingRow":
        """Put an apostrophe before each name that a spreadsheet program would turn into a date or a number."""
        names = {name: getattr(self, name) for name in _GUARDED}
        return self._replace(**{name: f"'{text}" for name, text in names.items() if _is_convertible(text)})

    def unguarded(self) -> "MappingRow":
        """Take off the apostrophes that `guarded` has added, and no others."""
        names = {name: getattr(self, name) for name in _GUARDED}
        return self._replace(**{name: text.removeprefix("'") for name, text in names.items() if _is_convertible(text)})


_GUARDED = ("data_set", "combined_column", "column", "sheet")


class ColumnMap:
    """A user's list of the data set that each table goes to, and of the name that each column gets there.

    A table that is listed follows its own rows. Any other follows the rows that agree about its columns.
    """

    def __init__(self, path: File, rows: Iterable[MappingRow]) -> None:
        self.path, self.name = path, name_of(path)
        self._data_sets: dict[Hashable, str] = {}  # by table
        self._names = defaultdict[Hashable, set[str]](set)  # by what a row speaks of, its column and its unit
        self._by_header = defaultdict[frozenset[str], set[str]](set)
        spellings: dict[str, str] = {}
        headers = defaultdict(set)
        for number, row in enumerate(rows, 2):
            table, column = (row.file, row.sheet, row.range.upper()), row.column.casefold()
            data_set = spellings.setdefault(folded(row.data_set), row.data_set)
            if fault := _fault(row):
                raise CellroleError(f"{self.name}: row {number}: {fault}")
            if row.range and data_set and self._data_sets.setdefault(table, data_set) != data_set:
                raise CellroleError(f"{self.name}: row {number}: all rows of one table need the same data_set")
            own = self._names[table if row.range else (row.file, row.sheet), column, row.unit]
            own.add(row.combined_column)
            if len(own) > 1:
                raise CellroleError(f"{self.name}: row {number}: an earlier row gives this column another name")
            if data_set and row.range:
                self._names[data_set, column, row.unit].add(row.combined_column)
                headers[table].add(column)
        self.data_sets = set(spellings)  # in lower case
        for table, header in headers.items():
            self._by_header[frozenset(header)].add(self._data_sets[table])

    def data_set_of(self, source: TableSource, fields: tuple[Field, ...]) -> str:
        """Name the data set of a table, or give "" if the list leaves that open."""
        header = frozenset(field.listed_name.casefold() for field in fields if field.is_listed)
        alike = self._by_header.get(header, ()) if any(field.is_named for field in fields) else ()
        return self._data_sets.get(source.table_key) or (min(alike) if len(alike) == 1 else "")

    def name_of(self, data_set: str, source: TableSource, field: Field) -> str:
        """Name a column, or give "" if the list leaves that open. A row holds only while the unit stays."""
        column, unit = field.listed_name.casefold(), str(field.unit)
        rules = [(scope, each) for scope in (source.sheet_key, (source.file, ""), ("", "")) for each in (unit, "")]
        for scope, each in (*rules, (source.table_key, unit), (data_set, unit)):
            if len(names := self._names.get((scope, column, each), ())) == 1:
                return min(names)
        return ""


def read_column_map(path: File) -> ColumnMap:
    """Read the list from CSV or a workbook. Only `column` and `combined_column` must be there."""
    rows = read_rows(path, ("column", "combined_column"))
    return ColumnMap(
        path, (MappingRow(*(row.get(name, "") for name in MappingRow._fields)).unguarded() for row in rows)
    )


def _fault(row: MappingRow) -> str:
    """Say what is wrong with a row, or give "" if nothing is."""
    if not row.column or not row.combined_column:
        return "needs both a column and a combined_column"
    if row.combined_column.casefold() in RESERVED:
        return "combined_column has the name of a column that Cellrole adds"
    if row.data_set and not _FILE_NAME.fullmatch(row.data_set):
        return "data_set must be fit to name a file: up to 60 letters, digits, - and _"
    if (row.sheet or row.range) and not row.file:
        return "a sheet or a range needs its file"
    return "data_set needs the table's file and range" if row.data_set and not row.range else ""


def _is_convertible(text: str) -> bool:
    """Tell whether a spreadsheet program would save this text as a date, a number or a truth value."""
    bare = folded(text.lstrip("'"))
    is_value = any(map(str.isdigit, bare)) and _PARTS_OF_VALUES.issuperset(_LETTERS.findall(bare))
    return bare in _TRUTH_VALUES or (is_value and not _PLAIN_INTEGER.fullmatch(bare))
