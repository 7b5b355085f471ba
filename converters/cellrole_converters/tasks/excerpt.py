"""The part of a large sheet that its task carries."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet
from cellrole_converters.tasks.geometry import Band, Bands

_SAMPLE_RUN = 4  # consecutive rows in each sample of a fold


class Omissions(NamedTuple):
    """Runs of rows, or columns, that are left out. Those after them move up, so that no gap shows."""

    spans: Coordinates  # (n, 2): start and stop in the original, ascending

    @classmethod
    def of(cls, spans: list[tuple[int, int]]) -> Self:
        """Collect spans, each a start and a stop, that come in any order."""
        return cls(np.array(sorted(spans), np.int32).reshape(-1, 2))

    def keeps(self, indices: Coordinates) -> NDArray[np.bool_]:
        """Tell for each of the original's rows, or columns, whether it is kept."""
        kept: NDArray[np.bool_] = self.spans.ravel().searchsorted(indices, "right") % 2 == 0
        return kept

    def to_excerpt(self, edges: Coordinates) -> Coordinates:
        """Move rows, or columns, to the excerpt, by counting the kept ones before each."""
        spans = self.spans[:, 0].searchsorted(edges)
        overshoot = np.maximum(np.insert(self.spans[:, 1], 0, 0)[spans] - edges, 0)
        moved: Coordinates = (edges - self._omitted()[spans] + overshoot).astype(np.int32)
        return moved

    def to_original(self, indices: NDArray[Any]) -> Coordinates:
        """Move the excerpt's rows, or columns, back to where the original has them."""
        omitted = self._omitted()
        moved: Coordinates = indices + omitted[(self.spans[:, 0] - omitted[:-1]).searchsorted(indices, "right")]
        return moved.astype(np.int32)

    def _omitted(self) -> Indices:
        return np.append(0, np.cumsum(self.spans[:, 1] - self.spans[:, 0]))


NOTHING = Omissions.of([])


def sample_rows(sheet: Sheet, bands: Bands, cells: int) -> list[tuple[int, int]]:
    """Give the runs of rows to leave out of the folds, so that about `cells` of their cells stay, evenly spread."""
    filled = sheet.filled_rows()
    cells_in_bands = np.diff(sheet.rows.searchsorted(bands.edges))
    folded_cells = int(cells_in_bands[bands.kinds == Band.ALIKE].sum())
    step = _SAMPLE_RUN * -(-folded_cells // cells)
    spans: list[tuple[int, int]] = []
    for start, stop in bands.spans(Band.ALIKE) if step > _SAMPLE_RUN else ():
        rows = [*filled[slice(*filled.searchsorted((start, stop)))].tolist()]
        run = min(_SAMPLE_RUN, 1 + len(rows) * _SAMPLE_RUN // step)
        spans += [(rows[at + run], rows[min(at + step, len(rows) - 1)]) for at in range(0, len(rows) - run - 1, step)]
    return spans


def excerpt(sheet: Sheet, rows: Omissions, columns: Omissions) -> tuple[Sheet, Indices]:
    """Give what is left of `sheet` without these rows and columns, and the indices of its cells in `sheet`."""

    def kept(positions: Coordinates) -> NDArray[np.bool_]:
        return rows.keeps(positions[:, 0]) & columns.keeps(positions[:, 1])

    def moved(positions: Coordinates) -> Coordinates:
        """Move cells or boxes, in whose arrays rows and columns alternate."""
        return np.column_stack([(rows, columns)[at % 2].to_excerpt(indices) for at, indices in enumerate(positions.T)])

    cells = np.flatnonzero(rows.keeps(sheet.rows) & columns.keeps(sheet.columns))
    part = sheet.only(cells)
    references = np.column_stack((part.references[:, 0], moved(part.references[:, 1:])))
    blanks = sheet.blanks[kept(sheet.blanks)]
    sized = np.array([*sheet.column_widths], np.int32)
    sized = sized[columns.keeps(sized)]
    declared = np.array([each.box for each in sheet.declarations], np.int32).reshape(-1, 4)
    is_edge = declared == (0, 0, MAX_ROWS, MAX_COLUMNS)  # whole rows and columns stay whole
    boxes = map(Box._make, np.where(is_edge, declared, moved(declared)).tolist())
    part = replace(
        part,
        rows=rows.to_excerpt(part.rows),
        columns=columns.to_excerpt(part.columns),
        merges=moved(sheet.merges[kept(sheet.merges)]),
        references=references[(references[:, 1:3] < references[:, 3:]).all(axis=1)],
        blanks=np.column_stack((moved(blanks[:, :2]), blanks[:, 2])),
        column_widths=dict(
            zip(columns.to_excerpt(sized).tolist(), map(sheet.column_widths.__getitem__, sized), strict=True)
        ),
        hidden_rows=rows.to_excerpt(sheet.hidden_rows[rows.keeps(sheet.hidden_rows)]),
        hidden_columns=columns.to_excerpt(sheet.hidden_columns[columns.keeps(sheet.hidden_columns)]),
        attachments=(),  # an excerpt gives no tables and no lists
        declarations=tuple(
            each._replace(box=box)
            for each, box in zip(sheet.declarations, boxes, strict=True)
            if box.top < box.bottom and box.left < box.right
        ),
    )
    return part, cells
