"""Excel 97-2003 workbooks and their forerunners, through xlrd."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xlrd

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.archive import ENCRYPTED
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.readers.values import BOOLEANS, error_value
from cellrole_converters.sheet import Flag, Style


def read(path: Path) -> Iterator[Draft]:
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
    except Exception as error:
        raise CellroleError(
            ENCRYPTED
            if "EncryptedPackage".encode("utf-16-le") in path.read_bytes() or "encrypted" in str(error)
            else "the file is damaged or truncated"
        ) from error
    styles = [_style(book, entry) for entry in book.xf_list] or [Style()]
    for sheet in book.sheets():
        draft = Draft(sheet.name, bool(sheet.visibility), styles, bool(book.datemode))
        _read_cells(sheet, draft)
        _read_layout(sheet, draft)
        yield draft


def _read_cells(sheet: Any, draft: Draft) -> None:
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_EMPTY:
                continue
            style_id = sheet.cell_xf_index(row, column)
            if kind == xlrd.XL_CELL_BLANK:
                draft.blanks.extend((row, column, style_id))
                continue
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = BOOLEANS[bool(value)]
            elif kind == xlrd.XL_CELL_ERROR:
                value = error_value(xlrd.error_text_from_code.get(value, "#N/A"))
            elif kind != xlrd.XL_CELL_TEXT:
                value = float(value)
            draft.add(row, column, value, style_id)
            if (row, column) in sheet.rich_text_runlist_map:
                draft.flag_last(Flag.RICH_TEXT)


def _read_layout(sheet: Any, draft: Draft) -> None:
    draft.merges = [Box(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells]
    draft.hyperlinks = [Box(link.frowx, link.fcolx, link.lrowx + 1, link.lcolx + 1) for link in sheet.hyperlink_list]
    draft.hidden_rows = [range(row, row + 1) for row, info in sheet.rowinfo_map.items() if info.hidden]
    for column, info in sheet.colinfo_map.items():
        draft.column_widths.append((range(column, column + 1), info.width / 256))
        if info.hidden or not info.width:
            draft.hidden_columns.append(range(column, column + 1))


def _style(book: Any, entry: Any) -> Style:
    def colour(index: int) -> str:
        return bytes(book.colour_map.get(index) or ()).hex().upper()

    font = book.font_list[entry.font_index if entry.font_index < len(book.font_list) else 0]
    alignment, border, background = entry.alignment, entry.border, entry.background
    code = getattr(book.format_map.get(entry.format_key), "format_str", None)
    return Style(
        font=font.name,
        size=excel_styles.font_size(font.height / 20),
        colour=excel_styles.font_colour(colour(font.colour_index)),
        bold=font.weight >= 600 or bool(font.bold),
        italic=bool(font.italic),
        underline=bool(font.underline_type),
        strike=bool(font.struck_out),
        script={1: 1, 2: -1}.get(font.escapement, 0),
        fill=excel_styles.fill(
            _PATTERNS.get(background.fill_pattern, "none"),
            colour(background.pattern_colour_index),
            colour(background.background_colour_index),
        ),
        horizontal=_HORIZONTAL.get(alignment.hor_align, ""),
        vertical=_VERTICAL.get(alignment.vert_align, ""),
        indent=alignment.indent_level,
        rotation=excel_styles.rotation(alignment.rotation),
        wrap=bool(alignment.text_wrapped),
        shrink=bool(alignment.shrink_to_fit),
        border_top=_BORDERS.get(border.top_line_style, 0),
        border_right=_BORDERS.get(border.right_line_style, 0),
        border_bottom=_BORDERS.get(border.bottom_line_style, 0),
        border_left=_BORDERS.get(border.left_line_style, 0),
        number_format=excel_styles.number_format(code or BUILTIN_CODES.get(entry.format_key, "")),
    )


_PATTERNS = dict(enumerate(excel_styles.PATTERNS))
_HORIZONTAL = dict(enumerate(excel_styles.HORIZONTAL.values()))
_VERTICAL = dict(enumerate(excel_styles.VERTICAL.values()))
_BORDERS = dict(enumerate(excel_styles.BORDERS.values()))
