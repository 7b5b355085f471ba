"""A model's reading of a sheet as a Label Studio prediction.

Its rectangles cover what the picture can show. The whole reading rides along in the `meta` of the first of them, for
the screen that shows every cell.
"""

import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cellrole_converters.blocks import Block, merge_into_blocks, tiles_at
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.labels import ASSISTANT, LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.config import CUT, PRE
from cellrole_converters.tasks.geometry import Band, Geometry, without
from cellrole_converters.tasks.regions import in_place, original_box
from cellrole_converters.tasks.results import CHANCE, notes_in, result_for, with_notes
from cellrole_converters.tasks.task import Task

# Label Studio takes 2 s to show 50 rectangles, and 12 s to show 300. Cells past the cap stay unlabelled.
MAX_PRELABELS = 300
MAX_PREDICTED_BOXES = 100  # a sheet with more tables shows none on the picture
_LEAST_SURE = 0.7  # a cell whose role is less likely than this is marked
_BOX_LISTS = ("tables", "doubted_cells", "doubted_tables")


class WholePrediction(NamedTuple):
    """All that a model said of a sheet, without the picture's caps. Its boxes are on the original sheet."""

    labels: Labels
    doubted_cells: list[Box]
    doubted_tables: list[Box]
    chance: float | None  # that the whole sheet is right
    assistant: str  # the language model that had a part in it, if any


def prediction_for(task: Task, structure: Structure, chance: float | None = None) -> list[dict[str, Any]]:
    """Give the prediction's result. `structure` is the reading of `task.sheet`, which is right with this chance."""
    sheet, geometry, names = in_place(task), task.geometry, structure.role_set.names
    tables = [original_box(task, box) for box in structure.boxes]
    blocks = _picture_blocks(sheet, geometry, structure.roles)
    result = [result_for(geometry, PRE, f"{PRE}{at}", box, names[role]) for at, (box, role) in enumerate(blocks)]
    if len(tables) <= MAX_PREDICTED_BOXES:
        result += [result_for(geometry, CUT, f"{CUT}{at}", box, TABLE) for at, box in enumerate(tables)]
    unread, is_doubted = _unread(task), structure.confidence < _LEAST_SURE
    whole = {
        "ranges": [
            [part.a1, names[role]]
            for box, role in merge_into_blocks(sheet, structure.roles)
            for part in without(box, unread)
        ],
        "tables": [box.a1 for box in tables],
        "doubted_cells": [box.a1 for box, _ in merge_into_blocks(sheet, np.where(is_doubted, 0, UNLABELLED))],
        "doubted_tables": [
            box.a1 for box, table in zip(tables, structure.tables, strict=True) if table.confidence < LEAST_TRUSTED
        ],
        CHANCE: chance,
    }
    return with_notes(result, whole | {ASSISTANT: structure.assistant} if structure.assistant else whole)


def whole_prediction(result: Any) -> WholePrediction | None:
    """Read the whole reading from a prediction. Give None if it has only rectangles, as those of 0.1.0 do."""
    with suppress(TypeError, LookupError, ValueError, AttributeError, CellroleError):
        whole = notes_in(result)
        ranges = [LabelledRange(Box.from_a1(a1), str(label)) for a1, label in whole["ranges"]]
        boxes, cells, tables = ([*map(Box.from_a1, whole[name])] for name in _BOX_LISTS)
        return WholePrediction(Labels(ranges, boxes), cells, tables, whole.get(CHANCE), str(whole.get(ASSISTANT, "")))
    return None


def prediction_checksum(result: Any) -> int:
    """Give a number that differs between predictions which show other roles, boxes or doubts."""
    notes = notes_in(result)
    return zlib.crc32(ascii([notes.get(name) for name in ("ranges", *_BOX_LISTS, ASSISTANT)]).encode())


def _unread(task: Task) -> list[Box]:
    """List the parts of the original sheet that the task lacks, and has no sample of either."""
    rows, columns = task.omitted_rows, task.omitted_columns
    return [
        box
        for box in task.geometry.boxes(Band.UNSEEN)
        if [box.top, box.bottom] in rows.spans.tolist() or [box.left, box.right] in columns.spans.tolist()
    ]


def _picture_blocks(sheet: Sheet, geometry: Geometry, roles: CellRoles) -> list[Block]:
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
