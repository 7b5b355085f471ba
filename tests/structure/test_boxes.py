from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from cellrole_backend.learning.edges import EDGE_NAMES, NO_TABLE, tables_of_cells, true_edges
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure import candidates
from cellrole_backend.structure.boxes import choose_boxes
from cellrole_backend.structure.profiles import TABULAR, Lines
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import DATA, DEFAULT_ROLES, OTHER
from cellrole_converters.samples import generate_training_samples
from cellrole_converters.sheet import Declaration, DeclarationKind
from tests.sheets import sheet_of


def evidence_of(roles, edge_odds):
    probabilities = 0.98 * np.eye(len(DEFAULT_ROLES), dtype=np.float32)[roles] + np.float32(0.02 / len(DEFAULT_ROLES))
    return Evidence(probabilities, edge_odds.astype(np.float32), np.arange(len(roles)))


def chosen_on(sheet, evidence, is_given=False):
    return choose_boxes(load_starter().scorer, sheet, DEFAULT_ROLES, evidence, np.full(len(sheet), is_given), [])


def test_the_edges_of_a_table_with_an_empty_corner():
    sheet = sheet_of([[None, "May"], ["Leeds", 10]])
    edges = true_edges(sheet, tables_of_cells(sheet, [Box.from_a1("A1:B2")]))
    assert [" ".join(np.array(EDGE_NAMES)[row]) for row in edges] == [
        "top right first_down first_across last_across",
        "bottom left first_down last_down first_across",
        "bottom right last_down last_across",
    ]


def test_true_roles_and_edges_give_back_the_true_boxes_despite_some_noise():
    random, samples, right = np.random.default_rng(0), generate_training_samples(300, seed=3), 0
    for each in samples:
        sheet, true_boxes = each.sheet, set(each.sheet.shrunk(each.labels.boxes))
        is_edge = true_edges(sheet, tables_of_cells(sheet, each.labels.boxes))
        evidence = evidence_of(
            each.labels.roles(sheet, DEFAULT_ROLES), np.where(is_edge, 5, -5) + random.standard_normal(is_edge.shape)
        )
        proposed, _, _ = candidates.find_candidates(sheet, DEFAULT_ROLES, evidence, np.ones(len(sheet), bool))
        assert true_boxes <= set(map(Box._make, proposed.tolist()))
        right += set(chosen_on(sheet, evidence)) == true_boxes
    assert right >= 0.97 * len(samples)


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_odds_boxes_are_tight_and_apart_and_hold_every_cell_that_people_put_in_a_table(seed):
    random = np.random.default_rng(seed)
    sheet = sheet_of(np.where(random.random((9, 7)) < 0.5, "x", "").tolist())
    roles = random.choice([DATA, DATA, DATA, OTHER], len(sheet))
    boxes = list(chosen_on(sheet, evidence_of(roles, 3 * random.standard_normal((len(sheet), len(EDGE_NAMES)))), True))
    assert sheet.shrunk(boxes) == boxes
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert (tables_of_cells(sheet, boxes)[roles == DATA] != NO_TABLE).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_a_profile_has_the_mean_of_each_line_within_its_box(axis):
    random = np.random.default_rng(0)
    sheet = sheet_of(np.where(random.random((9, 7)) < 0.5, "x", "").tolist())
    of_roles, box = random.random((len(sheet), 4)), Box(2, 1, 7, 5)
    profile = Lines.of(sheet, of_roles, random.random((len(sheet), len(EDGE_NAMES)))).profile(np.array([box]))
    cells = sheet.cells_in(box)
    lines = (sheet.rows, sheet.columns)[axis][cells]
    expected = {line: of_roles[cells[lines == line], TABULAR].mean() for line in np.unique(lines).tolist()}
    inside = profile.is_inside & (profile.view_of == axis)
    found = zip(profile.positions[inside].tolist(), profile.beliefs[inside, TABULAR], strict=True)
    assert dict(found) == pytest.approx(expected)


def test_passing_over_long_runs_of_like_rows_moves_no_box():
    def table(count):
        return [["Town", "Units", "Price"], *([f"Shop {at}", at * 37 % 91, at * 53 % 87] for at in range(count))]

    rows = [*table(400), [], [], ["Returns"], *table(250)]
    rows[0].append("Remark")
    rows[200].append("closed")
    assert [box.a1 for box in read_structure(load_starter(), sheet_of(rows)).boxes] == ["A1:D401", "A405:C655"]


def test_tables_that_touch_are_parted_where_the_workbook_declares_them():
    towns = ["Ashby", "Brough", "Colne", "Deal", "Ely", "Frome"]
    rows = [
        ["Town", "Mills", "Owner", "Barns"],
        *([town, 3 + at, towns[at - 2], 9 - at] for at, town in enumerate(towns)),
    ]
    sheet, halves = sheet_of(rows), [Box.from_a1("A1:B7"), Box.from_a1("C1:D7")]
    declarations = [Declaration(DeclarationKind.TABLE, box) for box in halves]
    declarations += [Declaration(DeclarationKind.HEADER, box._replace(bottom=1)) for box in halves]
    assert read_structure(load_starter(), sheet).boxes == [Box.from_a1("A1:D7")]
    assert read_structure(load_starter(), replace(sheet, declarations=tuple(declarations))).boxes == halves


def test_a_filter_that_ends_too_early_does_not_cut_its_table():
    sheet = sheet_of([["Town", "Units"], *([f"Shop {at}", at * 37 % 91] for at in range(20))])
    stale = replace(sheet, declarations=(Declaration(DeclarationKind.FILTER, Box.from_a1("A1:B12")),))
    assert read_structure(load_starter(), stale).boxes == [Box.from_a1("A1:B21")]
