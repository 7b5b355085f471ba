import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import (
    DATA,
    DEFAULT_NAMES,
    DEFAULT_ROLES,
    DERIVED,
    HEADER,
    PAPER_ROLES,
    TABLE,
    UNLABELLED,
)
from cellrole_converters.samples import generate_samples
from cellrole_converters.tasks.prediction import MAX_PRELABELS
from cellrole_converters.tasks.regions import label_regions, read_regions
from tests.converters.tasks.examples import drag, irregular, merges, predicted, records, task_of
from tests.harness.annotator import roles_in_result
from tests.sheets import sheet_of

SMALL = task_of(sheet_of(records(5)))
LONG = task_of(sheet_of(records(1000)))
IRREGULAR = task_of(sheet_of(irregular(1000)))


def read(task, *results):
    return read_regions(task, list(results), DEFAULT_ROLES)


def ranges(task, *results):
    return [box.a1 for box, _ in read(task, *results).labels.ranges]


@pytest.mark.parametrize("sample", generate_samples(25, 5), ids=lambda sample: sample.file)
def test_accepted_prelabels_give_the_roles_back(sample):
    task, roles = task_of(sample.sheet), sample.roles(DEFAULT_ROLES)
    regions = predicted(task, roles)
    reading = read(task, *regions)
    assert (
        roles_in_result(task, regions).tolist()
        == reading.shown.roles(task.sheet, DEFAULT_ROLES).tolist()
        == roles.tolist()
    )
    assert len({region["id"] for region in regions}) == len(regions)
    assert reading.corrections == 0


def test_the_cap_on_rectangles_leaves_cells_out_and_changes_no_role():
    task = task_of(sheet_of([list(range(12))] * 90))
    roles = np.random.default_rng(0).integers(DATA, DERIVED + 2, len(task.sheet)).astype(np.int8)
    roles[0] = HEADER
    regions = predicted(task, roles)
    shown = roles_in_result(task, regions)
    assert len(regions) == MAX_PRELABELS
    assert set(shown) == {*roles, UNLABELLED}
    assert (shown == roles)[shown != UNLABELLED].all()


def test_a_fold_with_two_roles_in_a_column_leaves_that_column_out():
    roles = np.full(len(LONG.sheet), DATA, np.int8)
    roles[3 * 500 + 1] = DERIVED
    shown = roles_in_result(LONG, predicted(LONG, roles))
    assert shown[3 * 500 : 3 * 501].tolist() == [DATA, UNLABELLED, DATA]


def test_the_models_boxes_count_only_where_nothing_was_changed():
    regions = predicted(SMALL, np.full(len(SMALL.sheet), DATA, np.int8), ["A1:C6"])
    accepted, drawn = read(SMALL, *regions), read(SMALL, *regions, drag(SMALL, "A1:B6", TABLE, control="box"))
    assert (accepted.labels.boxes, accepted.changes_tables) == ([Box.from_a1("A1:C6")], False)
    assert (drawn.labels.boxes, drawn.changes_tables) == ([Box.from_a1("A1:B6")], True)
    assert read(SMALL, *regions, drag(SMALL, "A6:C6", "note")).labels.boxes == []


def test_a_drag_on_the_row_numbers_takes_the_columns_that_the_picture_lacks():
    task = task_of(sheet_of([list(range(400))] * 3))
    assert ranges(task, drag(task, "A2", "derived", left=4, right=20)) == ["A2:OJ2"]
    assert len(ranges(task, drag(task, "A2:OJ2", "derived"))) == 2


def test_corrections_win_over_prelabels_and_later_ones_over_earlier():
    pre = drag(SMALL, "A1:C2", "data", control="pre")
    reading = read(SMALL, drag(SMALL, "A1:B1", "title"), drag(SMALL, "B1", "header"), pre)
    assert reading.labels.roles(SMALL.sheet, DEFAULT_ROLES)[:7].tolist() == [
        4,
        HEADER,
        DATA,
        DATA,
        DATA,
        DATA,
        UNLABELLED,
    ]
    assert reading.shown.roles(SMALL.sheet, DEFAULT_ROLES)[:2].tolist() == [DATA, DATA]
    assert reading.corrections == 2


@given(st.integers(0, 5), st.integers(0, 5), st.integers(0, 2), st.integers(0, 2), st.integers(-1, 10))
def test_a_drag_takes_the_cells_that_it_starts_and_ends_in(row, other_row, column, other_column, inset):
    box = Box(min(row, other_row), min(column, other_column), max(row, other_row) + 1, max(column, other_column) + 1)
    assert ranges(SMALL, drag(SMALL, box.a1, "data", inset)) == [box.a1]


def test_drags_on_the_row_numbers_and_column_letters():
    assert ranges(SMALL, drag(SMALL, "A2:A3", "data", left=4, right=20)) == ["A2:C3"]
    assert ranges(SMALL, drag(SMALL, "B1", "data", top=4, bottom=16)) == ["B1:B6"]
    assert ranges(SMALL, drag(SMALL, "A2:B2", "data", left=4)) == ["A2:B2"]
    assert ranges(SMALL, drag(SMALL, "C6", "data", bottom=900, right=900)) == ["C6"]
    assert ranges(SMALL, drag(SMALL, "C6", "data", top=200, bottom=900)) == []


