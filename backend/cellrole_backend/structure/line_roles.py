"""Settles the roles of the cells in tables by whole rows and columns, since a header or a total is a whole line."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.structure.grid import Mask
from cellrole_converters.ranges import Box
from cellrole_converters.roles import (
    DATA,
    DEFAULT_NAMES,
    DERIVED,
    GROUP_HEADER,
    HEADER,
    TABLE_ROLES,
    CellRoles,
    RoleSet,
)
from cellrole_converters.sheet import Indices, Sheet

_LIKELY = 0.5
_LIKELY_TOTAL = 0.75  # training gives rare roles more weight, so the model leans towards them
_SURE = 0.97  # a cell that is so likely to have a role keeps it, whatever its row and its column have
_OUTSIDE = len(TABLE_ROLES)  # in place of a base
_TINY = 1e-9  # keeps a divisor from being 0


def roles_in_boxes(sheet: Sheet, role_set: RoleSet, evidence: Evidence, boxes: Collection[Box]) -> CellRoles:
    """Give every cell its role. The boxes settle which cells lie in tables, so that roles and tables agree."""
    is_of_base = np.array(role_set.bases)[:, None] == np.array(DEFAULT_NAMES[:_OUTSIDE])
    bases = np.full(len(sheet), _OUTSIDE)
    of_bases = np.ascontiguousarray((evidence.probabilities @ is_of_base).T) + np.float32(_TINY)
    for box in boxes:
        if len(cells := sheet.cells_in(box)):
            rows, columns = (each[cells] - each[cells].min() for each in (sheet.rows, sheet.columns))
            bases[cells] = _bases_in_box(of_bases.take(evidence.group_of[cells], axis=1), rows, columns)
    # A team may have several roles for one base, or none.
    is_on_its_side = np.vstack([np.tile(role_set.in_tables, (_OUTSIDE, 1)), ~role_set.in_tables])
    preferences = np.vstack([is_of_base.T, ~role_set.in_tables]) + 1.0 * is_on_its_side
    of_groups = (evidence.probabilities + 2 * preferences[:, None]).argmax(axis=2).astype(np.int8)
    return np.asarray(of_groups[bases, evidence.group_of])


def _bases_in_box(probabilities: NDArray[Any], rows: NDArray[Any], columns: NDArray[Any]) -> Indices:
    """Decide on the cells of one box, from the probabilities of TABLE_ROLES in the shape (roles, cells)."""
    tabular = probabilities.sum(axis=0)
    shares, everyone = probabilities / tabular, np.ones(len(rows), bool)

    def exceeds(lines: NDArray[Any], values: NDArray[Any], among: Mask, least: float) -> Mask:
        """Tell for each cell whether the mean of its row, or column, is above `least`."""
        return np.asarray((np.bincount(lines, values * among) > least * np.bincount(lines, among))[lines])

    # The box was chosen even if the model doubts all its cells, so each is held against the others.
    usual = _LIKELY * float(tabular.mean())
    is_end_row, is_end_column = ((lines == 0) | (lines == lines.max()) for lines in (rows, columns))
    is_likely = tabular > usual
    in_table = everyone
    if not is_likely.all():
        in_row, in_column = exceeds(rows, is_likely, everyone, 0), exceeds(columns, is_likely, everyone, _LIKELY)
        in_row &= exceeds(rows, tabular, everyone, usual / 2)
        is_in_bare_end = (is_end_row & ~in_row) | (is_end_column & in_row & ~exceeds(columns, is_likely, everyone, 0))
        in_table = (in_row & (is_likely | in_column)) | is_in_bare_end

    is_header = exceeds(rows, shares[HEADER], in_table, _LIKELY)
    is_header |= exceeds(columns, shares[HEADER], in_table & ~is_header, _LIKELY)
    in_body = in_table & ~is_header
    in_total_row = exceeds(rows, shares[DERIVED], in_body, _LIKELY_TOTAL)
    in_total_column = exceeds(columns, shares[DERIVED], in_body & ~in_total_row, _LIKELY_TOTAL)
    is_total = in_total_column | exceeds(rows, shares[DERIVED], in_body & ~in_total_column, _LIKELY_TOTAL)
    is_total |= in_total_row & ~exceeds(rows, everyone, in_body & ~in_total_column, 0) & (shares[DERIVED] > _LIKELY)
    is_heading = shares[GROUP_HEADER] > shares[DATA] + shares[DERIVED]
    sure = [(shares[base] > _SURE, base) for base in TABLE_ROLES]
    choices = [(~in_table, _OUTSIDE), *sure, (is_header, HEADER), (is_heading, GROUP_HEADER), (is_total, DERIVED)]
    return np.select([holds for holds, _ in choices], [base for _, base in choices], DATA)
