"""After each fault no annotation is lost, and the backend agrees with a fresh one. Every submit must succeed."""

import logging
import resource
import shutil
import signal
import socket
import threading
import time
from base64 import b64encode
from copy import deepcopy

import httpx
import jwt
import pytest

from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.login import new_token
from cellrole_backend.studio.live import queue
from cellrole_backend.studio.projects.connection import USER
from cellrole_backend.studio.projects.project import QUEUE_SETTINGS, get_project
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import wait_until

pytestmark = pytest.mark.usefixtures("short_queue")


def tasks_of(annotations):
    return {annotation["task"] for annotation in annotations}


def without_webhooks(rig):
    """Label Studio cannot reach the backend's webhook, and the backend cannot mend that."""
    for hook in rig.owner.request("GET", f"/api/webhooks/?project={rig.project}"):
        rig.owner.request("DELETE", f"/api/webhooks/{hook['id']}/")


@pytest.mark.parametrize("moment", ["training", "queue write"])
def test_the_backend_is_killed(empty_rig, new_tasks, moment):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 8))
    backend = rig.serve().wait_for("ready")
    rig.settled()
    done, handed = rig.owner.label(), rig.owner.next_task()
    before = rig.settled(lambda state: state["taught"])

    def kill():
        wait_until(lambda: handed["id"] in rig.annotated())
        if moment == "queue write":
            wait_until(lambda: rig.state()["round"] > before["round"])
        backend.process.kill()

    killer = threading.Thread(target=kill)
    killer.start()
    done.append(rig.owner.submit(handed))
    killer.join()
    assert backend.process.wait() == -signal.SIGKILL
    done += rig.owner.label()  # labelling goes on without it
    rig.stop()

    assert rig.start()["round"] > before["round"]
    rig.assert_as_fresh(tasks_of(done))
    assert len(rig.annotated()) == 3
    assert all(len(record.predictions) <= 1 for record in rig.tasks.records(each.id for each in rig.tasks.stamps()))


def test_the_cache_is_corrupt_and_then_deleted(rig):
    rig.start()
    done = rig.owner.accept(2)
    ranking = rig.settled(lambda state: len(state["taught"]) == 2)["ranking"]
    files = [path for path in rig.home.cache.rglob("*") if path.is_file()]
    assert len(files) == 6
    for number, file in enumerate(files):
        content = file.read_bytes()
        file.write_bytes(content[:50] if number % 2 else content[:50] + bytes(20) + content[70:])
    rig.stop()
    assert rig.start()["ranking"] == ranking
    shutil.rmtree(rig.home.cache)
    rig.stop()
    assert rig.start()["ranking"] == ranking
    rig.assert_as_fresh(tasks_of(done + rig.owner.accept()))


def test_the_disk_is_full(rig):
    rig.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))  # no write succeeds, nor the log's
    rig.settled()
    done = rig.owner.accept(2)
    assert not any(path.stat().st_size for path in rig.home.cache.rglob("*") if path.is_file())
    rig.assert_as_fresh(tasks_of(done))


def test_webhooks_are_lost(rig, watchful, monkeypatch, new_tasks):
    rig.start()
    kept, deleted, removed = rig.owner.accept(3)
    rig.settled(lambda state: len(state["taught"]) == 3)
    monkeypatch.setattr("cellrole_backend.studio.projects.connection._set_webhooks", lambda *_: None)
    without_webhooks(rig)

    (new,) = rig.owner.accept()
    rig.owner.request("DELETE", f"/api/annotations/{deleted['id']}/")
    rig.owner.request("DELETE", f"/api/tasks/{removed['task']}/")
    rig.tasks.create(new_tasks(6, 8))
    rig.settled(lambda state: state["sheets"] == 7)
    rig.assert_as_fresh(tasks_of([kept, new]))


def test_webhooks_are_repeated_and_out_of_order(rig):
    rig.start()
    kept, deleted = rig.owner.accept(2)
    rig.owner.request("DELETE", f"/api/annotations/{deleted['id']}/")
    project = {"project": {"id": rig.project}}
    for body in 2 * [
        {"action": "ANNOTATION_CREATED", "annotation": deleted},
        {"action": "ANNOTATION_UPDATED", "annotation": kept | {"result": []}},
        {"action": "ANNOTATIONS_DELETED", "annotations": [{"id": kept["id"]}]},
        {"action": "TASKS_DELETED", "tasks": [{"id": kept["task"]}]},
    ]:
        assert rig.post("/webhook", body | project).is_success
    assert rig.assert_as_fresh({kept["task"]})["sheets"] == 6


