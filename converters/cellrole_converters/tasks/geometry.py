"""Where the original sheet's rows and columns lie in the picture."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices

# Label Studio misplaces a drag that ends outside the picture, so there is room to overshoot.
MARGIN = 160
_LEAST_SIZE = 4
# Label Studio fills a dozen canvases of the picture's stated size. A picture of more pixels than this states half its
# width and height, and the labelling config enlarges it again, at the price of dropping drags up to 6 px thin.
FULL_SIZE_AREA = 5_000_000


class Band(IntEnum):
    """What a stripe of the picture stands for."""

    SHOWN = 0  # one row or column
    BLANK = 1  # a run of blank ones
    ALIKE = 2  # a run of rows like those on both sides, which a rectangle labels as a whole
    UNSEEN = 3  # what found no room, and takes no label


class Bands(NamedTuple):
    """Band i stands for the rows, or columns, from edges[i] up to edges[i + 1]. The first edge is 0."""

    edges: Coordinates
    kinds: NDArray[np.uint8]

    def containing(self, indices: NDArray[Any]) -> Indices:
        """Give the band that holds each of these rows, or columns."""
        return self.edges.searchsorted(indices, "right") - 1

    def spans(self, kind: Band) -> list[tuple[int, int]]:
        """Give the start and the stop of each band of one kind."""
        chosen = self.kinds == kind
        return list(zip(self.edges[:-1][chosen].tolist(), self.edges[1:][chosen].tolist(), strict=True))


class Rectangle(NamedTuple):
    """An area of the picture, in pixels."""

    top: float
    left: float
    bottom: float
    right: float


class Axis(NamedTuple):
    """The picture's rows, or its columns, with the pixel at which each band begins."""

    bands: Bands
    pixels: Coordinates  # of each edge; the row numbers or column letters lie before the first

    @property
    def length(self) -> int:
        """The picture's height or width in pixels, with its margin."""
        return int(self.pixels[-1]) // 2 * 2 + MARGIN  # even, so that it can be halved

    def extent(self, start: int, stop: int) -> tuple[float, float]:
        """Give the first and last pixel of some rows or columns. Those inside a fold get their share of it."""
        low, high = np.interp((start, stop), self.bands.edges, self.pixels).tolist()
        return low, max(high, low + _LEAST_SIZE)


class Geometry(NamedTuple):
    """The map between a task's picture and its original sheet. It never changes once the task is imported."""

    rows: Axis
    columns: Axis
    # (n, 6): a cell's row and column, then the Box that its text runs over
    overflows: Coordinates

    @property
    def is_halved(self) -> bool:
        """Whether the picture is so large that it states half its size."""
        return self.rows.length * self.columns.length > FULL_SIZE_AREA

    @property
    def stated_size(self) -> tuple[int, int]:
        """The width and height that Label Studio sees."""
        return self.columns.length >> self.is_halved, self.rows.length >> self.is_halved

    def rectangle(self, box: Box) -> Rectangle:
        """Give the area of the picture that shows a box of the original sheet."""
        top, bottom = self.rows.extent(box.top, box.bottom)
        left, right = self.columns.extent(box.left, box.right)
        return Rectangle(top, left, bottom, right)

    def boxes(self, kind: Band) -> list[Box]:
        """Give the bands of one kind as boxes, each right across the picture."""
        bottom, right = int(self.rows.bands.edges[-1]), int(self.columns.bands.edges[-1])
        return [
            *(Box(start, 0, stop, right) for start, stop in self.rows.bands.spans(kind)),
            *(Box(0, start, bottom, stop) for start, stop in self.columns.bands.spans(kind)),
        ]


def without(box: Box, holes: list[Box]) -> list[Box]:
    """Give the boxes that are left of `box` outside `holes`."""
    parts = [box]
    for hole in holes:
        parts = [rest for part in parts for rest in _around(part, hole)]
    return parts


def _around(box: Box, hole: Box) -> list[Box]:
    top, bottom = max(box.top, hole.top), min(box.bottom, hole.bottom)
    if top >= bottom or hole.left >= box.right or hole.right <= box.left:
        return [box]
    parts = (
        box._replace(bottom=top),
        Box(top, box.left, bottom, hole.left),
        Box(top, hole.right, bottom, box.right),
        box._replace(top=bottom),
    )
    return [part for part in parts if part.top < part.bottom and part.left < part.right]
