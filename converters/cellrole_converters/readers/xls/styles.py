"""xlrd's formatting records as Styles."""

from typing import Any

import xlrd

from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.sheet import Style

_PATTERNS = dict(enumerate(excel_styles.PATTERNS))
_HORIZONTAL = dict(enumerate(excel_styles.HORIZONTAL.values()))
_VERTICAL = dict(enumerate(excel_styles.VERTICAL.values()))
_BORDERS = dict(enumerate(excel_styles.BORDERS.values()))


def read_styles(book: Any) -> list[Style]:
    return [_style(book, entry) for entry in book.xf_list] or [Style()]


def _style(book: Any, entry: Any) -> Style:
    def colour(index: int) -> str:
        return bytes(book.colour_map.get(index) or ()).hex().upper()

    font = book.font_list[entry.font_index if entry.font_index < len(book.font_list) else 0]
    alignment, border, background = entry.alignment, entry.border, entry.background
    code = getattr(book.format_map.get(entry.format_key), "format_str", None)
    if not code or code == xlrd.formatting.std_format_strings.get(entry.format_key):
        code = BUILTIN_CODES.get(entry.format_key, "")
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
        number_format=excel_styles.number_format(code),
    )
