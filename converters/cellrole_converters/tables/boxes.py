"""Table boxes from cell roles."""

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, CellRoles
from cellrole_converters.sheet import Sheet


def find_tables(sheet: Sheet, roles: CellRoles) -> list[Box]:
    """Boxes that do not overlap, from the top. `roles` are positions in DEFAULT_NAMES."""
    cells = np.flatnonzero(np.isin(roles, (HEADER, DATA, DERIVED, GROUP_HEADER)))
    if not len(cells):
        return []
    rows, columns = sheet.rows[cells], sheet.columns[cells]
    parts = np.flatnonzero(np.diff(rows) > 4) + 1
    return [
        Box(int(down[0]), int(across.min()), int(down[-1]) + 1, int(across.max()) + 1)
        for down, across in zip(np.split(rows, parts), np.split(columns, parts), strict=True)
    ]
