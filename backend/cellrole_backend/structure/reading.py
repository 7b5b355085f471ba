"""A model's reading of a sheet, within what people have said of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellrole_backend.learning.model import Model
from cellrole_backend.structure.old_boxes.boxes import find_tables
from cellrole_backend.structure.outline import outline
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure


@dataclass(frozen=True, eq=False)
class PeoplesLabels:
    roles: CellRoles  # UNLABELLED where nobody has given one
    boxes: Sequence[Box] = ()  # in the order in which they were drawn
    no_table: bool = False


def read_structure(model: Model, sheet: Sheet, labels: PeoplesLabels | None = None) -> Structure:
    """People's roles win over the model's, and a drawn box wins over the boxes that it touches."""
    labels = labels or PeoplesLabels(np.full(len(sheet), UNLABELLED, np.int8))
    role_set, is_given = model.role_set, labels.roles != UNLABELLED
    roles, confidence = model.predict(sheet)
    if labels.no_table:
        in_table = np.isin(role_set.to_base(roles), (HEADER, DATA, DERIVED, GROUP_HEADER))
        roles = np.where(in_table, np.int8(role_set.position("other")), roles)
    roles, confidence = np.where(is_given, labels.roles, roles), np.where(is_given, np.float32(1), confidence)
    drawn = [] if labels.no_table else _apart(labels.boxes)
    found = [] if labels.no_table else find_tables(sheet, role_set.to_base(roles))
    found = [box for box in found if not _touches(box, drawn)]
    box_confidences = [1.0] * len(drawn) + [float(confidence[sheet.cells_in(box)].mean()) for box in found]
    return outline(sheet, role_set, roles, confidence, is_given, drawn + found, box_confidences)


def _touches(box: Box, others: Sequence[Box]) -> bool:
    return any(
        box.top < other.bottom and other.top < box.bottom and box.left < other.right and other.left < box.right
        for other in others
    )


def _apart(boxes: Sequence[Box]) -> list[Box]:
    """Where two overlap, the later one is a correction of the earlier."""
    kept: list[Box] = []
    for box in reversed(boxes):
        if not _touches(box, kept):
            kept.append(box)
    return kept
