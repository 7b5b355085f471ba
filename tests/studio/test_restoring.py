"""Restoring into a Label Studio that is running, and may hold the project already."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from cellrole_backend.cli.restoring import run_restore
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import RESTORED, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.backups.authors import held_by_others
from cellrole_backend.studio.backups.backup import FORMAT, Backup, write_backup
from cellrole_backend.studio.backups.restoring import restore_backup, unfinished_restores
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.projects.connection import find_backend
from cellrole_backend.studio.projects.project import configured_project, get_project, project_titles
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.projects.titles import latest_successor, plain_title, replaced_title
from cellrole_converters.errors import CellroleError
from tests.harness.processes import CELLROLE, Running, cellrole, wait_until
from tests.harness.rig import backend_state
from tests.released.stored import RELEASED


def back_up(rig, file):
    write_backup(rig.studio, get_project(rig.studio, rig.project), file, lambda done, total: None)
    return file


def test_a_restore_takes_the_place_of_its_project_even_after_one_was_killed(rig, short_queue, tmp_path):
    model = Path(shutil.copy(RELEASED / "default.model", tmp_path))
    rig.recipe = Recipe.of({"model_file": str(model), "strategy": "margin"})
    rig.start()
    ada, title = rig.annotator("ada"), get_project(rig.studio, rig.project).title
    ada.accept()
    file = back_up(rig, tmp_path / "backup.gz")
    ada.accept()
    rig.settled(lambda state: len(state["taught"]) == 2)
    model.unlink()

    # So many small tasks that the import is still under way when it is killed.
    head, task = gzip.decompress(file.read_bytes()).splitlines()[:2]
    small = json.dumps(json.loads(task) | {"data": {"file": "x"}, "predictions": [], "annotations": []}).encode()
    (tmp_path / "long.gz").write_bytes(gzip.compress(b"\n".join([head, *[small] * 50_000]), 1))
    with Running([*CELLROLE, "restore", tmp_path / "long.gz", "--home", rig.home.folder], tmp_path / "log") as killed:
        (leftover,) = wait_until(lambda: unfinished_restores(rig.studio))
        wait_until(lambda: ProjectTasks(rig.studio, leftover).count(2**31 - 1))
        killed.process.kill()
    assert (rig.home.project(), project_titles(rig.studio)[rig.project]) == (rig.project, title)

    elsewhere = Home(Path(shutil.copytree(rig.home.folder, tmp_path / "elsewhere")), use_environment=False)
    assert f"Project {rig.project} is now" in cellrole("restore", file, "--home", rig.home.folder).stderr
    new, titles = rig.home.project(), project_titles(rig.studio)
    assert leftover not in titles
    assert [project for project in titles if titles[project] == title] == [new]
    assert titles[rig.project] == f"{title} (replaced by #{new})"
    assert configured_project(Studio(elsewhere)).id == new
    assert find_backend(rig.studio, rig.project) is None
    assert rig.owner.request("GET", f"/api/webhooks/?project={rig.project}") == []
    assert len(rig.annotated()) == 2

    wait_until(lambda: backend_state(rig.home, new).get("idle"))
    handed = ada.next_task()  # her page is still open on the old project
    assert handed["data"]["status"].startswith("Do not label here")
    ada.submit(handed)
    status = rig.status()
    assert (status.project, status.labelled, status.options["strategy"]) == (new, 1, "margin")
    assert Path(status.options["model_file"]).read_bytes() == (RELEASED / "default.model").read_bytes()
    (problem,) = status.problems
    assert f"in project {rig.project} after a restore replaced it, and are not counted here: 1." in problem
    records = ProjectTasks(rig.studio, new).records(each.task for each in status.activity)
    authors = {each.completed_by for record in records for each in record.annotations}
    assert authors == {ada.request("GET", "/api/current-user/whoami")["id"]}


def test_other_work_of_the_same_title_is_left_alone(rig, new_tasks, tmp_path):
    backup = Backup.open(back_up(rig, tmp_path / "backup.gz"))
    rig.owner.action("delete_tasks")
    rig.tasks.create(new_tasks(20, 21))
    restored = restore_backup(rig.studio, backup, lambda done, total: None)
    titles = project_titles(rig.studio)
    assert (restored.replaced, titles[rig.project]) == ([], backup.head.title)
    assert titles[restored.project] == f"{backup.head.title} (restored as #{restored.project})"


def test_a_backup_without_options_takes_those_of_the_project_that_it_replaces(rig, tmp_path):
    backup = Backup.open(back_up(rig, tmp_path / "backup.gz"))
    assert backup.head.options is None
    rig.recipe = Recipe.of({"min_accuracy": 0.99})
    rig.start()
    rig.stop()
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json={"description": ""})  # as 0.1.0 left it
    restored = restore_backup(rig.studio, backup, lambda done, total: None)
    assert restored.replaced == [rig.project]
    for project in (rig.project, restored.project):
        assert Recipe.stored_with(get_project(rig.studio, project), None).flags == "--min-accuracy 0.99"


def test_only_what_people_submitted_is_handed_over():
    times = {"created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}
    facts = {"7": {"updated_by": 3}, "8": {"updated_by": None}}  # the second was made from a prediction in bulk
    meta = {RESTORED: {key: each | {"created_username": "Ada L Ada@example.com, 3"} for key, each in facts.items()}}
    held = times | {"result": [], "completed_by": 1, "created_username": " owner@example.com, 1"}
    annotations = [held | {"id": key, "import_id": imported} for key, imported in ((1, 7), (2, 8), (3, None))]
    record = TaskRecord.model_validate(times | {"id": 1, "data": {}, "meta": meta, "annotations": annotations})
    assert list(held_by_others(record, {"owner@example.com": 1})) == []
    assert list(held_by_others(record, {"owner@example.com": 1, "ada@example.com": 5})) == [(1, 5)]


def test_a_marked_title_fits_and_leads_to_the_newest_project():
    assert len(replaced_title("x" * 50, 1234)) == 50
    assert plain_title(replaced_title(replaced_title("Sales (2020)", 2), 3)) == "Sales (2020)"
    titles = {1: replaced_title("Sales", 2), 2: replaced_title("Sales", 5), 5: replaced_title("Sales", 9)}
    assert latest_successor(1, titles) == 5  # 9 was deleted


@pytest.mark.parametrize(
    "content",
    [b"plain", gzip.compress(b""), gzip.compress(b'{"format": "%b"}' % FORMAT.encode())],
    ids=["plain", "empty", "bare"],
)
def test_a_file_that_is_no_backup_starts_nothing(content, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(CellroleError, match="is damaged, or is no backup"):
        run_restore(tmp_path / "file", Home(tmp_path / "home", use_environment=False), None)
    assert not (tmp_path / "home").exists()
