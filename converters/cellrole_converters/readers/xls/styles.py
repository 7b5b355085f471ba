"""Turning xlrd's formatting records into Styles."""

from itertools import pairwise
from typing import Any

import xlrd

from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.sheet import Style

_TWIPS_A_POINT = 20
_PATTERNS = dict(enumerate(excel_styles.PATTERNS))
_HORIZONTAL = dict(enumerate(excel_styles.HORIZONTAL.values()))
_VERTICAL = dict(enumerate(excel_styles.VERTICAL.values()))
_BORDERS = dict(enumerate(excel_styles.BORDERS.values()))


def read_styles(book: Any) -> list[Style]:
    """Give the workbook's styles, in the order in which its cells number them."""
    return [_style(book, entry) for entry in book.xf_list] or [Style()]


def styled_runs(book: Any, own: Style, text: str, fonts: list[tuple[int, int]]) -> list[tuple[str, Style]]:
    """Cut a text into runs with their styles, given the offset and font of each run.

    Any text before the first run is in the cell's own style.
    """
    starts = [0, *(start for start, _ in fonts), len(text)]
    styles = [own, *(own._replace(**_font(book, index)) for _, index in fonts)]
    return [(text[start:stop], style) for (start, stop), style in zip(pairwise(starts), styles, strict=True)]


def _colour(book: Any, index: int) -> str:
    return bytes(book.colour_map.get(index) or ()).hex().upper()


def _font(book: Any, index: int) -> dict[str, Any]:
    if not book.font_list:  # the simplest exporters write nothing but cells
        return {}
    font = book.font_list[index if index < len(book.font_list) else 0]
    return {
        "font": font.name,
        "size": excel_styles.font_size(font.height / _TWIPS_A_POINT),
        "colour": excel_styles.font_colour(_colour(book, font.colour_index)),
        "bold": font.weight >= excel_styles.BOLD_WEIGHT or bool(font.bold),
        "italic": bool(font.italic),
        "underline": bool(font.underline_type),
        "strike": bool(font.struck_out),
        "script": excel_styles.SCRIPTS.get(font.escapement, 0),
    }


def _style(book: Any, entry: Any) -> Style:
    alignment, border, background = entry.alignment, entry.border, entry.background
    code = getattr(book.format_map.get(entry.format_key), "format_str", None)
    if not code or code == xlrd.formatting.std_format_strings.get(entry.format_key):
        code = BUILTIN_CODES.get(entry.format_key, "")
    return Style(
        **_font(book, entry.font_index),
        fill=excel_styles.fill(
            _PATTERNS.get(background.fill_pattern, "none"),
            _colour(book, background.pattern_colour_index),
            _colour(book, background.background_colour_index),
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
        number_format=excel_styles.number_format(code),
    )
