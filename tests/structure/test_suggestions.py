from random import Random

import pytest

from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.suggestions import Suggester
from cellrole_converters.labels import NO_LABELS, LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, UNLABELLED
from tests.sheets import blocks, sheet_of

COUNT, HEIGHT = 20, 9


def suggester_for(sheet, *corrections):
    model, said = load_starter(), Labels([LabelledRange(Box.from_a1(a1), role) for a1, role in corrections])
    first = read_structure(model, sheet)
    shown = Labels([*Labels.of_cells(sheet, first.roles, DEFAULT_ROLES).ranges, *said.ranges], first.boxes)
    return Suggester(model, sheet, shown, said if corrections else NO_LABELS), first


def changed(sheet, change):
    cells = zip(sheet.rows.tolist(), sheet.columns.tolist(), change.roles.tolist(), strict=True)
    return {(row, column): DEFAULT_ROLES.names[role] for row, column, role in cells if role != UNLABELLED}


@pytest.mark.parametrize(("cells", "role"), [("A1", "note"), ("A1", "header"), ("D2:D7", "other")])
def test_one_fixed_block_of_twenty_settles_the_others(cells, role):
    sheet, (top, left, bottom, right) = sheet_of(blocks(COUNT)), Box.from_a1(cells)
    suggester, first = suggester_for(sheet, (cells, role))
    assert first.boxes == [Box(at + 1, 0, at + 7, 4) for at in range(0, COUNT * HEIGHT, HEIGHT)]
    change, others = suggester.following(), range(HEIGHT, COUNT * HEIGHT, HEIGHT)
    assert changed(sheet, change) == {
        (at + row, column): role for at in others for row in range(top, bottom) for column in range(left, right)
    }
    boxes = [Box(at + (role != "header"), 0, at + 7, 4 - (role == "other")) for at in range(0, COUNT * HEIGHT, HEIGHT)]
    assert sorted({*first.boxes} - {*change.removed} | {*change.added}) == boxes


def test_a_record_s_correction_goes_to_its_namesakes_and_no_others():
    rows = blocks(COUNT)
    change = suggester_for(sheet := sheet_of(rows), ("A7:D7", "derived"))[0].following()
    namesakes = {at for at, row in enumerate(rows) if row[:1] == rows[6][:1]} - {6}
    assert changed(sheet, change) == {(row, column): "derived" for row in namesakes for column in range(4)}
    rows[4][0] = "Quinces"
    assert not suggester_for(sheet_of(rows), ("A5:D5", "derived"))[0].following()


@pytest.mark.parametrize("seed", range(8))
def test_readings_differ_keep_boxes_apart_and_spare_corrections_elsewhere(seed):
    random = Random(seed)
    sheet = sheet_of([["Stock"], *([random.choice([None, "x", 7, "Total"]) for _ in range(5)] for _ in range(14))])
    suggester, first = suggester_for(sheet, ("A1", "note"))
    readings = suggester.other_readings()
    assert len({(each.roles.tobytes(), *each.added, None, *each.removed) for each in readings}) == len(readings) > 0
    for change in readings:
        assert (0, 0) not in changed(sheet, change)
        boxes = [*({*first.boxes} - {*change.removed}), *change.added]
        cells = [cell for box in boxes for cell in sheet.cells_in(box).tolist()]
        assert len(cells) == len(set(cells))
