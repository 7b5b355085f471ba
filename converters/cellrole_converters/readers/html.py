"""HTML tables, which many systems export under the name of a workbook.

As in Excel, a page is one sheet: tables lie below one another, and text between them goes in the first column.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.files import File
from cellrole_converters.readers.html_values import html_value
from cellrole_converters.readers.limits import check_cell_count
from cellrole_converters.readers.rich_text import RichText, flatten_runs
from cellrole_converters.sheet import AttachmentKind, Style

_IS_BOLD, _IS_STRUCK, _IS_RAISED = 1, 2, 4  # the bits of a position in _STYLES
_STYLES = [
    Style(bold=bool(bits & _IS_BOLD), strike=bool(bits & _IS_STRUCK), script=bits // _IS_RAISED) for bits in range(8)
]
_UNSEEN = {"title", "script", "style", "template", "select", "xml", "svg", "comment"}
_BOLD = {"th", "b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
_STRUCK = {"s", "del", "strike"}
_BREAKS = {"br", "p", "div", "li", "caption", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "body"}
_LINE_BREAK = "\v"  # white space, which HTML does not allow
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
_LINE_THROUGH = re.compile(r"text-decoration[^;]{1,40}line-through", re.IGNORECASE)
_CLASS_RULE = re.compile(r"\.([\w-]++)\s*+\{([^{}]*+)")
_SPAN = re.compile(r"[ \t\r\n\f]*\+?0*([0-9]{1,9})")  # the standard ignores what follows the digits
_HEAD_BYTES = 4096  # in which a page declares its encoding
_MAX_COLUMN_SPAN, _MAX_ROW_SPAN = 1000, 65_534  # the HTML standard's


def read(source: File, encoding: str | None) -> Iterator[Draft]:
    """Read a page as one sheet without a name, and refuse a page that has no table."""
    data = source.read_bytes()
    # A closing tag that follows text ends a cell with a value.
    check_cell_count(data.count(b"</td>") - sum(data.count(end + b"</td>") for end in (b">", b";", b" ", b"\n", b"\t")))
    page = _HtmlPage(from_1904=b"<x:Date1904" in data)
    text, page.draft.findings, page.draft.encoding = decode(data, encoding, _declared_encoding(data))
    if _LINE_THROUGH.search(text):
        page.struck_classes = {name for name, rule in _CLASS_RULE.findall(text) if _LINE_THROUGH.search(rule)}
    etree.fromstring(text.encode(), etree.HTMLParser(target=cast(Any, page), encoding="utf-8", huge_tree=True))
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


def _span(attribute: str) -> int:
    number = _SPAN.match(attribute)
    return int(number[1]) if number else 1


def _tidy(text: str) -> str:
    """Run white space together as a browser does, and drop blank lines."""
    return "\n".join(line.strip(" ") for line in _SPACES.sub(" ", text).split(_LINE_BREAK) if line.strip())


@dataclass
class _HtmlTable:
    """The state of a table that the parser is inside of."""

    row: int = -1  # -1 between rows
    column: int = 0
    cell: tuple[int, int] | None = None  # the open one's row and column
    runs: list[tuple[str, int]] = field(default_factory=list)  # of its text, each with its style id
    saved: str | None = None  # its number in full
    foot: range = range(0)  # its rows, while the table is read
    spans: list[Box] = field(default_factory=list)
    span_at: dict[int, Box] = field(default_factory=dict)  # the latest in each column


class _HtmlPage:
    """A target for lxml's parser. The rows of a nested table follow the row that holds it."""

    def __init__(self, from_1904: bool) -> None:
        self.draft = Draft(styles=[*_STYLES], from_1904=from_1904)
        self.struck_classes: set[str] = set()
        self.has_table = False
        self._tables = [_HtmlTable()]  # the first stands for the page
        self._next_row = 0
        self._table_end = -1  # the row below the latest table
        self._early_feet: list[tuple[range, int]] = []  # the rows of each, and the row below its table
        self._unseen_depth = 0
        self._styles = [0]  # of each open element
        self._comment: list[str] | None = None  # the pieces of the one that is open

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        table = self._tables[-1]
        style = attributes.get("style", "") if attributes else ""
        self._styles.append(self._style_within(tag, style, attributes))
        # Hidden rows and cells are read like any others, but not the sort keys and tips that hide within a cell.
        is_tip = style and table.cell and tag not in ("td", "th", "tr", "table") and _NOT_DISPLAYED.search(style)
        if self._unseen_depth or tag in _UNSEEN or is_tip:
            self._unseen_depth += 1
            if tag == "comment":  # as LibreOffice saves a cell's
                self._comment = []
            elif tag == "br":
                self.data("\n")
        elif tag == "a" and table.cell:
            self.draft.attach(*table.cell, AttachmentKind.LINK, attributes.get("href", ""))
        elif tag in ("td", "th"):
            self._open_cell(table, attributes)
        elif tag == "tr":
            self._open_row(table)
            if "hidden" in attributes or (style and _NOT_DISPLAYED.search(style)):
                self.draft.hidden_rows.append(range(table.row, table.row + 1))
        elif tag == "tfoot":
            table.foot = range(self._next_row, self._next_row)
        elif tag == "table":
            self._break_line(table)
            self._next_row += self._next_row == self._table_end  # a blank row keeps two tables apart
            self._tables.append(_HtmlTable())
            self.has_table = True
        elif tag in _BREAKS:
            self._break_line(table)

    def end(self, tag: str) -> None:
        table = self._tables[-1]
        del self._styles[max(1, len(self._styles) - 1) :]
        if self._unseen_depth:
            self._unseen_depth -= 1
            if tag == "comment" and table.cell and self._comment:
                self.draft.attach(*table.cell, AttachmentKind.COMMENT, "".join(self._comment))
            self._comment = None if tag == "comment" else self._comment
        elif tag in ("td", "th"):
            self._write_text(table)
        elif tag == "tr":
            table.row = -1
            self.draft.check_size()
        elif tag in ("thead", "tbody", "tfoot"):
            self._end_spans(table)
            if tag == "tfoot":
                table.foot = range(table.foot.start, self._next_row)
        elif tag == "table" and self._tables[1:]:
            self._write_text(table)
            self._end_spans(self._tables.pop())
            self._table_end = self._next_row
            if table.foot and table.foot.stop < self._next_row:
                self._early_feet.append((table.foot, self._next_row))
        elif tag in _BREAKS:
            self._break_line(table)

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._tables[-1].runs.append((text, self._styles[-1]))
        elif self._comment is not None:
            self._comment.append(text)

    def close(self) -> None:
        for table in self._tables:
            self._write_text(table)
        if self._early_feet:
            self._move_feet()

    def _move_feet(self) -> None:
        """Put each table's foot below its body. HTML 4 has it come first."""
        draft, rows = self.draft, np.arange(self._next_row)
        for foot, end in self._early_feet:
            rows[foot.start : foot.stop] += end - foot.stop
            rows[foot.stop : end] -= len(foot)
        moved = rows.tolist()
        draft.cells[::4] = [moved[cast(int, row)] for row in draft.cells[::4]]
        draft.merges = [box._replace(top=moved[box.top], bottom=moved[box.bottom - 1] + 1) for box in draft.merges]
        draft.attachments = [each._replace(row=moved[each.row]) for each in draft.attachments]
        draft.hidden_rows = [range(moved[each.start], moved[each.start] + 1) for each in draft.hidden_rows]

    def _style_within(self, tag: str, css: str, attributes: Mapping[str, str]) -> int:
        has_struck_class = self.struck_classes and self.struck_classes.intersection(attributes.get("class", "").split())
        return (
            self._styles[-1]
            | _IS_BOLD * (tag in _BOLD or bool(css and _BOLD_WEIGHT.search(css)))
            | _IS_STRUCK * (tag in _STRUCK or bool(has_struck_class or (css and _LINE_THROUGH.search(css))))
            | _IS_RAISED * (tag == "sup" or bool(css and _RAISED.search(css)))
        )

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
            table.saved = attributes.get("x:num", attributes.get("sdval"))
            width = min(_span(attributes.get("colspan", "")) or 1, _MAX_COLUMN_SPAN)
            height = min(_span(attributes.get("rowspan", "")) or _MAX_ROW_SPAN, _MAX_ROW_SPAN)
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
            table.runs.append((_LINE_BREAK, self._styles[-1]))
        else:
            self._write_text(table)

    def _write_text(self, table: _HtmlTable) -> None:
        """Put the gathered text in the open cell, or else in a row of its own."""
        if runs := table.runs:
            style_ids = {style_id for text, style_id in runs if not text.isspace()} or {0}
            if len(style_ids) == 1 and (style_id := style_ids.pop()) < _IS_RAISED:  # as most are, so it must be quick
                rich = RichText("".join([text for text, _ in runs]), style_id)
            else:
                rich = flatten_runs(self.draft.styles, 0, [(text, _STYLES[style_id]) for text, style_id in runs])
            table.runs = []
            if text := _tidy(rich.text):
                row, column = table.cell or (self._next_row, 0)
                self._next_row += table.cell is None
                value = text if table.saved is None else html_value(text, table.saved, self.draft.from_1904)
                self.draft.add(row, column, value, rich.style_id, rich.struck and _tidy(rich.struck))
        table.cell, table.saved = None, None
