"""The one vote that settles several annotators' labels of a sheet. It needs no cells, so it holds without the file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cellrole_converters.blocks import Block, blocks_at
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet


def settle(votes: Sequence[Labels], role_set: RoleSet) -> Labels:
    """Give the labels that most of the votes agree on. The latest vote must come last.

    There is no table if over half say so. Otherwise the boxes are those that most have drawn, and of equals the latest.
    """
    tiles = _Tiles([box for vote in votes for box, _ in vote.ranges])
    roles = majority([tiles.paint(vote.blocks(role_set)) for vote in votes], tiles.count)
    no_table = sum(vote.no_table for vote in votes) > len(votes) / 2
    drawings = [vote.boxes for vote in reversed(votes) if vote.boxes and not no_table]
    support = Counter(map(frozenset, drawings))
    return Labels(
        [LabelledRange(box, role_set.names[role]) for box, role in tiles.blocks(roles)],
        max(drawings, key=lambda boxes: support[frozenset(boxes)], default=()),
        no_table,
        [name for vote in votes for name in vote.by],
    )


def majority(votes: Sequence[CellRoles], cells: int) -> CellRoles:
    """Give each cell its most voted role. A tie leaves it unlabelled, and so does no vote at all."""
    winners, most = np.full(cells, UNLABELLED, np.int8), np.zeros(cells, np.intp)
    for vote in votes:
        support = np.sum([other == vote for other in votes], axis=0) * (vote != UNLABELLED)
        winners[(support == most) & (winners != vote)] = UNLABELLED
        winners = np.where(support > most, vote, winners)
        most = np.maximum(most, support)
    return winners


class _Tiles:
    """The sheet, cut at every edge of some boxes. Each tile then has one role in each annotation."""

    def __init__(self, boxes: list[Box]) -> None:
        corners = np.array(boxes or [Box(0, 0, 1, 1)])
        self._rows, self._columns = np.unique(corners[:, 0::2]), np.unique(corners[:, 1::2])
        self._shape = (len(self._rows) - 1, len(self._columns) - 1)
        self.count = self._shape[0] * self._shape[1]

    def paint(self, blocks: list[Block]) -> CellRoles:
        roles = np.full(self._shape, UNLABELLED, np.int8)
        for box, role in blocks:
            top, bottom = self._rows.searchsorted([box.top, box.bottom])
            left, right = self._columns.searchsorted([box.left, box.right])
            roles[top:bottom, left:right] = role
        return roles.ravel()

    def blocks(self, roles: CellRoles) -> list[Block]:
        tile_rows, tile_columns = np.indices(self._shape, np.int32).reshape(2, -1)
        rows, columns = self._rows.tolist(), self._columns.tolist()
        return [
            (Box(rows[box.top], columns[box.left], rows[box.bottom], columns[box.right]), role)
            for box, role in blocks_at(tile_rows, tile_columns, roles)
        ]
