"""Settles what the templates that match a sheet say of it, together and under its own labels."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cellrole_backend.templates.boxes import carry_boxes
from cellrole_backend.templates.library import Library
from cellrole_backend.templates.marks import Marks, Mask
from cellrole_backend.templates.matching import Match, match
from cellrole_backend.templates.template import Template
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

_MOST_TRIED = 8  # of the candidates for a sheet
_MOST_HEEDED = 3


class Carried(NamedTuple):
    roles: CellRoles  # with the sheet's own
    boxes: list[Box]
    taught_by: list[str]  # the closest first
    is_carried: Mask  # the cells that have their roles from other sheets
    is_disputed: Mask  # the cells on whose roles or boxes the labelled sheets disagree


def find_matches(library: Library, sheet: Sheet, sheet_hash: str, is_labelled: bool) -> list[list[Match]]:
    """Give the best matches, in groups of equal rank. A sheet that comes with its labels does not teach itself."""

    def precedence(template: Template) -> tuple[bool, int]:
        return template.sheet_hash == sheet_hash, template.generation

    def rank(found: Match) -> tuple[bool, int, float]:
        return *precedence(found.template), found.closeness

    marks = Marks.of(sheet)
    matches: list[Match] = []
    candidates = [each for each in library.candidates(marks) if not is_labelled or each.sheet_hash != sheet_hash]
    for template in sorted(candidates, key=precedence, reverse=True)[:_MOST_TRIED]:
        matches += filter(None, [match(template, marks)])
        if len(matches) == _MOST_HEEDED:
            break
    return [list(equals) for _, equals in groupby(sorted(matches, key=rank, reverse=True), rank)]


def carry(
    matches: list[list[Match]],
    sheet: Sheet,
    role_set: RoleSet,
    given: CellRoles,
    drawn: Sequence[Box],
    guesses: Sequence[Box],
) -> Carried:
    """Each group fills what is still open. Where equals disagree, the model decides.

    `given` and `drawn` are the sheet's own labels, and `guesses` the model's boxes.
    """
    roles, is_open = given.copy(), given == UNLABELLED
    boxes: list[Box] | None = [] if drawn else None
    is_in_drawn, is_given_tabular = _boxed(sheet, drawn), ~is_open & role_set.in_tables[given]
    teachers: list[str] = []
    is_disputed = np.zeros(len(sheet), bool)
    begins_table = np.isin(np.unique(sheet.rows), [guess.top for guess in guesses])
    for group in matches:
        equals = [found.without_other_tables(begins_table) for found in group]
        opinions = np.array([found.roles(role_set) for found in equals])
        opinions[is_in_drawn & ~role_set.in_tables[opinions]] = UNLABELLED
        speaks, highest = opinions != UNLABELLED, opinions.max(axis=0)
        is_split = (speaks & (opinions != highest)).any(axis=0)
        is_settled = is_open & speaks.any(axis=0) & ~is_split
        roles[is_settled] = highest[is_settled]
        is_disputed |= is_open & is_split
        is_open &= ~speaks.any(axis=0)
        teaches = (speaks & is_settled).any(axis=1)

        # A template's boxes hold only if it agrees on which cells belong to tables.
        is_overruled = speaks & (roles != UNLABELLED) & (role_set.in_tables[opinions] != role_set.in_tables[roles])
        heeded = np.flatnonzero(~is_overruled.any(axis=1)).tolist() if boxes is None else []
        offers = {at: carry_boxes(equals[at], sheet, guesses) for at in heeded}
        if offers := {at: each for at, each in offers.items() if each and _boxed(sheet, each)[is_given_tabular].all()}:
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
