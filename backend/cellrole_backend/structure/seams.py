"""Cuts the cells that lie in tables along the seams that the model sees, to propose boxes.

A seam runs between two neighbouring rows, or columns, of some cells. Its log odds are the mean of three opinions: that
the cells before it end a table, that those after it begin one, and that the neighbours across it belong apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning import edges
from cellrole_backend.learning.forest import Scores
from cellrole_backend.structure.grid import rank_coordinates
from cellrole_backend.structure.profiles import Boxes
from cellrole_converters.sheet import Indices, Sheet

_SUREST_ODDS = 6.0  # so that one very sure cell does not outvote its row
_CUTTING_ODDS = (2.0, 0.0, -2.0)  # the seams above each of these are cut together


class _Direction(NamedTuple):
    """The model's outputs that bear on the seams of one direction, as positions in EDGE_NAMES."""

    box_start: int
    box_end: int
    first_in_track: int
    last_in_track: int


_BETWEEN_ROWS = _Direction(edges.TOP, edges.BOTTOM, edges.FIRST_DOWN, edges.LAST_DOWN)
_BETWEEN_COLUMNS = _Direction(edges.LEFT, edges.RIGHT, edges.FIRST_ACROSS, edges.LAST_ACROSS)


def boxes_between_seams(sheet: Sheet, cells: Indices, edge_odds: Scores) -> Boxes:
    """Cut the cells again and again, the likeliest seams first, and give the box around every piece on the way."""
    odds, boxes = np.clip(edge_odds.T, -_SUREST_ODDS, _SUREST_ODDS), []
    waiting = [cells] if len(cells) else []
    while waiting:
        cells = waiting.pop()
        boxes.append(sheet.box_around(cells))
        _, rows = rank_coordinates(sheet.rows[cells])
        _, columns = rank_coordinates(sheet.columns[cells])
        by_column = np.argsort(columns.astype(np.uint16), kind="stable")
        between_rows = _seam_odds(rows[by_column], columns[by_column], odds, cells[by_column], _BETWEEN_ROWS), rows
        between_columns = _seam_odds(columns, rows, odds, cells, _BETWEEN_COLUMNS), columns
        (weaker, _), (seams, positions) = sorted((between_rows, between_columns), key=lambda each: _likeliest(each[0]))
        least = next((each for each in _CUTTING_ODDS if _likeliest(seams) > each), None)
        if least is not None:
            # A weaker seam waits for those of the other direction, as it may hold only on one side of them.
            parts = np.append(0, np.cumsum((seams > least) & (seams >= _likeliest(weaker))))[positions]
            waiting += np.split(cells[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])
    return np.array(boxes, np.intp).reshape(-1, 4)


def _likeliest(seams: NDArray[np.float64]) -> float:
    return float(seams.max(initial=-_SUREST_ODDS))


def _seam_odds(
    positions: Indices, tracks: Indices, odds: Scores, cells: Indices, direction: _Direction
) -> NDArray[np.float64]:
    """Weigh the seam after each row but the last, or after each such column.

    For seams between rows, `positions` has each cell's row and `tracks` its column, and the cells come column by
    column. For seams between columns it is the other way round. `odds` has the shape (n_edges, all the sheet's cells).
    """
    counts = np.bincount(positions)
    starts = np.bincount(positions, odds[direction.box_start][cells]) / counts
    ends = np.bincount(positions, odds[direction.box_end][cells]) / counts
    # Two cells that follow each other in a track are a pair, which has a say on each seam between them.
    is_pair = tracks[1:] == tracks[:-1]
    firsts, seconds = positions[:-1][is_pair], positions[1:][is_pair]
    apart = (odds[direction.last_in_track][cells[:-1]] + odds[direction.first_in_track][cells[1:]])[is_pair] / 2

    def over_crossing_pairs(values: NDArray[np.float32] | None) -> NDArray[np.float64]:
        opened, closed = np.bincount(firsts, values, len(counts)), np.bincount(seconds, values, len(counts))
        return (opened - closed).cumsum(dtype=np.float64)[:-1]

    pairs = over_crossing_pairs(None)
    opinions = starts[1:] + ends[:-1] + over_crossing_pairs(apart) / np.maximum(pairs, 1)
    return np.asarray(opinions / np.where(pairs > 0, 3, 2))
