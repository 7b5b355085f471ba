"""docker-compose.yml: checked by Compose, then its settings and commands run as processes on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cellrole_backend.studio.local.install import LABEL_STUDIO_VERSION, label_studio_python
from tests.harness.annotator import Annotator, sign_up, truth_of
from tests.harness.needs import need
from tests.harness.processes import CELLROLE, Postgres, Running, cellrole, environment, free_port, wait_until

ROOT = Path(__file__).parents[2]
VARIABLES = {
    "OWNER_EMAIL": "owner@example.com",
    "OWNER_PASSWORD": "owner-password",
    "POSTGRES_PASSWORD": Postgres.PASSWORD,
    "CELLROLE_SECRET": "backend-secret",
    "SHEETS": "/srv/sheets",
}


def compose_config(variables):
    has_plugin = shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    program = ["docker", "compose"] if has_plugin else [need(shutil.which("docker-compose"), "Docker Compose")]
    command = [*program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=environment(variables), capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = compose_config(VARIABLES)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", VARIABLES)
def test_nothing_secret_has_a_default(name):
    done = compose_config(VARIABLES | {name: ""})
    assert done.returncode
    assert name in done.stderr


def test_images_are_pinned_and_only_label_studio_is_published(services):
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert services["label-studio"]["image"].endswith(f":{LABEL_STUDIO_VERSION}")
    assert re.search(r":\d+\.\d+", services["postgres"]["image"])
    assert re.search(r"^FROM python:\d+\.\d+\.\d+", dockerfile, re.MULTILINE)
    assert re.findall(r"^USER (\w+)", dockerfile, re.MULTILINE) == ["cellrole"]
    assert [name for name, service in services.items() if service.get("ports")] == ["label-studio"]
    assert services["label-studio"]["ports"][0]["host_ip"] == "127.0.0.1"
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert "volume" in {volume["type"] for volume in service["volumes"]}


def test_the_services_set_the_project_up_with_no_clicks(services, database_server, corpus, sheets, tmp_path):
    database_server.new_database("cellrole")
    ports = {"8080": free_port(), "9090": free_port(), "5432": database_server.port}

    def here(text):
        text = re.sub(r"^(postgres|0\.0\.0\.0)$|(?<=//)(label-studio|backend)", "127.0.0.1", text)
        text = re.sub(r"(?:^|(?<=:))(8080|9090|5432)\b", lambda match: str(ports[match[0]]), text)
        return text.replace("/sheets", str(corpus / "files"))

    settings = {
        name: {key: here(value) for key, value in each["environment"].items()} for name, each in services.items()
    }
    settings["label-studio"]["BASE_DATA_DIR"] = str(tmp_path / "label-studio")
    settings["backend"]["CELLROLE_HOME"] = str(tmp_path / "backend")

    def is_healthy(name):
        command = [sys.executable, *map(here, services[name]["healthcheck"]["test"][2:])]
        return subprocess.run(command, env=environment(settings[name]), capture_output=True).returncode == 0

    def label_studio():
        program, *arguments = map(here, services["label-studio"]["command"])
        command = [label_studio_python().with_name(program), *arguments]
        return Running(command, tmp_path / "label-studio.log", settings["label-studio"], cwd=tmp_path)

    def backend():
        return Running([*CELLROLE, *map(here, services["backend"]["command"])], tmp_path / "log", settings["backend"])

    # The file bans loopback, so here Label Studio refuses the backend as one with default settings would.
    with label_studio(), backend() as refused:
        assert refused.wait_for("USE_DEFAULT_BANNED_SUBNETS=false").process.wait(30) == 1
    assert not is_healthy("backend")

    banned = settings["label-studio"]["USER_ADDITIONAL_BANNED_SUBNETS"]
    settings["label-studio"]["USER_ADDITIONAL_BANNED_SUBNETS"] = banned.replace("127.0.0.0/8,", "")
    url = settings["backend"]["LABEL_STUDIO_URL"]
    with label_studio(), backend().wait_for("ready") as running:
        assert is_healthy("label-studio")
        assert is_healthy("backend")
        assert sign_up(url, "stranger@example.com").status_code == 403

        def status():
            return json.loads(cellrole("status", "--json", settings=settings["backend"]).stdout)

        project = wait_until(lambda: (found := status())["queue"] and found)["project"]
        with Annotator(url, VARIABLES["OWNER_EMAIL"], VARIABLES["OWNER_PASSWORD"], project, truth_of(sheets)) as owner:
            owner.label(2)
            assert owner.next_task()["predictions"][0]["result"]
        found = status()
        assert (found["labelled"], found["unlabelled"], found["problems"]) == (2, len(sheets) - 2, [])
        assert found["url"].startswith("http://localhost:")
        assert not any(secret in running.output for secret in ("owner-password", "backend-secret"))


def test_up_runs_on_postgresql_and_invites_a_team(database_server, tmp_path):
    database, port = database_server.new_database("team"), free_port()
    command = [*CELLROLE, "up", "--database", database, "--home", tmp_path / "home", "--port", port]
    with Running(command, tmp_path / "log").wait_for("Ready.") as up:
        link = re.search(r"Invite +(\S+)", up.output)[1]
        assert sign_up(f"http://127.0.0.1:{port}", "ada@example.com", link).is_redirect
        assert "p%40ss" not in up.output
    assert not list((tmp_path / "home").rglob("*.sqlite3"))
