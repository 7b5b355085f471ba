"""`cellrole up` on SQLite for a team, behind a TLS proxy. The tests that use `team` are one story, in order."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Barrier
from types import SimpleNamespace

import httpx
import psutil
import pytest

from cellrole_backend.cli.hosting import Place, backend_address, keep_running, local_studio
from cellrole_backend.plugin import entry
from cellrole_backend.studio import home as names
from cellrole_backend.studio.api import client
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.compatibility import risks
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_backend.studio.projects.project import get_project
from cellrole_converters.errors import CellroleError
from tests.harness.annotator import PASSWORD, Annotator, sign_up, truth_of
from tests.harness.migrated import prepare_database
from tests.harness.processes import CELLROLE, Running, free_port, wait_until
from tests.harness.proxy import post_form, tls_proxy


@pytest.fixture(scope="module")
def team(tmp_path_factory, corpus, sheets):
    folder, port = tmp_path_factory.mktemp("team"), free_port()
    home, public = Home(folder / "home", use_environment=False), f"https://Labels.Example.com:{free_port()}"
    local = LocalStudio(home.folder / "label-studio", port, "", "")
    prepare_database(local)
    command = [*CELLROLE, "up", corpus / "files", "--home", home.folder, "--port", port]
    with ExitStack() as stack:
        up = stack.enter_context(Running(command, folder / "log", {names.PUBLIC_URL: public})).wait_for("Ready.")
        invite = re.search(rf"Invite +{re.escape(public)}(\S+)", up.output)[1]
        members = []
        for email in ("ada@example.com", "ben@example.com", "cy@example.com", "dee@example.com"):
            assert sign_up(local.url, email, invite).is_redirect
            members.append(stack.enter_context(Annotator(local.url, email, PASSWORD, home.project(), truth_of(sheets))))
        yield SimpleNamespace(home=home, local=local, up=up, public=public, invite=invite, members=members)


def sql(team, statement):
    with closing(sqlite3.connect(team.local.folder / "label_studio.sqlite3", timeout=60)) as database, database:
        return database.execute(statement).fetchall()


def let_minutes_pass(team, minutes):
    sql(team, f"UPDATE tasks_tasklock SET expire_at = datetime(expire_at, '-{minutes} minutes')")


def test_people_sign_up_and_log_in_through_the_proxy(team, tmp_path):
    form = {"email": "eve@example.com", "password": PASSWORD}
    with tls_proxy(tmp_path / "proxy", team.public, team.local.url) as browser:
        assert post_form(browser, team.invite, form).is_redirect
        assert post_form(browser, "/user/login/", form).headers["Location"].startswith("/")
        assert browser.get("/api/current-user/whoami").json()["email"] == form["email"]
        assert post_form(browser, "/user/login/", form, headers={"Origin": "https://example.org"}).status_code == 403


def test_the_public_url_is_remembered_until_it_is_emptied(team, monkeypatch):
    place = Place("127.0.0.1", free_port(), None)
    monkeypatch.delenv(names.PUBLIC_URL, raising=False)
    assert local_studio(team.home, place).public_url == team.public
    assert Studio(team.home).link(1).startswith(team.public)
    monkeypatch.setenv(names.PUBLIC_URL, "")
    assert local_studio(team.home, place).public_url is None
    for wrong in ("labels.example.com", "https://example.com/labels"):
        monkeypatch.setenv(names.PUBLIC_URL, wrong)
        with pytest.raises(CellroleError, match="must be like https://"):
            local_studio(team.home, place)


def test_a_refusal_names_its_field_and_quotes_no_value(team):
    studio = Studio(team.home)
    with pytest.raises(StudioError, match=r"400 Validation error in the field `sampling`$") as refusal:
        studio.call(lambda sdk: sdk.projects.update(team.home.project(), sampling="Ada's salary"))
    assert "salary" in str(refusal.value.body)


def test_the_tested_label_studio_is_known_by_its_release_and_by_its_commit_alone(team):
    assert Studio(team.home).version_problems() == []
    about = team.members[0].request("GET", "/api/version/")
    assert risks(about | {"release": "1.23.0"}) == []  # as its Docker image says


def test_four_annotators_who_ask_at_once_get_four_sheets(team):
    together = Barrier(len(team.members))

    def label(member):
        together.wait(60)
        return member.accept()[0]["task"]

    with ThreadPoolExecutor(len(team.members)) as threads:
        tasks = [task for _ in range(6) for task in threads.map(label, team.members)]
    assert len(set(tasks)) == 24


def test_work_keeps_a_sheet_and_leaving_it_frees_it_and_a_late_submit_counts(team):
    ada, ben, *_ = team.members
    held = ada.next_task()

    def ben_takes_all():
        taken = []
        while (reply := ben.session.post(f"/api/dm/actions?id=next_task&project={ben.project}", json={})).is_success:
            taken.append(ben.submit(reply.json())["task"])
        assert reply.status_code == 404
        return taken

    let_minutes_pass(team, 20)
    draft = ada.request("POST", f"/api/tasks/{held['id']}/drafts", json={"result": ada.result_for(held)})
    let_minutes_pass(team, 20)
    assert held["id"] not in ben_takes_all()
    assert ada.next_task()["id"] == held["id"]  # as on a reload
    let_minutes_pass(team, 20)
    assert ben_takes_all() == []

    let_minutes_pass(team, 11)
    assert ben_takes_all() == [held["id"]]
    ada.submit(held, draft_id=draft["id"], unique_id=held["unique_lock_id"])
    annotations = ada.request("GET", f"/api/tasks/{held['id']}/annotations/")
    assert len({each["completed_by"] for each in annotations if each["result"]}) == 2


def test_the_screens_routes_ask_label_studio_whether_a_user_is_a_member(team):
    """This is how a removal was stored before accounts followed memberships."""
    dee, headers = team.members[-1], {"Cellrole-Screen": "1"}
    assert dee.request("GET", f"/cellrole/progress/{dee.project}")["banner"]
    user = dee.request("GET", "/api/current-user/whoami")["id"]
    sql(team, f"UPDATE organizations_organizationmember SET deleted_at = datetime('now') WHERE user_id = {user}")
    assert dee.request("GET", f"/cellrole/progress/{dee.project}") == {}
    assert "texts" not in dee.session.get("/api/dm/views/1/?id=next_task", headers=headers).text
    damaged = {"result": [{"from_name": "cellrole", "value": {}}]}
    assert dee.session.post("/api/tasks/1/annotations/", headers=headers, json=damaged).status_code == 403
    sql(team, "UPDATE organizations_organizationmember SET deleted_at = datetime('now') WHERE user_id = 1")  # the owner


def test_a_label_studio_that_dies_is_started_again(team):
    sql(team, "INSERT INTO tasks_tasklock (task_id, user_id, expire_at) VALUES (1, 1, datetime('now', '+1 day'))")
    log = team.local.log_file.read_text("utf-8")
    next(each for each in psutil.Process(team.up.process.pid).children() if entry.__file__ in each.cmdline()).kill()
    team.up.wait_for("Label Studio is back.")
    assert "Label Studio stopped (ended by signal 9" in team.up.output
    assert team.local.log_file.read_text("utf-8").startswith(log)
    assert sql(team, "SELECT expire_at < datetime('now', '+1 hour') FROM tasks_tasklock") == [(1,)]
    ada = team.members[0]
    wait_until(lambda: ada.request("GET", f"/api/ml?project={ada.project}")[0]["state"] == "CO")


def test_a_start_shuts_out_those_who_were_removed_earlier_but_lets_the_owner_in(team):
    assert team.members[-1].session.get("/api/predictions").status_code == 401
    assert sign_up(team.local.url, "dee2@example.com", team.invite).status_code == 403
    assert get_project(Studio(team.home), team.home.project()).title == "Cellrole"


def test_one_that_keeps_dying_is_given_up_with_its_last_error(tmp_path, capsys):
    class Dying(LocalStudio):
        def restart(self):
            with self.log_file.open("ab") as log:
                return subprocess.Popen([sys.executable, "-I", "-c", "raise OSError('disk full')"], stderr=log)

    local = Dying(tmp_path, 1, "", "")
    with pytest.raises(CellroleError, match=r"\(OSError: disk full\).*\n.*4 times"):
        keep_running(local, local.restart())
    assert capsys.readouterr().err.count("Starting it again") == 3


def test_the_parents_pipe_is_watched_off_standard_input():
    """On Windows, a pending read of standard input would hang the import of NumPy."""
    script = "import entry, sys, time; entry.exit_with_parent(); print(repr(sys.stdin.read())); time.sleep(600)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-Bu", "-c", script], cwd=Path(entry.__file__).parent, **pipes) as child:
        assert child.stdout.readline().strip() == b"''"
        assert child.poll() is None
        child.stdin.close()
        assert child.wait(60) == 0


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ({"release": "1.20.0", "edition": "Community"}, ["version 1.20.0"]),
        ({"release": "1.23.0", "label-studio-os-backend": {"commit": "0" * 40}}, ["version 1.23.0"]),
        ({"release": "2.30.0", "edition": "Enterprise"}, ["version 2.30.0", "Reviews are not read"]),
        (None, ["unknown version"]),
    ],
)
def test_an_untested_server_is_named_once(tmp_path, monkeypatch, about, expected):
    transport = httpx.MockTransport(lambda request: httpx.Response(200 if about else 404, json=about))
    monkeypatch.setattr(client, "http_client", lambda url: httpx.Client(base_url=url, transport=transport))
    monkeypatch.setattr(client, "log", SimpleNamespace(warning=lambda _, text: warned.append(text)))
    home, warned = Home(tmp_path, use_environment=False), []
    home.remember({names.URL: "http://127.0.0.1:1", names.API_KEY: "key"})
    studio = Studio(home)
    studio.call(lambda sdk: None)
    assert studio.version_problems() == warned
    assert all(part in problem for part, problem in zip(expected, warned, strict=True))


def test_the_backend_gives_label_studio_an_address_that_it_accepts(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(socket, "gethostbyname", {"desk": "192.168.1.7"}.get)
    home = Home(tmp_path)

    def served_at(host):
        url = backend_address(home, host, 9090).url
        home.remember({names.BACKEND_URL: url})
        return url

    home.remember({names.URL: "http://127.0.0.1:8080", names.BACKEND_URL: "http://desk:9090"})
    assert served_at("0.0.0.0") == "http://127.0.0.1:9090"
    assert served_at("desk") == "http://192.168.1.7:9090"
    os.environ[names.BACKEND_URL] = "http://backend:9090"
    with pytest.raises(CellroleError, match="a host name with a dot"):
        served_at("0.0.0.0")
    os.environ[names.BACKEND_URL] = "http://backend.internal:9090"
    assert served_at("0.0.0.0") == os.environ.pop(names.BACKEND_URL) == served_at("0.0.0.0")
