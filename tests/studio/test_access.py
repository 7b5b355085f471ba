"""Who may read and write in the Label Studio that we start: nobody but a present member."""

import json
import secrets
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from cellrole_backend.studio.api.login import http_client, logged_in
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import Labels
from cellrole_converters.tasks.regions import Marking
from cellrole_converters.tasks.screen import for_the_script
from tests.harness.annotator import PASSWORD, sign_up
from tests.harness.members import edit_membership, remove_member

SCREEN = {"Cellrole-Screen": "1"}
NO_TABLE = {"result": for_the_script(Marking(Labels(), Labels(no_table=True)), None)}
DAMAGED = {"result": [{"from_name": "cellrole", "value": {}}]}


@pytest.fixture
def work(rig):
    """A project with pre-labels, an annotation, a draft, an uploaded file, and a new member."""
    rig.start()
    email = f"{secrets.token_hex(4)}@example.com"
    member, handed = rig.annotator(email.partition("@")[0]), rig.owner.next_task()
    annotation = rig.owner.submit(handed)["id"]
    rig.settled()
    rig.stop()
    draft = member.request("POST", f"/api/tasks/{handed['id']}/drafts", json={"result": []})["id"]
    files = {"file": ("towns.csv", b"Town,Shops\nOslo,3\n")}
    stored = rig.owner.request("POST", f"/api/projects/{rig.project}/import?commit_to_project=false", files=files)
    file = rig.owner.request("GET", f"/api/import/file-upload/{stored['file_upload_ids'][0]}")["file"]
    task, user = handed["id"], member.request("GET", "/api/current-user/whoami")["id"]
    return SimpleNamespace(
        email=email,
        member=member,
        user=user,
        task=task,
        loading=[
            ("GET", f"/api/tasks/{task}/"),
            ("GET", f"/api/tasks/{task}"),
            ("GET", f"/api/annotations/{annotation}/"),
            ("POST", f"/api/dm/actions?id=next_task&project={rig.project}"),
        ],
        saving=[
            ("PATCH", f"/api/drafts/{draft}/"),
            ("POST", f"/api/tasks/{task}/drafts"),
            ("POST", f"/api/tasks/{task}/annotations/{annotation}/drafts"),
            ("PATCH", f"/api/annotations/{annotation}/"),
            ("POST", f"/api/tasks/{task}/annotations"),
        ],
        others=[
            f"/api/dm/views/{rig.owner.request('GET', f'/api/dm/views?project={rig.project}')[0]['id']}/?id=next_task",
            f"/api/predictions?project={rig.project}",
            f"/api/webhooks?project={rig.project}",  # their headers hold the backend's secret
            f"/api/ml?project={rig.project}",
            f"/api/projects/{rig.project}/export?exportType=JSON",
            f"/data/upload/{rig.project}/{file.rpartition('/')[2]}",
            "/api/users",
            "/api/invite",
            "/api/current-user/token",
        ],
    )


@pytest.fixture
def legacy_tokens(rig):
    rig.owner.request("POST", "/api/jwt/settings", json={"api_tokens_enabled": True, "legacy_api_tokens_enabled": True})
    yield
    rig.owner.request(
        "POST", "/api/jwt/settings", json={"api_tokens_enabled": True, "legacy_api_tokens_enabled": False}
    )


