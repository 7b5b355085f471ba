"""`cellrole up --demo` on SQLite, used through Chromium. The tests are the steps of one story, in order."""

import json
import re
import signal
import socket
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.live.pool import roles_hash
from cellrole_converters.corpus import load_corpus
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, NOTE, OTHER, UNLABELLED
from cellrole_converters.tasks.task import open_task
from tests.harness.annotator import Annotator, roles_in_result, sign_up, truth_of
from tests.harness.browser import chromium, screen
from tests.harness.needs import need
from tests.harness.processes import CELLROLE, Running, cellrole, free_port, wait_until
from tests.harness.rig import backend_state, caught_up


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    demo = SimpleNamespace(home=Home(folder / "home", use_environment=False), port=free_port(), log=folder / "up.log")
    demo.up = Running([*CELLROLE, "up", "--demo", "--home", demo.home.folder, "--port", demo.port], demo.log)
    try:
        demo.up.wait_for("Ready.")
        settings = demo.home.settings()
        demo.url, demo.project = settings[names.URL], demo.home.project()
        demo.login = settings[names.USERNAME], settings[names.PASSWORD]
        yield demo
    finally:
        demo.up.stop()


def status(demo):
    return json.loads(cellrole("status", "--json", "--home", demo.home.folder).stdout)


def settled(demo, labelled):
    def state():
        found = backend_state(demo.home, demo.project)
        return found.get("idle") and len(found["taught"]) == labelled and found

    return wait_until(state)


def stored(demo, task):
    """The task, and its prediction's result."""
    (record,) = ProjectTasks(Studio(demo.home), demo.project).records([task])
    return open_task(record.data), record.predictions[0].result


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) == 0


def test_it_starts_private_and_says_how_to_log_in(demo):
    assert all(text in demo.up.output for text in (f"127.0.0.1:{demo.port}/projects/{demo.project}", *demo.login))
    assert demo.home.settings()[names.API_KEY] not in demo.up.output
    assert {(demo.home.folder / name).stat().st_mode & 0o777 for name in (".env", "secrets.env")} == {0o600}
    assert sign_up(demo.url, "stranger@example.com").status_code == 403


def test_a_busy_port_and_a_busy_home_get_clear_messages(demo, tmp_path):
    assert (
        f"port {demo.port} is in use"
        in cellrole("up", "--demo", "--home", tmp_path, "--port", demo.port, status=1).stderr
    )
    assert "in use by another `cellrole up`" in cellrole("up", "--home", demo.home.folder, status=1).stderr


def test_the_whole_loop_in_a_browser(demo):
    need(chromium(), "Chromium")
    before = settled(demo, labelled=0)
    with screen(demo.url) as browser:
        outside = []
        browser.page.on("request", lambda request: outside.append(request.url))
        browser.log_in(*demo.login)
        browser.open_queue(demo.project)
        first = browser.task
        task, prelabels = stored(demo, first["id"])
        assert first["id"] == before["ranking"][0]["task"]
        assert 2 <= len(prelabels) <= 30

        # A row, and a column above it, among the first full rows of the sheet.
        sheet = task.sheet
        full_rows = np.flatnonzero(np.bincount(sheet.rows) >= 3)
        top, middle, last = full_rows[1:4].tolist()
        left, second, right = sheet.columns[sheet.rows == last][:3].tolist()
        column, row = Box(top, second, middle + 1, second + 1), Box(last, left, last + 1, right + 1)
        browser.correct("6", column.a1)
        browser.correct("7", row.a1)
        # The page does not wait for the round, so its next request is held back here until the round is written.
        browser.page.route(re.compile("id=next_task"), lambda route: settled(demo, 1) and route.continue_(), times=1)
        browser.submit()

        expected = roles_in_result(task, prelabels, DEFAULT_ROLES)
        corrections = Labels.of([LabelledRange(column, "note"), LabelledRange(row, "other")]).roles(
            sheet, DEFAULT_ROLES
        )
        assert {NOTE, OTHER} <= set(corrections[corrections != expected].tolist())
        expected = np.where(corrections == UNLABELLED, expected, corrections)
        after = settled(demo, labelled=1)
        assert after["taught"] == {str(first["id"]): roles_hash(expected)}
        assert after["trainings"] == before["trainings"] + 1
        assert browser.task["id"] == after["ranking"][0]["task"] == status(demo)["queue"][0]

        browser.page.keyboard.press("n")
        expect(browser.page.get_by_role("button", name="no table")).to_have_attribute("aria-pressed", "true")
        marked = browser.task
        browser.submit()
        roles = roles_in_result(*stored(demo, marked["id"]))
        assert settled(demo, labelled=2)["taught"][str(marked["id"])] == roles_hash(
            np.where(roles < 4, np.int8(OTHER), roles)
        )

        truth = truth_of(load_corpus(demo.home.folder / "samples"))
        with Annotator(demo.url, *demo.login, demo.project, truth) as annotator:
            for labelled in range(5, 50, 3):
                annotator.accept(3)
                if caught_up(demo.home, demo.project)["stop"] and settled(demo, labelled)["stop"]:
                    break
        browser.open_link(demo.project, first["id"])  # which was queued when no sheet was labelled
        reported = status(demo)
        expect(browser.editor.locator(".banner")).to_contain_text(reported["banner"])
        browser.open_queue(demo.project)
        browser.page.goto(f"{demo.url}/projects")
        expect(browser.page.get_by_text(reported["banner"])).to_be_visible()
        assert reported["stop"]

        browser.page.goto(f"{demo.url}/projects/{demo.project}/data")
        browser.page.get_by_text("Queue (view)").click()
        expect(browser.page.locator(".lsf-table-row").first).to_contain_text(browser.task["data"]["file"])
        expect(browser.page.locator(".lsf-table-head")).to_contain_text(["entropy"])
        assert [url for url in outside if not url.startswith((demo.url, "data:", "blob:"))] == []


