"""Cutting merges, styled blanks and hidden rows and columns down to the part of a sheet that is in use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.sheet import Coordinates, Indices, Style

_MERGE_REACH = 32  # a merge that ends further past the last cell than this is cut off there
_TALL_LINKS = 1000
_MAX_WIDTH = 255  # characters, as in Excel
_AREA_REACH = 2  # a styled area is drawn on the rows and columns this near to one with cells
_AREA_CELLS = 200_000  # styled areas add at most this many blanks, or two for each non-empty cell


def _positions(rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[np.int64]:
    """Give one number for each row and column, which ascends in row-major order."""
    return rows.astype(np.int64) * MAX_COLUMNS + columns


def last_at_each_position(rows: Coordinates, columns: Coordinates) -> Indices:
    """Give the indices that put cells in row-major order, keeping the last of those in one position."""
    positions = _positions(rows, columns)
    order = positions.argsort(kind="stable")
    return order.compress(np.diff(positions[order], append=-1) != 0)


def settle_merges(merges: list[Box], rows: Coordinates, columns: Coordinates) -> tuple[Coordinates, NDArray[np.bool_]]:
    """Keep the merges that overlap no earlier one, and mark the cells that lie under them.

    The cells must be in row-major order. The merges come in that order too, as an array of (merges, 4).
    """
    covered = np.zeros(len(rows), bool)
    positions = _positions(rows, columns)
    taken_until = np.zeros(MAX_COLUMNS if merges else 0, np.int32)  # for each column, the first row below its merges
    settled = []
    for top, left, bottom, right in sorted(set(merges)):
        bottom, right = min(bottom, MAX_ROWS), min(right, MAX_COLUMNS)
        if not (0 <= top < bottom and 0 <= left < right) or (bottom - top) * (right - left) == 1:
            continue
        if taken_until[left:right].max() > top:
            continue
        taken_until[left:right] = bottom
        settled.append((top, left, bottom, right))
    boxes = np.array(settled, np.int32).reshape(-1, 4)
    starts = positions.searchsorted(_positions(boxes[:, 0], boxes[:, 1]), "right")
    stops = positions.searchsorted(_positions(boxes[:, 2] - 1, boxes[:, 3]))
    for merge in np.flatnonzero(starts < stops).tolist():
        between = slice(starts[merge], stops[merge])
        covered[between] |= (columns[between] >= settled[merge][1]) & (columns[between] < settled[merge][3])
    return boxes, covered


def clip_to_use(merges: Coordinates, rows: Coordinates, columns: Coordinates) -> tuple[Coordinates, int, int]:
    """Give the merges within the area in use, and the row and column at which that area ends.

    The area holds the cells, and the merges that show one, unless those run on towards the edge of the sheet.
    """
    ends = np.array([rows.max(initial=-1), columns.max(initial=-1)]) + 1
    if len(merges) and len(rows):
        merge_ends = merges[_is_among(_positions(merges[:, 0], merges[:, 1]), _positions(rows, columns)), 2:]
        ends = np.maximum(ends, np.where(merge_ends <= ends + _MERGE_REACH, merge_ends, 0).max(axis=0, initial=0))
    merges = np.minimum(merges, np.tile(ends, 2)).astype(np.int32)
    return merges[(merges[:, 2:] - merges[:, :2]).prod(axis=1) > 1], int(ends[0]), int(ends[1])


def _is_among(positions: NDArray[np.int64], ascending: NDArray[np.int64]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(positions), mode="clip") == positions
    return found


def shows_when_empty(style: Style) -> bool:
    """Tell whether an empty cell in this style can be seen: by its fill, a border, or a text centred across it."""
    borders = style.border_top or style.border_right or style.border_bottom or style.border_left
    return bool(style.fill or borders or style.horizontal == "across")


def visible_blanks(
    blanks: Coordinates,
    areas: list[tuple[Box, int]],
    styles: Sequence[Style],
    rows: Coordinates,
    columns: Coordinates,
    bottom: int,
    right: int,
) -> Coordinates:
    """List the empty cells before `bottom` and `right` that can be seen.

    `blanks` and the result are arrays of (cells, 3), with each cell's row, column and style id. `areas` are the styles
    of whole rows and columns, which lie beneath the blanks. `rows` and `columns` are those of the non-empty cells.
    """
    if not len(rows) or not (len(blanks) or areas):
        return blanks[:0]
    is_visible = np.array(list(map(shows_when_empty, styles)))
    if any(is_visible[style_id] for _, style_id in areas):
        budget = max(_AREA_CELLS, 2 * len(rows))
        blanks = np.concatenate([_spread(areas, _near(rows, bottom), _near(columns, right), budget), blanks])
    blanks = blanks[((blanks[:, :2] >= 0) & (blanks[:, :2] < (bottom, right))).all(axis=1)]
    blanks = blanks[last_at_each_position(blanks[:, 0], blanks[:, 1])]
    has_value = _is_among(_positions(blanks[:, 0], blanks[:, 1]), _positions(rows, columns))
    return blanks.compress(is_visible[blanks[:, 2]] & ~has_value, axis=0)


def _near(used: Coordinates, end: int) -> Indices:
    """List the rows, or columns, before `end` that are near to one of those in `used`."""
    is_used = np.bincount(used, minlength=end) > 0
    return np.flatnonzero(np.convolve(is_used, np.ones(2 * _AREA_REACH + 1, bool))[_AREA_REACH:-_AREA_REACH])


def _spread(areas: list[tuple[Box, int]], rows: Indices, columns: Indices, budget: int) -> Coordinates:
    """List the areas' cells in the given rows and columns, for as many rows as the budget of cells allows."""
    rows = rows[: budget // len(columns)]
    grid = np.full((len(rows), len(columns)), -1, np.int32)
    boxes = np.array([box for box, _ in areas])
    row_spans, column_spans = rows.searchsorted(boxes[:, ::2]).tolist(), columns.searchsorted(boxes[:, 1::2]).tolist()
    for (top, bottom), (left, right), (_, style_id) in zip(row_spans, column_spans, areas, strict=True):
        grid[top:bottom, left:right] = style_id
    is_styled = grid >= 0
    in_rows, in_columns = np.nonzero(is_styled)
    return np.stack([rows[in_rows], columns[in_columns], grid[is_styled]], axis=1).astype(np.int32)


def limit_tall_links(links: list[tuple[Box, str]]) -> list[tuple[Box, str]]:
    """Keep only the first of the hyperlinks that span many rows. Each costs a pass over its rows."""
    tall = [(box, target) for box, target in links if box.bottom - box.top > _MERGE_REACH]
    return tall[:_TALL_LINKS] + [(box, target) for box, target in links if box.bottom - box.top <= _MERGE_REACH]


def indices_before(spans: list[range], end: int) -> Coordinates:
    """List the rows, or columns, before `end` that lie in any of the spans."""
    is_listed = np.zeros(end if spans else 0, bool)
    for span in spans:
        is_listed[max(span.start, 0) : max(span.stop, 0)] = True
    return np.flatnonzero(is_listed).astype(np.int32)


def widths_before(widths: list[tuple[range, float]], end: int) -> dict[int, float]:
    """Give the width of each column before `end` that has one. Where spans overlap, the later wins."""
    by_column = np.zeros(end)
    for span, width in widths:
        by_column[max(span.start, 0) : max(span.stop, 0)] = min(width, _MAX_WIDTH)
    return {column: width for column, width in enumerate(by_column.tolist()) if width > 0}
