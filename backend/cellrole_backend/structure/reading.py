"""A model's reading of a sheet, within what people have said of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_backend.learning.evidence import Evidence, gather_evidence
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import scorer_of
from cellrole_backend.structure.boxes import ChosenBox, choose_boxes
from cellrole_backend.structure.clues import ModelReading
from cellrole_backend.structure.confidence import with_confidence
from cellrole_backend.structure.credit import credited
from cellrole_backend.structure.grid import CellFacts, Mask
from cellrole_backend.structure.line_roles import roles_in_boxes
from cellrole_backend.structure.outline import outline
from cellrole_backend.structure.revision import revise
from cellrole_backend.templates.carrying import Carried, carry, find_matches
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import NO_LABELS, Labels
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DEFAULT_NAMES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import OtherReading, Structure

_REVISED_CONFIDENCE = 0.99  # of a role that the sheet's own evidence settled

Boxes: TypeAlias = dict[Box, ChosenBox | None]  # None for one that the scorer did not choose


class Choice(NamedTuple):
    """The roles and boxes that a model chooses, before any table is made of them."""

    roles: CellRoles
    boxes: Boxes
    evidence: Evidence  # in which people's labels are certain


def read_structure(
    model: Model, sheet: Sheet, labels: Labels = NO_LABELS, alone: ModelReading | None = None
) -> Structure:
    """Read the sheet's roles and tables. People's roles stay as they are, and each box that they drew is one table.

    The model's templates then settle what they can, and the model reads the rest. A caller that has the result of
    `read_alone` can pass it.
    """
    reading, scorer, given = alone or read_alone(model, sheet), scorer_of(model), labels.roles(sheet, model.role_set)
    if carried := carried_to(model, reading, given, labels):
        taught = with_labels(model, reading, carried.roles, labels.boxes or carried.boxes)
        return credited(with_confidence(scorer, taught), sheet, carried)
    if labels:
        reading = with_labels(model, reading, given, labels.boxes, labels.no_table)
    return with_confidence(scorer, reading)


def read_alone(model: Model, sheet: Sheet) -> ModelReading:
    """Give the model's own reading, before its tables are weighed."""
    return _read(model, sheet, gather_evidence(model, sheet), np.full(len(sheet), UNLABELLED, np.int8))


def carried_to(model: Model, alone: ModelReading, given: CellRoles, labels: Labels) -> Carried | None:
    """Give what the model's templates add to a sheet's own labels, whose roles are `given`, if any template matches."""
    sheet, is_given = alone.sheet, given != UNLABELLED
    if not model.templates or not len(sheet) or labels.no_table or (labels.boxes and is_given.all()):
        return None
    matches = find_matches(model.templates, sheet, sheet_hash(sheet), bool(labels.boxes or is_given.any()))
    return carry(matches, sheet, model.role_set, given, labels.boxes, alone.structure) if matches else None


def with_labels(
    model: Model, alone: ModelReading, given: CellRoles, drawn: Sequence[Box], no_table: bool = False
) -> ModelReading:
    """Read the sheet again within these roles and boxes, unless they only confirm the model's own reading."""
    sheet, own, is_given = alone.sheet, alone.structure, given != UNLABELLED
    if (given == own.roles)[is_given].all() and set(drawn) <= set(own.boxes) and not no_table:
        # Whoever accepts the pre-labels gets the very tables that those stood for.
        confidence = np.where(is_given, np.float32(1), own.confidence)
        structure = outline(sheet, model.role_set, own.roles, confidence, is_given, own.boxes)
        chosen = {box: each for box, each in alone.chosen.items() if box not in drawn}
        return ModelReading(sheet, structure, alone.evidence, chosen)
    return _read(model, sheet, gather_evidence(model, sheet, model.role_set.to_base(given)), given, drawn, no_table)


def _read(
    model: Model, sheet: Sheet, evidence: Evidence, given: CellRoles, drawn: Sequence[Box] = (), no_table: bool = False
) -> ModelReading:
    roles, boxes, evidence = choose(model, sheet, evidence, given, drawn, no_table)
    confidence = evidence.probabilities[evidence.group_of, roles]
    structure = outline(sheet, model.role_set, roles, confidence, given != UNLABELLED, list(boxes), evidence.searches)
    chosen = {box: each for box, each in boxes.items() if each}
    return ModelReading(sheet, structure, evidence, chosen)


def choose(
    model: Model, sheet: Sheet, evidence: Evidence, given: CellRoles, drawn: Sequence[Box], no_table: bool = False
) -> Choice:
    """Choose the roles and boxes that people have left open."""
    role_set, is_given, evidence = model.role_set, given != UNLABELLED, evidence.with_roles(given)
    boxes: Boxes = {}
    if len(sheet) and not no_table:
        apart = boxes_apart(drawn)
        boxes = {**dict.fromkeys(apart), **choose_boxes(scorer_of(model), sheet, role_set, evidence, is_given, apart)}
    roles = np.where(is_given, given, roles_in_boxes(sheet, role_set, evidence, boxes))
    return Choice(roles, boxes, evidence) if no_table else _revised(role_set, sheet, evidence, is_given, roles, boxes)


def other_boxes(boxes: Mapping[Box, ChosenBox | None]) -> list[OtherReading]:
    """Give the boxes that came second to the chosen ones, the likeliest first."""
    others = {other.boxes: other for each in boxes.values() if each for other in each.others}.values()
    return sorted(others, key=lambda other: -other.chance)


def _revised(
    role_set: RoleSet, sheet: Sheet, evidence: Evidence, is_given: Mask, roles: CellRoles, boxes: Boxes
) -> Choice:
    """Give the roles and boxes after `revise`, and evidence in which each revised cell is nearly sure of its role."""
    found, drawn = ([box for box, chosen in boxes.items() if bool(chosen) == is_found] for is_found in (True, False))
    doubts = (evidence.probabilities @ (np.array(role_set.bases) != "data"))[evidence.group_of]
    revision = revise(CellFacts.of(sheet, role_set.to_base(roles), is_given), found, drawn, doubts)
    boxes = {box: boxes.get(earlier) for box, earlier in revision.boxes.items()}
    # A team's own role stays if it has the right base, and so does any role if the team has none that fits.
    fitting = np.array([*map(role_set.position, DEFAULT_NAMES), UNLABELLED], np.int8)[revision.roles]
    roles = np.where((role_set.to_base(roles) != revision.roles) & (fitting != UNLABELLED), fitting, roles)
    is_revised = revision.roles != UNLABELLED
    return Choice(roles, boxes, evidence.with_roles(np.where(is_revised, roles, UNLABELLED), _REVISED_CONFIDENCE))


def boxes_apart(boxes: Sequence[Box]) -> list[Box]:
    """Drop each box that overlaps a later one, which is taken as its correction. The latest comes first."""
    kept: list[Box] = []
    for box in reversed(boxes):
        if not any(overlap(box, other) for other in kept):
            kept.append(box)
    return kept
