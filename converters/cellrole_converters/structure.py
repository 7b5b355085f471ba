"""The one reading of a sheet, which pre-labels, `predict`, `extract` and `export` all show."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles, RoleSet


@dataclass(frozen=True, eq=False)
class TableStructure:
    box: Box
    confidence: float


@dataclass(frozen=True, eq=False)
class Structure:
    role_set: RoleSet
    roles: CellRoles  # positions in `role_set`
    confidence: NDArray[np.float32]  # of each cell's role
    tables: list[TableStructure]  # from the top; their boxes do not overlap

    @property
    def boxes(self) -> list[Box]:
        return [table.box for table in self.tables]
