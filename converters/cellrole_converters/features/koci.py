"""The five groups of cell features of Koci et al. 2016, which the paper uses."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.content import Content, Form
from cellrole_converters.features.grid import SIDES, Grid
from cellrole_converters.features.references import referred_to
from cellrole_converters.sheet import Border, Flag, Sheet, Style

_NONE, _TEXT, _NUMBER, _DATE, _BOOLEAN, _FORMULA = range(6)
_TYPE_OF_FORM = np.array([_TEXT, _TEXT, _NUMBER, _NUMBER, _DATE, _BOOLEAN, _TEXT], np.uint8)
_HORIZONTAL = {name: code for code, name in enumerate(("", "left", "center", "right", "justify", "fill", "across"))}
_VERTICAL = {name: code for code, name in enumerate(("", "top", "center", "justify"))}
_LARGEST = np.iinfo(np.int16).max

_TRAITS = (
    *("length", "tokens", "leading_spaces", "starts_with_digit", "starts_with_symbol", "title_case", "upper_case"),
    *("alphabetic", "has_symbol", "has_punctuation", "has_colon"),
)
_STYLES: dict[str, Callable[[Style], float]] = {
    "horizontal": lambda style: _HORIZONTAL.get(style.horizontal, 0),
    "vertical": lambda style: _VERTICAL.get(style.vertical, 0),
    "indent": lambda style: style.indent,
    "filled": lambda style: bool(style.fill),
    "rotation": lambda style: style.rotation,
    "wrap": lambda style: style.wrap,
    "shrink": lambda style: style.shrink,
    "border_top": lambda style: style.border_top,
    "border_right": lambda style: style.border_right,
    "border_bottom": lambda style: style.border_bottom,
    "border_left": lambda style: style.border_left,
    "borders": lambda style: sum(
        map(bool, (style.border_top, style.border_right, style.border_bottom, style.border_left))
    ),
    "default_colour": lambda style: style.colour in ("", "000000"),
    "font_size": lambda style: style.size,
    "bold": lambda style: style.bold,
    "italic": lambda style: style.italic,
    "strike": lambda style: style.strike,
    "underline": lambda style: style.underline,
    "superscript": lambda style: style.script > 0,
    "subscript": lambda style: style.script < 0,
}

KOCI_NAMES = (
    *("type", "hyperlink", "in_year_range", "word_like_total", "word_like_table", *_TRAITS),
    *("merged_cells", "formatting_runs", *_STYLES),
    *("result_type", "aggregates", "referring_result_type", "referred_to_by_aggregate"),
    *("row", "column", "neighbours"),
    *(f"{side}_{aspect}" for side in SIDES for aspect in ("type", "same_type", "same_style")),
)
# The features that are codes rather than amounts, each with its number of codes.
KOCI_CATEGORIES = {
    **{name: _FORMULA + 1 for name in KOCI_NAMES if name.endswith("type") and "same" not in name},
    **{name: len(Border) for name in KOCI_NAMES if name.startswith("border_")},
    "horizontal": len(_HORIZONTAL),
    "vertical": len(_VERTICAL),
}


def koci_features(sheet: Sheet) -> NDArray[np.int16]:
    """Give the features as (cells, KOCI_NAMES). Numbers and dates stored as text count as numbers and dates."""
    features = np.empty((len(KOCI_NAMES), len(sheet)), np.int16)
    for feature, values in zip(features, _columns(sheet), strict=True):
        feature[:] = values if values.itemsize == 1 else np.clip(values, -_LARGEST, _LARGEST)
    return features.T


def _columns(sheet: Sheet) -> Iterator[NDArray[Any]]:
    """Give each feature's values for all cells, in the order of KOCI_NAMES."""
    content, grid = Content.of(sheet), Grid.of(sheet)
    formulas, aggregates = (sheet.flags & Flag.FORMULA) > 0, (sheet.flags & Flag.AGGREGATE) > 0
    value_types = _TYPE_OF_FORM[content.forms]
    types = np.where(formulas, _FORMULA, value_types)

    yield from (types, (sheet.flags & Flag.HYPERLINK) > 0, content.forms == Form.YEAR)
    yield from ((content["topics"] & topic) > 0 for topic in (words.TOTAL, words.TABLE))
    yield from (content[trait] for trait in _TRAITS)

    yield from (grid.heights * grid.widths, (sheet.flags & Flag.RICH_TEXT) > 0)
    yield from (np.array([*map(read, sheet.styles)])[sheet.style_ids] for read in _STYLES.values())

    result_types = np.where(formulas, value_types, _NONE)
    referring_types = np.zeros_like(types)
    for result_type in (_BOOLEAN, _DATE, _TEXT, _NUMBER):  # of several formulas, a numeric one counts
        referring_types[referred_to(sheet, grid, result_types == result_type)] = result_type
    yield from (result_types, aggregates, referring_types, referred_to(sheet, grid, aggregates))

    adjacent = grid.distances == 1
    yield from (sheet.rows, sheet.columns, adjacent.sum(axis=0))
    for present, neighbours in zip(adjacent, grid.nearest, strict=True):
        neighbour_types = np.where(present, types[neighbours], _NONE)
        yield from (neighbour_types, neighbour_types == types)
        yield present & (sheet.style_ids[neighbours] == sheet.style_ids)
