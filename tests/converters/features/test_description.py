import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.features import bands
from cellrole_converters.features.arithmetic import other_results, sum_marks
from cellrole_converters.features.content import Content
from cellrole_converters.features.description import FEATURE_COUNT, FEATURE_NAMES, describe
from cellrole_converters.features.grid import Grid
from cellrole_converters.roles import DATA, DERIVED, HEADER, NOTE, TITLE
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


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("sum_of_alternate", [[3515, 100, 1204, 34, 2311, 67]], [3515]),
        ("calculated", [[12, 7, 84], [900, 130, 770], [12, 7, 90]], [84, 770]),
        ("mean_of_above", [[100], [300], [800], [400]], [400]),
    ],
)
def test_other_results(name, rows, expected):
    sheet = sheet_of(rows)
    assert sheet.numbers[other_results(Content.of(sheet), Grid.of(sheet))[name]].tolist() == expected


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


@pytest.mark.filterwarnings("error")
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
