"""Holds an assistant's labels against the sheet, its arithmetic and what the model is sure of."""

from collections.abc import Sequence

import numpy as np

from cellrole_backend.assistant.sheet_text import SheetText
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.clues import ModelReading
from cellrole_backend.structure.reading import boxes_apart, read_alone, read_structure
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import (
    DATA,
    DEFAULT_ROLES,
    DERIVED,
    GROUP_HEADER,
    HEADER,
    NOTE,
    OTHER,
    TABLE_ROLES,
    TITLE,
    UNLABELLED,
    CellRoles,
)
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.geometry import Band

_MOST_AMISS = 0.1  # the share of the shown cells that may lack a role, or lie in no box though they have a table's role
_SURE = 0.97  # a probability
_MOST_OVERTURNED = 0.5  # the share of the cells that the model is sure of
_CLASSES = ((HEADER,), (DATA, GROUP_HEADER), (DERIVED,), (TITLE, NOTE, OTHER))
# Of what the model is sure of, a strong assistant overturns about a twentieth, and a careless one a third.
_CARELESS_SHARE, _ALLOWANCE = 0.15, 2
CARELESS = "its answers too often contradict what the model is sure of"


def checked(labels: Labels, model: Model, sheet: Sheet, text: SheetText) -> Labels:
    """Give what an answer to this text may settle, or raise an error that says why it is of no use."""
    roles, boxes = labels.roles(sheet, DEFAULT_ROLES), sheet.shrunk(labels.boxes)
    is_boxed, is_shown = np.zeros(len(sheet), bool), text.cell_bands == Band.SHOWN
    for box in boxes:
        is_boxed[sheet.cells_in(box)] = True
    if (roles == UNLABELLED)[is_shown].mean() > _MOST_AMISS:
        raise CellroleError("it leaves many cells without a role")
    if len(boxes_apart(boxes)) < len(boxes):
        raise CellroleError("its boxes overlap")
    if (np.isin(roles, TABLE_ROLES) & ~is_boxed)[is_shown].mean() > _MOST_AMISS:
        raise CellroleError("many of its tables' cells lie in no box")
    roles[text.cell_bands == Band.UNSEEN] = UNLABELLED
    alone, seen = read_alone(model, sheet), Labels.of_cells(sheet, roles, DEFAULT_ROLES, boxes)
    _refuse_the_implausible(roles, alone)
    is_lost_total = (model.role_set.to_base(alone.structure.roles) == DERIVED) & (roles == DATA)
    for row in unmarked_sums(read_structure(model, sheet, seen, alone)) if is_lost_total.any() else ():
        if is_lost_total[sheet.cells_in(row)].mean() > 1 / 2:
            raise CellroleError(f"it takes {row.a1} for a record, though that is the sum of others")
    return seen


def unmarked_sums(structure: Structure) -> set[Box]:
    """Give the records that sum others beyond chance, and so would be counted twice."""
    findings = (finding for table in structure.tables for finding in table.findings)
    return {row for finding in findings if finding.code is Code.UNMARKED_SUM for row in finding.cells}


def share_overturned(roles: CellRoles, alone: ModelReading) -> float:
    """Give the share of the cells that the model is sure of and these roles contradict, as a mean over `_CLASSES`."""
    shares = [
        np.isin(found, bases, invert=True).mean()
        for bases in _CLASSES
        if len(found := _where_sure(roles, alone, bases))
    ]
    return float(np.mean(shares or [0]))


def is_careless(overturned: Sequence[float]) -> bool:
    """Tell from the `share_overturned` of each of its answers whether an assistant does more harm than good."""
    return sum(overturned) > _ALLOWANCE + _CARELESS_SHARE * len(overturned)


def _refuse_the_implausible(roles: CellRoles, alone: ModelReading) -> None:
    """A weak assistant gives all cells one role. A strong one corrects a header, but seldom finds none at all."""
    records = _where_sure(roles, alone, (DATA,))
    if len(records) and (records != DATA).mean() > _MOST_OVERTURNED:
        raise CellroleError("it gives other roles to most of the cells that are surely data")
    if len(_where_sure(roles, alone, (HEADER,))) and HEADER not in roles:
        raise CellroleError("it has no header, though the sheet surely has one")


def _where_sure(roles: CellRoles, alone: ModelReading, bases: Sequence[int]) -> CellRoles:
    """Give the roles of the labelled cells which the model is sure have one of these bases."""
    role_set, evidence = alone.structure.role_set, alone.evidence
    has_base = np.isin(role_set.to_base(np.arange(len(role_set), dtype=np.int8)), bases)
    sure: CellRoles = roles[(evidence.probabilities @ has_base > _SURE)[evidence.group_of] & (roles != UNLABELLED)]
    return sure
