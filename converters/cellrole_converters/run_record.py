"""An output folder's record of its run, from which `export` repeats an extraction and tells what has changed."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.errors import CellroleError
from cellrole_converters.file_names import safe_name
from cellrole_converters.manifest import followed, portable_path
from cellrole_converters.tables.table import IS_DERIVED, ExtractedTable

RECORD = ".cellrole-run.json"
_VERSION = 1
_PATH_OPTIONS = ("columns", "labels", "like", "model", "schema")


class TableSummary(NamedTuple):
    """A table's name and range, with a checksum of each of its other parts."""

    name: str
    range: str
    header: int
    totals: int
    values: int
    title: int  # with the notes

    @classmethod
    def of(cls, table: ExtractedTable) -> Self:
        """Sum up a table as it is written. It gets its name later."""
        rows = next(column for column in table.columns if column.name == IS_DERIVED).values.nonzero()[0].tolist()
        totals = rows, [column.letter for column in table.columns if column.derived]
        values = 0
        for column in table.columns:
            if column.name != IS_DERIVED:
                is_text = column.values.dtype == object
                values = zlib.crc32(
                    ascii(column.values.tolist()).encode() if is_text else column.values.tobytes(), values
                )
        header, title = [column.name for column in table.columns], (table.title, table.notes)
        return cls("", table.box.a1, _checksum(header), _checksum(totals), values, _checksum(title))


@dataclass
class RunRecord:
    """The tables of each sheet, the options that were given, and for an extraction where its files are."""

    sheets: Mapping[SheetOrigin, list[TableSummary]] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # by the names of the command's parameters
    files: Mapping[str, Path] = field(default_factory=dict)  # by name
    extracted: Mapping[SheetOrigin, list[TableSummary]] | None = None  # what `extract` wrote, once that is replaced
    data_sets: Mapping[str, str] = field(default_factory=dict)  # that each table was combined into, by its name

    def write(self, staged: Path, folder: Path) -> None:
        """Write the record into the folder `staged`, which will become `folder`."""
        paths = {name: portable_path(self.options[name], folder) for name in _PATH_OPTIONS if name in self.options}
        record = {
            "version": _VERSION,
            "options": {**self.options, **paths},
            "files": {name: portable_path(path, folder) for name, path in self.files.items()},
            "sheets": _listed(self.sheets),
            "extracted": None if self.extracted is None else _listed(self.extracted),
            "data_sets": self.data_sets,
        }
        (staged / RECORD).write_text(json.dumps(record), encoding="ascii")

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Read a folder's record. Give None if it has none, as the output of earlier releases does."""
        if not (folder / RECORD).is_file():
            return None
        try:
            record = json.loads((folder / RECORD).read_bytes())
            if record["version"] != _VERSION:
                raise CellroleError(f"{folder}: is from a newer Cellrole; upgrade, or run `cellrole extract` again")
            options = record["options"]
            return cls(
                _sheets_in(record["sheets"]),
                options | {name: followed(options[name], folder) for name in _PATH_OPTIONS if name in options},
                {name: followed(path, folder) for name, path in record["files"].items()},
                None if record["extracted"] is None else _sheets_in(record["extracted"]),
                {table: safe_name(name) for table, name in record.get("data_sets", {}).items()},
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CellroleError(f"{folder / RECORD}: is damaged; run `cellrole extract` again") from error


def earlier_data_sets(folder: Path) -> Mapping[str, str]:
    """Give the data set that each table went to in the folder's last run. A record that cannot be read has none."""
    with suppress(CellroleError, OSError):
        if record := RunRecord.read(folder):
            return record.data_sets
    return {}


def _listed(sheets: Mapping[SheetOrigin, list[TableSummary]]) -> list[dict[str, Any]]:
    return [
        {"file": file, "sheet": sheet, "sha256": sha256, "encoding": encoding, "tables": tables}
        for (file, sheet, sha256, encoding), tables in sheets.items()
    ]


def _sheets_in(listed: list[dict[str, Any]]) -> dict[SheetOrigin, list[TableSummary]]:
    return {SheetOrigin.of(each): [*map(TableSummary._make, each["tables"])] for each in listed}


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
