"""A sheet's proposed boxes with their clues. Of a long sheet, only the rows where something changes are looked at."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.edges import BOTTOM, TOP
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.learning.forest import Scores
from cellrole_backend.learning.structure_model import logistic
from cellrole_backend.structure.box_clues import box_clues
from cellrole_backend.structure.profiles import TABULAR, Boxes, Lines
from cellrole_backend.structure.proposals import propose
from cellrole_converters.features.grid import position_in_run, run_starts
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.excerpt import NOTHING, Omissions, excerpt

_LONGEST_WHOLE = 60  # rows
_KEPT_ROWS = 12  # at each end of a run in which nothing changes
_NOTABLE = 0.05  # as a probability, or as a change in one


class Candidates(NamedTuple):
    """Distinct boxes, each tight around its cells."""

    boxes: Boxes
    names: tuple[str, ...]
    clues: Scores  # (boxes, names)

    def clue(self, name: str) -> Scores:
        """Give one clue for every box."""
        return self.clues[:, self.names.index(name)]


def find_candidates(sheet: Sheet, role_set: RoleSet, evidence: Evidence, is_free: NDArray[np.bool_]) -> Candidates:
    """Propose boxes around the free cells, and describe them."""
    bases = np.array(role_set.bases)
    kinds = role_set.in_tables, bases == "header", bases == "derived", (bases == "title") | (bases == "note")
    of_roles, of_edges = evidence.probabilities @ np.column_stack(kinds), logistic(evidence.edge_odds)
    omissions, groups = _quiet_rows(sheet, evidence, of_roles[:, TABULAR], of_edges), evidence.group_of
    if len(omissions.spans):
        sheet, cells = excerpt(sheet, omissions, NOTHING)
        groups, is_free = groups[cells], is_free[cells]
    of_roles, of_edges = of_roles[groups], of_edges[groups]
    lines = Lines.of(sheet, of_roles, of_edges)
    boxes = propose(sheet, is_free.nonzero()[0], of_roles[:, TABULAR], evidence.edge_odds[groups], lines)
    names, clues = box_clues(sheet, boxes, lines) if len(boxes) else ((), np.zeros((0, 0), np.float32))
    if len(omissions.spans):
        boxes[:, 0], boxes[:, 2] = omissions.to_original(boxes[:, 0]), omissions.to_original(boxes[:, 2] - 1) + 1
    return Candidates(boxes, names, clues)


def _quiet_rows(sheet: Sheet, evidence: Evidence, tabular: Scores, of_edges: Scores) -> Omissions:
    """Find the middles of the long runs of rows in which no table begins, ends or widens."""
    starts = run_starts(sheet.rows).nonzero()[0]
    if len(starts) <= _LONGEST_WHOLE:
        return NOTHING
    rows, counts = sheet.rows[starts], np.diff(starts, append=len(sheet))
    ends = np.add.reduceat((tabular * of_edges[:, [TOP, BOTTOM]].max(axis=1))[evidence.group_of], starts) / counts
    in_tables = np.add.reduceat(tabular[evidence.group_of], starts) / counts
    begins_run = (ends > _NOTABLE) | (np.abs(np.diff(in_tables, prepend=0)) > _NOTABLE)
    begins_run |= run_starts(np.diff(rows, prepend=rows[0]))
    lift = begins_run.cumsum() * MAX_COLUMNS  # so that a running maximum starts afresh with each run
    for reach in (MAX_COLUMNS - 1 - sheet.columns[starts], sheet.columns[starts + counts - 1]):
        begins_run |= run_starts(np.maximum.accumulate(lift + reach))
    is_omitted = np.minimum(*position_in_run(begins_run)) >= _KEPT_ROWS
    return Omissions(rows[run_starts(is_omitted)][1:].reshape(-1, 2))
