"""The tables of a document, with their repeated rows and columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import is_zipfile

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.readers.archive import ENCRYPTED, Archive
from cellrole_converters.readers.declared import Declared, whole_columns, whole_rows
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.files import File
from cellrole_converters.readers.formulas import parse_formula
from cellrole_converters.readers.limits import check_cell_count
from cellrole_converters.readers.markup import children, chunks_of, salvage, stream, to_number
from cellrole_converters.readers.ods.cells import CellValue, read_attachments, read_content
from cellrole_converters.readers.ods.declarations import DECLARING, ranges_in, read_declaration
from cellrole_converters.readers.ods.names import TABLE
from cellrole_converters.readers.ods.styles import OdsStyles
from cellrole_converters.sheet import DeclarationKind

_CONTAINERS = {
    *("document", "document-content", "body", "spreadsheet", "table"),
    *("table-rows", "table-header-rows", "table-row-group"),
    *("table-columns", "table-header-columns", "table-column-group"),
    *("named-expressions", "database-ranges", "data-pilot-tables"),
}
_MAX_COPIES, _MAX_COPIED_MERGES = 1000, 100_000  # further copies of one merge, and of all merges, are dropped
_MAX_OPEN_MERGES = 8  # that each value is checked against
_STYLE_LISTS = ("font-face-decls", "styles")
_CELL, _COVERED_CELL = TABLE + "table-cell", TABLE + "covered-table-cell"
_STYLE_NAME, _DEFAULT_STYLE = TABLE + "style-name", TABLE + "default-cell-style-name"
_ROWS_REPEATED, _COLUMNS_REPEATED = TABLE + "number-rows-repeated", TABLE + "number-columns-repeated"
_ROWS_SPANNED, _COLUMNS_SPANNED = TABLE + "number-rows-spanned", TABLE + "number-columns-spanned"


def read(source: File) -> Iterator[Draft]:
    """Read each table of a zipped or flat document as a sheet."""
    styles = OdsStyles()
    with source.open("rb") as file:
        if not is_zipfile(file):
            file.seek(0)
            yield from _read_tables(file, styles)
            return
    with Archive(source) as archive:
        manifest = "META-INF/manifest.xml"
        if manifest in archive and b"encryption-data" in archive.read(manifest):
            raise CellroleError(ENCRYPTED)
        archive.check_cell_count("content.xml", lambda chunk: chunk.count(b"office:value-type="))
        if "styles.xml" in archive:
            for name, element in children(salvage(archive.read("styles.xml"))).items():
                if name in _STYLE_LISTS:
                    styles.define(element)
        yield from _read_tables(archive.open("content.xml"), styles)


def _read_tables(file: IO[bytes], styles: OdsStyles) -> Iterator[Draft]:
    table: _OdsTable | None = None
    drafts: list[Draft] = []  # they wait for the declarations at the end
    by_sheet: dict[str, Declared] = {}
    is_spreadsheet = False
    for name, element in stream(chunks_of(file), _CONTAINERS):
        if name in (*_STYLE_LISTS, "automatic-styles"):
            styles.define(element)
        elif name == "spreadsheet":
            is_spreadsheet = True
        elif name == "table":
            table = _OdsTable(element, styles, table.cell_count if table else 0)
            drafts.append(table.draft)
            by_sheet[table.draft.name] = table.draft.declared
        elif table and name == "table-column":
            table.read_columns(element)
        elif table and name == "table-row":
            table.read_rows(element)
        elif name in DECLARING:
            read_declaration(name, element, by_sheet)
        elif table:
            table.note_container(name)
    if not is_spreadsheet:
        raise CellroleError("the file is a document, not a spreadsheet")
    yield from drafts


def _count(element: Element, attribute: str) -> int:
    stated = element.get(attribute)
    return int(max(1, min(to_number(stated), MAX_ROWS))) if stated else 1


def _is_hidden(element: Element) -> bool:
    return element.get(TABLE + "visibility") in ("collapse", "filter")


class _OdsTable:
    """Reads the rows and columns of one table into a draft."""

    def __init__(self, element: Element, styles: OdsStyles, earlier_cells: int) -> None:
        hidden = styles.properties("table", element.get(_STYLE_NAME)).get("display") == "false"
        self.draft = Draft(element.get(TABLE + "name", ""), hidden, styles.styles)
        self.cell_count = earlier_cells  # of all tables, since repeats make any number of them from a few bytes
        self._styles = styles
        self._row_count = 0
        self._open_merges: list[int] = []  # positions of the latest in the draft that reach the current row
        self._column_styles: list[str | None] = []
        self._depths = Counter[str]()  # of the groups that are open, by their tag
        self._header_start = (0, 0)  # the row and the column at which the latest headers opened
        for _, box in ranges_in(element.get(TABLE + "print-ranges", "")):
            self.draft.declared.add_name("Print_Area", box)

    def note_container(self, name: str) -> None:
        row, column = self._row_count, len(self._column_styles)
        if name.endswith("-group"):
            self._depths[name.removeprefix("/")] += -1 if name.startswith("/") else 1
        elif name.startswith("table-header-"):
            self._header_start = row, column
        elif name == "/table-header-rows":
            self.draft.declared.add(DeclarationKind.PRINT_TITLES, whole_rows(self._header_start[0], row))
        elif name == "/table-header-columns":
            self.draft.declared.add(DeclarationKind.PRINT_TITLES, whole_columns(self._header_start[1], column))

    def read_columns(self, element: Element) -> None:
        left = len(self._column_styles)
        columns = range(left, min(left + _count(element, _COLUMNS_REPEATED), MAX_COLUMNS))
        style_id = self._styles[element.get(_DEFAULT_STYLE)]
        self._column_styles += [element.get(_DEFAULT_STYLE)] * len(columns)
        self.draft.styled_areas.append((Box(0, left, MAX_ROWS, columns.stop), style_id))
        self.draft.column_widths.append((columns, self._styles.column_width(element.get(_STYLE_NAME))))
        self.draft.declared.outline(left, columns.stop, self._depths["table-column-group"], of_rows=False)
        if _is_hidden(element):
            self.draft.hidden_columns.append(columns)

    def read_rows(self, element: Element) -> None:
        rows = range(self._row_count, self._row_count + _count(element, _ROWS_REPEATED))
        self._row_count = rows.stop
        self.draft.declared.outline(rows.start, rows.stop, self._depths["table-row-group"], of_rows=True)
        if _is_hidden(element):
            self.draft.hidden_rows.append(rows)
        self._open_merges = [at for at in self._open_merges if self.draft.merges[at].bottom > rows.start]
        row_style = element.get(_DEFAULT_STYLE)
        right = 0
        for cell in element:
            if cell.tag not in (_CELL, _COVERED_CELL):
                continue
            left, right = right, right + _count(cell, _COLUMNS_REPEATED)
            style_name = cell.get(_STYLE_NAME, row_style)
            content = read_content(cell)
            if content and cell.tag == _CELL:
                self._uncover(rows.start, left)
            if cell.get(_COLUMNS_SPANNED) or cell.get(_ROWS_SPANNED):
                self._merge(cell, rows, left)
            for kind, text in read_attachments(cell) if len(cell) else ():
                self.cell_count += len(rows) * (right - left) - 1
                check_cell_count(self.cell_count)
                for row, column in product(rows, range(left, right)):
                    self.draft.attach(row, column, kind, text)
            if content:
                self._add(content, rows, range(left, right), style_name)
            elif style_name:
                self.draft.styled_areas.append((Box(rows.start, left, rows.stop, right), self._styles[style_name]))

    def _merge(self, cell: Element, rows: range, left: int) -> None:
        height, width = _count(cell, _ROWS_SPANNED), _count(cell, _COLUMNS_SPANNED)
        if height * width > 1:
            copies = rows[: max(1, min(_MAX_COPIES, _MAX_COPIED_MERGES - len(self.draft.merges)))]
            self.draft.merges += [Box(row, left, row + height, left + width) for row in copies]
            self._open_merges = [*self._open_merges[-_MAX_OPEN_MERGES:], len(self.draft.merges) - 1]

    def _uncover(self, row: int, column: int) -> None:
        """End a merge before a value that is not marked as covered. pandas writes spans that run on too far."""
        for at in self._open_merges:
            box = self.draft.merges[at]
            if box.top <= row < box.bottom and box.left <= column < box.right:
                self.draft.merges[at] = box._replace(right=column) if row == box.top else box._replace(bottom=row)

    def _add(self, content: CellValue, rows: range, columns: range, style_name: str | None) -> None:
        draft = self.draft
        self.cell_count += len(rows) * len(columns)
        check_cell_count(self.cell_count)
        formula = content.formula and parse_formula(content.formula, rows.start, columns.start, draft.name)
        for column in columns:
            is_own = style_name or column >= len(self._column_styles)
            name = style_name if is_own else self._column_styles[column]
            value, style_id, struck = content.value, self._styles[name], ""
            if content.runs:
                text, style_id, struck = self._styles.with_runs(name, content.runs)
                value = text if isinstance(value, str) and text.strip() else value
            for row in rows:
                draft.add(row, column, value, style_id, struck)
                if content.flags:
                    draft.flag_last(content.flags)
                if formula:
                    draft.set_last_formula(formula, rows.start, columns.start)
