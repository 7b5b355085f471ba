import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_NAMES, DEFAULT_ROLES, DERIVED
from cellrole_converters.tasks.config import labelling_config
from cellrole_converters.tasks.regions import Marking, read_regions
from cellrole_converters.tasks.screen import for_the_script, from_the_script, marking_of_prediction, sheet_view
from tests.converters.tasks.examples import irregular, predicted, records, task_of
from tests.sheets import sheet_of

SMALL, IRREGULAR = task_of(sheet_of(records(5))), task_of(sheet_of(irregular(1000)))
BOXES = st.builds(
    lambda top, left, height, width: Box(top, left, top + height, left + width),
    *(st.integers(0, 1100), st.integers(0, 3), st.integers(1, 900), st.integers(1, 4)),
)
RANGES = st.lists(st.builds(LabelledRange, BOXES, st.sampled_from(DEFAULT_NAMES)), max_size=5)
REMARK = {"from_name": "remarks", "type": "textarea", "value": {"text": ["odd"]}}


@given(st.sampled_from([SMALL, IRREGULAR]), RANGES, RANGES, st.lists(BOXES, max_size=2), st.lists(BOXES, max_size=2))
def test_a_marking_comes_back_from_what_is_stored(task, prelabels, corrections, cut, tables):
    marking = Marking(Labels(prelabels, cut), Labels(corrections, tables, not tables), len(corrections), chance=0.25)
    stored = from_the_script(task, for_the_script(marking, [REMARK]))
    assert read_regions(task, stored, DEFAULT_ROLES) == marking
    assert stored[-1] == REMARK


def test_the_script_gets_every_role_although_the_picture_cannot_show_them():
    roles = np.random.default_rng(0).integers(DATA, DERIVED + 2, len(IRREGULAR.sheet)).astype(np.int8)
    marking = marking_of_prediction(IRREGULAR, predicted(IRREGULAR, roles, ["A1:C1001"]), DEFAULT_ROLES)
    reading = read_regions(IRREGULAR, from_the_script(IRREGULAR, for_the_script(marking, None)), DEFAULT_ROLES)
    assert reading.shown.roles(IRREGULAR.sheet, DEFAULT_ROLES).tolist() == roles.tolist()
    assert (reading.labels.boxes, reading.changes_tables) == ([Box.from_a1("A1:C1001")], False)


def test_a_prediction_with_rectangles_alone_is_shown_as_those():
    first, *rest = predicted(SMALL, np.full(len(SMALL.sheet), DATA, np.int8))
    marking = marking_of_prediction(SMALL, [first | {"meta": None}, *rest], DEFAULT_ROLES)
    assert marking == Marking(Labels([LabelledRange(Box.from_a1("A1:C6"), "data")], []), Labels([], []))


def test_the_view_has_the_doubts_and_a_teams_colour_made_pale():
    confidence = np.where(SMALL.sheet.rows == 2, 0.4, 0.99)
    prediction = predicted(SMALL, np.full(len(SMALL.sheet), DATA, np.int8), ["A1:C6"], confidence)
    view = sheet_view(SMALL, labelling_config(DEFAULT_ROLES).replace("#74B0FF", "#000000"), prediction)
    assert (view["doubtedCells"], view["doubtedTables"]) == ([Box.from_a1("A3:C3")], [Box.from_a1("A1:C6")])
    assert [role["colour"] for role in view["roles"][:2]] == ["#a0a0a0", "#dff5e1"]
    assert json.loads(json.dumps(view))["texts"][:3] == ["Name", "Cost", "Price"]


@pytest.mark.parametrize("value", [None, {}, {"text": []}, {"text": ["{"]}, {"text": ['{"prelabels": [[[5], "a"]]}']}])
def test_a_damaged_marking_is_refused(value):
    with pytest.raises(CellroleError, match="cannot be read"):
        from_the_script(SMALL, [{"from_name": "cellrole", "value": value}])


def test_it_needs_no_library_that_label_studio_lacks():
    code = "import sys; old = {*sys.modules}; import cellrole_converters.tasks.screen; print(*{*sys.modules} - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    packages = {name.partition(".")[0] for name in loaded if "cython" not in name} - sys.stdlib_module_names
    assert packages == {"cellrole_converters", "lxml", "numpy"}
