from functools import partial

import numpy as np

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_model
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.studio.oversight.recheck import likely_mistakes, missed_roles
from cellrole_converters.roles import DATA, DEFAULT_NAMES, DEFAULT_ROLES, DERIVED, HEADER, NOTE, RoleSet
from tests.sheets import labelled_cells, sheet_of

WITH_SOURCE = RoleSet.parse(",".join([*DEFAULT_NAMES, "source=note"]))


def sales(seed, header=HEADER, total=DERIVED, note=None, text="Source: the annual survey of shops"):
    figures = np.random.default_rng(seed).integers(100, 999, (5, 2))
    records = [[town, *row] for town, row in zip(("Ely", "Hull", "York", "Bath", "Rye"), figures.tolist(), strict=True)]
    rows = [["Town", "Sales", "Costs"], *records, ["Total", *figures.sum(axis=0).tolist()]]
    roles = [*[header] * 3, *[DATA] * 15, *[total] * 3]
    if note is not None:
        rows, roles = [*rows, [], [text]], [*roles, note]
    return labelled_cells(sheet_of(rows), roles, role_set=WITH_SOURCE)


def named(sheets, found):
    return [(each.position, sheets[each.position].sheet.box_around(each.cells).a1, *each[3:]) for each in found]


def test_a_header_and_a_total_labelled_as_data_lead_the_list(sheets):
    project = [sales(0, header=DATA), sales(1, total=DATA), sales(2)]
    project += sheets[:12]
    found = likely_mistakes(project, partial(Cycle, DEFAULT_ROLES, Settings(), load_model(None)))
    assert sorted(named(project, found[:2])) == [(0, "A1:C1", "data", "header"), (1, "A7:C7", "data", "derived")]
    assert 2 not in {each.position for each in found}


def test_neither_a_template_nor_its_siblings_vouch_for_a_mistake():
    project, starter = [sales(seed, total=DATA) for seed in range(12)], load_model(None)
    starter = Teacher(DEFAULT_ROLES, Settings(), starter).with_templates(starter, project[:1])
    found = likely_mistakes(project, partial(Cycle, DEFAULT_ROLES, Settings(), starter))
    assert sorted(named(project, found)) == [(position, "A7:C7", "data", "derived") for position in range(12)]


def test_earlier_sheets_that_hold_a_new_role_are_listed():
    project = [sales(0, note=NOTE), sales(1), sales(2, note=WITH_SOURCE.position("source"))]
    found = missed_roles(project, ["source"], partial(Cycle, WITH_SOURCE, Settings(), load_model(None)))
    assert named(project, found) == [(0, "A9", "note", "source")]


def test_a_role_that_goes_by_a_word_is_not_sought_in_other_notes():
    project = [sales(0, note=NOTE, text="Figures are rounded to whole pounds"), sales(1, note=NOTE)]
    project += [sales(seed, note=WITH_SOURCE.position("source")) for seed in (2, 3)]
    found = missed_roles(project, ["source"], partial(Cycle, WITH_SOURCE, Settings(), load_model(None)))
    assert [each.position for each in found] == [1]
