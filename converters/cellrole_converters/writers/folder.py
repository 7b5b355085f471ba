"""Writing the tables of many sheets into one folder."""

import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from cellrole_converters.doubted import Origin
from cellrole_converters.ranges import Box
from cellrole_converters.tables.combining import MAPPING_FILE, MappingRow, Source
from cellrole_converters.tables.doubt import is_in_doubt
from cellrole_converters.tables.listing import (
    CAPTION_FIELDS,
    FILLED_FIELDS,
    KEY_VALUE_FIELDS,
    LEFTOVER_FIELDS,
    TABLE_FIELDS,
    ColumnEntry,
    column_warnings,
)
from cellrole_converters.tables.table import LEFT_AS_TEXT, Column
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.review.excerpt import Excerpt
from cellrole_converters.writers.review.page import INDEX_FILE, PAGE, Heading, ReviewPage
from cellrole_converters.writers.stacks import Stacks

INDEX, COLUMNS, NOTES, LEFTOVERS = "index.csv", "columns.csv", "notes.csv", "leftovers.csv"
KEY_VALUES, FILLED = "key_values.csv", "filled.csv"
LISTS = {
    INDEX: (
        "table",
        "path",
        "file",
        "sheet",
        *TABLE_FIELDS,
        "sha256",
        "warnings",
        "orientation",
        "confidence",
        "taught_by",
    ),
    COLUMNS: ("table", *ColumnEntry._fields),
    NOTES: ("table", "file", "sheet", *CAPTION_FIELDS),
    LEFTOVERS: ("file", "sheet", *LEFTOVER_FIELDS),
    KEY_VALUES: ("file", "sheet", *KEY_VALUE_FIELDS),
    FILLED: ("table", *FILLED_FIELDS),
}
ALWAYS_WRITTEN = (*LISTS, PAGE, INDEX_FILE)
_NAME_BYTES = 70  # for each of the file and the sheet
# Joiners and variation selectors, which some file systems ignore when they compare names.
_INVISIBLE = re.compile(r"[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class RenderedTable(NamedTuple):
    box: Box
    content: bytes | list[Column]  # the file, or the columns if they are still to be stacked
    summary: tuple[object, ...]
    columns: list[ColumnEntry]
    filled: list[tuple[object, ...]]
    warnings: list[str]  # but for those of its columns, which stacking may settle
    orientation: str
    confidence: float
    short_title: str
    title: str
    notes: list[str]


class RenderedSheet(NamedTuple):
    file: str
    sha256: str
    name: str
    tables: list[RenderedTable]
    captions: list[tuple[int | None, str, str, str]]  # the table's position, the cell, its role and its text
    leftovers: bytes  # lines of CSV
    leftover_count: int
    key_values: list[tuple[str, str, str, str]]
    warnings: list[str]  # of the boxes that gave no table
    coloured: bytes | None
    encoding: str
    excerpt: Excerpt
    taught_by: str


class _Entry(NamedTuple):
    """A table's line of the index. It waits for the end of the run if the table is to be stacked."""

    name: str
    fields: tuple[object, ...]  # those after its path
    warnings: list[str]
    orientation: str
    confidence: float
    origin: Origin
    heading: Heading
    taught_by: str


class TableWriter:
    """Only names and counts are kept in memory. Tables to be combined wait in a temporary file."""

    def __init__(self, folder: Path, options: OutputOptions) -> None:
        self.tables = self.warned_tables = self.doubted_tables = self.data_sets = 0
        self.leftovers = self.open_columns = self.key_values = self.taught_sheets = 0
        self.sheet_warnings: list[str] = []
        self.doubted_sheets: dict[Origin, float] = {}  # with the least confidence of their tables in doubt
        self._folder, self._options = folder, options
        self._stems: dict[str, int] = {}
        self._waiting: dict[str, _Entry] = {}
        self._column_warnings: dict[str, list[str]] = {}  # by table, until it is listed

    def __enter__(self) -> Self:
        (self._folder / "tables").mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            self._lists = {name: files.enter_context((self._folder / name).open("wb")) for name in LISTS}
            spool = files.enter_context(tempfile.TemporaryFile(dir=self._folder))
            self._stacks = Stacks(spool, self._options.column_map)
            self._page = files.enter_context(closing(ReviewPage(self._folder)))
            for name, fields in LISTS.items():
                self._list(name, [fields])
            self._files = files.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._files:
            if error_type is None and self._options.combine:
                self._write_data_sets()

    def _write_data_sets(self) -> None:
        with (self._folder / MAPPING_FILE).open("wb") as mapping:
            mapping.write(safe_lines([MappingRow._fields]))
            for data_set in self._stacks.data_sets():
                path = f"tables/{data_set.name}.{self._options.format}"
                with (self._folder / path).open("wb") as stream:
                    write_table(stream, data_set.parts, self._options)
                mapping.write(safe_lines(data_set.mapping))
                self.data_sets += 1
                for name, columns, warnings in data_set.tables:
                    self._list_columns(name, columns)
                    entry = self._waiting[name]
                    heading = entry.heading._replace(path=path)
                    self._waiting[name] = entry._replace(heading=heading, warnings=entry.warnings + warnings)
        for entry in self._waiting.values():
            self._list_table(entry)

    def add(self, sheet: RenderedSheet) -> None:
        stem = self._free_stem(sheet.file, sheet.name)
        names = [f"{stem}.{number}" for number in range(1, len(sheet.tables) + 1)]
        origin = Origin(sheet.file, sheet.name, sheet.sha256, sheet.encoding)
        on_page = self._page.add_sheet(sheet.file, sheet.name, sheet.warnings, sheet.leftover_count, sheet.excerpt)
        if sheet.warnings:
            self.doubted_sheets[origin] = 0
        for name, table in zip(names, sheet.tables, strict=True):
            if isinstance(table.content, bytes):
                path = f"tables/{name}.{self._options.format}"
                (self._folder / path).write_bytes(table.content)
                self._list_columns(name, table.columns)
            else:
                path = ""  # known once all tables are there
                source = Source(sheet.file, sheet.name, table.box.a1, table.title, table.notes)
                self._stacks.add(name, source, table.content)
            fields = (sheet.file, sheet.name, *table.summary, sheet.sha256)
            heading = Heading(on_page, path, table.box.a1, table.short_title)
            entry = _Entry(
                name, fields, table.warnings, table.orientation, table.confidence, origin, heading, sheet.taught_by
            )
            if self._options.combine:
                self._waiting[name] = entry
            else:
                self._list_table(entry)
            self._list(FILLED, ((name, *row) for row in table.filled))
        self._list(KEY_VALUES, ((sheet.file, sheet.name, *row) for row in sheet.key_values))
        self._list(
            NOTES, (("" if at is None else names[at], sheet.file, sheet.name, *rest) for at, *rest in sheet.captions)
        )
        self._lists[LEFTOVERS].write(sheet.leftovers)
        if sheet.coloured:
            (self._folder / "coloured").mkdir(exist_ok=True)
            (self._folder / "coloured" / f"{stem}.xlsx").write_bytes(sheet.coloured)
        self.tables += len(names)
        self.taught_sheets += bool(sheet.taught_by)
        self.leftovers += sheet.leftover_count
        self.key_values += len(sheet.key_values)
        where = " / ".join(filter(None, (sheet.file, sheet.name)))
        self.sheet_warnings += (f"{where}: {warning}" for warning in sheet.warnings)

    def _list(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        self._lists[name].write(safe_lines(rows))

    def _list_table(self, entry: _Entry) -> None:
        warnings = "\n".join(entry.warnings + self._column_warnings.pop(entry.name))
        last_fields = warnings, entry.orientation, f"{entry.confidence:.2f}", entry.taught_by
        self._list(INDEX, [(entry.name, entry.heading.path, *entry.fields, *last_fields)])
        if doubted := is_in_doubt(entry.confidence, warnings):
            self.doubted_tables += 1
            self.doubted_sheets[entry.origin] = min(entry.confidence, self.doubted_sheets.get(entry.origin, 1))
        self._page.add_table(entry.heading, entry.confidence, doubted, warnings.splitlines())
        self.warned_tables += bool(warnings)

    def _list_columns(self, table: str, entries: list[ColumnEntry]) -> None:
        self._list(COLUMNS, ((table, *entry) for entry in entries))
        self.open_columns += sum(entry.remark.startswith(LEFT_AS_TEXT) for entry in entries)
        self._column_warnings[table] = column_warnings(entries)

    def _free_stem(self, file: str, sheet: str) -> str:
        """Safe on any file system, also one that ignores case. No safe name holds a tilde, so suffixes cannot clash."""
        stem = _safe(file.removesuffix(PurePosixPath(file).suffix)) + (f".{_safe(sheet)}" if sheet else "")
        key = unicodedata.normalize("NFD", unicodedata.normalize("NFD", stem).casefold())
        count = self._stems[key] = self._stems.get(key, 0) + 1
        return stem if count == 1 else f"{stem}~{count}"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _safe(name: str) -> str:
    encoding = sys.getfilesystemencoding()
    name = unicodedata.normalize("NFC", name).encode(encoding, "replace").decode(encoding)
    marks = "".join(filter(_is_mark, name))  # \w has none, though many scripts write their vowels with them
    words = re.sub(rf"[^\w{marks}-]+", "_", _INVISIBLE.sub("", name))
    words = words.encode()[-_NAME_BYTES:].decode(errors="ignore").lstrip(f"_-{marks}").rstrip("_-") or "_"
    return f"{words}_" if _WINDOWS_DEVICE.fullmatch(words) else words
