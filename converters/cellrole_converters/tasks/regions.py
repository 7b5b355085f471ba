"""Cell roles as Label Studio regions, and regions as cell roles."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cellrole_converters.labels import LabelledRange, paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Coordinates, Sheet
from cellrole_converters.tasks.config import BOX, CUT, FIX, PRE
from cellrole_converters.tasks.drags import cells_reaching_into, takes_whole_rows, touched_box
from cellrole_converters.tasks.geometry import Band, Geometry, without
from cellrole_converters.tasks.results import Region, region_in, result_for, says_no_table
from cellrole_converters.tasks.task import Task


@dataclass(frozen=True, eq=False)
class AnnotationReading:
    """What an annotation says. Roles are for the cells of `task.sheet`; boxes are on the original sheet."""

    roles: CellRoles
    prelabels: CellRoles | None  # what the pre-label regions alone say, if there are any
    predicted: list[LabelledRange]  # the pre-labels, in paint order
    corrected: list[LabelledRange]  # what is painted over them
    predicted_tables: list[Box]
    tables: list[Box]  # those that were drawn, or else accepted
    no_table: bool
    corrections: int  # role rectangles on the visible control

    @property
    def ranges(self) -> list[LabelledRange]:
        """All the labelled ranges, in the order in which they are painted."""
        return [*self.predicted, *self.corrected]

    @property
    def changes_tables(self) -> bool:
        """Whether the annotator drew other boxes than the model's."""
        return bool(self.tables) and set(self.tables) != set(self.predicted_tables)


def label_regions(task: Task, ranges: Iterable[LabelledRange], role_set: RoleSet) -> list[dict[str, Any]]:
    """Write ranges of the original sheet as corrections, which `read_regions` gives back exactly."""
    known: list[LabelledRange] = []
    for box, label in ranges:
        if label == TABLE:
            known.append(LabelledRange(box, TABLE))
        elif (role := role_set.position(label)) != UNLABELLED:
            known.append(LabelledRange(box, role_set.names[role]))
        else:
            known = _erased(known, box)
    return [
        result_for(task.geometry, BOX if label == TABLE else FIX, f"{FIX}{at}", box, label)
        for at, (box, label) in enumerate(known)
    ]


def read_regions(task: Task, result: list[dict[str, Any]], role_set: RoleSet) -> AnnotationReading:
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

    def add(regions: list[tuple[Region, Box]], layer: list[LabelledRange]) -> CellRoles:
        """Add the regions' ranges to a layer, and give the roles that both layers then make."""
        for region, box in regions:
            for part in _parts(region, box, sheet, task.geometry, unseen):
                if region.label in role_set.names:
                    layer.append(LabelledRange(part, region.label))
                else:  # a role that the team has dropped still says that the one below is wrong
                    predicted[:], corrected[:] = _erased(predicted, part), _erased(corrected, part)
        return paint(sheet, [*predicted, *corrected], role_set)

    prelabels = add(pre, predicted) if pre else None
    roles = add(fix, corrected)
    no_table = not drawn and any(map(says_no_table, results))
    # On the picture, the model's boxes do not follow corrections, so they count only where nothing was changed.
    tables = drawn if drawn or fix or no_table else cut
    return AnnotationReading(roles, prelabels, predicted, corrected, cut, tables, no_table, len(fix))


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
