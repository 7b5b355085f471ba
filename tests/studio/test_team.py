"""Several annotators, and what `status` tells of them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cellrole_backend.learning.settings import Settings
from cellrole_backend.studio.live.pool import roles_hash
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, NOTE
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole

EVERYTHING = Box(0, 0, 5000, 200)


def all_as(rig, handed, role):
    return label_regions(open_task(handed["data"]), Labels.of([LabelledRange(EVERYTHING, role)]), rig.role_set)


def test_no_two_annotators_are_handed_the_same_sheet(empty_rig, new_tasks, database_server):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 22))
    rig.start()
    team = [rig.annotator(name) for name in ("ada", "ben", "cy", "dee")]
    with ThreadPoolExecutor(len(team)) as threads:
        tasks = [each["task"] for own in threads.map(lambda annotator: annotator.accept(4), team) for each in own]
    assert len(set(tasks)) == 16
    rig.assert_as_fresh(tasks)
    assert [(each.name, each.sheets) for each in rig.status().annotators] == [
        (f"{name}@example.com", 4) for name in ("ada", "ben", "cy", "dee")
    ]


def test_a_team_does_not_run_out_of_sheets_while_the_backend_is_stalled(empty_rig, new_tasks):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 16))
    rig.start()
    rig.stop()
    held = rig.annotator("ada").next_task()["id"]
    assert held not in {each["task"] for each in rig.owner.label(15)}


def test_with_overlap_the_majority_settles_a_sheet_and_ground_truth_wins(rig, short_queue):
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json={"maximum_annotations": 4})
    rig.start()
    handed = rig.owner.next_task()
    cells = len(open_task(handed["data"]).sheet)

    def vote(annotator, role, learned, **fields):
        assert annotator.next_task()["id"] == handed["id"]
        trainings = rig.settled()["trainings"]
        annotator.submit(handed, all_as(rig, handed, role), **fields)
        expected = {} if learned is None else {str(handed["id"]): roles_hash(np.full(cells, learned, np.int8))}
        assert rig.settled(lambda state: state["trainings"] > trainings)["taught"] == expected

    vote(rig.owner, "data", learned=DATA)
    vote(rig.annotator("ada"), "note", learned=None)
    vote(rig.annotator("ben"), "data", learned=DATA)
    assert rig.status().agreement.cells == pytest.approx(1 / 3)
    vote(rig.annotator("cy"), "note", learned=NOTE, ground_truth=True)


def test_a_random_sheet_that_someone_sits_on_does_not_end_the_draws(empty_rig, new_tasks, short_queue):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 8))
    rig.recipe = Recipe(Settings.of(start_sheets=0, audit_every=1))
    rig.start()
    assert rig.annotator("ada").next_task()["data"]["picked"] == "at random"
    picks = []
    for labelled in range(1, 4):
        rig.owner.accept()
        rig.settled(lambda state, count=labelled: len(state["taught"]) == count)
        picks.append(rig.owner.next_task()["data"]["picked"])
    assert "at random" in picks


def test_status_and_its_report(empty_rig, new_tasks, tmp_path, short_queue):
    rig, tasks = empty_rig, new_tasks(0, 14)
    for task in tasks:
        task["data"]["file"] = "<script>alert(1)</script>&.xlsx"
    rig.tasks.create(tasks)
    rig.recipe = Recipe(Settings.of(start_sheets=2, audit_every=3, goal=1))  # near the goal, audits come sooner
    rig.start()
    picks = []
    for labelled in range(8):
        assert len(rig.caught_up()["taught"]) == labelled
        picks.append((handed := rig.owner.next_task())["data"]["picked"])
        rig.owner.submit(handed, lead_time=90)
    assert [place for place, pick in enumerate(picks) if pick == "at random"] == [3, 6]
    rig.caught_up()
    hasty = rig.owner.next_task()
    rig.owner.submit(hasty, hasty["predictions"][0]["result"], lead_time=0.6)
    wrong = rig.owner.next_task()
    rig.owner.submit(wrong, all_as(rig, wrong, "title"), lead_time=90)

    ada = rig.annotator("ada")
    ada.skip(skipped := ada.next_task())

    report = tmp_path / "report.html"
    status = json.loads(cellrole("status", "--json", "--html", report, "--home", rig.home.folder).stdout)
    assert (status["labelled"], status["unlabelled"], status["stop"], len(status["curve"])) == (10, 4, False, 7)
    assert [each["task"] for each in status["hasty"]] == [hasty["id"]]
    assert status["doubted"][0]["url"].endswith(f"/projects/{rig.project}/data?task={wrong['id']}")
    assert status["doubted"][0]["annotators"] == [rig.server.local.username]
    assert re.fullmatch(r"[A-Z]+(\d+):[A-Z]+\1", status["doubted"][0]["cells"])
    assert [(each["task"], each["action"], each["annotator"]) for each in status["activity"][:3]] == [
        (skipped["id"], "skipped", "ada@example.com"),
        (wrong["id"], "labelled", rig.server.local.username),
        (hasty["id"], "accepted", rig.server.local.username),
    ]
    assert status["remaining_tables"]["sampled_sheets"] == 4
    assert status["banner"] == rig.settled(lambda state: len(state["taught"]) == 10)["banner"]
    assert status["estimate"]["sheets"] == 2
    assert status["estimate"]["low"] <= status["estimate"]["accuracy"] <= status["estimate"]["high"]
    assert status["annotators"][0]["minutes"] == 1.5
    assert {"header", "data"} <= {each["role"] for each in status["roles"]}

    html, text = report.read_text("utf-8"), cellrole("status", "--home", rig.home.folder).stdout
    assert "<svg" in html
    assert "&lt;script&gt;alert(1)" in html
    assert "<script" not in html
    assert all(link.startswith(("#", rig.server.url)) for link in re.findall(r'(?:href|src)="([^"]*)"', html))
    assert all(part in html and part in text for part in ("10 of 14 sheets", "accepted in 0.6 s", "1.5 minutes"))
    assert f"As of {status['made_at'][:10]}" in html