def test_label_studio_restarts(rig, server, watchful):
    rig.start()
    done = rig.owner.accept()
    server.close()
    wait_until(lambda: "does not answer" in rig.state().get("problem", ""))
    server.start()
    rig.assert_as_fresh(tasks_of(done + rig.owner.accept()))


def test_the_access_token_expires(rig):
    rig.start()
    tokens = rig.studio._connected()._client_wrapper._tokens_client
    expired = tokens._access_token = jwt.encode({"exp": time.time() - 1}, "a key that Label Studio does not know")
    done = rig.owner.accept()
    rig.settled(lambda state: state["taught"])
    assert tokens._access_token != expired
    rig.assert_as_fresh(tasks_of(done))


@pytest.mark.parametrize("knows_password", [True, False])
def test_the_token_is_revoked(rig, server, watchful, knows_password):
    rig.start()
    if not knows_password:
        rig.home.remember({names.PASSWORD: "", names.API_KEY: rig.studio.key})
    replacement = new_token(server.url, server.local.username, server.local.password)
    rig.studio.call(lambda sdk: sdk._client_wrapper._tokens_client.discard_access_token())  # as after five minutes
    done = rig.owner.accept()
    if not knows_password:
        wait_until(lambda: "refused the token" in rig.state().get("problem", ""))
        with pytest.raises(StudioError, match="LABEL_STUDIO_API_KEY"):
            get_project(Studio(rig.home), rig.project)
        rig.home.remember({names.API_KEY: replacement})
    rig.assert_as_fresh(tasks_of(done))


def test_tasks_are_added_and_deleted_midway(rig, new_tasks):
    rig.start()
    kept, removed = rig.owner.accept(2)
    rig.settled(lambda state: len(state["taught"]) == 2)
    unlabelled = {stamp.id for stamp in rig.tasks.stamps()} - tasks_of([kept, removed])
    rig.owner.action("delete_tasks", [removed["task"], *unlabelled])
    rig.tasks.create(new_tasks(6, 9))
    rig.settled(lambda state: state["sheets"] == 4)
    assert len(rig.status().queue) == 3
    rig.assert_as_fresh(tasks_of([kept, *rig.owner.accept()]))


def test_counters_that_a_queue_write_has_undone_are_mended(rig):
    rig.start()
    rig.stop()
    (done,) = rig.owner.label()
    rig.owner.request("PATCH", f"/api/tasks/{done['task']}/", json={"is_labeled": False, "total_annotations": 0})
    rig.start()
    (record,) = rig.tasks.records([done["task"]])
    assert (record.is_labeled, record.total_annotations) == (True, 1)


def test_an_empty_annotation_retires_no_sheet(empty_rig, new_tasks):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 4))
    empty, edited, skipped, no_table = ({"id": stamp.id, "predictions": []} for stamp in rig.tasks.stamps())
    choice = {"from_name": "verdict", "to_name": "grid", "type": "choices", "value": {"choices": ["no table"]}}
    rig.owner.submit(empty, [])
    path = f"/api/tasks/{edited['id']}/annotations/{rig.owner.submit(edited, [])['id']}/drafts"
    draft = rig.owner.request("POST", path, json={"result": [choice]})
    rig.owner.skip(skipped)
    rig.owner.submit(no_table, [choice])

    rig.start()
    rig.owner.submit(rig.owner.next_task(), [])
    rig.settled(lambda state: rig.annotated() == {skipped["id"], no_table["id"]})
    records = rig.tasks.records([empty["id"], edited["id"]])
    assert [(record.is_labeled, record.total_annotations) for record in records] == 2 * [(False, 0)]
    assert rig.owner.request("GET", f"/api/projects/{rig.project}")["num_tasks_with_annotations"] == 1
    assert rig.owner.request("GET", f"/api/drafts/{draft['id']}/")["result"] == [choice]
    assert tasks_of(rig.owner.label(2)) == {empty["id"], edited["id"]}


def test_all_predictions_are_deleted(rig, watchful):
    rig.start()
    done = rig.owner.accept()
    rig.settled(lambda state: state["taught"])
    rig.owner.action("delete_tasks_predictions")
    wait_until(lambda: sum(stamp.score is not None for stamp in rig.tasks.stamps()) == 5)
    wait_until(lambda: len(rig.status().queue) >= queue.SHORTEST_QUEUE)
    rig.assert_as_fresh(tasks_of(done + rig.owner.accept()))


