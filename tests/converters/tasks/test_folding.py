import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Flag
from cellrole_converters.tasks.folding import fold_rows
from cellrole_converters.tasks.geometry import Band, without
from cellrole_converters.tasks.likeness import Difference
from cellrole_converters.tasks.regions import folded_boxes
from tests.converters.tasks.examples import records, styled, task_of
from tests.sheets import sheet_of


def assert_only_row_500_interrupts(sheet):
    before, after = folded_boxes(task_of(sheet))
    assert 490 < before.bottom < 499 < after.top < 510


def test_a_long_table_folds_and_a_short_one_does_not():
    assert [box.a1 for box in folded_boxes(task_of(sheet_of(records(1000))))] == ["A7:C995"]
    assert folded_boxes(task_of(sheet_of(records(80)))) == []


@pytest.mark.parametrize(
    "row",
    [["Subtotal", 1.5, 2.5], ["Zwischensumme", 1.5, 2.5], ["Average", 1.5, 2.5], ["North"], [None, 1.5, 2.5],
     ["Name", "Cost", "Price"], ["Year", 2019, 2020], ["  item", 1.5, 2.5], ["item", 1.5, 2.5, "see note"]],
)  # fmt: skip
@pytest.mark.parametrize("gappy", [False, True])
def test_a_row_that_reads_differently_stays_in_view(row, gappy):
    rows = records(1000)
    for record in rows[3:-9:4] if gappy else ():
        record[2] = "-"
    rows[499] = row
    assert_only_row_500_interrupts(sheet_of(rows))


@pytest.mark.parametrize("look", [{"bold": True}, {"fill": "FFFF00"}, {"border_top": 1}, {"indent": 1}])
def test_a_row_that_looks_different_stays_in_view(look):
    assert_only_row_500_interrupts(styled(sheet_of(records(1000)), "A500:C500", **look))


def test_a_sum_stays_in_view_with_a_formula_or_without():
    rows = records(1000)
    sheet = sheet_of(rows)
    sheet.flags[sheet.cells_in(Box.from_a1("B500"))] = Flag.FORMULA | Flag.AGGREGATE
    assert_only_row_500_interrupts(sheet)
    rows[499][1:] = (round(sum(row[column] for row in rows[1:499]), 2) for column in (1, 2))
    assert_only_row_500_interrupts(sheet_of(rows))


def test_a_repeated_header_stays_in_view_among_text():
    rows = [["Town", "River"], *(["Ulm", "Danube"] if number % 2 else ["Bonn", "Rhine"] for number in range(1000))]
    rows[499] = rows[0]
    assert_only_row_500_interrupts(sheet_of(rows))


def test_banded_and_double_spaced_rows_fold():
    banded = styled(sheet_of(records(1000)), "A1", fill="EEEEEE")
    banded.style_ids[:] = banded.rows % 2
    spaced = sheet_of([line for row in records(1000) for line in (row, [])])
    for sheet in (banded, spaced):
        assert len(task_of(sheet).geometry.rows.bands.kinds) < 40


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(1, 60), st.sampled_from(Difference)), min_size=1),
    st.integers(12, 300),
)
def test_bands_fit_the_limit_and_fold_no_decisive_difference(runs, limit):
    steps = [step for gap, length, _ in runs for step in [gap] + [1] * (length - 1)]
    differences = np.array([each for _, length, first in runs for each in [first] + [0] * (length - 1)], np.uint8)
    filled = (np.cumsum(steps) - 1).astype(np.int32)
    bands = fold_rows(filled, differences, limit)
    kinds = bands.kinds[bands.containing(filled)]
    assert len(bands.kinds) <= limit
    assert (bands.edges[0], bands.edges[-1]) == (0, filled[-1] + 1)
    assert (np.diff(bands.edges)[bands.kinds == Band.SHOWN] == 1).all()
    assert Band.BLANK not in kinds
    assert Band.ALIKE not in kinds[differences == Difference.DECISIVE]
    for band in np.flatnonzero(bands.kinds == Band.ALIKE):
        assert Band.UNSEEN not in bands.kinds[band - 1 : band + 2]


BOXES = st.builds(lambda top, left, height, width: Box(top, left, top + height, left + width), *[st.integers(1, 6)] * 4)


@given(BOXES, st.lists(BOXES, max_size=3))
def test_a_box_without_holes_covers_each_other_cell_once(box, holes):
    def cells(boxes):
        return [
            (row, column)
            for top, left, bottom, right in boxes
            for row in range(top, bottom)
            for column in range(left, right)
        ]

    assert sorted(cells(without(box, holes))) == sorted(set(cells([box])) - set(cells(holes)))
