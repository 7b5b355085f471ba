"""A model's reading of a sheet, within what people have said of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.evidence import Evidence, gather_evidence
from cellrole_backend.learning.model import Model, likeliest_roles, sheet_hash
from cellrole_backend.structure.boxes import CellRegion, split_at_seams
from cellrole_backend.structure.clues import ModelReading
from cellrole_backend.structure.confidence import with_confidence
from cellrole_backend.structure.credit import credited
from cellrole_backend.structure.grid import CellFacts, Mask
from cellrole_backend.structure.outline import outline
from cellrole_backend.structure.revision import revise
from cellrole_backend.templates.carrying import Carried, carry, find_matches
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DEFAULT_NAMES, HEADER, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure

_FEWEST_ROWS = 2  # of a table that nobody labelled
_TABULAR_PROBABILITY = 0.5  # a cell lies in a table if the roles of tables are more probable than this
_STRAY_ODDS = -2.0  # cells with no header, cut off at a side this unlikely, are strays from a block of other cells
_REVISED_CONFIDENCE = 0.98  # of a role that the sheet's own evidence settled

Boxes: TypeAlias = dict[Box, CellRegion | None]  # each with its region, unless a person drew it


@dataclass(frozen=True, eq=False)
class PeoplesLabels:
    """What people have said of one sheet: the roles of some cells, the boxes of tables, or that it has none."""

    roles: CellRoles  # UNLABELLED where nobody has given one
    boxes: Sequence[Box] = ()  # in the order in which they were drawn
    no_table: bool = False


def read_structure(model: Model, sheet: Sheet, labels: PeoplesLabels | None = None) -> Structure:
    """Read the sheet's roles and tables. People's roles stay as they are, and each box that they drew is one table.

    The model's templates then settle what they can, and the model reads the rest.
    """
    reading = read_alone(model, sheet)
    if carried := _carried(model, reading, labels):
        taught = PeoplesLabels(carried.roles, labels.boxes if labels and labels.boxes else carried.boxes)
        return credited(with_confidence(_with_labels(model, reading, taught)), sheet, carried)
    return with_confidence(reading if labels is None else _with_labels(model, reading, labels))


def read_alone(model: Model, sheet: Sheet) -> ModelReading:
    """Give the model's own reading, before its tables are weighed."""
    nothing = PeoplesLabels(np.full(len(sheet), UNLABELLED, np.int8))
    return _read(model.role_set, sheet, gather_evidence(model, sheet), nothing)


def _carried(model: Model, alone: ModelReading, labels: PeoplesLabels | None) -> Carried | None:
    sheet = alone.sheet
    if not model.templates or not len(sheet):
        return None
    labels = labels or PeoplesLabels(np.full(len(sheet), UNLABELLED, np.int8))
    is_given = labels.roles != UNLABELLED
    if labels.no_table or (labels.boxes and is_given.all()):
        return None
    matches = find_matches(model.templates, sheet, sheet_hash(sheet), bool(labels.boxes or is_given.any()))
    return carry(matches, sheet, model.role_set, labels.roles, labels.boxes, alone.structure.boxes) if matches else None


def _with_labels(model: Model, alone: ModelReading, labels: PeoplesLabels) -> ModelReading:
    sheet, own, is_given = alone.sheet, alone.structure, labels.roles != UNLABELLED
    if (labels.roles == own.roles)[is_given].all() and set(labels.boxes) <= set(own.boxes) and not labels.no_table:
        # Whoever accepts the pre-labels gets the very tables that those stood for.
        confidence = np.where(is_given, np.float32(1), own.confidence)
        structure = outline(sheet, model.role_set, own.roles, confidence, is_given, own.boxes)
        regions = {box: region for box, region in alone.regions.items() if box not in labels.boxes}
        return ModelReading(sheet, structure, alone.evidence, regions)
    return _read(model.role_set, sheet, gather_evidence(model, sheet, model.role_set.to_base(labels.roles)), labels)


def _read(role_set: RoleSet, sheet: Sheet, evidence: Evidence, labels: PeoplesLabels) -> ModelReading:
    probabilities, group_of, is_given = evidence.probabilities, evidence.group_of, labels.roles != UNLABELLED
    in_table, outside = (likeliest_roles(probabilities * wanted, role_set) for wanted in _sides(role_set))
    inner_roles = np.where(is_given, labels.roles, in_table[group_of])
    is_tabular = (probabilities @ role_set.in_tables > _TABULAR_PROBABILITY)[group_of]
    is_tabular = np.where(is_given, role_set.in_tables[labels.roles], is_tabular)
    is_header = role_set.to_base(inner_roles) == HEADER
    boxes = {} if labels.no_table else _boxes(sheet, evidence, is_tabular, is_header, labels)

    # The boxes settle which side of them a doubtful cell is on, so that roles and tables agree.
    is_boxed = np.zeros(len(sheet), bool)
    for box in boxes:
        is_boxed[cells := sheet.cells_in(box)] = True
        is_tabular[cells] = _with_strays(sheet, cells, is_tabular[cells])
    roles = np.where(is_boxed, likeliest_roles(probabilities, role_set)[group_of], outside[group_of])
    roles = np.where(is_given | (is_boxed & is_tabular), inner_roles, roles)
    if not labels.no_table:
        roles, boxes, evidence = _revised(role_set, sheet, evidence, is_given, roles, boxes)
    confidence = np.where(is_given, np.float32(1), evidence.probabilities[evidence.group_of, roles])
    structure = outline(sheet, role_set, roles, confidence, is_given, list(boxes), evidence.searches)
    return ModelReading(sheet, structure, evidence, {box: region for box, region in boxes.items() if region})


