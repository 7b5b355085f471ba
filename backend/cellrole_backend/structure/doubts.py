"""The close calls that a model made in a table, which say why it may be wrong."""

import numpy as np

from cellrole_backend.structure.boxes import CellRegion
from cellrole_backend.structure.clues import NEAR, ModelReading, means_by
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet
from cellrole_converters.structure import TableStructure

_CLOSE_ODDS = 1.5  # log odds; most boxes of office sheets with a weaker side or seam are wrong
_DOUBTFUL_ROW = 0.55  # a row is doubtful if the mean confidence in its cells' roles is lower
_LIKELY_NEIGHBOUR = 0.2  # the probability of belonging in a table, from which a cell that was left out is named


def close_calls(reading: ModelReading, table: TableStructure, boxes: Coordinates, weakest: str | None) -> list[Finding]:
    """Give a finding for each doubtful seam, side and row of the table.

    `boxes` has those of all the sheet's tables, in the shape (n_tables, 4). For a table in doubt, `weakest` names the
    part of its Clues that is least sure. The closest call of that part is then named, even if it does not stand out.
    """
    is_box_weakest = weakest == "box"
    sheet, box, findings = reading.sheet, table.box, []
    if region := reading.regions.get(box):
        if weakest and len(neighbours := _likely_neighbours(reading, box)):
            findings.append(Finding(Code.MAY_BELONG, sheet.boxes_of(neighbours)))
        close_odds = max(region.odds, _CLOSE_ODDS) if is_box_weakest and not findings else _CLOSE_ODDS
        if -region.seam_odds <= close_odds and len(region.cells) > 1:
            findings.append(Finding(Code.MAY_BE_TWO, (_beyond_seam(sheet, box, region),)))
        if min(region.side_odds) <= close_odds:
            findings.append(_weak_side(box, int(np.argmin(region.side_odds)), boxes))
    cells = sheet.cells_in(box)
    lines = (sheet.columns if table.is_transposed else sheet.rows)[cells]
    (confidences,) = means_by(lines, reading.structure.confidence[cells])
    is_doubtful = confidences < _DOUBTFUL_ROW
    is_doubtful[confidences.argmin()] |= bool(weakest) and not (is_box_weakest and findings)
    starts = np.unique(lines)[is_doubtful].tolist()
    sides = ("left", "right") if table.is_transposed else ("top", "bottom")
    ranges = tuple(box._replace(**dict(zip(sides, (start, start + 1), strict=True))) for start in starts)
    return findings + [Finding(Code.UNSURE_ROW, ranges)] * bool(ranges)


def _likely_neighbours(reading: ModelReading, box: Box) -> Indices:
    """Find the cells in or near the box that no table holds, although they may well belong in one."""
    structure, evidence, (top, left, bottom, right) = reading.structure, reading.evidence, box
    near = reading.sheet.cells_in(Box(top - NEAR, left - NEAR, bottom + NEAR, right + NEAR))
    in_tables = structure.role_set.in_tables
    near = near[~in_tables[structure.roles[near]] & ~structure.is_labelled[near]]
    likely: Indices = near[evidence.probabilities[evidence.group_of[near]] @ in_tables >= _LIKELY_NEIGHBOUR]
    return likely


def _beyond_seam(sheet: Sheet, box: Box, region: CellRegion) -> Box:
    row, column = int(sheet.rows[region.beyond_seam]), int(sheet.columns[region.beyond_seam])
    if region.seam_is_between_rows:
        return box._replace(top=row, bottom=row + 1)
    return box._replace(left=column, right=column + 1)


def _weak_side(box: Box, side: int, boxes: Coordinates) -> Finding:
    """Make the finding about one side of the box. `side` is a position in a Region's `side_odds`."""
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
        return Finding(Code.MAY_BE_PART, (border,), (other.a1,))
    return Finding(Code.UNSURE_SIDE, (border,), (verb,))
