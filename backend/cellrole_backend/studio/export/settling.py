"""People's labels of a sheet as ranges. They do not depend on its cells, so they hold without the original file."""

import re
import zlib
from dataclasses import dataclass
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.studio.annotations.labelling import Labelling, heed_no_table, majority
from cellrole_converters.blocks import blocks_at
from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import AttachmentKind, Flag, Kind, Sheet
from cellrole_converters.tasks.regions import folded_boxes


@dataclass(frozen=True)
class SettledLabels:
    """The labels of one sheet that its annotators agree on."""

    seen: list[LabelledRange]
    folded: list[LabelledRange]  # labelled through a fold, unseen
    tables: list[Box]
    no_table: bool
    wording: int | None = None  # `wording_of` the sheet that people saw, if its task holds all of it

    @classmethod
    def of(cls, labelling: Labelling) -> Self:
        """Settle the annotations by majority, and part what people saw from what a fold hid."""
        votes, role_set = labelling.deciding_votes, labelling.role_set
        by_drawing = any(vote.reading.prelabels is not None or vote.annotation.lead_time for vote in votes)
        folds = folded_boxes(labelling.task) if by_drawing else []
        tiles = _Tiles([*folds, *(box for vote in votes for box, _ in vote.reading.ranges)])
        opinions = []
        for _, reading, _ in votes:
            painted = tiles.paint([(box, role_set.position(label)) for box, label in reading.ranges])
            opinions.append(heed_no_table(painted, reading.no_table, role_set))
        roles = majority(opinions, tiles.count)
        is_folded = tiles.paint([(box, 0) for box in folds]) == 0

        def ranges_of(is_wanted: NDArray[np.bool_]) -> list[LabelledRange]:
            blocks = tiles.blocks(np.where(is_wanted, roles, UNLABELLED))
            return [LabelledRange(box, role_set.names[role]) for box, role in blocks]

        seen, folded = ranges_of(~is_folded), ranges_of(is_folded)
        tables = next((vote.reading.tables for vote in reversed(votes) if vote.reading.tables), [])
        no_table = sum(vote.reading.no_table for vote in votes) > len(votes) / 2
        wording = wording_of(labelling.task.sheet) if labelling.task.complete else None
        return cls(seen, folded, [] if no_table else tables, no_table, wording)

    def fits(self, sheet: Sheet) -> bool:
        """Tell whether the file still reads as the sheet that was labelled. A newer reader may have moved its rows."""
        return self.wording in (None, wording_of(sheet))


def wording_of(sheet: Sheet) -> int:
    """Give a checksum of which letters are typed in which cell. How numbers and marks are shown does not count."""
    is_text = (sheet.kinds == Kind.TEXT) & ((sheet.flags & Flag.FORMULA) == 0)
    places = zip(sheet.rows[is_text].tolist(), sheet.columns[is_text].tolist(), strict=True)
    texts = dict(zip(places, sheet.texts[is_text].tolist(), strict=True))
    # An older task has a cell's struck-out parts in its text.
    texts |= {(row, column): text for row, column, kind, text in sheet.attachments if kind == AttachmentKind.STRUCK}
    # Beyond ASCII only their number counts, so that labels still fit when the user corrects a guessed encoding.
    in_ascii = ((place, normalize("NFKC", texts[place]).encode("ascii", "replace")) for place in sorted(texts))
    cells = [(place, re.sub(rb"[^A-Za-z?]", b"", text)) for place, text in in_ascii]
    return zlib.crc32(ascii([cell for cell in cells if cell[-1] not in (b"", b"?")]).encode())


class _Tiles:
    """The sheet, cut at every edge of some boxes. Each tile then has one role in each annotation."""

    def __init__(self, boxes: list[Box]) -> None:
        corners = np.array(boxes or [Box(0, 0, 1, 1)])
        self._rows, self._columns = np.unique(corners[:, 0::2]), np.unique(corners[:, 1::2])
        self._shape = (len(self._rows) - 1, len(self._columns) - 1)
        self.count = self._shape[0] * self._shape[1]

    def paint(self, blocks: list[tuple[Box, int]]) -> CellRoles:
        roles = np.full(self._shape, UNLABELLED, np.int8)
        for box, role in blocks:
            top, bottom = self._rows.searchsorted([box.top, box.bottom])
            left, right = self._columns.searchsorted([box.left, box.right])
            roles[top:bottom, left:right] = role
        return roles.ravel()

    def blocks(self, roles: CellRoles) -> list[tuple[Box, int]]:
        tile_rows, tile_columns = np.indices(self._shape, np.int32).reshape(2, -1)
        rows, columns = self._rows.tolist(), self._columns.tolist()
        return [
            (Box(rows[box.top], columns[box.left], rows[box.bottom], columns[box.right]), role)
            for box, role in blocks_at(tile_rows, tile_columns, roles)
        ]
