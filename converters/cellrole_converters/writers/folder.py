"""Writing the tables of many sheets into one folder."""

import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import astuple, dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from cellrole_converters.datasets.checks import CHECK_FIELDS
from cellrole_converters.datasets.collection import Collection
from cellrole_converters.datasets.combining.column_map import MAPPING_FILE, MappingRow
from cellrole_converters.datasets.data_set import DataSet, HeldTable, in_memory
from cellrole_converters.datasets.making import MISFIT_FIELDS, Made, make_data_sets
from cellrole_converters.datasets.schemas.schema import SCHEMA_FILE
from cellrole_converters.datasets.sheets import SheetView, folders_of
from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.file_names import safe_name
from cellrole_converters.findings import LEAST_TRUSTED, Code, Finding, has_doubt, warnings_of
from cellrole_converters.run_record import RECORD, TableSummary
from cellrole_converters.tables.attachments import ATTACHMENT_FIELDS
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
from cellrole_converters.tables.long import check_kept
from cellrole_converters.tables.table import Column
from cellrole_converters.wording import place_name
from cellrole_converters.writers.csv import record_lines, safe_lines
from cellrole_converters.writers.naming import changed_names, combined_names, renamed
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.outcomes import FileEntry, Outcome
from cellrole_converters.writers.parts import About
from cellrole_converters.writers.review.data_sets import data_set_excerpt, data_set_faults
from cellrole_converters.writers.review.excerpt import Excerpt
from cellrole_converters.writers.review.page import INDEX_FILE, PAGE, ReviewPage
from cellrole_converters.writers.spooling import set_aside

INDEX, COLUMNS, NOTES, LEFTOVERS = "index.csv", "columns.csv", "notes.csv", "leftovers.csv"
KEY_VALUES, FILLED, FINDINGS, FILES = "key_values.csv", "filled.csv", "findings.csv", "files.csv"
ATTACHMENTS, CHECKS, MISFITS = "attachments.csv", "checks.csv", "misfits.csv"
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
DATABASE = "tables.duckdb"
# DuckDB keeps this beside a database whose changes are not yet saved, and would apply it to the next of that name.
_DATABASE_LOG = f"{DATABASE}.wal"
_MOST_CELLS_IN_MEMORY = 200_000

T = TypeVar("T")
_Rows: TypeAlias = dict[str, list[tuple[object, ...]]]  # by the name of their list


class RenderedTable(NamedTuple):
    """One table as a worker hands it over, with its rows for the lists."""

    about: About
    findings: list[Finding]
    content: bytes | list[Column]  # the file, or the columns if they are still to be stacked or put into a database
    fields: dict[str, object]  # its row of index.csv, as far as its sheet settles that
    columns: list[ColumnEntry]
    names: dict[str, str]  # in `content`, of the columns that are renamed there; all else has the original ones
    by_cell: _Rows  # its rows of the lists that begin with a record and a column
    summary: TableSummary


class RenderedSheet(NamedTuple):
    """All that is written about one sheet, as a worker hands it over."""

    origin: SheetOrigin
    tables: list[RenderedTable]
    captions: list[CaptionEntry]
    lines: dict[str, bytes]  # of CSV, by the name of their list, about the cells in no table
    leftover_count: int
    key_value_count: int
    findings: list[Finding]  # of the sheet itself
    coloured: bytes | None
    excerpt: Excerpt
    taught_by: str
    column_names: tuple[str, ...] = ()  # of its wide tables, if some are to be kept
    view: SheetView | None = None  # if its tables go into data sets


@dataclass
class _Entry:
    """A table's row of index.csv. It waits for the end of the run if the table is to be stacked."""

    name: str
    about: About
    findings: list[Finding]
    fields: dict[str, object]
    origin: SheetOrigin
    on_page: int  # its sheet's number
    path: str = ""  # within the folder
    database_table: str = ""
    needs_look: bool | None = None  # if a schema's data set settles that, and not the table's confidence


