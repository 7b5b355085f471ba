"""docker-compose.yml: checked by Compose, then its settings and commands run as processes in a private network."""

import json
import os
import re
import shutil
import subprocess
import sys
from ipaddress import ip_network
from itertools import dropwhile
from pathlib import Path

import pytest

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.install import LABEL_STUDIO_VERSION, label_studio_python
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_backend.studio.projects.connection import BackendAddress, connect
from cellrole_converters.errors import CellroleError
from tests.harness.annotator import PASSWORD, Annotator, sign_up, truth_of
from tests.harness.members import remove_member
from tests.harness.migrated import prepare_database
from tests.harness.needs import need
from tests.harness.network import in_private_network
from tests.harness.processes import (
    CELLROLE,
    Postgres,
    Running,
    cellrole,
    environment,
    free_port,
    postgres,
    postgres_programs,
    wait_until,
)
from tests.harness.proxy import post_form, tls_proxy

ROOT = Path(__file__).parents[2]
PUBLIC_URL = "https://labels.example.com:443"
NO_EXCEPTIONS = {"NO_PROXY": "", "no_proxy": ""}
VARIABLES = {
    "OWNER_EMAIL": "Owner@example.com",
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
    done = compose_config(VARIABLES | {"PUBLIC_URL": PUBLIC_URL})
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


def test_label_studio_may_call_the_addresses_that_docker_gives_out(services):
    banned = services["label-studio"]["environment"]["USER_ADDITIONAL_BANNED_SUBNETS"].split(",")
    pools = [ip_network(each) for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
    assert not any(pool.overlaps(ip_network(each)) for pool in pools for each in banned)


class Containers:
    """Each service as a process, with only its paths changed, and with an HTTP proxy injected as Docker may do."""

    def __init__(self, services, folder, sheets_folder):
        self.services, self.folder = services, folder
        self.mounts = {
            each["target"]: each["source"].replace(VARIABLES["SHEETS"], str(sheets_folder))
            for service in services.values()
            for each in service["volumes"]
            if each["type"] == "bind"
        }
        injected = dict.fromkeys(("HTTP_PROXY", "http_proxy"), "http://127.0.0.1:3128") | NO_EXCEPTIONS
        self.settings = {name: injected | each["environment"] for name, each in services.items()}
        self.settings["label-studio"]["BASE_DATA_DIR"] = str(folder / "label-studio")
        converters = self.settings["label-studio"]["CELLROLE_CONVERTERS"]
        self.settings["label-studio"]["CELLROLE_CONVERTERS"] = self.mounts[converters]
        self.settings["backend"]["CELLROLE_HOME"] = str(folder / "backend")

    def is_healthy(self, name, **changes):
        command = [sys.executable, *self.services[name]["healthcheck"]["test"][2:]]
        return not subprocess.run(
            command, env=environment(self.settings[name] | changes), capture_output=True
        ).returncode

    def label_studio(self):
        program, *arguments = self._command("label-studio")
        return self._run("label-studio", [label_studio_python().with_name(program), *arguments])

    def stock_label_studio(self):
        arguments = dropwhile(lambda each: each != "start", self._command("label-studio"))
        return self._run("label-studio", [label_studio_python().with_name("label-studio"), *arguments])

    def backend(self):
        return self._run("backend", [*CELLROLE, *self._command("backend")])

    def _command(self, name):
        mounted = re.compile(f"^({'|'.join(self.mounts)})")
        return [mounted.sub(lambda match: self.mounts[match[0]], each) for each in self.services[name]["command"]]

    def _run(self, name, command):
        log = self.folder / f"{name}.log"
        return Running(command, log, self.settings[name], cwd=self.folder, stdin=subprocess.DEVNULL)


def test_the_services_set_the_project_up_with_no_clicks(services, corpus, sheets, tmp_path):
    need(postgres_programs(), "PostgreSQL")
    containers = Containers(services, tmp_path, corpus / "files")
    settings, url = containers.settings, "http://127.0.0.1:8080"
    login = {"email": VARIABLES["OWNER_EMAIL"], "password": VARIABLES["OWNER_PASSWORD"]}

    def status():
        return json.loads(cellrole("status", "--json", settings=settings["backend"]).stdout)

    def story():
        with postgres(5432) as server:
            prepare_database(
                LocalStudio(tmp_path / "label-studio", 8080, "", "", database=server.new_database("cellrole"))
            )
            lock_the_owner_out()
            with containers.label_studio():
                use_the_project()
                serve_without_an_address()
                refuse_a_banned_address()

    def lock_the_owner_out():
        with containers.stock_label_studio(), containers.backend() as refused:
            assert refused.wait_for("refused the password").process.wait(30) == 1
        assert not containers.is_healthy("backend")

    def use_the_project():
        with containers.backend().wait_for("ready at http://backend.cellrole.internal:9090") as running:
            for name in ("label-studio", "backend"):
                assert containers.is_healthy(name)
                assert not containers.is_healthy(name, **NO_EXCEPTIONS)
            assert sign_up(url, "stranger@example.com").status_code == 403
            with tls_proxy(tmp_path / "proxy", PUBLIC_URL, url) as browser:
                assert post_form(browser, "/user/login/", login).is_redirect

            project = wait_until(lambda: (found := status())["queue"] and found)["project"]
            with Annotator(url, *login.values(), project, truth_of(sheets)) as owner:
                owner.accept(2)
                assert owner.next_task()["predictions"][0]["result"]
                assert len(owner.request("GET", "/api/users")) == 1
                shut_a_member_out(owner)
            found = status()
            assert (found["labelled"], found["unlabelled"], found["problems"]) == (2, len(sheets) - 2, [])
            assert found["url"].startswith(PUBLIC_URL)
            assert not any(secret in running.output for secret in ("owner-password", "backend-secret"))
        assert "ProxyError" not in (tmp_path / "label-studio.log").read_text("utf-8")

    def shut_a_member_out(owner):
        assert sign_up(url, "leaver@example.com", owner.request("GET", "/api/invite")["invite_url"]).is_redirect
        with Annotator(url, "leaver@example.com", PASSWORD, owner.project, {}) as leaver:
            remove_member(owner, leaver.request("GET", "/api/current-user/whoami")["id"])
            assert leaver.session.get("/api/predictions").status_code == 401

    def serve_without_an_address():
        del settings["backend"]["CELLROLE_BACKEND_URL"]
        settings["backend"]["CELLROLE_HOME"] = str(tmp_path / "another")
        with containers.backend() as running:
            running.wait_for("ready at http://127.0.0.1:9090, serving project")

    def refuse_a_banned_address():
        studio = Studio(Home(tmp_path / "another", use_environment=False), url)
        with pytest.raises(CellroleError, match="USE_DEFAULT_BANNED_SUBNETS=false"):
            connect(studio, 1, BackendAddress("http://127.0.0.2:9090", "another-secret"))

    # Here the backend is on loopback, which the file bans. The test above checks the addresses that it really gets.
    banned = settings["label-studio"]["USER_ADDITIONAL_BANNED_SUBNETS"]
    settings["label-studio"]["USER_ADDITIONAL_BANNED_SUBNETS"] = banned.replace("127.0.0.0/8", "127.0.0.2/32")
    names = [*services, *services["backend"]["networks"]["default"]["aliases"]]
    not_in_the_image = label_studio_python().parents[1].glob("lib/*/site-packages/psycopg_pool")
    in_private_network(story, names, hidden=list(not_in_the_image))


def test_up_runs_on_postgresql_and_invites_a_team(database_server, tmp_path):
    database, port = database_server.new_database("team"), free_port()
    prepare_database(LocalStudio(tmp_path / "migrated", port, "", "", database=database))
    database_server.run("psql", "--command", "ALTER SCHEMA public RENAME TO cells", database)
    database += "?options=-c%20search_path%3Dcells&channel_binding=prefer&keepalives_idle=30"
    command = [*CELLROLE, "up", "--database", database, "--home", tmp_path / "home", "--port", port]
    with Running(command, tmp_path / "log").wait_for("Ready.") as up:
        link = re.search(r"Invite +(\S+)", up.output)[1]
        assert sign_up(f"http://127.0.0.1:{port}", "ada@example.com", link).is_redirect
        assert "p%40ss" not in up.output
    assert not list((tmp_path / "home").rglob("*.sqlite3"))
