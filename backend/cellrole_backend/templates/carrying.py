"""Settles what the templates that match a sheet say of it, together and under its own labels."""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from cellrole_backend.templates.boxes import carry_boxes
from cellrole_backend.templates.library import Library
from cellrole_backend.templates.marks import Mask, SheetMarks
from cellrole_backend.templates.matching import TemplateMatch, match
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure

_MOST_TRIED = 8  # of the candidates for a sheet
_MOST_HEEDED = 3  # of the templates that match it


class Carried(NamedTuple):
    """The labels that a sheet has once those of its templates are added to its own."""

    roles: CellRoles  # for each cell, including the sheet's own labels
    boxes: list[Box]
    taught_by: list[str]  # the names of the labelled sheets, the closest first
    is_carried: Mask  # the cells that have their roles from other sheets
    is_disputed: Mask  # the cells on whose roles or boxes the labelled sheets disagree


def find_matches(library: Library, sheet: Sheet, sheet_hash: str, is_labelled: bool) -> list[list[TemplateMatch]]:
    """Give the best matches, in groups of equal rank. A sheet that comes with its labels does not teach itself."""

    def rank(found: TemplateMatch) -> tuple[bool, int, float]:
        return found.template.is_of(sheet_hash), found.template.generation, found.closeness

    marks = SheetMarks.of(sheet)
    candidates = library.candidates(marks.words, sheet_hash)
    if is_labelled:
        candidates = (template for template in candidates if not template.is_of(sheet_hash))
    matches: list[TemplateMatch] = []
    for template in islice(candidates, _MOST_TRIED):
        if found := match(template.insisting() if template.is_of(sheet_hash) else template, marks):
            matches.append(found)
        if len(matches) == _MOST_HEEDED:
            break
    return [list(equals) for _, equals in groupby(sorted(matches, key=rank, reverse=True), rank)]


def carry(
    matches: list[list[TemplateMatch]],
    sheet: Sheet,
    role_set: RoleSet,
    given: CellRoles,
    drawn: Sequence[Box],
    guessed: Structure,
) -> Carried:
    """Carry the labels of the matching templates to the sheet.

    Each group of matches fills what is still unlabelled. Where equals disagree, the model decides. `given` and `drawn`
    are the sheet's own roles and boxes, and `guessed` is the model's reading. Only a correction overrules that.
    """
    roles, is_unsettled = given.copy(), given == UNLABELLED
    boxes: list[Box] | None = [] if drawn else None
    is_in_drawn = _boxed(sheet, drawn)
    is_given_tabular = ~is_unsettled & role_set.in_tables[given]
    teachers, guesses = list[str](), guessed.boxes
    is_disputed = np.zeros(len(sheet), bool)
    begins_table = np.isin(np.unique(sheet.rows), [guess.top for guess in guesses])
    for group in matches:
        equals = [found.without_other_tables(begins_table) for found in group]
        offered_roles = np.array([found.roles(role_set) for found in equals])
        offered_roles[is_in_drawn & ~role_set.in_tables[offered_roles]] = UNLABELLED
        has_role, highest = offered_roles != UNLABELLED, offered_roles.max(axis=0)
        is_contested = (has_role & (offered_roles != highest)).any(axis=0)
        is_settled = is_unsettled & has_role.any(axis=0) & ~is_contested
        is_settled &= (highest == guessed.roles) | (has_role & [found.is_correction for found in equals]).any(axis=0)
        roles[is_settled] = highest[is_settled]
        is_disputed |= is_unsettled & is_contested
        is_unsettled &= ~has_role.any(axis=0)
        teaches = (has_role & is_settled).any(axis=1)

        # A template's boxes hold only if it agrees on which cells belong to tables.
        is_on_other_side = role_set.in_tables[offered_roles] != role_set.in_tables[roles]
        is_overruled = has_role & (roles != UNLABELLED) & is_on_other_side
        heeded = np.flatnonzero(~is_overruled.any(axis=1)).tolist() if boxes is None else []
        offers = {at: carry_boxes(equals[at], sheet, guesses) for at in heeded}
        offers = {at: each for at, each in offers.items() if each and _boxed(sheet, each)[is_given_tabular].all()}
        if offers:
            boxes = sorted(set.intersection(*map(set, offers.values())))
            teaches[list(offers)] |= bool(boxes)
            is_disputed |= _boxed(sheet, set().union(*offers.values()) - set(boxes))
        teachers += [found.template.name for found, has_taught in zip(equals, teaches, strict=True) if has_taught]
    return Carried(roles, boxes or [], list(dict.fromkeys(teachers)), roles != given, is_disputed)


def _boxed(sheet: Sheet, boxes: Iterable[Box]) -> Mask:
    is_boxed = np.zeros(len(sheet), bool)
    for box in boxes:
        is_boxed[sheet.cells_in(box)] = True
    return is_boxed
