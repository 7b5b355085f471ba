"""Writing the tables of many sheets into one folder."""

import pickle
import re
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import astuple, dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self

from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.findings import LEAST_TRUSTED, Code, Finding, has_doubt, warnings_of
from cellrole_converters.tables.attachments import ATTACHMENT_FIELDS
from cellrole_converters.tables.combining import MAPPING_FILE, MappingRow, TableSource
from cellrole_converters.tables.combining.data_sets import Stack
from cellrole_converters.tables.listing import (
    CAPTION_FIELDS,
    FILLED_FIELDS,
    FINDING_FIELDS,
    KEY_VALUE_FIELDS,
    LEFTOVER_FIELDS,
    TABLE_FIELDS,
    CaptionEntry,
    ColumnEntry,
    describe_finding,
)
from cellrole_converters.tables.table import Column
from cellrole_converters.wording import place_name
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.mapping import combined_names
from cellrole_converters.writers.naming import changed_names, renamed
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.outcomes import FileEntry
from cellrole_converters.writers.parts import About
from cellrole_converters.writers.review.excerpt import Excerpt, cut
from cellrole_converters.writers.review.page import INDEX_FILE, PAGE, ReviewPage, TableHeading
from cellrole_converters.writers.stacks import Stacks
from cellrole_converters.writers.store import DATABASE, DATABASE_LOG, Location, Store

