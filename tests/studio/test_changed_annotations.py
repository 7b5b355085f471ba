"""Who changed what, and sheets that a lead has found right."""

import json

from playwright.sync_api import expect

from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.browser import chromium, screen
from tests.harness.needs import need
from tests.harness.processes import cellrole


def submit_a_mistake(rig, folder):
    (folder / "sales.csv").write_text("Town,Units,Cost\nOslo,12,310\nRome,31,170\nPisa,17,590\nBonn,41,730\n")
    cellrole("add", folder / "sales.csv", "--home", rig.home.folder)
    rig.start()
    ada = rig.annotator("ada")
    handed = ada.next_task()
    mistake = label_regions(
        open_task(handed["data"]), Labels([LabelledRange(Box.from_a1("A1:C1"), "data")]), rig.role_set
    )
    prelabels = handed["predictions"][0]["result"]
    return ada.submit(handed, prelabels + mistake), prelabels, mistake


def deeds(rig):
    return [(each.annotator.partition("@")[0], each.action, each.of, each.cells) for each in rig.status().activity]


def test_a_change_of_anothers_annotation_is_recorded_under_both_names(empty_rig, tmp_path):
    rig = empty_rig
    annotation, prelabels, mistake = submit_a_mistake(rig, tmp_path)
    path = f"/api/annotations/{annotation['id']}/"
    rig.owner.request("PATCH", path, json={"result": prelabels})
    rig.owner.request("PATCH", path, json={"ground_truth": True})
    assert deeds(rig) == [("owner", "changed", "ada@example.com", "A1:C1"), ("ada", "corrected", "", "")]
    assert "changed ada@example.com's labels at A1:C1" in cellrole("status", "--home", rig.home.folder).stdout

    rig.annotator("ben").request("PATCH", path, json={"result": prelabels + mistake})
    assert deeds(rig)[0] == ("ben", "changed", "owner@example.com", "A1:C1")
    assert rig.status().doubted[0].annotators == ["ben@example.com"]


def test_a_checked_sheet_leaves_the_list_until_its_labels_change(empty_rig, tmp_path):
    rig = empty_rig
    annotation, prelabels, mistake = submit_a_mistake(rig, tmp_path)
    assert [each.task for each in rig.status().doubted] == [annotation["task"]]
    said = cellrole("status", "--checked", annotation["task"], "--json", "--home", rig.home.folder).stdout
    assert (json.loads(said)["doubted"], deeds(rig)[0]) == ([], ("owner", "checked", "", ""))
    rig.owner.request("PATCH", f"/api/annotations/{annotation['id']}/", json={"result": prelabels[::-1] + mistake})
    assert len(rig.status().doubted) == 1
    assert (
        "no labelled task 999999" in cellrole("status", "--checked", 999999, "--home", rig.home.folder, status=1).stderr
    )


def test_the_screen_marks_a_sheet_as_checked(empty_rig, tmp_path):
    need(chromium(), "Chromium")
    rig = empty_rig
    annotation, _, _ = submit_a_mistake(rig, tmp_path)
    own = {"data": {"task": annotation["task"]}, "headers": {"Cellrole-Screen": "1"}}
    assert rig.annotator("ada").session.post(f"/cellrole/checked/{rig.project}", **own).status_code == 403
    with screen(rig.server.url) as browser:
        browser.log_in(rig.server.local.username, rig.server.local.password)
        browser.open_link(rig.project, annotation["task"])
        expect(browser.editor.locator(".banner.stop")).to_have_text("Done. 1 of 1 sheets labelled.")
        browser.page.get_by_role("button", name="Checked and right").click()
        expect(browser.page.get_by_role("button", name="Checked by owner@example.com")).to_be_disabled()
        browser.correct("3", "A5:C5")
        expect(browser.page.locator("cellrole-actions .check")).to_be_hidden()
        browser.page.get_by_role("button", name="Write tables").click()
        expect(browser.page.locator("cellrole-actions h3")).to_have_text("✓ The tables are written")
        expect(browser.page.locator("cellrole-actions pre")).to_contain_text("corrections are not submitted")
    assert rig.status().doubted == []
