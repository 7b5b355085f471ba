"""A model's roles as rectangles on the picture."""

import numpy as np

from cellrole_converters.blocks import Block, tiles_at
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.tasks.geometry import Band, Geometry

# Label Studio takes 2 s to show 50 rectangles, and 12 s to show 300. Cells past the cap stay unlabelled.
MAX_PRELABELS = 300


def picture_blocks(sheet: Sheet, geometry: Geometry, roles: CellRoles) -> list[Block]:
    """Cover the cells with rectangles of one role each. `sheet` must have the original's rows and columns.

    A column of a fold is covered only if all its cells have one role.
    """
    rows, columns = geometry.rows.bands, geometry.columns.bands
    row_bands, column_bands = rows.containing(sheet.rows), columns.containing(sheet.columns)
    seen = (rows.kinds[row_bands] != Band.UNSEEN) & (columns.kinds[column_bands] != Band.UNSEEN)
    band_pairs, first, of_cell = np.unique(
        (row_bands * len(columns.kinds) + column_bands)[seen], return_index=True, return_inverse=True
    )
    pair_roles = roles[seen][first]
    pair_roles[of_cell[roles[seen] != pair_roles[of_cell]]] = UNLABELLED
    row_bands, column_bands = np.divmod(band_pairs, len(columns.kinds))
    blocks = tiles_at(row_bands.astype(np.int32), column_bands.astype(np.int32), pair_roles)
    row_edges, column_edges = rows.edges.tolist(), columns.edges.tolist()
    areas = np.concatenate((np.column_stack((sheet.merges[:, :2], sheet.merges)), geometry.overflows))
    return [
        (_grown(Box(row_edges[top], column_edges[left], row_edges[bottom], column_edges[right]), sheet, areas), role)
        for (top, left, bottom, right), role in _most_telling(blocks)
    ]


def _most_telling(blocks: list[Block]) -> list[Block]:
    """Keep each role's largest blocks, in their order. A lone header matters more than the fiftieth subtotal."""
    ranks, counts = {}, dict.fromkeys((role for _, role in blocks), 0)
    for box, role in sorted(blocks, key=lambda block: -_area(block[0])):
        counts[role] += 1
        ranks[box, role] = counts[role]
    kept = set(sorted(ranks, key=ranks.__getitem__)[:MAX_PRELABELS])
    return [block for block in blocks if block in kept]


def _area(box: Box) -> int:
    return (box.bottom - box.top) * (box.right - box.left)


def _grown(box: Box, sheet: Sheet, areas: Coordinates) -> Box:
    """Grow `box` over the merged areas and running text of its cells, unless that would take in other cells."""
    inside = areas[((areas[:, :2] >= box[:2]) & (areas[:, :2] < box[2:])).all(axis=1), 2:]
    if not len(inside):
        return box
    boxes = np.vstack((inside, box))
    grown = Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
    return grown if len(sheet.cells_in(grown)) == len(sheet.cells_in(box)) else box