INDEX, COLUMNS, NOTES, LEFTOVERS = "index.csv", "columns.csv", "notes.csv", "leftovers.csv"
KEY_VALUES, FILLED, FINDINGS, FILES = "key_values.csv", "filled.csv", "findings.csv", "files.csv"
ATTACHMENTS = "attachments.csv"
LISTS: dict[str, tuple[str, ...]] = {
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
        "declared_name",
        "taught_by",  # the manual promises that this is the last
    ),
    COLUMNS: ("table", *ColumnEntry._fields),
    NOTES: ("table", "file", "sheet", *CAPTION_FIELDS),
    LEFTOVERS: ("file", "sheet", *LEFTOVER_FIELDS),
    KEY_VALUES: ("file", "sheet", *KEY_VALUE_FIELDS),
    FILLED: ("table", *FILLED_FIELDS),
    ATTACHMENTS: ("table", *ATTACHMENT_FIELDS, "file", "sheet"),
    FINDINGS: ("table", "file", "sheet", *FINDING_FIELDS),
    FILES: tuple(FileEntry.__annotations__),
}
_NAME_BYTES = 70  # for each of the file and the sheet
# Joiners and variation selectors, which some file systems ignore when they compare names.
_INVISIBLE = re.compile(r"[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class RenderedTable(NamedTuple):
    """One table as a worker hands it over, with its rows for the lists."""

    about: About
    findings: list[Finding]
    content: bytes | list[Column]  # the file, or the columns if they are still to be stacked or put into a database
    summary: tuple[object, ...]
    columns: list[ColumnEntry]
    names: dict[str, str]  # in `content`, of the columns that are renamed there; all else has the original ones
    by_cell: dict[str, list[tuple[object, ...]]]  # its rows of the lists that begin with a record and a column
    orientation: str
    shape: str
    declared_name: str = ""


class RenderedSheet(NamedTuple):
    """All that is written about one sheet, as a worker hands it over."""

    file: str
    sha256: str
    name: str
    tables: list[RenderedTable]
    captions: list[CaptionEntry]
    leftovers: bytes  # lines of CSV
    leftover_count: int
    key_values: list[tuple[str, str, str, str]]
    attachments: list[tuple[object, ...]]  # of the cells in no table
    findings: list[Finding]  # of the sheet itself
    coloured: bytes | None
    encoding: str
    excerpt: Excerpt
    taught_by: str


@dataclass
class _Entry:
    """A table's row of index.csv. It waits for the end of the run if the table is to be stacked."""

    name: str
    about: About
    findings: list[Finding]
    fields: dict[str, object]
    origin: SheetOrigin
    on_page: int  # its sheet's number
    location: Location = field(init=False)


class TableWriter:
    """Writes sheets into a folder within a `with` block, and counts what it has written.

    Only names and counts are kept in memory. Tables to be combined wait in a temporary file until the block ends.
    """

    def __init__(self, folder: Path, options: OutputOptions) -> None:
        self.tables = self.warned_tables = self.doubted_tables = self.data_sets = 0
        self.leftovers = self.key_values = self.taught_sheets = 0
        self.sheet_warnings: list[str] = []
        self.files: dict[str, FileEntry] = {}
        self.findings = Counter[Code]()
        self.doubted_sheets: dict[SheetOrigin, float] = {}  # with the least confidence of their tables in doubt
        self._folder, self._options = folder, options
        self._fields = _list_fields(options)
        self._stems: dict[str, int] = {}
        self._waiting: dict[str, _Entry] = {}
        self._by_cell_offsets: dict[str, int] = {}  # in the spool, by table

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            self._lists = {name: files.enter_context((self._folder / name).open("wb")) for name in self._fields}
            self._spool = files.enter_context(tempfile.TemporaryFile(dir=self._folder))
            self._stacks = Stacks(self._spool, self._options.column_map)
            self._page = files.enter_context(closing(ReviewPage(self._folder)))
            self._store = files.enter_context(closing(Store(self._folder, self._options, self._fields)))
            for name, fields in self._fields.items():
                self._list(name, [fields])
            self._files = files.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._files:
            if error_type is not None:
                return
            for data_set in self._stacks.data_sets() if self._options.combine else ():
                self._write_data_set(data_set)
            for entry in self._waiting.values():
                self._list_table(entry)
            self._list(FILES, (astuple(self.files[name]) for name in sorted(self.files)))
            for file in self._lists.values():
                file.flush()
            self._store.finish()

    def add(self, sheet: RenderedSheet) -> None:
        """Write a sheet's tables, its rows of the lists, and its part of the review page."""
        stem = self._free_stem(sheet.file, sheet.name)
        names = [f"{stem}.{number}" for number in range(1, len(sheet.tables) + 1)]
        origin = SheetOrigin(sheet.file, sheet.name, sheet.sha256, sheet.encoding)
        warnings = warnings_of(sheet.findings)
        on_page = self._page.add_sheet(sheet.file, sheet.name, warnings, sheet.leftover_count, sheet.excerpt)
        file = self.files.setdefault(sheet.file, FileEntry(sheet.file))
        file.add_sheet(len(names), is_unexplained=bool(sheet.findings))
        self._list_findings(("", sheet.file, sheet.name), sheet.findings)
        if has_doubt(sheet.findings):
            self.doubted_sheets[origin] = 0
        for name, table in zip(names, sheet.tables, strict=True):
            fields = dict(zip(TABLE_FIELDS, table.summary, strict=True), declared_name=table.declared_name)
            fields |= {"orientation": table.orientation, "shape": table.shape, "taught_by": sheet.taught_by}
            self._add_table(_Entry(name, table.about, table.findings, fields, origin, on_page), table)
        self._list(KEY_VALUES, ((sheet.file, sheet.name, *row) for row in sheet.key_values))
        self._list(ATTACHMENTS, (("", *row) for row in sheet.attachments))
        owners = ("" if caption.table is None else names[caption.table] for caption in sheet.captions)
        notes = zip(owners, sheet.captions, strict=True)
        self._list(NOTES, ((owner, sheet.file, sheet.name, *caption[1:]) for owner, caption in notes))
        self._lists[LEFTOVERS].write(sheet.leftovers)
        if sheet.coloured:
            (self._folder / "coloured").mkdir(exist_ok=True)
            (self._folder / "coloured" / f"{stem}.xlsx").write_bytes(sheet.coloured)
        self.tables += len(names)
        self.taught_sheets += bool(sheet.taught_by)
        self.leftovers += sheet.leftover_count
        self.key_values += len(sheet.key_values)
        where = place_name(sheet.file, sheet.name)
        self.sheet_warnings += (f"{where}: {warning}" for warning in warnings)

    def add_unread(self, files: Iterable[FileEntry]) -> None:
        """List the files of which no sheet was read."""
        self.files |= {entry.file: entry for entry in files}

    def _add_table(self, entry: _Entry, table: RenderedTable) -> None:
        about = table.about
        if isinstance(table.content, bytes):
            entry.location = self._store.add_file(entry.name, table.content)
        elif not self._options.combine:
            entry.location = self._store.add(entry.name, [(table.content, about)])
        else:
            source = TableSource(about.file, about.sheet, about.range, about.title, about.notes)
            self._stacks.add(entry.name, source, table.content)
            self._waiting[entry.name], self._by_cell_offsets[entry.name] = entry, self._spool.tell()
            pickle.dump(table.by_cell, self._spool)
            return
        self._list_columns(entry, table.columns, table.by_cell, table.names)
        self._list_table(entry)

    def _write_data_set(self, data_set: Stack) -> None:
        entries = [self._waiting[table.name] for table in data_set.tables]
        for entry, table in zip(entries, data_set.tables, strict=True):
            entry.findings = table.with_own(entry.findings)
            entry.about = replace(entry.about, warnings=warnings_of(entry.findings))
        parts = iter(data_set.parts)
        first = next(parts)
        names = changed_names(first, self._options)
        written = (renamed(columns, names) for columns in chain([first], parts))
        location = self._store.add(data_set.name, zip(written, (entry.about for entry in entries), strict=True))
        self._list(MAPPING_FILE, (row.guarded() for row in data_set.mapping))
        self.data_sets += 1
        combined = combined_names(data_set.mapping) if self._options.names == "sql" else {}
        for entry, table in zip(entries, data_set.tables, strict=True):
            entry.location = location
            self._spool.seek(self._by_cell_offsets[entry.name])
            in_data_set = combined.get((entry.about.file, entry.about.sheet, entry.about.range), {})
            own_names = names | {own: names.get(name, name) for own, name in in_data_set.items()}
            self._list_columns(entry, table.columns, pickle.load(self._spool), own_names)

    def _list(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        self._lists[name].write(safe_lines(rows))

    def _list_findings(self, place: tuple[str, str, str], findings: list[Finding], whole: str = "") -> None:
        self._list(FINDINGS, ((*place, *describe_finding(finding, whole)) for finding in findings))
        self.findings.update(finding.code for finding in findings)

    def _list_table(self, entry: _Entry) -> None:
        about, confidence = entry.about, entry.about.confidence
        assert confidence is not None
        warnings = "\n".join(about.warnings)
        fields = entry.fields | entry.location._asdict()
        fields |= {"table": entry.name, "file": about.file, "sheet": about.sheet}
        fields |= {"sha256": entry.origin.sha256, "warnings": warnings, "confidence": f"{confidence:.2f}"}
        self._list(INDEX, [[fields[name] for name in self._fields[INDEX]]])
        self._list_findings((entry.name, about.file, about.sheet), entry.findings, about.range)
        if doubted := confidence < LEAST_TRUSTED:
            self.files[about.file].tables_in_doubt += 1
            self.doubted_tables += 1
            self.doubted_sheets[entry.origin] = min(confidence, self.doubted_sheets.get(entry.origin, 1))
        heading = TableHeading(entry.on_page, *entry.location, about.range, cut(about.title))
        self._page.add_table(heading, confidence, doubted, list(about.warnings))
        self.warned_tables += bool(warnings)

    def _list_columns(
        self,
        entry: _Entry,
        columns: list[ColumnEntry],
        by_cell: dict[str, list[tuple[object, ...]]],
        names: Mapping[Any, str],
    ) -> None:
        """Write all that names the table's columns, with the new `names` of those that have one."""
        written = [each._replace(column=names[each.column]) if each.column in names else each for each in columns]
        originals = [(each.column,) if self._options.names == "sql" else () for each in columns]
        self._list(COLUMNS, ((entry.name, *each, *last) for each, last in zip(written, originals, strict=True)))
        for name, rows in by_cell.items():
            self._list(name, ((entry.name, row, names.get(column, column), *rest) for row, column, *rest in rows))
        if names:
            entry.fields["derived_columns"] = "; ".join(each.column for each in written if each.is_derived)
            entry.findings = [each._replace(column=names.get(each.column, each.column)) for each in entry.findings]

    def _free_stem(self, file: str, sheet: str) -> str:
        """Choose the start of a sheet's file names, which is safe and unique even where case is ignored.

        No safe name holds a tilde, so the suffixes cannot clash with one.
        """
        stem = _safe(file.removesuffix(PurePosixPath(file).suffix)) + (f".{_safe(sheet)}" if sheet else "")
        key = unicodedata.normalize("NFD", unicodedata.normalize("NFD", stem).casefold())
        count = self._stems[key] = self._stems.get(key, 0) + 1
        return stem if count == 1 else f"{stem}~{count}"


def always_written(options: OutputOptions, output: Path) -> list[str]:
    """List the names that a run takes whatever it finds."""
    database = (DATABASE, DATABASE_LOG) if options.format == "duckdb" else ()
    lists = (options.mapping_name(output) if name == MAPPING_FILE else name for name in _list_fields(options))
    return [*lists, PAGE, INDEX_FILE, *database]


def name_mapping(staged: Path, options: OutputOptions, output: Path) -> None:
    """Give the list of combined columns, once it is written, the name that it will have in `output`."""
    if (name := options.mapping_name(output)) != MAPPING_FILE:
        (staged / MAPPING_FILE).rename(staged / name)


def _list_fields(options: OutputOptions) -> dict[str, tuple[str, ...]]:
    """Give each list's columns. Those that an option adds come last."""
    lists = dict(LISTS)
    if options.shape == "long":
        lists[INDEX] += ("shape",)
    if options.format == "duckdb":
        lists[INDEX] += ("database_table",)
    if options.names == "sql":
        lists[COLUMNS] += ("original_name",)
    if options.combine:
        lists[MAPPING_FILE] = MappingRow._fields
    return lists


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _safe(name: str) -> str:
    """Shorten a name, and keep only the characters that every file system takes."""
    encoding = sys.getfilesystemencoding()
    name = unicodedata.normalize("NFC", name).encode(encoding, "replace").decode(encoding)
    marks = "".join(filter(_is_mark, name))  # \w has none, though many scripts write their vowels with them
    words = re.sub(rf"[^\w{marks}-]+", "_", _INVISIBLE.sub("", name))
    words = words.encode()[-_NAME_BYTES:].decode(errors="ignore").lstrip(f"_-{marks}").rstrip("_-") or "_"
    return f"{words}_" if _WINDOWS_DEVICE.fullmatch(words) else words