def test_roles_are_edited_in_the_config(rig):
    rig.start()
    done = rig.owner.label()
    before = rig.settled(lambda state: state["taught"])
    config = get_project(rig.studio, rig.project).label_config
    edited = config.replace('<Label value="header"', '<Label value="unit" base="header"/><Label value="header"', 1)
    edited = edited.replace('<Label value="title"', '<Label value="caption" base="title"', 1)
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json={"label_config": edited})

    rig.settled(lambda state: state["taught"] != before["taught"] and state["taught"])
    project = get_project(rig.studio, rig.project)
    assert not project.wrong_settings()
    rig.owner.role_set, handed = project.role_set, rig.owner.next_task()
    labels = {region["value"]["rectanglelabels"][0] for region in handed["predictions"][0]["result"]}
    assert labels <= {*project.role_set.names, "table"}
    rig.assert_as_fresh(tasks_of([*done, rig.owner.submit(handed)]))


def test_queue_settings_are_changed(rig, watchful):
    rig.start()
    rig.stop()
    changes = {"sampling": "Sequential sampling", "show_collab_predictions": False}
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json=changes)
    without_webhooks(rig)
    problems = " ".join(rig.status().problems)
    assert "backend is not running" in problems
    assert "sampling, show_collab_predictions, model_version" in problems

    rig.start()
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json=changes)
    wait_until(lambda: not rig.status().problems)
    assert rig.owner.request("GET", f"/api/projects/{rig.project}").items() >= QUEUE_SETTINGS.items()
    assert len(rig.owner.request("GET", f"/api/webhooks/?project={rig.project}")) == 2
    assert rig.owner.next_task()["id"] == rig.status().queue[0]
    rig.assert_as_fresh(tasks_of(rig.owner.accept()))


def test_foreign_tasks_and_strange_annotations(rig, new_tasks, caplog):
    (good,) = new_tasks(6, 7)
    payload = good["data"]["payload"]
    foreign = {
        "data": {"grid": "data:,", "halved": "", "file": "?", "sheet": "", "status": "", "secret": "CONFIDENTIAL"}
    }
    broken = [deepcopy(good) for _ in range(3)]
    for task, text in zip(broken, (payload[:-40], 7, payload[:20] + b64encode(bytes(3_000_000)).decode()), strict=True):
        task["data"]["payload"] = text
    rig.tasks.create([foreign, *broken])
    caplog.set_level(logging.DEBUG, "cellrole_backend")
    unreadable = rig.start()["unreadable"]
    assert len(unreadable) == 4
    assert not set(unreadable) & set(rig.status().queue)

    opened = rig.owner.request("GET", f"/api/tasks/{unreadable[0]}")
    off_sheet = rig.owner.next_task()
    region = off_sheet["predictions"][0]["result"][0] | {"from_name": "fix", "to_name": "grid"}
    strays = [region | {"value": region["value"] | change} for change in ({"x": 250}, {"y": -900}, {"width": "wide"})]
    rig.owner.submit(opened, [region])
    rig.owner.submit(off_sheet, strays)
    bare = rig.owner.next_task() | {"predictions": []}
    rig.owner.submit(bare)

    rig.assert_as_fresh({bare["id"]})
    status = rig.status()
    assert status.curve == []  # no pre-labels were checked
    assert str(unreadable[0]) in status.problems[0]
    texts = [text for text in open_task(bare["data"]).sheet.texts if len(text) > 9]
    assert "leaving out task" in caplog.text
    assert not any(text in caplog.text for text in ["CONFIDENTIAL", rig.address.secret, rig.studio.key, *texts])


def test_wrong_credentials_get_401_and_change_nothing(rig):
    before = rig.start()
    body = {"action": "START_TRAINING", "project": {"id": rig.project}, "tasks": []}
    with httpx.Client(base_url=rig.address.url, trust_env=False) as client:
        for login in (None, (USER, "wrong"), (USER, ""), ("ü", rig.address.secret)):
            for path in ("/setup", "/predict", "/webhook"):
                assert client.post(path, json=body, auth=login).status_code == 401
            for path in ("/health", "/versions", f"/state?project={rig.project}"):
                assert client.get(path, auth=login).status_code == 401
        for content in (b"{", b"[]", b'{"project": "x"}', b'{"project": "1", "tasks": [3]}'):
            assert client.post("/predict", content=content, auth=(USER, rig.address.secret)).status_code == 400
    assert rig.settled() == before


def test_the_token_goes_only_to_the_configured_label_studio(rig):
    rig.start()
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        body = {"project": f"{rig.project}.1", "hostname": f"http://127.0.0.1:{decoy.getsockname()[1]}"}
        assert rig.post("/setup", body | {"access_token": "theirs"}).json() == {"model_version": "cellrole"}
        rig.assert_as_fresh(tasks_of(rig.owner.accept()))
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()
