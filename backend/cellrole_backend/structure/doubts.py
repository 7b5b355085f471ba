"""The close calls that a model made in a table, which say why it may be wrong."""

import numpy as np

from cellrole_backend.structure.clues import ModelReading, means_by
from cellrole_backend.structure.grid import rank_coordinates
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import OtherReading, TableStructure

_NEAR = 3  # a cell within this many rows or columns of a box is its neighbour
_CLOSE_CHANCE = 0.3  # of another reading
_DOUBTFUL_LINE = 0.55  # a row or column is doubtful if the mean confidence in its cells' roles is lower
_LIKELY_NEIGHBOUR = 0.2  # the probability of belonging in a table, from which a cell that was left out is named


def close_calls(reading: ModelReading, table: TableStructure, weakest: str | None) -> list[Finding]:
    """Give a finding for the table's next-best box, and for its doubtful rows and columns.

    For a table in doubt, `weakest` names the part that is least sure. The closest call of that part is then named,
    even if it does not stand out.
    """
    sheet, box, findings = reading.sheet, table.box, []
    if chosen := reading.chosen.get(box):
        if weakest and len(neighbours := _likely_neighbours(reading, box)):
            findings.append(Finding(Code.MAY_BELONG, sheet.boxes_of(neighbours)))
        needs_reason = weakest == "box" and not findings
        others = [each for each in chosen.others if each.boxes != (box,)]
        if others and (needs_reason or others[0].chance >= _CLOSE_CHANCE):
            findings.append(_difference(box, others[0]))
        elif needs_reason:
            side = chosen.weakest_side
            findings.append(Finding(Code.MAY_BE_NO_TABLE, (box,)) if side is None else _unsure_side(box, side))
    cells = sheet.cells_in(box)
    structure, evidence, lines = reading.structure, reading.evidence, list[tuple[float, Box]]()
    bases = np.array(structure.role_set.bases)  # a close call between a team's role and its base changes no table
    of_bases = (evidence.probabilities @ (bases == bases[:, None]))[evidence.group_of[cells], structure.roles[cells]]
    of_bases = np.maximum(of_bases, structure.confidence[cells])
    for positions, sides in ((sheet.rows[cells], ("top", "bottom")), (sheet.columns[cells], ("left", "right"))):
        confidences = means_by(positions, of_bases)
        named = np.flatnonzero((confidences < _DOUBTFUL_LINE) | (np.arange(len(confidences)) == confidences.argmin()))
        for confidence, start in zip(
            confidences[named].tolist(), rank_coordinates(positions)[0][named].tolist(), strict=True
        ):
            lines.append((confidence, box._replace(**dict(zip(sides, (start, start + 1), strict=True)))))
    ranges = tuple(line for confidence, line in lines if confidence < _DOUBTFUL_LINE)
    if not ranges and weakest and weakest != "box":
        ranges = (min(lines)[1],)
    return findings + [Finding(Code.UNSURE_ROW, ranges)] * bool(ranges)


def _likely_neighbours(reading: ModelReading, box: Box) -> Indices:
    """Find the cells in or near the box that no table holds, although they may well belong in one."""
    structure, evidence, (top, left, bottom, right) = reading.structure, reading.evidence, box
    near = reading.sheet.cells_in(Box(top - _NEAR, left - _NEAR, bottom + _NEAR, right + _NEAR))
    in_tables = structure.role_set.in_tables
    near = near[~in_tables[structure.roles[near]] & ~structure.is_labelled[near]]
    likely: Indices = near[evidence.probabilities[evidence.group_of[near]] @ in_tables >= _LIKELY_NEIGHBOUR]
    return likely


def _difference(box: Box, other: OtherReading) -> Finding:
    """Say where another reading differs from the box."""
    first, *rest = other.boxes
    if rest:
        second = rest[0]
        is_below = second.top >= first.bottom
        line = second._replace(bottom=second.top + 1) if is_below else second._replace(right=second.left + 1)
        return Finding(Code.MAY_BE_TWO, (line,))
    side = int(np.abs(np.subtract(first, box)).argmax())
    finding = _unsure_side(box, side)
    if neighbours := [each for each in other.replaced if each != box]:
        return Finding(Code.MAY_BE_PART, finding.cells, (neighbours[0].a1,))
    return finding


def _unsure_side(box: Box, side: int) -> Finding:
    """Name the row, or the column, at one side of the box. `side` is a position in Box."""
    top, left, bottom, right = box
    borders = ({"bottom": top + 1}, {"right": left + 1}, {"top": bottom - 1}, {"left": right - 1})
    return Finding(Code.UNSURE_SIDE, (box._replace(**borders[side]),), ("begins" if side < 2 else "ends",))
