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


class CellRegion(NamedTuple):
    """A region is a set of cells with no likely seam between them, and so one table at most."""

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
    """The model's outputs that bear on the seams of one direction, as positions in `Evidence.edge_odds`."""

    box_start: int
    box_end: int
    first_in_track: int
    last_in_track: int


class _Seams(NamedTuple):
    """All the seams of a region in one direction."""

    positions: Indices  # each cell's row, or column, among those of the region
    odds: NDArray[np.float64]  # of the seam after each position but the last
    outer_odds: tuple[float, float]  # of the sides before the first position and after the last


_BETWEEN_ROWS = _Direction(edges.TOP, edges.BOTTOM, edges.FIRST_DOWN, edges.LAST_DOWN)
_BETWEEN_COLUMNS = _Direction(edges.LEFT, edges.RIGHT, edges.FIRST_ACROSS, edges.LAST_ACROSS)


def split_at_seams(sheet: Sheet, cells: Indices, evidence: Evidence) -> Iterator[CellRegion]:
    """Cut the cells again and again, the likeliest seams first. The boxes around the regions do not overlap."""
    odds = np.clip(evidence.edge_odds.T, -_SUREST_ODDS, _SUREST_ODDS)
    waiting = [cells] if len(cells) else []
    while waiting:
        cells = waiting.pop()
        _, rows = rank_coordinates(sheet.rows[cells])
        _, columns = rank_coordinates(sheet.columns[cells])
        groups = evidence.group_of[cells]
        by_column = np.argsort(columns.astype(np.uint16), kind="stable")
        between_rows = _seams(rows[by_column], columns[by_column], odds, groups[by_column], _BETWEEN_ROWS)
        between_rows = between_rows._replace(positions=rows)
        between_columns = _seams(columns, rows, odds, groups, _BETWEEN_COLUMNS)
        weaker, stronger = sorted((between_rows, between_columns), key=_likeliest)
        # A weaker seam waits for those of the other direction, as it may hold only on one side of them.
        is_cut = (stronger.odds > 0) & (stronger.odds >= _likeliest(weaker))
        if is_cut.any():
            parts = np.append(0, np.cumsum(is_cut))[stronger.positions]
            waiting += np.split(cells[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])
        else:
            beyond = stronger.odds.argmax() + 1 if len(stronger.odds) else 0
            first = int(cells[(stronger.positions == beyond).argmax()])
            sides = (*between_rows.outer_odds, *between_columns.outer_odds)
            yield CellRegion(cells, sides, _likeliest(stronger), first, stronger is between_rows)


def _likeliest(seams: _Seams) -> float:
    return float(seams.odds.max(initial=-_SUREST_ODDS))


def _seams(
    positions: Indices, tracks: Indices, odds: NDArray[np.float32], groups: Indices, direction: _Direction
) -> _Seams:
    """Weigh the seams between rows, or between columns.

    For seams between rows, `positions` has each cell's row and `tracks` its column, and the cells come column by
    column. For seams between columns it is the other way round. `odds` has the shape (n_edges, n_groups), and `groups`
    gives each cell's group in it.
    """
    counts = np.bincount(positions)
    starts = np.bincount(positions, odds[direction.box_start][groups]) / counts
    ends = np.bincount(positions, odds[direction.box_end][groups]) / counts
    # Two cells that follow each other in a track are a pair, which has a say on each seam between them.
    is_pair = tracks[1:] == tracks[:-1]
    firsts, seconds = positions[:-1][is_pair], positions[1:][is_pair]
    apart = (odds[direction.last_in_track][groups[:-1]] + odds[direction.first_in_track][groups[1:]])[is_pair] / 2

    def over_crossing_pairs(values: NDArray[np.float32] | None) -> NDArray[np.float64]:
        opened, closed = np.bincount(firsts, values, len(counts)), np.bincount(seconds, values, len(counts))
        return (opened - closed).cumsum(dtype=np.float64)[:-1]

    pairs = over_crossing_pairs(None)
    opinions = starts[1:] + ends[:-1] + over_crossing_pairs(apart) / np.maximum(pairs, 1)
    n_opinions = np.where(pairs > 0, 3, 2)
    return _Seams(positions, opinions / n_opinions, (float(starts[0]), float(ends[-1])))
