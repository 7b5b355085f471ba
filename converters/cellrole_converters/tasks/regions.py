"""Cell roles as Label Studio regions, and regions as cell roles."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED, RoleSet
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.tasks.config import BOX, CUT, FIX, PRE
from cellrole_converters.tasks.drags import cells_reaching_into, takes_whole_rows, touched_box
from cellrole_converters.tasks.geometry import Band, Geometry, without
from cellrole_converters.tasks.results import (
    CHANCE,
    Region,
    no_table_result,
    notes_in,
    region_in,
    result_for,
    says_no_table,
)
from cellrole_converters.tasks.task import Task


class Marking(NamedTuple):
    """An annotation: the pre-labels that someone was shown, and what they made of them, on the original sheet."""

    shown: Labels
    given: Labels  # the ranges that are painted over those, and the boxes that were drawn or else accepted
    corrections: int = 0  # rectangles with a role that were drawn
    chance: float | None = None  # that the pre-labels were right, as the model had it

    @property
    def labels(self) -> Labels:
        """What the annotation says."""
        return replace(self.given, ranges=[*self.shown.ranges, *self.given.ranges])

    @property
    def changes_tables(self) -> bool:
        """Whether the annotator drew other boxes than the model's, or said that those are no tables."""
        is_settled = bool(self.given.boxes) or self.given.no_table
        return is_settled and set(self.given.boxes) != set(self.shown.boxes)


def label_regions(task: Task, labels: Labels, role_set: RoleSet) -> list[dict[str, Any]]:
    """Write labels of the original sheet as corrections, which `read_regions` gives back exactly."""
    known: list[LabelledRange] = []
    for box, label in labels.rows:
        if label == TABLE:
            known.append(LabelledRange(box, TABLE))
        elif (role := role_set.position(label)) != UNLABELLED:
            known.append(LabelledRange(box, role_set.names[role]))
        else:
            known = _erased(known, box)
    regions = [
        result_for(task.geometry, BOX if label == TABLE else FIX, f"{FIX}{at}", box, label)
        for at, (box, label) in enumerate(known)
    ]
    return [*regions, no_table_result()] if labels.no_table else regions


def read_regions(task: Task, result: list[dict[str, Any]], role_set: RoleSet) -> Marking:
    """Paint the pre-labels, then the corrections. Whatever is malformed or off the sheet is passed over."""
    results = result if isinstance(result, list) else []
    regions = [region for each in results if (region := region_in(task.geometry, each))]
    located = [
        (region, box) for region in regions if (box := region.exact or touched_box(task.geometry, region.rectangle))
    ]
    boxes = [(region.control, box) for region, box in located if region.label == TABLE]
    cut, drawn = [box for control, box in boxes if control == CUT], [box for control, box in boxes if control != CUT]
    pre, fix = ([each for each in located if each[0].control == name and each[0].label != TABLE] for name in (PRE, FIX))
    sheet, unseen = in_place(task), task.geometry.boxes(Band.UNSEEN)
    predicted: list[LabelledRange] = []
    corrected: list[LabelledRange] = []
    for layer, ranges in ((pre, predicted), (fix, corrected)):
        for region, box in layer:
            for part in _parts(region, box, sheet, task.geometry, unseen):
                if region.label in role_set.names:
                    ranges.append(LabelledRange(part, region.label))
                else:  # a role that the team has dropped still says that the one below is wrong
                    predicted[:], corrected[:] = _erased(predicted, part), _erased(corrected, part)
    no_table = not drawn and any(map(says_no_table, results))
    # On the picture, the model's boxes do not follow corrections, so they count only where nothing was changed.
    given = Labels(corrected, drawn if drawn or fix or no_table else cut, no_table)
    chance = notes_in(results).get(CHANCE)
    is_chance = isinstance(chance, int | float) and 0 <= chance <= 1
    return Marking(Labels(predicted, cut), given, len(fix), chance if is_chance else None)


def folded_boxes(task: Task) -> list[Box]:
    """List the rows of the original sheet that take their labels through a fold."""
    unseen = task.geometry.boxes(Band.UNSEEN)
    return [part for box in task.geometry.boxes(Band.ALIKE) for part in without(box, unseen)]


def original_box(task: Task, box: Box) -> Box:
    """Move a box of `task.sheet`, which may be an excerpt, to the original sheet."""
    return Box(*_original_boxes(task, np.array([box], np.int32))[0].tolist())


def _original_boxes(task: Task, boxes: Coordinates) -> Coordinates:
    last_cell = np.array((0, 0, 1, 1), np.int32)
    corners = boxes - last_cell
    corners[:, 0::2] = task.omitted_rows.to_original(corners[:, 0::2])
    corners[:, 1::2] = task.omitted_columns.to_original(corners[:, 1::2])
    return corners + last_cell


def in_place(task: Task) -> Sheet:
    """Give the task's sheet with its cells and merges where the original sheet has them."""
    return replace(
        task.sheet,
        rows=task.omitted_rows.to_original(task.sheet.rows),
        columns=task.omitted_columns.to_original(task.sheet.columns),
        merges=_original_boxes(task, task.sheet.merges),
    )


def _erased(ranges: list[LabelledRange], hole: Box) -> list[LabelledRange]:
    return [LabelledRange(part, label) for box, label in ranges for part in without(box, [hole] * (label != TABLE))]


def _parts(region: Region, box: Box, sheet: Sheet, geometry: Geometry, unseen: list[Box]) -> list[Box]:
    """List the ranges that a region labels: its box and the cells that reach into it, less what was not shown."""
    if region.was_seen:
        return [box]
    reaching = [] if region.exact else cells_reaching_into(box, sheet, geometry.overflows)
    if takes_whole_rows(geometry, region.rectangle):
        unseen = [hole for hole in unseen if (hole.left, hole.right) == (box.left, box.right)]
    return [part for whole in (box, *reaching) for part in without(whole, unseen)]
