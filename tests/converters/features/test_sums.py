from unittest.mock import Mock

import numpy as np
import pytest

from cellrole_converters.features.columns import column_features
from cellrole_converters.features.description import feature_table
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.rows import row_features
from cellrole_converters.features.sums import BEYOND_CHANCE, SumKind, find_sums, listing
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Flag
from tests.sheets import sheet_of

EVERYTHING = Box(0, 0, 100_000, 1000)
A, B, C, D, E, F = np.random.default_rng(0).integers(1000, 9999, (6, 4))


def table(*rows, labels=None):
    labels = labels or [f"Row {number}" for number in range(len(rows))]
    return [[label, *row.tolist()] for label, row in zip(labels, rows, strict=True)]


def all_sums(sheet, box):
    return [each for axis in (False, True) for each in find_sums(sheet, box, of_columns=axis)]


def sure_sums(rows, kind=SumKind.SUM, of_columns=False, box=EVERYTHING):
    sums = [s for s in all_sums(sheet_of(rows), box) if s.strength >= BEYOND_CHANCE]
    return {
        s.total: s.parts for s in sums if (s.kind, s.of_columns) == (kind, of_columns) and s.strength >= BEYOND_CHANCE
    }


def feature(sheet, name):
    cells = MarkedCells.of(sheet)
    rows = row_features(cells)
    names, features, _ = feature_table(cells, rows, column_features(cells, rows), np.arange(len(sheet)))
    return features[:, names.index(name)]


