import numpy as np
import pytest

from cellrole_backend.learning.corroboration import credit_of_cells
from cellrole_backend.learning.default_learner import LIVE, THOROUGH, DefaultLearner
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.training import fit_in_order
from cellrole_backend.structure.reading import read_alone
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, HEADER, RoleSet


def credit_of_a_correction(corrected, sheets, is_new=False):
    taught = (np.arange(sheets) < corrected).astype(np.int8)
    credit = credit_of_cells([1] * sheets, np.zeros(sheets, np.int8), taught, np.array([False, is_new]))
    assert (credit[corrected:] == 1).all()
    return credit[0]


def model_of(labelled, effort=LIVE, role_set=DEFAULT_ROLES):
    learner = DefaultLearner(role_set, load_starter(), 0, effort)
    return fit_in_order(learner, [learner.lesson(*each) for each in labelled]).model


def with_row_labels_as(role, sheet, roles):
    return np.where((roles == DATA) & (np.diff(sheet.rows, prepend=-1) > 0), role, roles).astype(np.int8)


def test_a_correction_counts_as_far_as_other_sheets_bear_it_out():
    assert credit_of_a_correction(1, 1) == credit_of_a_correction(1, 50) == 0.01
    assert credit_of_a_correction(5, 50) < credit_of_a_correction(2, 2) < credit_of_a_correction(5, 5) == 1
    assert credit_of_a_correction(31, 1000) == credit_of_a_correction(3, 1000, is_new=True) == 1


@pytest.mark.parametrize("effort", [LIVE, THOROUGH])
@pytest.mark.parametrize("role", [HEADER, DERIVED])
def test_one_odd_sheet_leaves_the_roles_and_boxes_of_others_alone(labelled, effort, role):
    sheet, roles = labelled[0]
    rows = [Box(row, 0, row + 1, int(sheet.columns.max()) + 1) for row in np.unique(sheet.rows).tolist()]
    model = model_of([(sheet, np.where(roles == DATA, role, roles).astype(np.int8), rows)], effort)
    readings = [[read_alone(each, other).structure for each in (load_starter(), model)] for other, _ in labelled[1:]]
    assert np.concatenate([after.roles == before.roles for before, after in readings]).mean() > 0.99
    assert [after.boxes for _, after in readings] == [before.boxes for before, _ in readings]


def test_a_convention_takes_over_within_fifteen_sheets(labelled):
    relabelled = [(sheet, with_row_labels_as(HEADER, sheet, roles)) for sheet, roles in labelled]
    model = model_of(relabelled[:15])
    found = np.concatenate([model.predict(sheet).roles for sheet, _ in labelled[15:]])
    usual, wanted = (np.concatenate([roles for _, roles in each[15:]]) for each in (labelled, relabelled))
    assert (found == HEADER)[usual != wanted].mean() > 0.9
    assert (found == wanted).mean() > 0.95


def test_a_new_role_of_few_cells_is_learned_within_fifteen_sheets(labelled):
    role_set = RoleSet.parse("header,data,derived,group_header,title,note,other,sum=derived")
    relabelled = [(sheet, np.where(roles == DERIVED, 7, roles).astype(np.int8)) for sheet, roles in labelled]
    model = model_of(relabelled[:15], role_set=role_set)
    found = np.concatenate([model.predict(sheet).roles == 7 for sheet, _ in labelled[15:]])
    wanted = np.concatenate([roles == 7 for _, roles in relabelled[15:]])
    assert 2 * (found & wanted).sum() / (found.sum() + wanted.sum()) > 0.8
