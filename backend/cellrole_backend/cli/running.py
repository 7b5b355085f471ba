"""The course of `up` and of `serve`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path

from cellrole_backend.assistant.client import Client
from cellrole_backend.cli.adding import add_sheets
from cellrole_backend.cli.console import say
from cellrole_backend.cli.doubted import DoubtedSheets
from cellrole_backend.cli.files import Files
from cellrole_backend.cli.hosting import (
    Place,
    announce,
    backend_address,
    backend_listener,
    keep_running,
    local_studio,
    open_browser,
)
from cellrole_backend.learning.cycle import SHORTLIST
from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.backups.restoring import unfinished_restores
from cellrole_backend.studio.home import Home, HomeInUseError
from cellrole_backend.studio.live.inbox import Hint
from cellrole_backend.studio.live.loop import Context, ProjectLoop
from cellrole_backend.studio.live.model import Models
from cellrole_backend.studio.live.server import serving
from cellrole_backend.studio.local.ports import listen
from cellrole_backend.studio.local.process import LOOPBACK
from cellrole_backend.studio.projects.connection import BackendAddress, connect, find_backend
from cellrole_backend.studio.projects.project import TITLE, Project, configured_project, ensure_project, project_titles
from cellrole_backend.studio.projects.recipe import Changes
from cellrole_backend.studio.projects.titles import plain_title
from cellrole_converters.errors import CellroleError
from cellrole_converters.interruptions import WAKING_SECONDS
from cellrole_converters.labels import LABELS_FILE, role_set_for
from cellrole_converters.roles import RoleSet
from cellrole_converters.samples import write_samples

DEMO_TITLE = "Cellrole demo"
DEMO_SHEETS = 60
FIRST_ROUND_SECONDS = 60


@dataclass(frozen=True)
class RunPlan:
    """What `up` and `serve` are asked to add, and to change in the project's options."""

    home: Path
    paths: list[Path]
    hidden: bool
    encoding: str | None
    role_set: RoleSet | None
    changes: Changes
    assistant: Client | None = None
    roles_if_new: RoleSet | None = None

    def files(self) -> Files | None:
        """Find the files to add, or give None if no path was named."""
        return Files.at(self.paths, self.hidden, encoding=self.encoding) if self.paths else None


def run_both(
    plan: RunPlan, place: Place, demo: bool, browser: bool, extraction: Path | None, to_fix: Sequence[str]
) -> None:
    """Run Label Studio and the backend until Ctrl-C."""
    if demo and (plan.paths or extraction):
        raise CellroleError("give either --demo or your own files; each gets a project of its own")
    if to_fix and not extraction:
        raise CellroleError("--fix names a sheet of an extraction, so it needs --from")
    doubted = DoubtedSheets.find(extraction.expanduser(), plan.paths, to_fix) if extraction else None
    if doubted and not doubted.sheets and not doubted.is_corrected:
        say(f"Nothing in {extraction} is in doubt. To correct a sheet all the same, name it with --fix.")
        return
    home, files = Home(plan.home, use_environment=False), None if doubted else plan.files()
    if not (files or doubted or demo or home.settings().get(names.USERNAME) or place.database):
        raise CellroleError("name your spreadsheets, as in `cellrole up ~/sheets`, or try `cellrole up --demo`")
    if doubted:
        labels = [doubted.labels] if doubted.labels else []
        plan = replace(plan, changes=doubted.with_options(plan.changes), roles_if_new=role_set_for((), labels))
    with _until_stopped(), ExitStack() as held:
        try:
            held.enter_context(home.sole_use())
        except HomeInUseError:
            if not (doubted and names.URL in home.settings()):
                raise
            if plan.assistant:
                raise CellroleError(
                    "`cellrole up` is running already; stop it first, or leave --assistant out"
                ) from None
            _add_to_running(home, doubted, browser)
            return
        local = local_studio(home, place)
        if demo:
            files = _demo_files(home)
        say("Starting Label Studio (the first start takes a minute)")
        with local.running() as process, backend_listener(home) as listener:
            studio = Studio(home, local.url)
            address = BackendAddress(f"http://{LOOPBACK}:{listener.getsockname()[1]}", home.secret())
            project = _choose_project(studio, plan, demo, has_own_sheets=bool(plan.paths or doubted))
            with serving(listener, Context(studio, address, plan.changes, project.id, plan.assistant)) as models:
                if files:
                    add_sheets(studio, project, plan.paths or [home.folder / "samples"], files, resuming=True)
                page = doubted.add_to(studio, project) if doubted else f"/projects/{project.id}/data"
                _connect_all(models, project.id, moved=True)
                _wait_for_loop(models, project.id, _has_ranked_enough)
                _say_if_loading(models[project.id].loop)
                announce(studio, local, address, project.id, page)
                if browser:
                    open_browser(home, page)
                keep_running(local, process)


def _add_to_running(home: Home, doubted: DoubtedSheets, browser: bool) -> None:
    studio = Studio(home)
    page = doubted.add_to(studio, configured_project(studio))
    print(f"`cellrole up` is running already. Open {studio.url}{page}")
    if browser:
        open_browser(home, page, is_staying=False)


