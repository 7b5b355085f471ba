from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.records import TaskRecord
from cellrole_backend.studio.export.label_rows import peoples_rows
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_NAMES, DEFAULT_ROLES, HEADER, OTHER, UNLABELLED
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import make_task, open_task
from cellrole_converters.voting import majority
from tests.sheets import sheet_of

SHEET = sheet_of([[f"{row}{column}" for column in "abcd"] for row in range(5)])
TASK = open_task(make_task(SHEET, "grid.csv", "0" * 64)["data"])
MOMENT = "2024-05-01T10:00:00Z"

boxes = st.builds(
    lambda top, left, height, width: Box(top, left, top + height, left + width),
    *(st.integers(0, 3), st.integers(0, 2), st.integers(1, 2), st.integers(1, 2)),
)
drawings = st.lists(st.builds(LabelledRange, boxes, st.sampled_from(DEFAULT_NAMES[:3])), max_size=5)


def labelling(drawn_by):
    annotations = [
        {
            "id": number,
            "created_at": MOMENT,
            "updated_at": MOMENT,
            "updated_by": 1,
            "lead_time": 20,
            "created_username": f"A Name {name}@example.com, 1",
            "result": label_regions(TASK, labels if isinstance(labels, Labels) else Labels(labels), DEFAULT_ROLES),
        }
        for number, (name, labels) in enumerate(drawn_by)
    ]
    record = TaskRecord(id=1, created_at=MOMENT, updated_at=MOMENT, data={}, annotations=annotations)
    return Labelling.of(record, TASK, DEFAULT_ROLES)


@given(st.lists(st.integers(UNLABELLED, 2), max_size=6))
def test_majority_is_the_single_most_voted_role(votes):
    ranked = Counter(vote for vote in votes if vote != UNLABELLED).most_common(2)
    is_clear = len(ranked) == 1 or (len(ranked) == 2 and ranked[0][1] > ranked[1][1])
    assert majority([np.array([vote], np.int8) for vote in votes], 1)[0] == (ranked[0][0] if is_clear else UNLABELLED)


def test_an_annotator_has_one_vote_however_often_they_submit():
    whole = Box(0, 0, 5, 4)
    header, data = [LabelledRange(whole, "header")], [LabelledRange(whole, "data")]
    assert set(labelling([("ada", header), ("ada", data)]).roles) == {DATA}
    assert set(labelling([("ada", header), ("ada", header), ("ben", data)]).roles) == {UNLABELLED}
    assert set(labelling([("ada", header), ("cy", header), ("ben", data)]).roles) == {HEADER}


@given(st.lists(drawings, min_size=1, max_size=3))
def test_exported_ranges_paint_what_is_learned(drawn):
    found = labelling(list(enumerate(drawn)))
    exported = Labels.of(LabelledRange(row.box, row.label) for row in peoples_rows(found))
    by_cell = majority([Labels(ranges).roles(SHEET, DEFAULT_ROLES) for ranges in drawn], len(SHEET))
    assert exported.roles(SHEET, DEFAULT_ROLES).tolist() == found.roles.tolist() == by_cell.tolist()


def test_training_and_export_heed_the_same_vote_on_boxes():
    whole, part = ([Box(0, 0, bottom, 4)] for bottom in (5, 3))
    ranges = [LabelledRange(*whole, "data")]
    drawn, rejected = Labels(ranges, whole), Labels(ranges, no_table=True)
    outvoted = labelling([("ada", rejected), ("ben", rejected), ("cy", drawn)])
    assert outvoted.labelled_sheet.labels == outvoted.labels
    assert (outvoted.labels.boxes, outvoted.labels.no_table, set(outvoted.roles)) == ((), True, {OTHER})
    assert {row.label for row in peoples_rows(outvoted)} == {"other"}
    assert labelling([("ada", drawn), ("ben", drawn), ("cy", Labels(ranges, part))]).labels.boxes == whole
    assert labelling([("ada", drawn), ("cy", Labels(ranges, part))]).labels.boxes == part


def test_no_table_alone_teaches():
    assert labelling([("ada", Labels(no_table=True))]).teaches


@given(st.lists(st.integers(UNLABELLED, 3), min_size=len(SHEET), max_size=len(SHEET)))
def test_cells_roles_come_back_from_their_labels(roles):
    labels = Labels.of_cells(SHEET, np.array(roles, np.int8), DEFAULT_ROLES)
    assert labels.roles(SHEET, DEFAULT_ROLES).tolist() == roles
