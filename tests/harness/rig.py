"""A project of its own in a real Label Studio, with a backend."""

import secrets
import shutil
from contextlib import ExitStack, closing

import httpx

from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.live.loop import Context
from cellrole_backend.studio.live.server import serving
from cellrole_backend.studio.local.ports import listen
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_backend.studio.oversight.status import project_status
from cellrole_backend.studio.projects.connection import USER, BackendAddress, connect
from cellrole_backend.studio.projects.project import ensure_project
from cellrole_backend.studio.projects.recipe import Changes, Recipe
from tests.harness.annotator import PASSWORD, Annotator, sign_up
from tests.harness.migrated import prepare_database
from tests.harness.processes import CELLROLE, Running, free_port, wait_until

_CLIENT = httpx.Client(trust_env=False, timeout=30)


class Server(ExitStack):
    """Label Studio, which can be stopped and started again."""

    def __init__(self, folder, database=None):
        super().__init__()
        self.local = LocalStudio(folder, free_port(), "owner@example.com", secrets.token_hex(8), database=database)
        self.url, self.members, self.token = self.local.url, set(), None
        prepare_database(self.local)

    def start(self):
        self.process = self.enter_context(self.local.running())
        return self


def backend_state(home, project):
    """What the backend says of a project; empty while it does not answer."""
    address = BackendAddress.of(home)
    try:
        return _CLIENT.get(f"{address.url}/state?project={project}", auth=(USER, address.secret)).json()
    except httpx.TransportError:
        return {}


def caught_up(home, project):
    """The backend's state, once the head of the queue reflects every submit so far."""
    return wait_until(lambda: (state := backend_state(home, project)).get("caught_up") and state, 90)


class Rig(ExitStack):
    def __init__(self, server, folder, truth, role_set=None):
        super().__init__()
        self.server, self.truth, self.port = server, truth, free_port()
        self.home = Home(folder / "home", use_environment=False)
        login = {names.USERNAME: server.local.username, names.PASSWORD: server.local.password}
        self.home.remember({names.URL: server.url, names.BACKEND_URL: f"http://127.0.0.1:{self.port}", **login})
        if server.token:  # which spares a login, unless it has been revoked
            self.home.keep_token(server.token)
        self.studio, self.address = Studio(self.home), BackendAddress.of(self.home)
        project = ensure_project(self.studio, None, f"Test {secrets.token_hex(4)}", role_set)
        server.token = self.studio.key
        self.project, self.role_set, self.tasks = project.id, project.role_set, ProjectTasks(self.studio, project.id)
        self.home.remember({names.PROJECT: str(self.project)})
        self.recipe, self._backend = Recipe(), self.enter_context(ExitStack())
        self.owner = self._annotator(server.local.username, server.local.password)

    def annotator(self, name):
        email = f"{name}@example.com"
        if email not in self.server.members:
            assert sign_up(self.server.url, email, self.owner.request("GET", "/api/invite")["invite_url"]).is_redirect
            self.server.members.add(email)
        return self._annotator(email, PASSWORD)

    def start(self, wait=True):
        """The backend, in this process."""
        listener = self._backend.enter_context(closing(listen("127.0.0.1", self.port)))
        context = Context(self.studio, self.address, Changes(self.recipe.options), self.project)
        self.models = self._backend.enter_context(serving(listener, context))
        connect(self.studio, self.project, self.address)
        return self.settled() if wait else None

    def serve(self, *options, **popen):
        """The backend, as `cellrole serve`."""
        command = [*CELLROLE, "serve", "--home", self.home.folder, "--port", self.port, *options]
        return self._backend.enter_context(Running(command, self.home.folder.with_name("serve.log"), **popen))

    def stop(self):
        self._backend.close()

    def state(self):
        return backend_state(self.home, self.project)

    def post(self, path, body):
        """Call the backend as Label Studio does."""
        return _CLIENT.post(f"{self.address.url}{path}", json=body, auth=(USER, self.address.secret))

    def settled(self, condition=lambda state: True, seconds=90):
        """The state, once the backend has nothing left to do and `condition` holds."""
        return wait_until(lambda: (state := self.state()).get("idle") and condition(state) and state, seconds)

    def caught_up(self):
        return caught_up(self.home, self.project)

    def status(self):
        return project_status(self.studio, lambda done, total: None)

    def annotated(self):
        return {stamp.id for stamp in self.tasks.stamps() if stamp.annotations}

    def assert_as_fresh(self, taught):
        """The backend comes to learn from just these tasks, and agrees with one that starts from nothing."""
        survivor = self.settled(lambda state: set(map(int, state["taught"])) == set(taught))
        self.stop()
        shutil.rmtree(self.home.cache, ignore_errors=True)
        fresh = self.start()
        for name in ("taught", "stop", "banner", "sheets", "unreadable"):
            assert survivor[name] == fresh[name], name
        return fresh

    def _annotator(self, email, password):
        return self.enter_context(Annotator(self.server.url, email, password, self.project, self.truth, self.role_set))
