"""Tables' confidence and close calls, from evidence that is made to order and from the packaged starter's."""

import numpy as np
import pytest

from cellrole_backend.learning import edges
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.table_scorer import BIAS, TableScorer
from cellrole_backend.structure import reading
from cellrole_converters.findings import warnings_of
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, HEADER, NOTE, RoleSet
from tests.converters.tables.drawing import draw
from tests.structure.test_reading import SALES, STOCK, read

# A name that comes twice makes it no plain list, so the model has the last word.
SHEET, ROLES = draw("H Town|May|May\nOslo|12|35\nRome|31|47\nBern|73|29\nRiga|26|81\nGraz|58|64\nn:Kiel|n:17|n:93")


@pytest.fixture
def structure_if(monkeypatch):
    """The model is sure of ROLES and of the `boxes`, but for the roles and edges of some rows."""

    def structure(roles=(), odds=(), boxes=("A1:C6",)):
        probabilities = np.eye(len(DEFAULT_ROLES), dtype=np.float32)[ROLES]
        for row, role, probability in roles:
            probabilities[SHEET.rows == row] *= 1 - probability
            probabilities[SHEET.rows == row, role] += probability
        is_edge = edges.true_edges(SHEET, edges.tables_of_cells(SHEET, map(Box.from_a1, boxes)))
        edge_odds = np.where(is_edge, 6, -6).astype(np.float32)
        for row, names, value in odds:
            edge_odds[np.ix_(SHEET.rows == row, names)] = value
        evidence = Evidence(probabilities, edge_odds, np.arange(len(SHEET)))
        monkeypatch.setattr(reading, "gather_evidence", lambda *_: evidence)
        return reading.read_structure(reading.Model(DEFAULT_ROLES, None), SHEET)

    return structure


@pytest.fixture
def tables_if(structure_if):
    return lambda *roles, **doubts: structure_if(*roles, **doubts).tables


def risk(table):
    return 1 - table.confidence


def seam_after(row, odds):
    return [(row, [edges.BOTTOM, edges.LAST_DOWN], odds), (row + 1, [edges.TOP, edges.FIRST_DOWN], odds)]


def test_a_parts_chance_is_a_logistic_regression_on_the_clues_that_it_knows():
    scorer = TableScorer((), None, {"header": {BIAS: np.log(9), "worst_row": -1.0}})
    assert scorer.chance("header", {"worst_row": np.log(3), "newer": 5}) == pytest.approx(3 / 4)


def test_the_packaged_weights_count_each_doubt_against_the_table():
    weights = load_starter().scorer.weights
    assert weights["box"]["odds"] > 0 > weights["box"]["rival_odds"]
    assert all(weights[part][name] < 0 for part in ("header", "totals") for name in ("worst_row", "worst_column"))


def test_a_close_call_between_a_teams_role_and_its_base_is_no_finding(monkeypatch):
    role_set = RoleSet((*DEFAULT_ROLES.names, "special"), (*DEFAULT_ROLES.bases, "data"))
    probabilities = np.eye(len(role_set), dtype=np.float32)[ROLES]
    probabilities[SHEET.rows == 3, DATA] = probabilities[SHEET.rows == 3, -1] = 0.5
    is_edge = edges.true_edges(SHEET, edges.tables_of_cells(SHEET, [Box.from_a1("A1:C6")]))
    evidence = Evidence(probabilities, np.where(is_edge, 6, -6).astype(np.float32), np.arange(len(SHEET)))
    monkeypatch.setattr(reading, "gather_evidence", lambda *_: evidence)
    assert [table.findings for table in reading.read_structure(reading.Model(role_set, None), SHEET).tables] == [[]]


def test_the_next_best_reading_of_a_close_call_is_kept(structure_if):
    def boxes_and_others(**doubts):
        boxes = structure_if(**doubts).boxes  # which leaves its evidence in place
        return tuple(boxes), reading.other_boxes(reading.read_alone(reading.Model(DEFAULT_ROLES, None), SHEET).chosen)

    whole, halves = (Box.from_a1("A1:C6"),), (Box.from_a1("A1:C3"), Box.from_a1("A4:C6"))
    (joined, if_cut), (cut, if_joined) = (boxes_and_others(odds=seam_after(2, odds)) for odds in (-1, 3))
    assert (joined, if_cut[0][:2]) == (whole, (whole, halves))
    assert (cut, if_joined[0][:2]) == (halves, (halves, whole))
    assert boxes_and_others()[1] == []


def test_a_table_without_a_close_call_is_sure_but_not_certain(tables_if):
    (table,) = tables_if()
    assert (0.95 < table.confidence < 1, warnings_of(table.findings)) == (True, [])


@pytest.mark.parametrize(
    ("doubts", "warning"),
    [
        ({"roles": [(5, DERIVED, 0.48)]}, "range A6:C6: a close call between header, record, total and group heading"),
        ({"roles": [(1, HEADER, 0.48)]}, "range A2:C2: a close call between header, record, total and group heading"),
        (
            {"odds": seam_after(2, -0.5)},
            "range A4:C4: a close call between one table and two, as another may begin here",
        ),
        ({"odds": [(5, [edges.BOTTOM], -1)]}, "range A6:C6: it is unclear whether the table ends here"),
    ],
)
def test_a_close_call_multiplies_the_risk_and_is_named(tables_if, doubts, warning):
    (table,) = tables_if(**doubts)
    assert warnings_of(table.findings) == [warning]
    assert risk(table) > 2 * risk(*tables_if())


def test_a_close_cut_is_named_in_both_tables(tables_if):
    upper, lower = tables_if(odds=seam_after(2, 2.5))
    assert warnings_of(upper.findings) == [
        "range A3:C3: a close call between one table and two, as A4:C6 may be part of this one"
    ]
    assert (
        warnings_of(lower.findings)[0]
        == "range A4:C4: a close call between one table and two, as A1:C3 may be part of this one"
    )
    assert min(risk(upper), risk(lower)) > 2 * risk(*tables_if())


@pytest.mark.parametrize("doubt", [(6, DATA, 0.45), (5, NOTE, 0.45)], ids=["left out", "taken in"])
def test_a_row_that_may_be_on_the_other_side_of_the_box_lowers_the_confidence(tables_if, doubt):
    assert risk(*tables_if([doubt])) > 1.1 * risk(*tables_if())


def test_what_people_labelled_and_drew_is_certain():
    roles = {"A1:C1": "header", "A2:C4": "data", "A5:C5": "derived"}
    alone, drawn, labelled, both = (
        read(SALES, *labels).tables[0].confidence for labels in ((), ({}, ["A1:C5"]), (roles,), (roles, ["A1:C5"]))
    )
    assert alone < min(drawn, labelled) <= max(drawn, labelled) < both == 1
    corrected = read(SALES, roles | {"A5:C5": "data"}, ["A1:C5"])
    assert corrected.tables[0].confidence == 1


def test_labels_on_one_table_do_not_make_another_certain():
    first, second = read([*STOCK, [], *SALES], {"A1:C1": "header", "A2:C4": "data"}, ["A1:C4"]).tables
    assert second.confidence < first.confidence == 1
