"""The course of `up` and of `serve`."""

import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from cellrole_backend.cli.adding import add_sheets
from cellrole_backend.cli.console import say
from cellrole_backend.cli.doubted import DoubtedSheets
from cellrole_backend.cli.files import Files
from cellrole_backend.cli.hosting import (
    Place,
    announce,
    backend_address,
    backend_listener,
    has_screen,
    keep_running,
    local_studio,
)
from cellrole_backend.learning.model import Model
from cellrole_backend.studio import home as names
from cellrole_backend.studio.client import Studio, StudioError
from cellrole_backend.studio.connection import BackendAddress, connect, find_backend
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.live.inbox import Hint
from cellrole_backend.studio.live.loop import Context
from cellrole_backend.studio.live.model import Models
from cellrole_backend.studio.live.server import serving
from cellrole_backend.studio.local.process import LOOPBACK
from cellrole_backend.studio.ports import listen
from cellrole_backend.studio.project import TITLE, Project, configured_project, ensure_project, project_titles
from cellrole_backend.studio.recipe import Recipe
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import RoleSet
from cellrole_converters.samples import write_samples

DEMO_TITLE = "Cellrole demo"
DEMO_SHEETS = 60
FIRST_ROUND_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    home: Path
    paths: list[Path]
    hidden: bool
    encoding: str | None
    role_set: RoleSet | None
    recipe: Recipe
    starter: Model | None

    def files(self) -> Files | None:
        return Files.at(self.paths, self.hidden, encoding=self.encoding) if self.paths else None


def run_both(plan: Plan, place: Place, demo: bool, browser: bool, extraction: Path | None) -> None:
    if demo and (plan.paths or extraction):
        raise CellroleError("give either --demo or your own files; each gets a project of its own")
    doubted = DoubtedSheets.find(extraction, plan.paths) if extraction else None
    if doubted and not doubted.sheets:
        say(f"Nothing in {extraction} is in doubt. To label sheets all the same, name them: cellrole up PATH")
        return
    home, files = Home(plan.home, use_environment=False), None if doubted else plan.files()
    if not (files or doubted or demo or home.settings().get(names.USERNAME) or place.database):
        raise CellroleError("name your spreadsheets, as in `cellrole up ~/sheets`, or try `cellrole up --demo`")
    with _until_stopped(), _sole_user_of(home):
        local = local_studio(home, place)
        if demo:
            files = _demo_files(home)
        say("Starting Label Studio (the first start takes a minute)")
        with local.running() as process, backend_listener(home) as listener:
            studio = Studio(home, local.url)
            address = BackendAddress(f"http://{LOOPBACK}:{listener.getsockname()[1]}", home.secret())
            project = _choose_project(studio, plan, demo, has_own_sheets=bool(plan.paths or doubted))
            with serving(listener, Context(studio, address, plan.recipe, plan.starter)) as models:
                _fill(studio, project, files, plan.paths or ([home.folder / "samples"] if demo else []))
                if doubted:
                    doubted.add_to(studio, project)
                _connect_all(models, project.id, moved=True)
                _wait_for_first_round(models, project.id)
                link = announce(studio, local, address, project.id)
                if browser and sys.stderr.isatty() and has_screen():
                    webbrowser.open(link)
                keep_running(local, process)


def run_backend(plan: Plan, host: str, port: int) -> None:
    home, files = Home(plan.home), None
    try:
        files = plan.files()
    except CellroleError as error:  # a mounted folder that is empty or unreadable must not take a project down
        say(f"Adding no sheets: {error}")
    studio, address = Studio(home), backend_address(home, host, port)
    context = Context(studio, address, plan.recipe, plan.starter)
    with _until_stopped(), listen(host, port) as listener, serving(listener, context) as models:
        _wait_for(studio)
        project = None
        if plan.paths:
            project = ensure_project(studio, home.project(), TITLE, plan.role_set)
            _fill(studio, project, files, plan.paths)
        elif home.project() or TITLE in project_titles(studio).values():
            project = ensure_project(studio, configured_project(studio).id, TITLE, plan.role_set)
        _connect_all(models, project.id if project else None, moved=False)
        home.remember({names.BACKEND_URL: address.url})
        work = f"project {project.id}" if project else "no project yet (`cellrole add PATH` sets one up)"
        say(f"The backend is ready at {address.url}, serving {work}. Ctrl-C stops it.")
        threading.Event().wait()


@contextmanager
def _until_stopped() -> Iterator[None]:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # as under nohup
            signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped. Run the same command to carry on.")


@contextmanager
def _sole_user_of(home: Home) -> Iterator[None]:
    home.create()
    try:
        lock = FileLock(home.folder / "up.lock").acquire(blocking=False)
    except Timeout:
        where = home.settings().get(names.URL, "start-up")
        raise CellroleError(
            f"{home.folder} is in use by another `cellrole up` (at {where}); `cellrole add PATH` adds sheets to it"
        ) from None
    with lock:
        yield


def _demo_files(home: Home) -> Files:
    write_samples(home.folder / "samples", DEMO_SHEETS, seed=2020)
    return Files.at([home.folder / "samples" / "files"])


def _choose_project(studio: Studio, plan: Plan, demo: bool, has_own_sheets: bool) -> Project:
    """The last project, but samples and a user's own sheets never share one."""
    titles, last = project_titles(studio), studio.home.project()
    if last not in titles or ((demo or has_own_sheets) and demo != (titles[last] == DEMO_TITLE)):
        last = None
    return ensure_project(studio, last, DEMO_TITLE if demo else TITLE, plan.role_set)


def _fill(studio: Studio, project: Project, files: Files | None, paths: list[Path]) -> None:
    if files:
        add_sheets(studio, project, paths, files, resuming=True)


def _connect_all(models: Models, chosen: int | None, moved: bool) -> None:
    """The chosen project, and those that used this backend before. With `moved`, it may have had another address."""
    studio, address = models.context.studio, models.context.address
    for project in project_titles(studio):
        backend = None if project == chosen else find_backend(studio, project, address.url)
        if project == chosen or (backend and (moved or backend.url.rstrip("/") == address.url)):
            connect(studio, project, address)
            models[project].loop.inbox.put(Hint(anything=True))


def _wait_for_first_round(models: Models, project: int) -> None:
    deadline, loop = time.monotonic() + FIRST_ROUND_SECONDS, models[project].loop
    while not (loop.state["ready"] and not loop.state["loading"]) and time.monotonic() < deadline:
        time.sleep(0.1)


def _wait_for(studio: Studio) -> None:
    """Label Studio may be starting alongside."""
    for attempt in range(sys.maxsize):
        try:
            project_titles(studio)
            return
        except StudioError as error:
            if error.status is not None and error.status < 500:
                raise
            if attempt == 0:
                say(f"{error} Waiting for it.")
            time.sleep(1)
