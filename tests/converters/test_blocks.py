import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.blocks import blocks_at, count_corrections, merge_into_blocks, tiles_at
from cellrole_converters.roles import DATA, DERIVED, HEADER, UNLABELLED
from tests.sheets import sheet_of

ROLES = {"h": HEADER, "d": DATA, "s": DERIVED, "?": UNLABELLED}


def drawn(*lines):
    sheet = sheet_of([[letter.strip() for letter in line] for line in lines])
    return sheet, np.array([ROLES[letter] for letter in sheet.texts], np.int8)


def blocks_of(*lines):
    return [(box.a1, role) for box, role in merge_into_blocks(*drawn(*lines))]


@given(st.lists(st.text("hds? ", max_size=14), max_size=25))
def test_painting_the_blocks_gives_the_roles_back(lines):
    sheet, roles = drawn(*lines)
    painted = np.full(len(sheet), UNLABELLED)
    for box, role in merge_into_blocks(sheet, roles):
        painted[sheet.cells_in(box)] = role
    assert painted.tolist() == roles.tolist()


def test_blocks_reach_over_empty_cells():
    assert blocks_of(" hh", "d d", "", " d ", "dd") == [("B1:C1", HEADER), ("A2:C5", DATA)]


def test_a_gap_in_a_middle_column_splits_no_block():
    assert blocks_of("dsd", "d d", "dsd") == [("A1:A3", DATA), ("B1:B3", DERIVED), ("C1:C3", DATA)]


def test_many_stripes_are_painted_over_one_background():
    blocks = blocks_of(*["dd", "dd", "ss"] * 40)
    assert blocks[0] == ("A1:B119", DATA)
    assert len(blocks) == 41


def test_corrections_count_rectangles_not_cells():
    sheet, truth = drawn("hhh", "ddd", "sss", "ddd", "sss")
    assert count_corrections(sheet, truth, truth) == 0
    assert count_corrections(sheet, np.full_like(truth, UNLABELLED), truth) == 4
    assert count_corrections(sheet, drawn("hhh", "ddd", "sds", "ddd", "ddd")[1], truth) == 2


def test_cells_without_a_true_role_need_no_correction_and_stop_none():
    sheet, truth = drawn("d?d")
    assert count_corrections(sheet, drawn("dhd")[1], truth) == 0
    assert count_corrections(sheet, drawn("hhh")[1], truth) == 1


def test_painting_the_blocks_of_a_long_staircase_gives_the_roles_back():
    steps = np.arange(400, dtype=np.int32)
    roles = np.random.default_rng(0).choice([DATA, HEADER, UNLABELLED], len(steps)).astype(np.int8)
    painted = np.full(len(steps), UNLABELLED)
    for box, role in blocks_at(steps, steps, roles):
        painted[max(box.top, box.left) : min(box.bottom, box.right)] = role
    assert painted.tolist() == roles.tolist()


def test_a_heading_does_not_end_the_blocks_of_a_wide_striped_table():
    rows, columns = np.array(
        [(row, column) for row in range(5) for column in range(1 if row == 2 else 100)], np.int32
    ).T
    roles = np.where(columns % 2, DERIVED, DATA).astype(np.int8)
    assert len(tiles_at(rows, columns, roles)) == 100
