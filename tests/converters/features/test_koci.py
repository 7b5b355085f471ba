import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.features.grid import Grid
from cellrole_converters.features.koci import KOCI_NAMES, koci_features
from cellrole_converters.features.references import referred_to
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Border, Flag, Style
from tests.sheets import sheet_of


def test_each_of_the_five_groups_by_hand():
    sheet = sheet_of(
        [["  Table 1:"], [], ["Total", 3], [2001, 1], ["x", "2"]],
        styles=(Style(), Style(bold=True, size=14, border_top=Border.THICK, border_left=Border.THIN)),
        style_ids=np.array([1, 0, 0, 0, 0, 0, 0], np.int32),
        merges=np.array([[0, 0, 2, 2]], np.int32),
        flags=np.array([0, 0, Flag.FORMULA | Flag.AGGREGATE, 0, 0, 0, 0], np.uint8),
        references=np.array([[2, 3, 1, 5, 2]], np.int32),
    )
    found = dict(zip(KOCI_NAMES, koci_features(sheet).T.tolist(), strict=True))
    expected = {
        "type": [1, 1, 5, 2, 2, 1, 2],
        "leading_spaces": [2, 0, 0, 0, 0, 0, 0],
        "word_like_table": [1, 0, 0, 0, 0, 0, 0],
        "word_like_total": [0, 1, 0, 0, 0, 0, 0],
        "in_year_range": [0, 0, 0, 1, 0, 0, 0],
        "merged_cells": [4, 1, 1, 1, 1, 1, 1],
        "borders": [2, 0, 0, 0, 0, 0, 0],
        "font_size": [14, 11, 11, 11, 11, 11, 11],
        "aggregates": [0, 0, 1, 0, 0, 0, 0],
        "referred_to_by_aggregate": [0, 0, 0, 0, 1, 0, 1],
        "neighbours": [0, 2, 2, 3, 3, 2, 2],
        "above_type": [0, 0, 0, 1, 5, 2, 2],
        "right_same_type": [0, 0, 0, 1, 0, 0, 0],
    }
    assert {name: found[name] for name in expected} == expected


def test_an_empty_sheet_has_no_rows():
    assert koci_features(sheet_of([])).shape == (0, len(KOCI_NAMES))


@given(
    st.lists(st.lists(st.sampled_from([None, 1]), max_size=6), max_size=6),
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(1, 8), st.integers(1, 8)), max_size=4),
)
def test_referred_cells_are_those_in_the_ranges(rows, sizes):
    boxes = [Box(top, left, top + height, left + width) for top, left, height, width in sizes]
    sheet = sheet_of([[1], *rows], references=np.array([[0, *box] for box in boxes], np.int32).reshape(-1, 5))
    found = referred_to(sheet, Grid.of(sheet), np.ones(len(sheet), bool))
    assert set(np.flatnonzero(found)) == {cell for box in boxes for cell in sheet.cells_in(box)}
