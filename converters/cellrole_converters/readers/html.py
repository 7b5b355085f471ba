"""HTML tables, which many systems export under the name of a workbook.

As in Excel, a page is one sheet: tables lie below one another, and text between them goes in the first column.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.markup import to_number
from cellrole_converters.sheet import Style

_STYLES = (Style(), Style(bold=True))
_UNSEEN = {"title", "script", "style", "template", "select", "xml", "svg"}
_BREAKS = {"br", "p", "div", "li", "caption", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "body"}
_LINE_BREAK = "\0"  # the parser lets none through
_SPACES = re.compile("[ \t\r\n\f]+")
_MAX_COLUMN_SPAN, _MAX_ROW_SPAN = 1000, 65_534  # the HTML standard's


def read(path: Path) -> Iterator[Draft]:
    page = _Page()
    parser = etree.HTMLParser(target=cast(Any, page), encoding="utf-8", huge_tree=True)
    etree.fromstring(decode(path.read_bytes()).encode(), parser)
    if not page.has_table:
        raise CellroleError("the file is a web page or an XML document without a table")
    yield page.draft


@dataclass
class _Table:
    row: int = -1  # -1 between rows
    column: int = 0
    cell: tuple[int, int, int] | None = None  # the open one's row, column and style id
    pieces: list[str] = field(default_factory=list)  # of its text
    taken_until: dict[int, int] = field(default_factory=dict)  # for a column, the first row below its spanning cell
    spans: list[Box] = field(default_factory=list)


class _Page:
    """A target for lxml's parser. The rows of a nested table follow the row that holds it."""

    def __init__(self) -> None:
        self.draft = Draft(styles=_STYLES)
        self.has_table = False
        self._tables = [_Table()]  # the first stands for the page
        self._next_row = 0
        self._table_end = -1  # the row below the latest table
        self._unseen_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        table = self._tables[-1]
        if self._unseen_depth or tag in _UNSEEN:
            self._unseen_depth += 1
        elif tag in ("td", "th"):
            self._open_cell(table, attributes, style_id=tag == "th")
        elif tag == "tr":
            self._open_row(table)
        elif tag == "table":
            self._break_line(table)
            self._next_row += self._next_row == self._table_end  # a blank row keeps two tables apart
            self._tables.append(_Table())
            self.has_table = True
        elif tag in _BREAKS:
            self._break_line(table)

    def end(self, tag: str) -> None:
        table = self._tables[-1]
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif tag in ("td", "th"):
            self._write_text(table)
        elif tag == "tr":
            table.row = -1
            self.draft.check_size()
        elif tag in ("thead", "tbody", "tfoot"):
            self._end_spans(table)
        elif tag == "table" and self._tables[1:]:
            self._write_text(table)
            self._end_spans(self._tables.pop())
            self._table_end = self._next_row
        elif tag in _BREAKS:
            self._break_line(table)

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._tables[-1].pieces.append(text)

    def close(self) -> None:
        for table in self._tables:
            self._write_text(table)

    def _open_row(self, table: _Table) -> None:
        self._write_text(table)
        table.row, table.column = self._next_row, 0
        self._next_row += 1

    def _open_cell(self, table: _Table, attributes: Mapping[str, str], style_id: int) -> None:
        self._write_text(table)
        if table.row < 0:
            self._open_row(table)
        while table.taken_until.get(table.column, 0) > table.row:
            table.column += 1
        table.cell = (table.row, table.column, style_id)
        width = height = 1
        if attributes:
            width = int(max(1, min(to_number(attributes.get("colspan"), 1), _MAX_COLUMN_SPAN)))
            height = int(max(1, min(to_number(attributes.get("rowspan"), 1) or _MAX_ROW_SPAN, _MAX_ROW_SPAN)))
        if width * height > 1:
            table.spans.append(Box(table.row, table.column, table.row + height, table.column + width))
            table.taken_until |= dict.fromkeys(range(table.column, table.column + width), table.row + height)
        table.column += width

    def _end_spans(self, table: _Table) -> None:
        """A cell cannot span past its group of rows."""
        self.draft.merges += [span._replace(bottom=min(span.bottom, self._next_row)) for span in table.spans]
        table.spans, table.taken_until = [], {}

    def _break_line(self, table: _Table) -> None:
        if table.cell:
            table.pieces.append(_LINE_BREAK)
        else:
            self._write_text(table)

    def _write_text(self, table: _Table) -> None:
        """Put the gathered text in the open cell, or else in a row of its own."""
        if table.pieces:
            lines = _SPACES.sub(" ", "".join(table.pieces)).split(_LINE_BREAK)
            table.pieces.clear()
            if text := "\n".join(line.strip(" ") for line in lines if line.strip()):
                row, column, style_id = table.cell or (self._next_row, 0, 0)
                self._next_row += table.cell is None
                self.draft.add(row, column, text, style_id)
        table.cell = None
