"""A model's reading of a sheet as a Label Studio prediction.

Its rectangles cover what the picture can show. The whole reading rides along in the `meta` of the first of them, for
the screen that shows every cell.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.config import CUT, PRE
from cellrole_converters.tasks.geometry import Band, without
from cellrole_converters.tasks.prelabels import picture_blocks
from cellrole_converters.tasks.regions import in_place, original_box
from cellrole_converters.tasks.results import result_for
from cellrole_converters.tasks.task import Task

MAX_PREDICTED_BOXES = 100  # a sheet with more tables shows none on the picture
_LEAST_SURE = 0.7  # a cell whose role is less likely than this is marked
_KEY = "cellrole"


class WholePrediction(NamedTuple):
    """All that a model said of a sheet, without the picture's caps. Its boxes are on the original sheet."""

    ranges: list[LabelledRange]  # in paint order
    tables: list[Box]
    doubted_cells: list[Box]
    doubted_tables: list[Box]


def prediction_for(task: Task, structure: Structure) -> list[dict[str, Any]]:
    """Give the prediction's result. `structure` is the reading of `task.sheet`."""
    sheet, geometry, names = in_place(task), task.geometry, structure.role_set.names
    tables = [original_box(task, box) for box in structure.boxes]
    blocks = picture_blocks(sheet, geometry, structure.roles)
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
    }
    return [result[0] | {"meta": {_KEY: whole}}, *result[1:]] if result else []


def whole_prediction(result: Any) -> WholePrediction | None:
    """Read the whole reading from a prediction. Give None if it has only rectangles, as those of 0.1.0 do."""
    with suppress(TypeError, LookupError, ValueError, AttributeError, CellroleError):
        whole = result[0]["meta"][_KEY]
        ranges = [LabelledRange(Box.from_a1(a1), str(label)) for a1, label in whole["ranges"]]
        boxes = ([*map(Box.from_a1, whole[name])] for name in ("tables", "doubted_cells", "doubted_tables"))
        return WholePrediction(ranges, *boxes)
    return None


def _unread(task: Task) -> list[Box]:
    """List the parts of the original sheet that the task lacks, and has no sample of either."""
    rows, columns = task.omitted_rows, task.omitted_columns
    return [
        box
        for box in task.geometry.boxes(Band.UNSEEN)
        if [box.top, box.bottom] in rows.spans.tolist() or [box.left, box.right] in columns.spans.tolist()
    ]
