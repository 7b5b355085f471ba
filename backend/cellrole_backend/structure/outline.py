"""From roles and boxes to the Structure of a sheet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.grid import CellFacts, Mask, TableGrid
from cellrole_backend.structure.key_values import find_key_values
from cellrole_backend.structure.orientation import is_transposed, roles_if_turned
from cellrole_backend.structure.table import read_table
from cellrole_converters.features.sums import SumSearch
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.roles import (
    DATA,
    DEFAULT_NAMES,
    HEADER,
    NOTE,
    OTHER,
    TABLE_ROLES,
    UNLABELLED,
    CellRoles,
    RoleSet,
)
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure


def outline(
    sheet: Sheet,
    role_set: RoleSet,
    roles: CellRoles,
    confidence: NDArray[np.float32],
    is_given: Mask,
    boxes: Sequence[Box],
    searches: Sequence[SumSearch] = (),
) -> Structure:
    """Make one table of each box, from those of its cells that have a table's role. The boxes must not overlap.

    `roles`, `confidence` and `is_given` have an entry for each cell, and `is_given` tells those that a person labelled.
    Other cells get another role only where a table is turned or repeats its header, so that the new roles, given by a
    person, lead to the same tables.
    """
    known, roles = CellFacts.of(sheet, role_set.to_base(roles), is_given, searches), roles.copy()
    in_tables = np.logical_or.reduce([known.roles == role for role in TABLE_ROLES])
    positions = np.array([role_set.position(name) for name in DEFAULT_NAMES], np.int8)

    def relabel(cells: Indices, base: int) -> None:
        cells = cells[(known.roles[cells] != base) & ~known.is_given[cells]]
        roles[cells], known.roles[cells] = positions[base], base

    tables, findings = [], []
    for box in sorted(boxes):
        cells = sheet.cells_in(box)
        cells = cells[in_tables[cells]]
        if not len(cells):
            findings.append(Finding(Code.EMPTY_BOX, (box,)))
        elif (grid := TableGrid.of(known, cells)) is None:
            findings.append(Finding(Code.SPARSE_BOX, (box,)))
        else:
            if positions[HEADER] != UNLABELLED and (turned := roles_if_turned(grid)) is not None:
                for base in (HEADER, DATA):
                    relabel(grid.cells[turned == base], base)
                grid = TableGrid(known, grid.rows, grid.columns, grid.cells)
            grid = grid.transposed() if is_transposed(grid) else grid
            table = read_table(grid, box, role_set)
            relabel(table.repeated_header, HEADER)
            tables.append(table)
    if len(tables) == 1 and not sheet.name:
        tables[0].findings.extend(_ragged_rows(sheet, tables[0].box))
    if not boxes and not is_given.all():
        findings.append(Finding(Code.NO_TABLE))
    loose = np.flatnonzero((known.roles == OTHER) | (known.roles == NOTE))
    return Structure(role_set, roles, confidence, tables, find_key_values(known, loose), findings, is_given)


def _ragged_rows(sheet: Sheet, box: Box) -> list[Finding]:
    """Find the records of a CSV file that run on beyond its header, as an unquoted separator makes them do."""
    right = int(sheet.columns[sheet.rows.searchsorted(box.top + 1) - 1]) + 1  # of the first row
    beyond = sheet.cells_in(Box(box.top + 1, right, box.bottom, right + 1))
    is_whole_file = box[:2] == (0, 0) and sheet.columns.max() == right and sheet.rows[-1] < box.bottom
    are_few = len(beyond) > 0 and (box.right == right or (right > 1 and len(beyond) < box.bottom / 2))
    return [Finding(Code.RAGGED_ROW, sheet.boxes_of(beyond))] if is_whole_file and are_few else []