def test_a_fold_is_labelled_by_a_drag_across_it_and_not_by_a_slip():
    assert ranges(LONG, drag(LONG, "B2:B1001", "derived")) == ["B2:B1001"]
    assert ranges(LONG, drag(LONG, "B6", "derived", bottom=LONG.geometry.rows.extent(5, 6)[1] + 6)) == ["B6"]


def test_a_merge_is_taken_from_any_of_its_cells_but_not_in_passing():
    task = task_of(sheet_of([[1, 2, 3], ["Group"], [4, 5, 6]], merges=merges("A2:C2")))
    assert ranges(task, drag(task, "C2", "header")) == ["C2", "A2"]
    assert ranges(task, drag(task, "C1:C3", "derived")) == ["C1:C3"]


def test_running_text_is_taken_where_it_shows_but_not_in_passing():
    task = task_of(sheet_of([["A title that runs over three or four columns"], [1, 2, 3]]))
    assert ranges(task, drag(task, "B1", "title")) == ["B1", "A1"]
    assert ranges(task, drag(task, "B1:B2", "derived")) == ["B1:B2"]


def test_unseen_cells_take_no_label():
    all_data = predicted(IRREGULAR, np.full(len(IRREGULAR.sheet), DATA, np.int8))
    for regions in (all_data, [drag(IRREGULAR, "A1:C1001", "data")]):
        unlabelled = IRREGULAR.sheet.rows[roles_in_result(IRREGULAR, regions) == UNLABELLED]
        assert ranges(IRREGULAR, *regions) == ["A1:C224", "A927:C1001"]
        assert set(unlabelled) == set(range(224, 926))


@pytest.mark.usefixtures("small_cap")
def test_ranges_of_an_excerpt_are_on_the_original():
    task = task_of(sheet_of([*records(2000), ["Total", 1, 2]]))
    roles = np.full(len(task.sheet), DATA, np.int8)
    roles[-3:] = DERIVED
    regions = predicted(task, roles)
    assert ranges(task, *regions) == ["A1:C2001", "A2002:C2002"]
    assert roles_in_result(task, regions).tolist() == roles.tolist()


BOXES = st.builds(
    lambda top, left, height, width: Box(top, left, top + height, left + width),
    *(st.integers(0, 1100), st.integers(0, 5), st.integers(1, 2_000_000), st.integers(1, 20_000)),
)


@given(
    st.sampled_from([SMALL, LONG, IRREGULAR]),
    st.lists(st.builds(LabelledRange, BOXES, st.sampled_from([*DEFAULT_NAMES, TABLE]))),
)
def test_existing_labels_come_back_exactly(task, labels):
    regions = label_regions(task, Labels.of(labels), DEFAULT_ROLES)
    reading = read(task, *regions)
    assert reading.labels == Labels.of(labels)
    assert not reading.shown
    assert all(region["value"]["y"] + region["value"]["height"] <= 100 for region in regions)


def test_a_moved_region_means_where_it_now_lies():
    (region,) = label_regions(SMALL, Labels([LabelledRange(Box.from_a1("A1"), "title")]), DEFAULT_ROLES)
    assert ranges(SMALL, region | {"value": drag(SMALL, "B2", "title")["value"]}) == ["B2"]


def test_a_label_outside_the_role_set_leaves_its_cells_unlabelled():
    drags = [drag(SMALL, "A1:C1", "data"), drag(SMALL, "B1", "derived")]
    labels = [LabelledRange(Box.from_a1("A1:C1"), "derived"), LabelledRange(Box.from_a1("B1"), "other")]
    for regions in (drags, label_regions(SMALL, Labels(labels), PAPER_ROLES)):
        reading = read_regions(SMALL, regions, PAPER_ROLES)
        assert reading.labels.roles(SMALL.sheet, PAPER_ROLES)[:3].tolist() == [1, UNLABELLED, 1]
        assert [(box.a1, label) for box, label in reading.labels.ranges] == [("A1", "data"), ("C1", "data")]


def test_a_table_box_and_no_table_are_no_roles():
    choice = {"from_name": "verdict", "type": "choices", "value": {"choices": ["no table"]}}
    reading = read(SMALL, drag(SMALL, "A1:C4", TABLE), choice)
    assert reading.labels == Labels([], [Box(0, 0, 4, 3)])  # the box wins
    assert read(SMALL, choice).labels.no_table
    assert not read(SMALL).labels.no_table


JUNK = (
    st.none()
    | st.floats()
    | st.integers()
    | st.just(10**400)
    | st.text()
    | st.lists(st.none() | st.text())
    | st.just({})
)


@given(st.sampled_from(["id", "from_name", "value", "x", "y", "width", "height", "rotation", "rectanglelabels"]), JUNK)
def test_a_malformed_region_costs_no_other(key, junk):
    region = drag(SMALL, "A1", "title")
    (region if key in region else region["value"])[key] = junk
    assert roles_in_result(SMALL, [junk, region, drag(SMALL, "C6", "data")])[-1] == DATA
