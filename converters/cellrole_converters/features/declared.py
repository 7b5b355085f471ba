"""Features for what the workbook declares about a cell: its Excel Table, its filter, its frozen rows and so on."""

from collections import defaultdict

import numpy as np

from cellrole_converters.features.scales import Features, amount
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.sheet import Coordinates, DeclarationKind, Indices, Sheet

_MOST_BOXES = 200  # of one kind, since each is compared with every cell
_WITH_SIDES = (DeclarationKind.TABLE, DeclarationKind.PIVOT, DeclarationKind.FILTER, DeclarationKind.NAME)
_WITHOUT_SIDES = (DeclarationKind.HEADER, DeclarationKind.TOTALS, DeclarationKind.PRINT_AREA)
_OF_WHOLE_ROWS = (DeclarationKind.PRINT_TITLES, DeclarationKind.PAGE, DeclarationKind.FROZEN, DeclarationKind.OUTLINE)
_SIDES = ("top", "left", "bottom", "right")
_NAMES = (
    *(f"{kind}{side}" for kind in _WITH_SIDES for side in ("", *(f"_{side}" for side in _SIDES))),
    *_WITHOUT_SIDES,
    *(f"{kind}{aspect}" for kind in _OF_WHOLE_ROWS for aspect in ("", "_begins", "_ends")),
    *("frozen_column", "outside_tables", "outside_print_area", "near_page_break"),
)
_PAGE_REACH = 6  # rows, in which a page's titles and footers stand


def declared_features(sheet: Sheet, chosen: Indices) -> Features:
    """Tell which declared ranges each chosen cell lies in, and on which of their sides."""
    features: Features = dict.fromkeys(_NAMES, np.zeros(len(chosen), bool))
    rows, columns = sheet.rows[chosen], sheet.columns[chosen]
    by_kind: dict[DeclarationKind, list[Box]] = defaultdict(list)
    for kind, box, _ in sheet.declarations:
        if kind == DeclarationKind.FROZEN and box.right < MAX_COLUMNS:
            features["frozen_column"] = columns < box.right
        elif box.right == MAX_COLUMNS if kind in _OF_WHOLE_ROWS else box.bottom - box.top + box.right - box.left > 2:
            by_kind[kind].append(box)
    for kind, boxes in by_kind.items():
        if kind in _OF_WHOLE_ROWS:
            features |= _of_whole_rows(kind, np.array(boxes, np.int32), rows)
            continue
        top, left, bottom, right = np.array(boxes[:_MOST_BOXES], np.int32).T[:, :, None]
        is_inside = (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)
        features[kind] = is_inside.any(axis=0)
        if kind in _WITH_SIDES:
            sides = (rows == top, columns == left, rows == bottom - 1, columns == right - 1)
            features |= {f"{kind}_{name}": (is_inside & on).any(axis=0) for name, on in zip(_SIDES, sides, strict=True)}
    for name, kind in (("tables", DeclarationKind.TABLE), ("print_area", DeclarationKind.PRINT_AREA)):
        features[f"outside_{name}"] = ~features[kind] & (kind in by_kind)
    return {f"declared_{name}": values for name, values in features.items()}


def _of_whole_rows(kind: DeclarationKind, boxes: Coordinates, rows: Coordinates) -> Features:
    tops, bottoms = np.sort(boxes[:, 0]), np.sort(boxes[:, 2])
    steps = rows + np.array([[-1], [0], [1]])
    above, level, below = tops.searchsorted(steps, "right") - bottoms.searchsorted(steps, "right")
    if kind == DeclarationKind.OUTLINE:  # the row that sums a group up lies outside it, at either end
        begins, ends = below > level, above > level
        return {kind: amount(level), f"{kind}_begins": begins, f"{kind}_ends": ends}
    features: Features = {kind: level > 0, f"{kind}_begins": level > above, f"{kind}_ends": level > below}
    if kind == DeclarationKind.PAGE:
        features["near_page_break"] = tops.searchsorted(rows + _PAGE_REACH) > tops.searchsorted(rows - _PAGE_REACH)
    return features
