"""Tables' boxes, found by cutting the cells that lie in tables along the seams that the model believes in.

A seam runs between two neighbouring rows, or columns, of a region. Its log odds are the mean of three opinions: that
the cells before it end a table, that those after it begin one, and that the neighbours across it belong apart.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning import edges
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.structure.grid import rank_coordinates
from cellrole_converters.sheet import Indices, Sheet

_SUREST_ODDS = 6.0  # so that one very sure cell does not outvote its row


class Region(NamedTuple):
    """Cells with no likely seam between them."""

    cells: Indices  # ascending
    side_odds: tuple[float, ...]  # the log odds that a table ends at its top, bottom, left and right
    seam_odds: float  # of its likeliest seam
    beyond_seam: int  # the first cell of the row, or column, after that seam
    seam_is_between_rows: bool

    @property
    def odds(self) -> float:
        """The log odds of its least certain side, or against its likeliest seam if those are lower."""
        return min(*self.side_odds, -self.seam_odds)


class _Direction(NamedTuple):
    box_start: int
    box_end: int
    first_in_lane: int
    last_in_lane: int


class _Seams(NamedTuple):
    positions: Indices  # each cell's row, or column, among those of the region
    odds: NDArray[np.float64]  # of the seam after each position but the last
    outer_odds: tuple[float, float]  # of the sides before the first position and after the last


_BETWEEN_ROWS = _Direction(edges.TOP, edges.BOTTOM, edges.FIRST_DOWN, edges.LAST_DOWN)
_BETWEEN_COLUMNS = _Direction(edges.LEFT, edges.RIGHT, edges.FIRST_ACROSS, edges.LAST_ACROSS)


def split_at_seams(sheet: Sheet, cells: Indices, evidence: Evidence) -> Iterator[Region]:
    """Cut the cells again and again, the likeliest seams first. The boxes around the regions do not overlap."""
    odds = np.clip(evidence.edge_odds.T, -_SUREST_ODDS, _SUREST_ODDS)
    waiting = [cells] if len(cells) else []
    while waiting:
        cells = waiting.pop()
        _, rows = rank_coordinates(sheet.rows[cells])
        _, columns = rank_coordinates(sheet.columns[cells])
        groups = evidence.group_of[cells]
        by_column = np.argsort(columns.astype(np.uint16), kind="stable")
        across = _seams(rows[by_column], columns[by_column], odds, groups[by_column], _BETWEEN_ROWS)
        both = across._replace(positions=rows), _seams(columns, rows, odds, groups, _BETWEEN_COLUMNS)
        weaker, stronger = sorted(both, key=_likeliest)
        # A weaker seam waits for those of the other direction, as it may hold only on one side of them.
        is_cut = (stronger.odds > 0) & (stronger.odds >= _likeliest(weaker))
        if is_cut.any():
            parts = np.append(0, np.cumsum(is_cut))[stronger.positions]
            waiting += np.split(cells[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])
        else:
            beyond = stronger.odds.argmax() + 1 if len(stronger.odds) else 0
            first = int(cells[(stronger.positions == beyond).argmax()])
            sides = (*both[0].outer_odds, *both[1].outer_odds)
            yield Region(cells, sides, _likeliest(stronger), first, stronger is both[0])


def _likeliest(seams: _Seams) -> float:
    return float(seams.odds.max(initial=-_SUREST_ODDS))


def _seams(
    positions: Indices, lanes: Indices, odds: NDArray[np.float32], groups: Indices, direction: _Direction
) -> _Seams:
    """The cells come lane by lane: for seams between rows, the lanes are columns."""
    counts = np.bincount(positions)
    starts, ends = (np.bincount(positions, odds[edge][groups]) / counts for edge in direction[:2])
    # Two cells that follow each other in a lane are a pair, which has a say on each seam between them.
    is_pair = lanes[1:] == lanes[:-1]
    firsts, seconds = positions[:-1][is_pair], positions[1:][is_pair]
    apart = (odds[direction.last_in_lane][groups[:-1]] + odds[direction.first_in_lane][groups[1:]])[is_pair] / 2

    def over_crossing_pairs(values: NDArray[np.float32] | None) -> NDArray[np.float64]:
        opened, closed = np.bincount(firsts, values, len(counts)), np.bincount(seconds, values, len(counts))
        return (opened - closed).cumsum(dtype=np.float64)[:-1]

    pairs = over_crossing_pairs(None)
    opinions = starts[1:] + ends[:-1] + over_crossing_pairs(apart) / np.maximum(pairs, 1)
    return _Seams(positions, opinions / (2 + (pairs > 0)), (float(starts[0]), float(ends[-1])))
