"""HTML tables, which many systems export under the name of a workbook.

As in Excel, a page is one sheet: tables lie below one another, and text between them goes in the first column.
"""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.grammar.footnotes import join_runs
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.files import File
from cellrole_converters.readers.html_values import html_value, saved_number
from cellrole_converters.readers.limits import check_cell_count
from cellrole_converters.readers.markup import to_number
from cellrole_converters.sheet import Style

_STYLES = (Style(), Style(bold=True))
_UNSEEN = {"title", "script", "style", "template", "select", "xml", "svg", "comment"}
_BOLD = {"th", "b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
_BREAKS = {"br", "p", "div", "li", "caption", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "body"}
_LINE_BREAK = "\0"  # the parser lets none through
_SPACES = re.compile("[ \t\r\n\f]+")
_CHARSET = re.compile(rb"""<meta[^<>]*charset=["']?([\w-]+)""", re.IGNORECASE)
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_BOLD_WEIGHT = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_FOOT = re.compile("<tfoot", re.IGNORECASE)
_HEAD_BYTES = 4096  # in which a page declares its encoding
_MAX_COLUMN_SPAN, _MAX_ROW_SPAN = 1000, 65_534  # the HTML standard's


def read(source: File, encoding: str | None) -> Iterator[Draft]:
    """Read a page as one sheet without a name, and refuse a page that has no table."""
    data = source.read_bytes()
    # A closing tag that follows text ends a cell with a value.
    check_cell_count(data.count(b"</td>") - sum(data.count(end + b"</td>") for end in (b">", b";", b" ", b"\n", b"\t")))
    page = _HtmlPage(from_1904=b"<x:Date1904" in data)
    text, page.draft.findings, page.draft.encoding = decode(data, encoding, _declared_encoding(data))
    target = _FootLast(page) if _FOOT.search(text) else page
    etree.fromstring(text.encode(), etree.HTMLParser(target=cast(Any, target), encoding="utf-8", huge_tree=True))
    if not page.has_table:
        raise CellroleError("the file is a web page or an XML document without a table")
    yield page.draft


def _declared_encoding(data: bytes) -> str | None:
    """Latin-1 means Windows-1252, as in browsers. A claim of Unicode is either plain to see or false."""
    if declared := _CHARSET.search(data, 0, _HEAD_BYTES):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else _SUPERSETS.get(name, name)
    return None


@dataclass
class _HtmlTable:
    """The state of a table that the parser is inside of."""

    row: int = -1  # -1 between rows
    column: int = 0
    cell: tuple[int, int] | None = None  # the open one's row and column
    pieces: list[str] = field(default_factory=list)  # of its text
    raised: set[int] = field(default_factory=set)  # the positions of the pieces in superscript
    saved: str | None = None  # its number in full
    bold_lead: int = 0  # by how many characters its bold text outweighs the rest
    spans: list[Box] = field(default_factory=list)
    span_at: dict[int, Box] = field(default_factory=dict)  # the latest in each column


class _HtmlPage:
    """A target for lxml's parser. The rows of a nested table follow the row that holds it."""

    def __init__(self, from_1904: bool) -> None:
        self.draft = Draft(styles=_STYLES, from_1904=from_1904)
        self.has_table = False
        self._tables = [_HtmlTable()]  # the first stands for the page
        self._next_row = 0
        self._table_end = -1  # the row below the latest table
        self._unseen_depth = 0
        self._is_bold = [False]  # for each open element
        self._is_raised = [False]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        table = self._tables[-1]
        style = attributes.get("style", "") if attributes else ""
        self._is_bold.append(self._is_bold[-1] or tag in _BOLD or bool(style and _BOLD_WEIGHT.search(style)))
        self._is_raised.append(self._is_raised[-1] or tag == "sup" or bool(style and _RAISED.search(style)))
        # Hidden rows and cells are read like any others, but not the sort keys and tips that hide within a cell.
        is_tip = style and table.cell and tag not in ("td", "th", "tr", "table") and _NOT_DISPLAYED.search(style)
        if self._unseen_depth or tag in _UNSEEN or is_tip:
            self._unseen_depth += 1
        elif tag in ("td", "th"):
            self._open_cell(table, attributes)
        elif tag == "tr":
            self._open_row(table)
        elif tag == "table":
            self._break_line(table)
            self._next_row += self._next_row == self._table_end  # a blank row keeps two tables apart
            self._tables.append(_HtmlTable())
            self.has_table = True
        elif tag in _BREAKS:
            self._break_line(table)

    def end(self, tag: str) -> None:
        table = self._tables[-1]
        del self._is_bold[max(1, len(self._is_bold) - 1) :]
        del self._is_raised[len(self._is_bold) :]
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
            table = self._tables[-1]
            if self._is_raised[-1]:
                table.raised.add(len(table.pieces))
            table.pieces.append(text)
            table.bold_lead += len(text.strip()) * (1 if self._is_bold[-1] else -1)

    def close(self) -> None:
        for table in self._tables:
            self._write_text(table)

    def _open_row(self, table: _HtmlTable) -> None:
        self._write_text(table)
        table.row, table.column = self._next_row, 0
        self._next_row += 1

    def _open_cell(self, table: _HtmlTable, attributes: Mapping[str, str]) -> None:
        self._write_text(table)
        if table.row < 0:
            self._open_row(table)
        while (span := table.span_at.get(table.column)) and span.bottom > table.row:
            table.column = span.right
        table.cell = (table.row, table.column)
        width = height = 1
        if attributes:
            table.saved = saved_number(attributes)
            width = int(max(1, min(to_number(attributes.get("colspan"), 1), _MAX_COLUMN_SPAN)))
            height = int(max(1, min(to_number(attributes.get("rowspan"), 1) or _MAX_ROW_SPAN, _MAX_ROW_SPAN)))
        if width * height > 1:
            table.spans.append(Box(table.row, table.column, table.row + height, table.column + width))
            table.span_at |= dict.fromkeys(range(table.column, min(table.column + width, MAX_COLUMNS)), table.spans[-1])
        table.column += width

    def _end_spans(self, table: _HtmlTable) -> None:
        """A cell cannot span past its group of rows."""
        self.draft.merges += [span._replace(bottom=min(span.bottom, self._next_row)) for span in table.spans]
        table.spans, table.span_at = [], {}

    def _break_line(self, table: _HtmlTable) -> None:
        if table.cell:
            table.pieces.append(_LINE_BREAK)
        else:
            self._write_text(table)

    def _write_text(self, table: _HtmlTable) -> None:
        """Put the gathered text in the open cell, or else in a row of its own."""
        if table.pieces:
            runs = ((piece, at in table.raised) for at, piece in enumerate(table.pieces))
            lines = _SPACES.sub(" ", join_runs(runs) if table.raised else "".join(table.pieces)).split(_LINE_BREAK)
            table.pieces.clear()
            table.raised.clear()
            if text := "\n".join(line.strip(" ") for line in lines if line.strip()):
                row, column = table.cell or (self._next_row, 0)
                self._next_row += table.cell is None
                value = text if table.saved is None else html_value(text, table.saved, self.draft.from_1904)
                self.draft.add(row, column, value, style_id=int(table.bold_lead > 0))
        table.cell, table.saved, table.bold_lead = None, None, 0


@dataclass
class _Foot:
    """What the parser met in a table's foot."""

    events: list[tuple[Callable[..., None], tuple[Any, ...]]] = field(default_factory=list)
    is_open: bool = False


class _FootLast:
    """A target that holds each table's foot back until the table ends. HTML 4 has it come before the body."""

    def __init__(self, page: _HtmlPage) -> None:
        self._page = page
        self._feet = [_Foot()]  # of the page, and of each open table

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._feet[-1].is_open |= tag == "tfoot" and len(self._feet) > 1
        self._pass_on(self._page.start, tag, attributes)
        if tag == "table":
            self._feet.append(_Foot())

    def end(self, tag: str) -> None:
        if tag == "table" and self._feet[1:]:
            for method, arguments in self._feet.pop().events:
                self._pass_on(method, *arguments)
        self._pass_on(self._page.end, tag)
        self._feet[-1].is_open &= tag != "tfoot"

    def data(self, text: str) -> None:
        self._pass_on(self._page.data, text)

    def close(self) -> None:
        self._page.close()

    def _pass_on(self, method: Callable[..., None], *arguments: Any) -> None:
        if foot := next((foot for foot in reversed(self._feet) if foot.is_open), None):
            foot.events.append((method, arguments))
        else:
            method(*arguments)
