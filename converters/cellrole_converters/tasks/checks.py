"""What the rest of Cellrole takes for granted of a decoded payload. A breach is a ValueError."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS
from cellrole_converters.sheet import Border, Coordinates, Kind, Sheet, Style
from cellrole_converters.tasks.excerpt import Omissions
from cellrole_converters.tasks.geometry import Axis, Band

_FARTHEST = 2 * MAX_ROWS  # edges may lie past the last cell


def require(condition: object) -> None:
    """Raise ValueError unless the condition holds."""
    if not condition:
        raise ValueError


def check_sheet(sheet: Sheet) -> None:
    """Check that the arrays agree in length, that the cells are in order, and that every index is in range."""
    arrays = (sheet.columns, sheet.texts, sheet.kinds, sheet.numbers, sheet.flags, sheet.style_ids)
    require({*map(len, arrays)} == {len(sheet)})
    _check_cells(sheet.rows, sheet.columns, sheet.style_ids, len(sheet.styles))
    rows, columns, style_ids = sheet.blanks.T
    _check_cells(rows, columns, style_ids, len(sheet.styles))
    require(_ascends(sheet.rows.astype(np.int64) * MAX_COLUMNS + sheet.columns))
    require(_below(sheet.kinds, len(Kind)) and _below(sheet.references[:, 0], len(sheet)))
    require(_below(sheet.hidden_rows, MAX_ROWS) and _below(sheet.hidden_columns, MAX_COLUMNS))
    for boxes in (sheet.merges, sheet.references[:, 1:]):
        require(_below(boxes[:, 0::2], MAX_ROWS + 1) and _below(boxes[:, 1::2], MAX_COLUMNS + 1))
        require((boxes[:, :2] < boxes[:, 2:]).all())
    require(all(map(_is_sound, sheet.styles)))


def check_geometry(axis: Axis, omitted: Omissions, indices: Coordinates) -> None:
    """Check one axis of the picture. `indices` are the rows, or the columns, of the task's cells."""
    edges, kinds = axis.bands
    require(len(edges) == len(axis.pixels) == len(kinds) + 1 > 1 and edges[0] == 0 and _below(kinds, len(Band)))
    require(all(_below(array, _FARTHEST) and _ascends(array) for array in (edges, axis.pixels)))
    require(_below(omitted.spans, _FARTHEST) and (np.diff(omitted.spans.ravel()) >= 0).all())
    require(omitted.to_original(indices.max(keepdims=True))[0] < edges[-1])


def _check_cells(rows: Coordinates, columns: Coordinates, style_ids: Coordinates, styles: int) -> None:
    require(_below(rows, MAX_ROWS) and _below(columns, MAX_COLUMNS) and _below(style_ids, styles))


def _is_sound(style: Style) -> bool:
    borders = (style.border_top, style.border_right, style.border_bottom, style.border_left)
    amounts = (style.size, style.indent, style.rotation, style.script)
    return min(borders) >= 0 and max(borders) < len(Border) and all(abs(amount) < 2**31 for amount in amounts)


def _below(values: NDArray[Any], limit: int) -> bool:
    return not values.size or bool(values.min() >= 0 and values.max() < limit)


def _ascends(values: NDArray[Any]) -> bool:
    return bool((values[1:] > values[:-1]).all())