PATTERNS = {
    "below": ((A, B, C, A + B + C), {3: (0, 1, 2)}),
    "above": ((A + B + C, A, B, C, D), {0: (1, 2, 3)}),
    "signed": ((A, -3 * B, C, A - 3 * B + C), {3: (0, 1, 2)}),
    "grand total": ((A, B, A + B, C, D, C + D, A + B + C + D), {2: (0, 1), 5: (3, 4), 6: (2, 5)}),
    "tree": ((A + B + C + D + E, A + B, A, B, C + D, C, D, E), {0: (1, 4, 7), 1: (2, 3), 4: (5, 6)}),
    "on top of subtotals": ((A + B + C + D, A, B, A + B, C, D, C + D), {0: (3, 6), 3: (1, 2), 6: (4, 5)}),
    "running": ((A, B, A + B, C, D, A + B + C + D), {2: (0, 1), 5: (2, 3, 4)}),
    "past a memo row": ((A, B, C, F, A + B + C), {4: (0, 1, 2)}),
    "between rates": ((A, D / 7e4, B, E / 7e4, C, F / 7e4, A + B + C), {6: (0, 2, 4)}),
    "far apart": ((A, C, D, E, F, B, A + B), {6: (0, 5)}),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_totals_and_their_parts_in_rows_and_in_columns(pattern):
    rows, expected = PATTERNS[pattern]
    assert sure_sums(table(*rows)) == expected
    assert sure_sums(list(zip(*table(*rows), strict=True)), of_columns=True) == expected


def test_blocks_that_add_up_label_by_label():
    males, females = [A, B, C, D], [E, F, A[::-1], B[::-1]]
    rows = table(*males, *females, *np.add(males, females), labels=["0-14", "15-39", "40-64", "Older"] * 3)
    assert sure_sums(rows) == {8: (0, 4), 9: (1, 5), 10: (2, 6), 11: (3, 7)}


def test_differences_averages_and_copies():
    assert sure_sums(table(3 * A, C, D, B, 3 * A - B), SumKind.DIFFERENCE) == {4: (0, 3)}
    assert sure_sums(table(A, B, C, np.round((A + B + C) / 3, 1)), SumKind.AVERAGE) == {3: (0, 1, 2)}
    assert sure_sums(table(A, B, B, C), SumKind.COPY) == {2: (1,)}


def test_rounded_parts_add_up_to_a_hundred():
    shares = np.round(100 * np.array([A, B, C, D, E]) / (A + B + C + D + E), 1)
    assert sure_sums(table(np.full(4, 100.0), *shares)) == {0: (1, 2, 3, 4, 5)}


def test_a_column_of_rates_disagrees_and_the_total_stands():
    rows = [[*row, rate] for row, rate in zip(table(A, B, A + B), (0.31, 0.47, 0.38), strict=True)]
    (found,) = (s for s in all_sums(sheet_of(rows), EVERYTHING) if s.strength >= BEYOND_CHANCE)
    assert (found.total, found.disagreeing) == (2, (5,))
    assert (feature(sheet_of(rows), "sum_strength_down") > 128).tolist() == [False] * 13 + [True] * 4 + [False]


def test_only_the_box_is_searched_and_rows_keep_their_numbers():
    rows = [*table(C, D, C + D), [], *table(A, B, A + B)]
    assert sure_sums(rows, box=Box(4, 0, 7, 5)) == {6: (4, 5)}
    assert all_sums(sheet_of(rows), Box(0, 0, 7, 1)) == all_sums(sheet_of(rows), Box(20, 0, 30, 5)) == []


@pytest.mark.parametrize("seed", range(5))
def test_chance_gives_no_sums(seed):
    random = np.random.default_rng(seed)
    for values in (
        np.tile([[1200], [1300], [2500]], 12),
        random.integers(0, 6, (200, 8)),
        np.round(5000 + random.normal(0, 30, (400, 12)).cumsum(axis=0), 1),
        np.round(random.lognormal(6, 1, (300, 1)) * random.uniform(0.8, 1.2, (300, 6))),
    ):
        assert max((s.strength for s in all_sums(sheet_of(table(*values)), EVERYTHING)), default=0) < BEYOND_CHANCE


@pytest.mark.parametrize("seed", range(10))
def test_a_random_tree_is_recovered(seed):
    random, rows, expected = np.random.default_rng(seed), [], {}

    def grow(depth):
        own = len(rows)
        rows.append(random.integers(1000, 99999, 5))
        if depth and (not own or random.random() < 0.7):
            expected[own] = tuple(grow(depth - 1) for _ in range(random.integers(2, 5)))
            rows[own] = sum(rows[child] for child in expected[own])
        return own

    grow(3)
    assert sure_sums(table(*rows)) == expected


def test_the_total_of_a_table_too_large_to_check_whole():
    values = np.random.default_rng(0).integers(1, 999, (3000, 12))
    assert sure_sums(table(*values, values.sum(axis=0))) == {3000: tuple(range(3000))}


def test_a_formula_proves_what_small_numbers_cannot():
    rows, flags = [[1], [5], [1], [2]], np.array([0, 0, 0, Flag.FORMULA | Flag.AGGREGATE], np.uint8)
    sheet = sheet_of(rows, flags=flags, references=np.array([[3, 0, 0, 1, 1], [3, 2, 0, 3, 1]], np.int32))
    assert [(s.total, s.parts) for s in all_sums(sheet, EVERYTHING) if s.strength >= BEYOND_CHANCE] == [(3, (0, 2))]
    assert (feature(sheet, "row_sum_strength") > 128).tolist() == [False, False, False, True]
    assert (feature(sheet_of(rows), "row_sum_strength") < 64).all()


def test_total_words_are_checked_against_sums_and_headings():
    sheet = sheet_of([["Assets:"], *table(A, B, A + B, C, labels=["Cash", "Stock", "Total assets", "Total"])])
    for name, row in (("total_of_earlier_label", 3), ("total_word_unproven", 4), ("total_word_alone", 4)):
        assert set(sheet.rows[feature(sheet, f"row_{name}") > 0]) == {row}


def test_indents_make_round_numbers_and_a_single_part_tell():
    values = np.array([[450, 480], [300, 320], [150, 160]])
    assert sure_sums(table(*values)) == {}
    assert sure_sums(table(*values, labels=["Vehicles", "  Diesel", "  Tyres"])) == {0: (1, 2)}
    rows = table(B, A, A, C, labels=["Perth", "Capital", "  Canberra", "Darwin"])
    assert sure_sums(rows, SumKind.COPY) == {1: (2,)}
    assert set(sheet_of(rows).rows[feature(sheet_of(rows), "row_sum_strength") > 0]) == {1}
    assert not feature(sheet_of(table(B, A, A, C)), "row_sum_strength").any()


def test_a_grand_total_may_hold_a_little_more_than_its_parts_but_no_less():
    parts = np.random.default_rng(1).integers(10_000, 99_999, (5, 10))
    assert sure_sums(table(np.round(1.012 * parts.sum(axis=0)), *parts)) == {0: (1, 2, 3, 4, 5)}
    assert sure_sums(table(np.round(0.988 * parts.sum(axis=0)), *parts)) == {}


def test_an_average_counts_zeros_and_may_come_first():
    assert sure_sums(table(np.round((A + B) / 3, 1), A, 0 * A, B), SumKind.AVERAGE) == {0: (1, 2, 3)}


@pytest.mark.parametrize(("corner", "is_searched_again"), [((6, 0), False), ((0, 5), True)])
def test_a_search_of_the_sheet_serves_a_table_with_no_numbers_beside_it(corner, is_searched_again, monkeypatch):
    first = [["North", 1204, 377], ["South", 2931, 815], ["West", 568, 4420], ["All", 4703, 5612]]
    second = [["All", 9155, 1390], ["Tea", 7342, 268], ["Rice", 1106, 431], ["Salt", 707, 691]]
    top, left = corner
    rows = [[None] * 8 for _ in range(10)]
    for row in range(4):
        rows[row][:3], rows[top + row][left : left + 3] = first[row], second[row]
    sheet = sheet_of(rows)
    earlier, search = MarkedCells.of(sheet).sums.searches, Mock(wraps=listing.search_sheet)
    monkeypatch.setattr(listing, "search_sheet", search)
    for box, expected in (
        (Box(0, 0, 4, 3), {3: (0, 1, 2)}),
        (Box(top, left, top + 4, left + 3), {top: (top + 1, top + 2, top + 3)}),
    ):
        sums = find_sums(sheet, box, of_columns=False, earlier=earlier)
        assert {each.total: each.parts for each in sums if each.strength >= BEYOND_CHANCE} == expected
    assert search.called == is_searched_again
