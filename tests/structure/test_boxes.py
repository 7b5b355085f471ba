import numpy as np
import pytest

from cellrole_backend.learning.edges import EDGE_NAMES, NO_TABLE, tables_of_cells, true_edges
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.structure.boxes import split_at_seams
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE
from cellrole_converters.samples import generate_training_samples
from tests.sheets import sheet_of


def boxes_from(sheet, cells, odds):
    regions = split_at_seams(sheet, cells, Evidence(None, odds.astype(np.float32), np.arange(len(sheet))))
    return sorted(sheet.box_around(region.cells) for region in regions)


def test_the_edges_of_a_table_with_an_empty_corner():
    sheet = sheet_of([[None, "May"], ["Leeds", 10]])
    edges = true_edges(sheet, tables_of_cells(sheet, [Box.from_a1("A1:B2")]))
    assert [" ".join(np.array(EDGE_NAMES)[row]) for row in edges] == [
        "top right first_down first_across last_across",
        "bottom left first_down last_down first_across",
        "bottom right last_down last_across",
    ]


def test_true_edges_give_back_the_true_boxes_despite_some_noise():
    random = np.random.default_rng(0)
    for sample in generate_training_samples(300, seed=3):
        sheet, boxes = sample.sheet, [box for box, label in sample.ranges if label == TABLE]
        table_of = tables_of_cells(sheet, boxes)
        odds = np.where(true_edges(sheet, table_of), 4, -4) + random.standard_normal((len(sheet), len(EDGE_NAMES)))
        assert boxes_from(sheet, np.flatnonzero(table_of != NO_TABLE), odds) == sorted(
            sheet.box_around(sheet.cells_in(box)) for box in boxes
        )


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_odds_each_cell_lies_in_exactly_one_box(seed):
    random = np.random.default_rng(seed)
    sheet = sheet_of(np.where(random.random((9, 7)) < 0.5, "x", "").tolist())
    boxes = boxes_from(sheet, np.arange(len(sheet)), 3 * random.standard_normal((len(sheet), len(EDGE_NAMES))))
    assert sorted(np.concatenate([sheet.cells_in(box) for box in boxes]).tolist()) == list(range(len(sheet)))
