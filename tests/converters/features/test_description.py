from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.features import bands
from cellrole_converters.features.arithmetic import sum_marks
from cellrole_converters.features.content import Content
from cellrole_converters.features.description import FEATURE_COUNT, FEATURE_NAMES, describe
from cellrole_converters.features.grid import Grid
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import DATA, DERIVED, HEADER, NOTE, TITLE
from cellrole_converters.sheet import Declaration, DeclarationKind
from tests.sheets import sheet_of

SALES = [["Sales"], [], ["Shop", "May", "June"], ["A", 10, 21], ["B", 32, 44], ["Total", 42, 65], [], ["Source: us"]]
VALUES = st.sampled_from([None, "a", "Total", "-", "2020", 0, 1, -2.5, 1e308, -1e308, 5e-324, float("inf"), "9" * 400])


def summed(rows, side):
    sheet = sheet_of(rows)
    return sheet.numbers[sum_marks(Content.of(sheet), Grid.of(sheet))[side]].tolist()


def test_sums_on_each_side():
    assert summed(SALES, "sum_of_above") == [42, 65]
    assert summed(SALES[::-1], "sum_of_below") == [42, 65]
    assert summed([[1, 5, 6], [2, 7, 9]], "sum_of_left") == [6, 9]
    assert summed([[6, 1, 5], [9, 2, 7]], "sum_of_right") == [6, 9]


def test_a_grand_total_leaves_the_subtotals_out():
    column = [1204, 2311, 3515, 4107, 1900.5, 6007.5, 9522.5]
    assert summed([[value] for value in column], "sum_of_above") == [3515, 6007.5, 9522.5]


def feature(sheet, name, row):
    """One feature of a row's cells, from 0 to 1."""
    description = describe(sheet)
    return (description.features[description.group_of[sheet.rows == row], FEATURE_NAMES.index(name)] / 255).tolist()


def test_a_column_that_equals_its_parts_shows_that_with_one_part_and_with_zeros():
    sheet = sheet_of(
        [
            ["Town", "For", "Total", "Yes", "No", "Total"],
            ["A", 0, 0, 0, 0, 0],
            ["B", 3, 3, 1, 9, 10],
            ["C", 4, 4, 9, 2, 11],
        ]
    )
    assert feature(sheet, "under_name_add_before", 1) == [0, 0, 1, 0, 0, 1]
    assert feature(sheet, "under_name_copies", 1) == [0, 0, 1, 0, 0, 0]
    assert feature(sheet, "under_name_is_bare_total", 2) == [0, 0, 1, 0, 0, 1]


def test_a_row_is_described_within_its_island():
    sheet = sheet_of([["Town", "Units", None, None], ["Oslo", 3, None, "Key", "Name"], ["Rome", 4, None, 1, 2]])
    assert feature(sheet, "island_row_wordy", 1) == pytest.approx([0.5, 0.5, 1, 1], abs=0.01)
    assert [at > 0 for at in feature(sheet, "island_from_top", 1)] == [True, True, False, False]


@pytest.mark.parametrize("seed", range(20))
def test_islands_hold_their_own_cells_and_no_neighbours_lie_on_two(seed):
    sheet = sheet_of(np.where(np.random.default_rng(seed).random((12, 9)) < 0.2, "x", "").tolist())
    grid = Grid.of(sheet)
    for island, box in enumerate(grid.islands.boxes.T.tolist()):
        assert sheet.cells_in(Box(*box)).tolist() == np.flatnonzero(grid.islands.of_cell == island).tolist()
    assert (grid.islands.of_cell[grid.nearest] == grid.islands.of_cell)[grid.distances == 1].all()


def test_declared_ranges_mark_their_cells_and_their_sides():
    declared = {"table": "A3:C6", "header": "A3:C3", "totals": "A6:C6"}
    declarations = [Declaration(DeclarationKind(kind), Box.from_a1(cells)) for kind, cells in declared.items()]
    frozen = Declaration(DeclarationKind.FROZEN, Box(0, 0, 3, MAX_COLUMNS))
    sheet = replace(sheet_of(SALES), declarations=(*declarations, frozen))
    rows = {
        name: [row for row in np.unique(sheet.rows).tolist() if any(feature(sheet, f"declared_{name}", row))]
        for name in ("table", "table_bottom", "header", "totals", "frozen_ends", "outside_tables", "filter")
    }
    assert list(rows.values()) == [[2, 3, 4, 5], [5], [2], [5], [2], [0, 7], []]
    assert feature(sheet, "declared_table_right", 3) == [0, 0, 1]


def test_the_last_of_many_stacked_tables_keeps_its_total_column_apart():
    wide = [["Town", *"ABCDEFG"], *(["Oslo", *range(at, at + 7)] for at in range(3)), []]
    narrow = [["Town", *"ABCD", "Total"], *(["Oslo", 1, 2, 3, at, 6 + at] for at in range(3)), []]
    sheet = sheet_of(wide * 30 + narrow)
    assert feature(sheet, "under_total_word", 152) == [0, 0, 0, 0, 0, 1]


def test_one_small_sum_is_taken_for_chance_and_a_long_one_is_not():
    assert summed([[1], [2], [3]], "sum_of_above") == []
    assert summed([[1204], [2311], [3515]], "sum_of_above") == [3515]


def test_the_rule_of_thumb_reads_a_plain_report():
    description = describe(sheet_of(SALES))
    expected = [TITLE, *[HEADER] * 3, *[DATA] * 7, DERIVED, DERIVED, NOTE]
    assert description.guesses[description.group_of].tolist() == expected


def test_numbers_as_text_and_blank_margins_change_nothing():
    as_text = [[], [], *([None, *map(str, row)] for row in SALES)]
    assert np.array_equal(describe(sheet_of(as_text)).features, describe(sheet_of(SALES)).features)


def test_a_long_table_has_few_groups_and_its_subtotal_stands_alone():
    random = np.random.default_rng(0)
    rows = [["Name", "A", "B"], *(["x", *random.integers(100, 999, 2).tolist()] for _ in range(3000))]
    rows[1500][0] = "Subtotal"
    description = describe(sheet := sheet_of(rows))
    assert len(description.features) < 200
    assert (np.bincount(description.group_of)[description.group_of[sheet.rows == 1500]] == 1).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.lists(VALUES, max_size=6), max_size=8))
def test_any_sheet_is_described(rows):
    description = describe(sheet := sheet_of([*rows, ["end"]]))
    assert description.features.shape == (description.group_of.max() + 1, FEATURE_COUNT)
    assert description.names == FEATURE_NAMES
    assert len(set(description.names)) == FEATURE_COUNT
    assert len(description.group_of) == len(sheet)


@pytest.mark.parametrize("size", [1, 20, 21, 43, 100])
def test_bands_own_each_cell_once(monkeypatch, size):
    monkeypatch.setattr(bands, "BAND_CELLS", 20)
    monkeypatch.setattr(bands, "_MARGIN", 5)
    sheet = sheet_of([[number] for number in range(size)], references=np.array([[size - 1, 0, 0, 1, 1]], np.int32))
    parts = [(sheet.only(cells), own) for cells, own in bands.band_cells(sheet)]
    assert [number for part, own in parts for number in part.numbers[own]] == list(range(size))
    assert all(len(part) <= 40 and part.numbers[part.references[0, 0]] == size - 1 for part, _ in parts)