def _revised(
    role_set: RoleSet, sheet: Sheet, evidence: Evidence, is_given: Mask, roles: CellRoles, boxes: Boxes
) -> tuple[CellRoles, Boxes, Evidence]:
    """Give the roles and boxes after `revise`, and evidence in which each revised cell is nearly sure of its role."""
    found, drawn = ([box for box, region in boxes.items() if bool(region) == is_found] for is_found in (True, False))
    doubts = (evidence.probabilities @ (np.array(role_set.bases) != "data"))[evidence.group_of]
    revision = revise(CellFacts.of(sheet, role_set.to_base(roles), is_given), found, drawn, doubts)
    boxes = {box: boxes.get(earlier) for box, earlier in revision.boxes.items()}
    cells = np.flatnonzero(revision.roles != UNLABELLED)
    # A team's own role stays if it has the right base, and so does any role if the team has none that fits.
    fitting = np.array([role_set.position(name) for name in DEFAULT_NAMES], np.int8)[revision.roles[cells]]
    is_new = (role_set.to_base(roles[cells]) != revision.roles[cells]) & (fitting != UNLABELLED)
    roles, group_of = roles.copy(), evidence.group_of.copy()
    roles[cells[is_new]] = fitting[is_new]
    group_of[cells] = len(evidence.probabilities) + roles[cells].astype(np.intp)
    probabilities = np.concatenate([evidence.probabilities, _REVISED_CONFIDENCE * np.eye(len(role_set), dtype="f4")])
    edge_odds = np.pad(evidence.edge_odds, ((0, len(role_set)), (0, 0)))
    return roles, boxes, Evidence(probabilities, edge_odds, group_of, evidence.searches)


def _with_strays(sheet: Sheet, cells: Indices, is_tabular: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Count a cell as tabular if it lies in a record and in one of the table's columns, however it reads."""
    if is_tabular.all():
        return is_tabular
    rows, columns = (positions[cells] - positions[cells].min() for positions in (sheet.rows, sheet.columns))
    is_in_record = np.bincount(rows, is_tabular) > 0
    is_in_column = np.bincount(columns, is_tabular) > np.bincount(columns) / 2
    return np.asarray(is_tabular | (is_in_record[rows] & is_in_column[columns]))


def _sides(role_set: RoleSet) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Give the roles for cells in tables, and those for other cells. A team may have no role for one side."""
    inner, outer = role_set.in_tables, ~role_set.in_tables
    return inner | ~inner.any(), outer | ~outer.any()


def _boxes(
    sheet: Sheet, evidence: Evidence, is_tabular: NDArray[np.bool_], is_header: NDArray[np.bool_], labels: PeoplesLabels
) -> Boxes:
    """Give the drawn boxes and those found beside them, each of the latter with its region."""
    drawn, is_free = boxes_apart(labels.boxes), is_tabular.copy()
    for box in drawn:
        is_free[sheet.cells_in(box)] = False
    boxes: Boxes = dict.fromkeys(drawn)
    waiting = list(split_at_seams(sheet, np.flatnonzero(is_tabular), evidence))
    for region in waiting:
        box = sheet.box_around(region.cells)
        if not _touches(box, drawn):
            is_stray = region.odds < _STRAY_ODDS and not is_header[region.cells].any()
            is_labelled = (labels.roles[region.cells] != UNLABELLED).any()
            if is_labelled or (box.bottom - box.top >= _FEWEST_ROWS and not is_stray):
                boxes[box] = region
        elif not is_free[region.cells].all():
            # What a person cut off a table is a table only if it has a header and records of its own.
            rest = split_at_seams(sheet, region.cells[is_free[region.cells]], evidence)
            waiting += [part for part in rest if _stands_alone(sheet, part, is_header)]
    return boxes


def _stands_alone(sheet: Sheet, region: CellRegion, is_header: NDArray[np.bool_]) -> bool:
    """Tell whether the region has a header over several columns, and other cells too."""
    names = is_header[region.cells]
    return len(set(sheet.columns[region.cells[names]].tolist())) > 1 and not names.all()


def _touches(box: Box, others: Sequence[Box]) -> bool:
    return any(overlap(box, other) for other in others)


def boxes_apart(boxes: Sequence[Box]) -> list[Box]:
    """Drop each box that overlaps a later one, which is taken as its correction. The latest comes first."""
    kept: list[Box] = []
    for box in reversed(boxes):
        if not _touches(box, kept):
            kept.append(box)
    return kept
