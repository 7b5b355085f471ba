"""Labels train the whole model: what they teach, and what they leave alone."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.table_scorer import BIAS, PARTS
from cellrole_backend.learning.truth import EncodedSheet, Truth
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher, _study
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.features.description import describe
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import (
    DATA,
    DEFAULT_NAMES,
    DEFAULT_ROLES,
    DERIVED,
    HEADER,
    MAX_ROLES,
    OTHER,
    TITLE,
    UNLABELLED,
    RoleSet,
)
from cellrole_converters.sheet import Style
from tests.sheets import labelled_cells, sheet_of


def trained(labelled, role_set=DEFAULT_ROLES):
    """Without templates, so that only the weights can carry anything."""
    return Teacher(role_set, Settings(), load_starter()).trained(
        [labelled_cells(*each, role_set=role_set) for each in labelled]
    )


def roles_by(model, labelled):
    return np.concatenate([read_structure(model, sheet).roles for sheet, _ in labelled])


def two_halves(seed):
    """One header over eight records, which a team cuts in two after the third column."""
    random = np.random.default_rng(seed)
    names = random.permutation(["Units", "Price", "Stock", "Cost", "Weight", "Length", "Width", "Returns"]).tolist()
    words = ["".join(random.choice(list("aeioulmnrst"), 6)).title() for _ in range(16)]
    figures = random.integers(10, 999, (8, 4)).tolist()
    rows = [[words[at], *row[:2], words[8 + at], *row[2:]] for at, row in enumerate(figures)]
    return sheet_of([["Shop", *names[:2], "Owner", *names[2:4]], *rows])


@pytest.mark.parametrize("role", [HEADER, DERIVED])
def test_one_odd_sheet_leaves_the_roles_and_boxes_of_others_alone(labelled, role):
    sheet, roles = labelled[0]
    rows = [Box(row, 0, row + 1, int(sheet.columns.max()) + 1) for row in np.unique(sheet.rows).tolist()]
    model = trained([(sheet, np.where(roles == DATA, role, roles).astype(np.int8), rows)])
    readings = [[read_structure(each, other) for each in (load_starter(), model)] for other, _ in labelled[1:]]
    assert np.concatenate([after.roles == before.roles for before, after in readings]).mean() > 0.99
    assert [after.boxes for _, after in readings] == [before.boxes for before, _ in readings]


def test_one_sheet_with_a_small_odd_fix_costs_the_others_under_one_cell_in_a_hundred(labelled):
    sheet, roles = labelled[0]
    model = trained([(sheet, np.where(roles == HEADER, TITLE, roles).astype(np.int8))])
    truth = np.concatenate([roles for _, roles in labelled[1:]])
    before, after = ((roles_by(each, labelled[1:]) == truth).mean() for each in (load_starter(), model))
    assert not model.has_weights_of(load_starter())
    assert after > before - 0.01


def test_a_convention_takes_over_within_fifteen_sheets(labelled):
    relabelled = [
        (sheet, np.where((roles == DATA) & (np.diff(sheet.rows, prepend=-1) > 0), HEADER, roles).astype(np.int8))
        for sheet, roles in labelled
    ]
    found = roles_by(trained(relabelled[:15]), labelled[15:])
    usual, wanted = (np.concatenate([roles for _, roles in each[15:]]) for each in (labelled, relabelled))
    assert (found == HEADER)[usual != wanted].mean() > 0.9
    assert (found == wanted).mean() > 0.95


def test_training_on_from_a_teams_model_keeps_its_convention(labelled):
    relabelled = [(sheet, np.where(roles == TITLE, OTHER, roles).astype(np.int8)) for sheet, roles in labelled]
    sheet, roles = next(each for each in relabelled[8:] if DERIVED in each[1])
    fix = labelled_cells(sheet, np.where(roles == DERIVED, DATA, UNLABELLED).astype(np.int8))
    model = Teacher(DEFAULT_ROLES, Settings(), trained(relabelled[:8])).trained([fix])
    is_title = np.concatenate([roles == TITLE for _, roles in labelled[15:]])
    assert (roles_by(model, labelled[15:])[is_title] == OTHER).mean() > 0.7


def test_a_sheet_may_have_the_last_of_the_most_roles(labelled):
    role_set = RoleSet.parse(",".join([*DEFAULT_NAMES, *(f"own{at}=other" for at in range(MAX_ROLES - 7))]))
    sheet, roles = labelled[0]
    encoded = EncodedSheet.of(Truth.of(sheet, role_set, np.full_like(roles, MAX_ROLES - 1), [], has_boxes=True))
    assert set(encoded.allowed.argmax(axis=1).tolist()) == {MAX_ROLES - 1}


def test_a_new_role_of_few_cells_is_learned_within_fifteen_sheets(labelled):
    role_set = RoleSet.parse("header,data,derived,group_header,title,note,other,sum=derived")
    relabelled = [(sheet, np.where(roles == DERIVED, 7, roles).astype(np.int8)) for sheet, roles in labelled]
    found = roles_by(trained(relabelled[:15], role_set), labelled[15:]) == 7
    wanted = np.concatenate([roles == 7 for _, roles in relabelled[15:]])
    assert 2 * (found & wanted).sum() / (found.sum() + wanted.sum()) > 0.8


def test_boxes_alone_teach_where_tables_end_and_a_model_file_keeps_that(tmp_path):
    halves, sheets = [Box.from_a1("A1:C9"), Box.from_a1("D1:F9")], list(map(two_halves, range(8)))
    assert read_structure(load_starter(), sheets[-1]).boxes == [Box.from_a1("A1:F9")]
    trained([(sheet, np.full(len(sheet), UNLABELLED, np.int8), halves) for sheet in sheets[:5]]).save(
        tmp_path / "model"
    )
    assert [read_structure(Model.load(tmp_path / "model"), sheet).boxes for sheet in sheets[5:]] == [halves] * 3


@pytest.mark.parametrize("is_sure", [False, True])
def test_a_partial_fix_teaches_the_models_reading_of_another_table_only_if_that_is_sure(is_sure):
    starter, weights = load_starter(), {part: {BIAS: 9 if is_sure else 0} for part in PARTS}
    model = replace(starter, scorer=replace(starter.scorer, weights=weights))
    towns = [["Town", "Units", "Price"], *([town, 10 + at, 7 * at] for at, town in enumerate(["Oslo", "Rome", "Bonn"]))]
    staff = [["Name", "Role"], ["Ann Lee", "Clerk"], ["Bo Ek", "Driver"], ["Cy Roe", "Cook"]]
    sheet = sheet_of([*towns, [], [], *staff])
    roles = np.where(sheet.rows == 3, OTHER, UNLABELLED).astype(np.int8)
    _, studied = _study(model, labelled_cells(sheet, roles, [Box.from_a1("A1:C3")]))
    is_taught = studied.encoded[0].allowed.any(axis=1)[describe(sheet).group_of]
    assert is_taught[sheet.rows == 3].all()
    assert is_taught[sheet.rows > 5].any() == is_sure


def test_labels_that_the_model_has_right_change_no_weight(labelled):
    sheet, _ = labelled[0]
    own = read_structure(load_starter(), sheet)
    model = trained([(sheet, own.roles, own.boxes)])
    assert model.has_weights_of(load_starter())
    assert len(model.trained_on) == len(load_starter().trained_on) + 1


def test_the_same_labels_give_the_same_file_in_any_order_and_after_other_labels(labelled, tmp_path):
    sheets = [
        labelled_cells(sheet, np.where(roles == DERIVED, DATA, roles).astype(np.int8)) for sheet, roles in labelled[:4]
    ]
    sheets.append(replace(sheets[0], sheet=replace(sheets[0].sheet, styles=(Style(),) * len(sheets[0].sheet.styles))))
    fresh, used = (Teacher(DEFAULT_ROLES, Settings(), load_starter()) for _ in range(2))
    used.trained([labelled_cells(*labelled[0])])
    fresh.model_for(sheets).save(tmp_path / "first")
    used.model_for(sheets[::-1]).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert not Model.load(tmp_path / "first").has_weights_of(load_starter())


def test_a_close_call_that_a_label_outside_the_table_tips_teaches_nothing():
    random, terms = Random(111), ["Week", "Month", "Spring", "Sum 26", "Autumn", "Q4", "Winter", "Year"]
    prices = [[term, *(random.randrange(200, 400) / 10 for _ in range(3))] for term in random.sample(terms, 8)]
    sheet = sheet_of(
        [["Desk", "North", "", "", "Send this back by noon"], [], ["Term", "Bid", "Offer", "Last"], *prices]
    )
    labels, model = Labels([LabelledRange(Box.from_a1("E1"), "other")]), load_starter()
    assert DERIVED in read_structure(model, sheet, labels).roles and DERIVED not in read_structure(model, sheet).roles
    _, studied = _study(model, LabelledSheet("", "", sheet, labels))
    assert not studied.corrections[:, DERIVED].any()