def run_backend(plan: RunPlan, host: str, port: int) -> None:
    """Run the backend alone until Ctrl-C, for a Label Studio that is started some other way."""
    home, files = Home(plan.home), None
    try:
        files = plan.files()
    except CellroleError as error:  # a mounted folder that is empty or unreadable must not take a project down
        say(f"Adding no sheets: {error}")
    studio, address = Studio(home), backend_address(home, host, port)
    with _until_stopped(), listen(host, port) as listener:
        _wait_for(studio)
        project = None
        if plan.paths:
            project = ensure_project(studio, home.project(), TITLE, plan.role_set)
        elif home.project() or TITLE in project_titles(studio).values():
            project = ensure_project(studio, configured_project(studio).id, TITLE, plan.role_set)
        chosen = project.id if project else None
        with serving(listener, Context(studio, address, plan.changes, chosen, plan.assistant)) as models:
            if project and files:
                add_sheets(studio, project, plan.paths, files, resuming=True)
            _connect_all(models, chosen, moved=False)
            home.remember({names.BACKEND_URL: address.url})
            work = f"project {project.id}" if project else "no project yet (`cellrole add PATH` sets one up)"
            say(f"The backend is ready at {address.url}, serving {work}. Ctrl-C stops it.")
            while True:
                time.sleep(WAKING_SECONDS)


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


def _demo_files(home: Home) -> Files:
    """Samples that an earlier release wrote stay, since people may have labelled them."""
    folder = home.folder / "samples"
    if not ((folder / LABELS_FILE).exists() and any(folder.glob("files/*"))):
        write_samples(folder, DEMO_SHEETS, seed=2020)
    return Files.at([folder / "files"])


def _choose_project(studio: Studio, plan: RunPlan, demo: bool, has_own_sheets: bool) -> Project:
    """The last project, but samples and a user's own sheets never share one."""
    titles, last = project_titles(studio), studio.home.project()
    if last not in titles or ((demo or has_own_sheets) and demo != (plain_title(titles[last]) == DEMO_TITLE)):
        last = None
    return ensure_project(studio, last, DEMO_TITLE if demo else TITLE, plan.role_set, plan.roles_if_new)


def _connect_all(models: Models, chosen: int | None, moved: bool) -> None:
    """The chosen project, and those that used this backend before. With `moved`, it may have had another address."""
    studio, address = models.context.studio, models.context.address
    if unfinished_restores(studio):
        say("A restore did not finish. Run `cellrole restore FILE` again, which also clears away what it left.")
    for project in project_titles(studio):
        backend = None if project == chosen else find_backend(studio, project, address.url)
        if project == chosen or (backend and (moved or backend.url.rstrip("/") == address.url)):
            connect(studio, project, address)
            models[project].loop.inbox.put(Hint(anything=True))
            _say_options(models, project, is_chosen=project == chosen)


def _say_options(models: Models, project: int, is_chosen: bool) -> None:
    _wait_for_loop(models, project, lambda loop: loop.recipe is not None)
    if (recipe := models[project].loop.recipe) is None:
        return
    if not is_chosen:
        say(f"Project {project} is served too, with its own options: {recipe.flags or 'the defaults'}")
        return
    try:
        recipe.starter()
    except CellroleError as error:
        raise CellroleError(f"{error}. Name its new place with --model, or do without it: --reset model") from None
    if models.context.assistant and recipe.settings.is_paper:
        raise CellroleError("the preset paper has no assistant; leave --assistant out, or give --preset default")
    if recipe.flags:
        say(f"Options of project {project}, which hold until you change or --reset them: {recipe.flags}")


def _has_ranked_enough(loop: ProjectLoop) -> bool:
    """No round scores more than a shortlist of sheets, so the rest of a large pool may be read while people label."""
    summary = loop.summary
    is_ranked = summary["ready"] and (not summary["loading"] or summary["ranked_among"] >= SHORTLIST)
    return bool(is_ranked and (summary["surveyed"] or summary["idle"] or summary["loading"]))


def _say_if_loading(loop: ProjectLoop) -> None:
    summary = loop.summary
    if (read := summary.get("sheets_read", 0)) < (total := summary.get("sheets", 0)):
        say(f"So far {read:,} of {total:,} sheets are read. The others join the ranking as they are read.")


def _wait_for_loop(models: Models, project: int, condition: Callable[[ProjectLoop], bool]) -> None:
    deadline = time.monotonic() + FIRST_ROUND_SECONDS
    while not condition(models[project].loop) and time.monotonic() < deadline:
        time.sleep(0.1)


def _wait_for(studio: Studio) -> None:
    """Label Studio may be starting alongside."""
    for attempt in range(sys.maxsize):
        try:
            project_titles(studio)
            return
        except StudioError as error:
            if error.status is not None and error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise
            if attempt == 0:
                say(f"{error} Waiting for it.")
            time.sleep(1)
