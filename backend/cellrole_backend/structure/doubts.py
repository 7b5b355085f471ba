"""Warnings about the close calls that a model made in a table."""

from collections.abc import Iterator

import numpy as np

from cellrole_backend.structure.boxes import CellRegion
from cellrole_backend.structure.clues import NEAR, ModelReading, means_by
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.structure import TableStructure
from cellrole_converters.wording import some_of

_CLOSE_ODDS = 1.5  # log odds; most boxes of office sheets with a weaker side or seam are wrong
_DOUBTFUL_ROW = 0.55  # a row is doubtful if the mean confidence in its cells' roles is lower
_ONE_OR_TWO = "a close call between one table and two"


def close_calls(reading: ModelReading, table: TableStructure, boxes: Coordinates) -> Iterator[str]:
    """Give a warning for each doubtful seam, side and row of the table.

    `boxes` has those of all the sheet's tables, in the shape (n_tables, 4).
    """
    sheet, box = reading.sheet, table.box
    if region := reading.regions.get(box):
        if region.seam_odds > -_CLOSE_ODDS:
            yield f"range {_beyond_seam(sheet, box, region).a1}: {_ONE_OR_TWO}, as another may begin here"
        if min(region.side_odds) < _CLOSE_ODDS:
            yield _weak_side(box, int(np.argmin(region.side_odds)), boxes)
    if len(table.cells) and not table.is_transposed:
        rows = sheet.rows[table.cells]
        (confidences,) = means_by(rows, reading.structure.confidence[table.cells])
        doubtful = rows[np.diff(rows, prepend=-1) > 0][confidences < _DOUBTFUL_ROW]
        if ranges := [box._replace(top=row, bottom=row + 1).a1 for row in doubtful.tolist()]:
            yield f"{some_of('range', ranges)}: a close call between header, record, total and group heading"


def _beyond_seam(sheet: Sheet, box: Box, region: CellRegion) -> Box:
    row, column = int(sheet.rows[region.beyond_seam]), int(sheet.columns[region.beyond_seam])
    if region.seam_is_between_rows:
        return box._replace(top=row, bottom=row + 1)
    return box._replace(left=column, right=column + 1)


def _weak_side(box: Box, side: int, boxes: Coordinates) -> str:
    """Word the warning about one side of the box. `side` is a position in a Region's `side_odds`."""
    top, left, bottom, right = box
    verb, border, beyond = (
        ("begins", box._replace(bottom=top + 1), box._replace(top=top - NEAR, bottom=top)),
        ("ends", box._replace(top=bottom - 1), box._replace(top=bottom, bottom=bottom + NEAR)),
        ("begins", box._replace(right=left + 1), box._replace(left=left - NEAR, right=left)),
        ("ends", box._replace(left=right - 1), box._replace(left=right, right=right + NEAR)),
    )[side]
    tops, lefts, bottoms, rights = boxes.T
    is_beyond = (tops < beyond.bottom) & (beyond.top < bottoms) & (lefts < beyond.right) & (beyond.left < rights)
    if is_beyond.any():
        other = Box(*boxes[is_beyond.argmax()].tolist())
        return f"range {border.a1}: {_ONE_OR_TWO}, as {other.a1} may be part of this one"
    return f"range {border.a1}: it is unclear whether the table {verb} here"