def test_a_member_gets_cells_from_the_screens_routes_and_from_no_other(rig, work):
    session = work.member.session
    for method, path in work.loading:
        reply = work.member.request(method, path, headers=SCREEN, json={})
        assert reply["data"]["cellrole"]["texts"] if "data" in reply else reply["result"][0]["from_name"] == "cellrole"
    for method, path in work.saving:
        assert "reload the page" in session.request(method, path, headers=SCREEN, json=DAMAGED).json()["detail"]
        stored = work.member.request(method, path, headers=SCREEN, json=NO_TABLE)
        assert [each["from_name"] for each in stored["result"]] == ["verdict"]
    assert "is not running" in work.member.request("GET", f"/cellrole/progress/{rig.project}")["banner"]

    for path in (
        work.others[0],
        f"/api/projects/{rig.project}/?id=next_task",
        f"/api/dm/actions?id=next_task&project={rig.project}",
        *(f"/api/tasks/{work.task}/?include={fields}" for fields in ("id", "predictions.id", "annotations,drafts")),
    ):
        reply = session.get(path, headers=SCREEN)
        assert (reply.status_code, '"texts"' in reply.text) == (200, False), path
    assert work.member.request("GET", f"/api/tasks/{work.task}/?include=id", headers=SCREEN) == {"id": work.task}
    assert work.member.request("GET", f"/api/tasks/{work.task}/?include=data", headers=SCREEN)["data"]["cellrole"]


def test_a_removed_member_gets_no_more_than_a_stranger_until_the_owner_lets_them_back(rig, work, legacy_tokens):
    url, member = rig.server.url, work.member
    invitation, personal = member.request("GET", "/api/invite")["invite_url"], member.request("POST", "/api/token/")
    refresh = {"refresh": personal["token"]}
    tokens = [
        {"Authorization": f"Bearer {member.request('POST', '/api/token/refresh/', json=refresh)['access']}"},
        {"Authorization": f"Token {(legacy := member.request('GET', '/api/current-user/token')['token'])}"},
        {"X-Api-Key": legacy},
    ]
    pages = ["/projects/", f"/projects/{rig.project}/data/", "/user/account/", "/organization/"]
    with ExitStack() as stack:
        stranger, *with_tokens = (stack.enter_context(http_client(url)) for _ in range(1 + len(tokens)))
        for client, header in zip(with_tokens, tokens, strict=True):
            client.headers.update(header)
        for client in (member.session, *with_tokens):
            assert [path for path in work.others if client.get(path).status_code != 200] == []
        assert {member.session.get(path).status_code for path in pages} == {200}
        assert rig.address.authorization in member.session.get(work.others[2]).text

        remove_member(rig.owner, work.user)
        for client in (stranger, member.session, *with_tokens):
            for method, path in (*work.loading, *work.saving, *(("GET", path) for path in work.others)):
                reply = client.request(method, path, headers=SCREEN, json=DAMAGED)
                assert reply.status_code == 401, (method, path)
            assert {client.get(path).headers["Location"].partition("?")[0] for path in pages} == {"/user/login/"}
            assert client.get(f"/cellrole/progress/{rig.project}").status_code == 404
            assert client.get("/cellrole/screen.js").status_code == 200  # which holds no data
        assert stranger.post("/api/token/refresh/", json=refresh).status_code == 401
        assert with_tokens[0].post("/api/token/rotate/", json=refresh).status_code == 401

    with pytest.raises(CellroleError, match="refused the password"), logged_in(url, work.email, PASSWORD):
        pass
    assert sign_up(url, f"another-{work.email}", invitation).status_code == 403
    assert "already exists" in sign_up(url, work.email, rig.owner.request("GET", "/api/invite")["invite_url"]).text
    assert work.email not in json.dumps(rig.owner.request("GET", "/api/users"))

    edit_membership(rig.owner, work.user, deleted_on="")
    with logged_in(url, work.email, PASSWORD) as again:
        assert again.get(f"/api/tasks/{work.task}/drafts").json()[0]["created_username"].strip().startswith(work.email)
    edit_membership(rig.owner, work.user, deleted_on="2026-01-01")
    assert member.session.get("/api/users").status_code == 401


def test_deleting_an_account_ends_its_invitation_link(empty_rig):
    member = empty_rig.annotator(secrets.token_hex(4))
    invitation = member.request("GET", "/api/invite")["invite_url"]
    empty_rig.owner.request("DELETE", f"/api/users/{member.request('GET', '/api/current-user/whoami')['id']}/")
    assert member.session.get("/api/users").status_code == 401
    assert sign_up(empty_rig.server.url, "again@example.com", invitation).status_code == 403