def test_ctrl_c_stops_both_and_up_resumes(demo):
    with Annotator(demo.url, *demo.login, demo.project, truth_of(load_corpus(demo.home.folder / "samples"))) as owner:
        owner.accept()
    before, backend_url = caught_up(demo.home, demo.project), demo.home.settings()[names.BACKEND_URL]
    assert demo.up.stop(signal.SIGINT) == 0
    assert not is_listening(demo.url)
    assert not is_listening(backend_url)
    assert "does not answer" in cellrole("status", "--home", demo.home.folder, status=1).stderr

    with socket.create_server(("127.0.0.1", httpx.URL(backend_url).port)):  # the backend must move
        demo.up = Running([*CELLROLE, "up", "--home", demo.home.folder], demo.log).wait_for("Ready.")
    after = demo.status = status(demo)
    assert after["problems"] == []
    assert (after["labelled"], after["labelled"] + after["unlabelled"], after["stop"]) == (
        len(before["taught"]),
        before["sheets"],
        before["stop"],
    )
    hooks = Studio(demo.home).call(lambda sdk: sdk.webhooks.list(project=demo.project))
    assert [hook.url.startswith(demo.home.settings()[names.BACKEND_URL]) for hook in hooks] == [True, True]


def test_a_backup_moves_the_project_from_sqlite_to_postgresql(demo, database_server, empty_rig, short_queue, tmp_path):
    state, before = caught_up(demo.home, demo.project), demo.status
    cellrole("backup", "--home", demo.home.folder, "-o", tmp_path / "project.gz")
    (tmp_path / "cut.gz").write_bytes((tmp_path / "project.gz").read_bytes()[:-2000])
    rig = empty_rig
    rig.start()
    projects = rig.owner.request("GET", "/api/projects")["count"]
    assert "damaged" in cellrole("restore", tmp_path / "cut.gz", "--home", rig.home.folder, status=1).stderr
    assert rig.owner.request("GET", "/api/projects")["count"] == projects

    cellrole("restore", tmp_path / "project.gz", "--home", rig.home.folder)
    rig.project = rig.home.project()
    restored, after = rig.settled(lambda state: state["sheets"] == 60), rig.status().model_dump(mode="json")
    assert sorted(restored["taught"].values()) == sorted(state["taught"].values())
    for name in ("title", "labelled", "unlabelled", "stop", "banner", "roles", "annotators", "estimate"):
        assert after[name] == before[name], name
    assert [point["accuracy"] for point in after["curve"]] == [point["accuracy"] for point in before["curve"]]
    assert len(list(ProjectTasks(rig.studio, rig.project).stamps())) == 60


def test_label_studio_ends_when_up_is_killed(demo):
    demo.up.process.kill()
    wait_until(lambda: not is_listening(demo.url))
