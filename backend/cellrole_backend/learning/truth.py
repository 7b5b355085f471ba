"""A sheet with its right answers, as the sheet network learns from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.edges import NO_TABLE, tables_of_cells, true_edges
from cellrole_backend.learning.scans import Activations
from cellrole_converters.features.bands import both_ends
from cellrole_converters.features.description import describe
from cellrole_converters.features.scales import Bytes
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet


@dataclass(frozen=True, eq=False)
class Truth:
    """A training sheet. The arrays have one entry for each cell."""

    sheet: Sheet
    roles: CellRoles  # default roles: the bases of the labels
    allowed: NDArray[np.bool_]  # (cells, roles of the model): those that would be right; none for an unlabelled cell
    table_of: Indices
    has_boxes: bool  # whether all its tables are marked

    @classmethod
    def of(cls, sheet: Sheet, role_set: RoleSet, roles: CellRoles, boxes: Sequence[Box], has_boxes: bool) -> Self:
        """Take a sheet's labels as they stand, so that each labelled cell allows just its own role."""
        allowed = roles[:, None] == np.arange(len(role_set))
        whole = cls(sheet, role_set.to_base(roles), allowed, tables_of_cells(sheet, boxes), has_boxes)
        return whole.part(both_ends(sheet))

    @property
    def boxes(self) -> list[Box]:
        """The smallest box around each table's cells."""
        tables = np.unique(self.table_of[self.table_of != NO_TABLE]).tolist()
        return [self.sheet.box_around(np.flatnonzero(self.table_of == table)) for table in tables]

    def part(self, cells: Indices, sheet: Sheet | None = None) -> Self:
        """Keep only these cells, on `sheet` if they have moved."""
        return replace(
            self,
            sheet=self.sheet.only(cells) if sheet is None else sheet,
            roles=self.roles[cells],
            allowed=self.allowed[cells],
            table_of=self.table_of[cells],
        )


class EncodedSheet(NamedTuple):
    """A training sheet as the network takes it. The arrays have one entry for each group of like cells."""

    features: Bytes
    rows: Indices
    columns: Indices
    roles: CellRoles
    allowed: NDArray[np.bool_]
    kept: Activations  # (groups, roles): probabilities that are to stay as they are, or all 0 where `allowed` holds
    edges: NDArray[Any]  # true or false, or probabilities
    has_edges: NDArray[np.bool_]
    weights: Activations

    @classmethod
    def of(cls, truth: Truth) -> Self:
        """Work out a sheet's features, and the right answers for each of its groups."""
        description = describe(truth.sheet)
        cells = description.examples
        roles, allowed = truth.roles[cells], truth.allowed[cells]
        kinds = (roles.astype(np.intp) - UNLABELLED) * allowed.shape[1] + allowed.argmax(axis=1)
        weights = np.bincount(kinds)[kinds] ** -0.5  # a sheet's rare roles count for more
        weights *= weights.sum() ** -0.5
        return cls(
            description.features,
            description.rows,
            description.columns,
            roles,
            allowed,
            np.zeros(allowed.shape, np.float32),
            true_edges(truth.sheet, truth.table_of)[cells],
            truth.table_of[cells] != NO_TABLE,
            weights.astype(np.float32),
        )
