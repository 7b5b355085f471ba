"""From roles and boxes to the Structure of a sheet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure, TableStructure


def outline(
    sheet: Sheet,
    role_set: RoleSet,
    roles: CellRoles,
    confidence: NDArray[np.float32],
    is_given: NDArray[np.bool_],
    boxes: Sequence[Box],
    box_confidences: Sequence[float],
) -> Structure:
    """`is_given` tells the cells that a person labelled. The boxes must not overlap."""
    tables = [TableStructure(*each) for each in sorted(zip(boxes, box_confidences, strict=True))]
    return Structure(role_set, roles, confidence, [table for table in tables if len(sheet.cells_in(table.box))])
