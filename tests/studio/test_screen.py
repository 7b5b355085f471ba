"""Drags on the labelling screen where its geometry is at its hardest."""

from cellrole_backend.studio.labelling import Labelling
from cellrole_backend.studio.new_tasks import sheet_task
from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.regions import read_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.browser import chromium, screen
from tests.harness.needs import need
from tests.sheets import sheet_of


def test_drags_far_down_a_large_picture_hit_their_cells(empty_rig, new_tasks):
    need(chromium(), "Chromium")
    rig, wide = empty_rig, sheet_of([[f"item {row} {column}" for column in range(40)] for row in range(95)])
    large = sheet_task("<b>large</b> $status.csv", "0" * 64, wide)
    assert large["data"]["halved"]
    rig.tasks.create([large])
    rig.start()
    with screen(rig.server.url) as browser:
        browser.log_in(rig.server.local.username, rig.server.local.password)
        browser.open_queue(rig.project)
        assert browser.page.get_by_role("heading", name="<b>large</b> $status.csv").is_visible()
        handed = browser.task["id"]
        browser.correct("3", "B70:C72")
        browser.correct("t", "E68:G75")
        rig.tasks.create(new_tasks(0, 1))
        rig.settled(lambda state: state["sheets"] == 2)
        browser.submit()

    (record,) = rig.tasks.records([handed])
    task = open_task(record.data)
    reading = read_regions(task, record.annotations[0].result, rig.role_set)
    assert reading.ranges[-1] == LabelledRange(Box.from_a1("B70:C72"), "derived")
    assert reading.tables == [Box.from_a1("E68:G75")]
    assert Labelling.of(record, task, rig.role_set).trial