class TableWriter:
    """Writes sheets into a folder within a `with` block, and counts what it has written.

    Only names and counts are kept in memory. Tables to be combined wait in a temporary file until the block ends.
    """

    def __init__(
        self,
        folder: Path,
        options: OutputOptions,
        paths: Mapping[str, Path] | None = None,
        earlier: Mapping[str, str] | None = None,
    ) -> None:
        """`paths` has the files by their names, and `earlier` each table's data set in the last run."""
        self.tables = self.warned_tables = self.doubted_tables = 0
        self.proven_tables = 0  # those in doubt that the totals of a schema's data set bear out
        self.made: Made | None = None
        self.data_sets: dict[str, int] = {}  # the number of rows, by where each was stored
        self.data_set_of: dict[str, str] = {}  # of each combined table
        self.leftovers = self.key_values = 0
        self.sheet_warnings: list[str] = []
        self.files: dict[str, FileEntry] = {}
        self.findings = Counter[Code]()
        self.doubted_sheets: dict[SheetOrigin, float] = {}  # with the least confidence of their tables in doubt
        self.summaries: dict[SheetOrigin, list[TableSummary]] = {}
        self.taught_by: dict[SheetOrigin, str] = {}
        self._folder, self.options = folder, options
        self._fields = _list_fields(options)
        self._stems: dict[str, int] = {}
        self._held_cells = 0
        self._paths, self._earlier = paths or {}, earlier
        self._waiting: dict[HeldTable, tuple[_Entry, Callable[[], tuple[list[ColumnEntry], _Rows]]]] = {}
        self._column_names: dict[str, None] = {}  # of the wide tables, if some are to be kept

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            self._lists = {name: files.enter_context((self._folder / name).open("wb")) for name in self._fields}
            self._spool = files.enter_context(tempfile.TemporaryFile(dir=self._folder))
            self._collection = Collection(self._keep)
            self._page = files.enter_context(closing(ReviewPage(self._folder)))
            self._database = None
            if self.options.format == "duckdb":
                from cellrole_converters.writers.database import Database

                self._database = files.enter_context(closing(Database(self._folder / DATABASE, self._fields)))
            else:
                (self._folder / "tables").mkdir(exist_ok=True)
            for name, fields in self._fields.items():
                self._list(name, [fields])
            self._files = files.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._files:
            if error_type is not None:
                return
            check_kept(self.options.keep, self._column_names)
            if self.options.combine and not self.has_only_failures:
                self._write_data_sets()
            self._list(FILES, (astuple(self.files[name]) for name in sorted(self.files)))
            for file in self._lists.values():
                file.flush()
            if self._database:
                self._database.finish()

    def add(self, sheet: RenderedSheet) -> None:
        """Write a sheet's tables, its rows of the lists, and its part of the review page."""
        file, sheet_name = sheet.origin.file, sheet.origin.sheet
        stem = self._free_stem(file, sheet_name)
        names = [f"{stem}.{number}" for number in range(1, len(sheet.tables) + 1)]
        warnings = warnings_of(sheet.findings)
        on_page = self._page.add_sheet(file, sheet_name, warnings, sheet.leftover_count, sheet.excerpt)
        self.files.setdefault(file, FileEntry(file)).add_sheet(len(names), is_unexplained=bool(sheet.findings))
        self._list_findings(("", file, sheet_name), sheet.findings)
        if has_doubt(sheet.findings):
            self.doubted_sheets[sheet.origin] = 0
        entries = [
            _Entry(name, table.about, table.findings, dict(table.fields), sheet.origin, on_page)
            for name, table in zip(names, sheet.tables, strict=True)
        ]
        if sheet.view:
            self._hold(entries, sheet.tables, sheet.view)
        for entry, table in () if sheet.view else zip(entries, sheet.tables, strict=True):
            self._add_table(entry, table)
        owners = ("" if caption.table is None else names[caption.table] for caption in sheet.captions)
        notes = zip(owners, sheet.captions, strict=True)
        self._list(NOTES, ((owner, file, sheet_name, *caption[1:]) for owner, caption in notes))
        for name, lines in sheet.lines.items():
            self._lists[name].write(lines)
        if sheet.coloured:
            (self._folder / "coloured").mkdir(exist_ok=True)
            (self._folder / "coloured" / f"{stem}.xlsx").write_bytes(sheet.coloured)
        self._column_names |= dict.fromkeys(sheet.column_names)
        self.tables += len(names)
        self.summaries[sheet.origin] = [
            table.summary._replace(name=name) for name, table in zip(names, sheet.tables, strict=True)
        ]
        if sheet.taught_by:
            self.taught_by[sheet.origin] = sheet.taught_by
        self.leftovers += sheet.leftover_count
        self.key_values += sheet.key_value_count
        self.sheet_warnings += (f"{place_name(file, sheet_name)}: {warning}" for warning in warnings)

    def add_unread(self, files: Iterable[FileEntry]) -> None:
        """List the files of which no sheet was read."""
        self.files |= {entry.file: entry for entry in files}

    @property
    def has_only_failures(self) -> bool:
        """Whether no file could be read."""
        return {entry.outcome for entry in self.files.values()} == {Outcome.FAILED}

    def missing_files(self) -> dict[str, str]:
        """Give the files that have no rows in the data sets though they might have, each with the reason."""
        unread = (entry for entry in self.files.values() if entry.outcome in (Outcome.FAILED, Outcome.NO_TABLE))
        missing = {entry.file: entry.reason or "it gave no table" for entry in unread}
        return dict(sorted((missing | (self.made.missing_files() if self.made else {})).items()))

    def _keep(self, value: T) -> Callable[[], T]:
        """A small collection stays in memory, where it is gone through faster."""
        return in_memory(value) if self._held_cells < _MOST_CELLS_IN_MEMORY else set_aside(self._spool, value)

    def _hold(self, entries: list[_Entry], tables: list[RenderedTable], view: SheetView) -> None:
        """Put a sheet's tables aside until all are there."""
        if path := self._paths.get(view.file):
            view = replace(view, folders=folders_of(path))
        self._held_cells += sum(len(table) * len(table.columns) for table in view.tables) + len(view.lines)
        shaped = [table.content for table in tables if not isinstance(table.content, bytes)]
        held = self._collection.add(view, [entry.name for entry in entries], shaped)
        for each, entry, table in zip(held, entries, tables, strict=True):
            self._waiting[each] = entry, self._keep((table.columns, table.by_cell))

    def _add_table(self, entry: _Entry, table: RenderedTable) -> None:
        about = table.about
        if isinstance(table.content, bytes):
            entry.path = self._path(entry.name)
            (self._folder / entry.path).write_bytes(table.content)
        else:
            entry.path, entry.database_table = self._store(entry.name, [(table.content, about)])
        self._list_columns(entry, table.columns, table.by_cell, table.names)
        self._list_table(entry)

    def _store(self, name: str, tables: Iterable[tuple[list[Column], About]]) -> tuple[str, str]:
        """Write tables of the same names and types as one. Give its path, and its name if that is a database."""
        if self._database:
            return DATABASE, self._database.add(name, (columns for columns, _ in tables))
        with (self._folder / self._path(name)).open("wb") as stream:
            write_table(stream, tables, self.options)
        return self._path(name), ""

    def _path(self, name: str) -> str:
        return f"tables/{name}.{self.options.format}"

    def _write_data_sets(self) -> None:
        """Write the data sets and their checks. A table that fits none is written on its own."""
        self.made = made = make_data_sets(self._collection, self.options.plan, self._earlier)
        self._lists[CHECKS].writelines(lines for part in made.checks() for lines in record_lines(part))
        for data_set in made.data_sets:
            self._write_data_set(data_set, is_shown=True)
        for table, reason in made.misfits.items():
            self._write_data_set(DataSet(table.name, [table], [table.load()]), is_shown=False)
            self._list(MISFITS, [(table.name, *table.source.table_key, reason)])
        for copy, table in made.copies.items():
            entry, first = self._waiting[copy][0], self._waiting[table][0]
            entry.path, entry.database_table = first.path, first.database_table
            self._settle(copy)
            self._list_columns(entry, *self._waiting[copy][1](), {})
        if made.schema:
            (self._folder / SCHEMA_FILE).write_text(made.schema.to_toml(), "utf-8")
        self._page.set_faults(data_set_faults(made, self.missing_files()))
        for entry, _ in self._waiting.values():
            self._list_table(entry)

    def _settle(self, table: HeldTable) -> _Entry:
        entry = self._waiting[table][0]
        entry.findings = table.with_own(entry.findings)
        if self.options.has_schema:
            codes, is_doubted = {each.code for each in table.findings}, (entry.about.confidence or 0) < LEAST_TRUSTED
            is_wanted = Code.COPY not in codes and (Code.DOES_NOT_FIT not in codes or table.is_near)
            entry.needs_look = Code.TOTAL_DIFFERS in codes or (is_wanted and is_doubted and not table.is_proven)
            self.proven_tables += is_doubted and table.is_proven
        entry.about = replace(entry.about, warnings=warnings_of(entry.findings))
        return entry

    def _write_data_set(self, data_set: DataSet, *, is_shown: bool) -> None:
        entries, parts = list(map(self._settle, data_set.tables)), iter(data_set.parts)
        first, counts = next(parts), list[int]()
        names = changed_names(first, self.options)

        def written() -> Iterator[tuple[list[Column], About]]:
            for columns, entry in zip(chain([first], parts), entries, strict=True):
                counts.append(len(columns[0].values))
                yield renamed(columns, names), entry.about

        location = self._store(data_set.name, written())
        if is_shown:
            self.data_sets[location[0] + f": {location[1]}" * bool(location[1])] = sum(counts)
            self._page.add_data_set(*location, len(entries), data_set_excerpt(renamed(first, names), sum(counts)))
        if data_set.mapping:
            self._list(MAPPING_FILE, (row.guarded() for row in data_set.mapping))
            self.data_set_of |= {table.name: data_set.name for table in data_set.tables}
        combined = combined_names(data_set.mapping) if self.options.names == "sql" else {}
        for entry, table in zip(entries, data_set.tables, strict=True):
            entry.path, entry.database_table = location
            in_data_set = combined.get(table.source.table_key, {})
            own_names = names | {own: names.get(name, name) for own, name in in_data_set.items()}
            columns, by_cell = self._waiting[table][1]()
            self._list_columns(entry, table.columns or columns, by_cell, own_names)

    def _list(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        self._lists[name].write(safe_lines(rows))

    def _list_findings(self, place: tuple[str, str, str], findings: list[Finding], whole: str = "") -> None:
        self._list(FINDINGS, ((*place, *describe_finding(finding, whole)) for finding in findings))
        self.findings.update(finding.code for finding in findings)

    def _list_table(self, entry: _Entry) -> None:
        about, confidence = entry.about, entry.about.confidence
        assert confidence is not None
        warnings = "\n".join(about.warnings)
        fields = entry.fields | {"table": entry.name, "path": entry.path, "database_table": entry.database_table}
        fields |= entry.origin._asdict() | {"warnings": warnings, "confidence": f"{confidence:.2f}"}
        self._list(INDEX, [[fields[name] for name in self._fields[INDEX]]])
        self._list_findings((entry.name, about.file, about.sheet), entry.findings, about.range)
        if doubted := confidence < LEAST_TRUSTED:
            self.files[about.file].tables_in_doubt += 1
            self.doubted_tables += 1
        if doubted if entry.needs_look is None else entry.needs_look:
            self.doubted_sheets[entry.origin] = min(confidence, self.doubted_sheets.get(entry.origin, 1))
        self._page.add_table(entry.on_page, entry.path, entry.database_table, about, doubted)
        self.warned_tables += bool(warnings)

    def _list_columns(
        self, entry: _Entry, columns: list[ColumnEntry], by_cell: _Rows, names: Mapping[Any, str]
    ) -> None:
        """Write all that names the table's columns, with the new `names` of those that have one."""
        written = [each._replace(column=names[each.column]) if each.column in names else each for each in columns]
        originals = [(each.column,) if self.options.names == "sql" else () for each in columns]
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
        stem = safe_name(file.removesuffix(PurePosixPath(file).suffix)) + (f".{safe_name(sheet)}" if sheet else "")
        key = unicodedata.normalize("NFD", unicodedata.normalize("NFD", stem).casefold())
        count = self._stems[key] = self._stems.get(key, 0) + 1
        return stem if count == 1 else f"{stem}~{count}"


def always_written(options: OutputOptions, output: Path) -> list[str]:
    """List the names that a run takes whatever it finds."""
    database = (DATABASE, _DATABASE_LOG) if options.format == "duckdb" else ()
    lists = (name for name in _list_fields(options) if name != MAPPING_FILE)
    return [*lists, *[options.plan_name_in(output)] * options.combine, PAGE, INDEX_FILE, RECORD, *database]


def name_plan(staged: Path, options: OutputOptions, output: Path) -> None:
    """Give the schema or the list of combined columns, once it is written, the name that it will have in `output`."""
    if (name := options.plan_name_in(output)) != options.plan_name and (staged / options.plan_name).exists():
        (staged / options.plan_name).rename(staged / name)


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
        lists[CHECKS] = CHECK_FIELDS
        lists |= {MISFITS: MISFIT_FIELDS} if options.has_schema else {MAPPING_FILE: MappingRow._fields}
    return lists
