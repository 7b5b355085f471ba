"""How sheets and tables show themselves in a notebook.

Notebooks may drop style sheets and scripts, so our styles are inline. Whatever sets a background also sets the text's
colour, and the rest inherits the notebook's, which makes it legible in light and dark themes alike.
"""

from collections.abc import Iterable
from html import escape

import numpy as np
import pandas as pd

from cellrole_converters.findings import LEAST_TRUSTED, warnings_of
from cellrole_converters.ranges import Box, cell_name, column_letters
from cellrole_converters.sheet import Kind, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.table import ExtractedTable
from cellrole_converters.writers.review.choosing import Mentions, ShownAxis, choose
from cellrole_converters.writers.tints import role_tints

_MOST_TABLES_IN_VIEW = 3  # of a sheet; the least certain decide which rows and columns are shown
_MOST_LINES = 6  # of a list of tables, notes or warnings
_MOST_RECORDS, _MOST_COLUMNS = 12, 20
_LONGEST_CELL, _LONGEST_LINE = 40, 300  # in characters
_MOST_INDENTS = 8

_CELL = "padding:2px 6px;white-space:nowrap;"
_FAINT = "opacity:.7;font-weight:normal;"
_OUTLINE = "3px solid #D6336C"  # stands out from white, from black and from each tint
_GRID_LINES = "border:1px solid rgba(128,128,128,.25);"
_GAP = "…"


def sheet_html(place: str, sheet: Sheet, structure: Structure, tables: list[ExtractedTable]) -> str:
    """Draw an excerpt of the sheet, with its cells coloured by role and its tables outlined."""
    tints = role_tints(structure.role_set)
    legend = " ".join(
        _element("span", _text(structure.role_set.names[role]), _CELL + _tinted(tints[role]))
        for role in np.unique(structure.roles).tolist()
    )
    listed = [f"Table {index}: {table.box.a1}, {_certainty(table)}" for index, table in enumerate(tables)]
    return _block(
        _element("div", _text(place, _LONGEST_LINE), "font-weight:bold"),
        _element("div", legend, "margin:6px 0"),
        _grid(_sheet_rows(sheet, structure, tints)),
        _lines(listed or ["No table was found."]),
        _lines([f"Warning: {warning}" for warning in warnings_of(structure.findings)]),
    )


def table_html(place: str, table: ExtractedTable, frame: pd.DataFrame) -> str:
    """Draw the first and last records and columns, with what is known about the table."""
    size = f"{len(frame)} × {len(frame.columns)}"
    return _block(
        _element("div", _text(table.title, _LONGEST_LINE), "font-weight:bold"),
        _lines([f"{place}: {size}, {_certainty(table)}"]),
        frame.to_html(max_rows=_MOST_RECORDS, max_cols=_MOST_COLUMNS, float_format=str, na_rep="", notebook=True),
        _lines([f"Warning: {warning}" for warning in table.warnings]),
        _lines([f"Note: {note}" for note in table.notes]),
    )


def _certainty(table: ExtractedTable) -> str:
    return f"confidence {table.confidence:.2f}{', in doubt' * (table.confidence < LEAST_TRUSTED)}"


def _sheet_rows(sheet: Sheet, structure: Structure, tints: list[str]) -> Iterable[list[str]]:
    in_view = sorted(structure.tables, key=lambda table: table.confidence)[:_MOST_TABLES_IN_VIEW]
    rows, columns = choose(sheet, structure, [(table, Mentions([], [])) for table in in_view])
    cells = np.flatnonzero(np.isin(sheet.rows, rows.positions) & np.isin(sheet.columns, columns.positions))
    cell_at = dict(zip(zip(sheet.rows[cells].tolist(), sheet.columns[cells].tolist(), strict=True), cells, strict=True))
    borders = _borders(structure.boxes, rows.positions, columns.positions)

    def draw(row: int | None, column: int | None) -> str:
        if row is None or column is None:
            return _margin(_GAP, "td")
        style = _CELL + _GRID_LINES + borders.get((row, column), "")
        if (cell := cell_at.get((row, column))) is None:
            return _element("td", "", style)
        role, looks = structure.roles[cell], sheet.styles[sheet.style_ids[cell]]
        style += _tinted(tints[role]) + "font-weight:bold;" * looks.bold
        style += f"text-align:{'right' if sheet.kinds[cell] == Kind.NUMBER else 'left'}"
        indent = "&emsp;" * min(looks.indent, _MOST_INDENTS)
        tip = f"{cell_name(row, column)}: {structure.role_set.names[role]}, {structure.confidence[cell]:.2f}"
        return _element("td", indent + _text(sheet.texts[cell]), style, tip)

    shown_columns = _with_gaps(columns)
    yield [_margin(""), *(_margin(_GAP if index is None else column_letters(index)) for index in shown_columns)]
    for row in _with_gaps(rows):
        yield [_margin(_GAP if row is None else str(row + 1)), *(draw(row, column) for column in shown_columns)]


def _with_gaps(shown: ShownAxis) -> list[int | None]:
    """List the rows or columns, with None wherever some are left out."""
    listed: list[int | None] = []
    for position, n_before in zip(shown.positions, shown.n_left_out, strict=False):
        listed += [None, position] if n_before else [position]
    return [*listed, None] if shown.n_left_out[-1] else listed


def _borders(boxes: list[Box], rows: list[int], columns: list[int]) -> dict[tuple[int, int], str]:
    """Give the style of each shown cell that lies on the edge of what is shown of a box."""
    borders = {}
    for box in boxes:
        box_rows = [row for row in rows if box.top <= row < box.bottom]
        box_columns = [column for column in columns if box.left <= column < box.right]
        for row in box_rows:
            for column in box_columns:
                sides = {"top": row == box_rows[0], "bottom": row == box_rows[-1]}
                sides |= {"left": column == box_columns[0], "right": column == box_columns[-1]}
                borders[row, column] = "".join(f"border-{side}:{_OUTLINE};" for side in sides if sides[side])
    return borders


def _tinted(tint: str) -> str:
    return f"background:#{tint};color:#000;"


def _margin(text: str, tag: str = "th") -> str:
    return _element(tag, text, _CELL + _FAINT + "text-align:center")


def _grid(rows: Iterable[list[str]]) -> str:
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    style = "border-collapse:collapse;table-layout:auto;margin:4px 0;color:inherit;font-size:inherit"
    return _element("div", _element("table", body, style), "overflow-x:auto")


def _lines(texts: list[str]) -> str:
    more = [f"and {len(texts) - _MOST_LINES} more"] * (len(texts) > _MOST_LINES)
    return "".join(f"<div>{_text(text, _LONGEST_LINE)}</div>" for text in texts[:_MOST_LINES] + more)


def _block(*parts: str) -> str:
    # These classes keep MathJax, in its versions 2 and 3, from setting the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="font-size:13px">{"".join(parts)}</div>'


def _element(tag: str, html: str, style: str, tip: str = "") -> str:
    title = f' title="{escape(tip)}"' if tip else ""
    return f'<{tag} style="{style}"{title}>{html}</{tag}>'


def _text(text: str, longest: int = _LONGEST_CELL) -> str:
    return escape(text if len(text) <= longest else text[:longest] + _GAP)
