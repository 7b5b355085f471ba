"""The cells that an annotator means by a rectangle."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.tasks.geometry import Axis, Band, Geometry, Rectangle

_SLIP = 2  # pixels by which a drag may stray into a cell without meaning it
_FOLD_SLIP = 8  # a fold stands for many cells, so it takes more
_TAKING_SHARE = 0.5  # of a merged area, or of a text that runs on


def touched_box(geometry: Geometry, rectangle: Rectangle) -> Box | None:
    """Give the cells that a rectangle overlaps, or None if it lies off the sheet.

    A rectangle that keeps to the row numbers or the column letters takes whole rows or columns.
    """
    rows = _touched(geometry.rows, rectangle.top, rectangle.bottom)
    columns = _touched(geometry.columns, rectangle.left, rectangle.right)
    return Box(rows[0], columns[0], rows[1], columns[1]) if rows and columns else None


def takes_whole_rows(geometry: Geometry, rectangle: Rectangle) -> bool:
    """Tell whether a rectangle keeps to the row numbers."""
    return bool(rectangle.right <= geometry.columns.pixels[0] + _SLIP)


def _touched(axis: Axis, low: float, high: float) -> tuple[int, int] | None:
    edges, kinds = axis.bands
    overlaps = np.minimum(axis.pixels[1:], high) - np.maximum(axis.pixels[:-1], low)
    bands = np.flatnonzero(overlaps > np.where(kinds == Band.ALIKE, _FOLD_SLIP, _SLIP))
    if len(bands):
        return int(edges[bands[0]]), int(edges[bands[-1] + 1])
    middle = (max(low, 0) + high) / 2
    if high <= 0 or middle >= axis.pixels[-1]:
        return None
    if middle < axis.pixels[0]:
        return 0, int(edges[-1])
    band = axis.pixels.searchsorted(middle, "right") - 1
    return int(edges[band]), int(edges[band + 1])


def cells_reaching_into(box: Box, sheet: Sheet, overflows: Coordinates) -> list[Box]:
    """List the cells outside `box` that it takes by their merged area, or by text that runs over blanks.

    A drag that only crosses such a cell, as one down a column crosses a title, leaves it alone.
    """
    merges, reaches = sheet.merges, overflows[:, 2:]
    merge_shares, text_shares = _shares(merges, box), _shares(reaches, box)
    by_merge = (merge_shares >= _TAKING_SHARE) | _holds_a_corner(merges, box)
    if len(sheet.cells_in(box)):
        by_text = (text_shares >= _TAKING_SHARE) & _holds_a_corner(reaches, box)
    else:  # the drag can mean nothing but the text that shows there
        by_text = text_shares > 0
    taken = np.concatenate((merges[by_merge, :2], overflows[by_text, :2])).tolist()
    outside = [
        (row, column) for row, column in taken if not (box.top <= row < box.bottom and box.left <= column < box.right)
    ]
    return [Box(row, column, row + 1, column + 1) for row, column in outside]


def _shares(areas: Coordinates, box: Box) -> NDArray[np.float64]:
    """Give the share of each area that lies in `box`. `areas` is an array of (areas, 4)."""
    inside = np.minimum(areas[:, 2:], box[2:]) - np.maximum(areas[:, :2], box[:2])
    shares: NDArray[np.float64] = (inside.clip(0) / np.maximum(areas[:, 2:] - areas[:, :2], 1)).prod(axis=1)
    return shares


def _holds_a_corner(areas: Coordinates, box: Box) -> NDArray[np.bool_]:
    corners = [(row, column) for row in (box.top, box.bottom - 1) for column in (box.left, box.right - 1)]
    held: NDArray[np.bool_] = np.any(
        [((areas[:, :2] <= at) & (areas[:, 2:] > at)).all(axis=1) for at in corners], axis=0
    )
    return held
