"""One thread a project: catch up with Label Studio, retrain, rank, write the queue."""

import logging
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.studio.annotations.progress import STOP_WORDS
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.backups.authors import Handover
from cellrole_backend.studio.live.inbox import Hint, Inbox
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.live.queue import Queue
from cellrole_backend.studio.live.warming import warm_up
from cellrole_backend.studio.projects.connection import BackendAddress, find_backend, keep_connected
from cellrole_backend.studio.projects.project import get_project, note_options, repair_settings, show_progress
from cellrole_backend.studio.projects.recipe import Changes, Recipe
from cellrole_backend.studio.projects.titles import successor_in
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import RoleSet

LOOK_EVERY = 15.0  # seconds between looks for changes that no webhook told of
QUIET_FOR = 1.0  # seconds that Label Studio is left alone after a submit, to hand out the next sheet
RETRY_AFTER = 2.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Context:
    """What all projects of a backend share."""

    studio: Studio
    address: BackendAddress
    changes: Changes = field(default_factory=Changes)
    project: int | None = None  # the one that the command line is about

    def recipe_for(self, project: int | None, stored: Recipe | None) -> Recipe:
        """The command line changes the options of its own project, and sets those of any that has none yet."""
        return stored if stored and project != self.project else self.changes.applied_to(stored or Recipe())


class ProjectLoop:
    def __init__(self, project: int, context: Context) -> None:
        self.project, self._context = project, context
        self.inbox = Inbox()
        self.model: Model | None = None
        self.state: dict[str, Any] = {"project": project, "ready": False}  # replaced whole, so any thread may read it
        self.recipe: Recipe | None = None  # once it is stored with the project
        self.handover = Handover(ProjectTasks(context.studio, project))
        self.is_describing = False
        self._pool: Pool | None = None
        self._queue: Queue | None = None
        self._trainings = 0
        self._taught: dict[int, str] = {}
        self._next_look = self._quiet_until = self._round_seconds = 0.0
        self._described = self._problem = self._logged = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"project {project}", daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def new_cycle(self, role_set: RoleSet) -> Cycle:
        recipe = self.recipe or self._context.recipe_for(self.project, None)
        return Cycle(role_set, recipe.settings, recipe.starter())

    def stop(self) -> None:
        self._stopping.set()
        self.inbox.put(Hint())
        self._thread.join(5)

    def _run(self) -> None:
        hint: Hint | None = None
        while not self._stopping.is_set():
            try:
                self._step(hint)
                self._report("")
            except StudioError as error:
                if error.status == HTTPStatus.NOT_FOUND and self._is_gone():
                    return
                self._back_off(str(error))
            except CellroleError as error:
                self._back_off(str(error))
            except Exception as error:  # its message may quote a cell, so only its kind and place are logged
                log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
                self._back_off("a fault in Cellrole")
            finally:
                if hint:
                    hint.served.set()
            hint = self.inbox.take(self._time_to_spare())

    def _step(self, hint: Hint | None) -> None:
        """Serve a hint, or else do one short piece of background work."""
        if hint:
            self.state = self.state | {"idle": False}
        if hint and self._pool:
            self._pool.suspect(hint.tasks, hint.annotations)
            self._pool.needs_training |= hint.retrain
        if hint and hint.anything:
            self._next_look = 0.0
        # A submit goes ahead of a routine look, but a busy team does not put the look off for ever.
        if time.monotonic() >= self._next_look + (LOOK_EVERY if hint and hint.tasks and self._next_look else 0):
            self._look()
        pool, queue = self._pool, self._queue
        if pool is None or queue is None:
            return
        if hint and hint.new_tasks:
            pool.look_for_new_tasks()
        started = time.monotonic()
        pool.read_changes()
        is_urgent = pool.needs_training or bool(hint and hint.tasks) or not (queue.round and queue.round.picks)
        if pool.needs_training or (pool.needs_ranking and (is_urgent or not pool.is_loading)):
            self._new_round(pool, queue, hint, started)
        elif time.monotonic() >= self._quiet_until:
            self._work_ahead(pool, queue)
        self._publish(pool, queue)

    def _new_round(self, pool: Pool, queue: Queue, hint: Hint | None, started: float) -> None:
        if pool.needs_training:
            pool.retrain()
            self.model, self._taught = pool.model, dict(pool.taught)
            self._trainings += 1
        current = queue.start_round()
        queue.write_head(current)
        self._round_seconds = time.monotonic() - started
        self._publish(pool, queue)
        if hint:
            hint.served.set()
        queue.write_reserve(current)
        self._quiet_until = time.monotonic() + QUIET_FOR
        if current.progress.verdict.stop != self._described.startswith(STOP_WORDS):
            self._describe(current.progress.banner)

    def _work_ahead(self, pool: Pool, queue: Queue) -> None:
        if queue.round and queue.round.progress.banner != self._described:
            self._describe(queue.round.progress.banner)
        elif queue.round and queue.round.unwritten:
            queue.write_next(queue.round)
        elif queue.round and not queue.round.is_listed:
            queue.list_ranked(queue.round)
        elif pool.is_loading:
            pool.read_some_backlog()
        elif queue.round and not queue.forecaster.is_done:
            queue.advance_forecast(queue.round)
        elif self.handover.has_work:
            self.handover.advance()

    def _look(self) -> None:
        context, studio = self._context, self._context.studio
        backend, project = find_backend(studio, self.project, context.address.url), get_project(studio, self.project)
        if backend is None:
            self._pool = self._queue = None
            if successor_in(project.title):
                self._stopping.set()
            raise CellroleError("no model is connected to it; `cellrole add PATH` connects this one, as does a restart")
        recipe = self.recipe or context.recipe_for(self.project, Recipe.stored_with(project, backend))
        keep_connected(studio, self.project, backend, context.address.secret, recipe.stored_form())
        with self._describing():
            note_options(studio, project, recipe.short_form())
        self.recipe = recipe
        repair_settings(studio, project)
        if self._pool is None or self._queue is None or self._pool.role_set != project.role_set:
            warm_up(recipe.settings.preset)
            tasks, cache = ProjectTasks(studio, self.project), studio.home.cache / str(self.project)
            self._pool = Pool(tasks, project.role_set, self.new_cycle(project.role_set), cache)
            self._pool.needs_training = True
            self._queue = Queue(self._pool, recipe)
        self._pool.look_for_changes(self._queue.round.written if self._queue.round else ())
        self.handover.look(self._pool.stamps.values())
        self._next_look = time.monotonic() + LOOK_EVERY

    def _describe(self, banner: str) -> None:
        with self._describing():
            show_progress(self._context.studio, self.project, banner)
        self._described = banner

    @contextmanager
    def _describing(self) -> Iterator[None]:
        self.is_describing = True
        try:
            yield
        finally:
            self.is_describing = False

    def _has_work(self) -> bool:
        pool, current = self._pool, self._queue and self._queue.round
        unfinished = bool(current and (not current.is_listed or current.progress.banner != self._described))
        unfinished |= bool(current and self._queue and not self._queue.forecaster.is_done)
        unfinished |= bool(current and self.handover.has_work)
        return unfinished or bool(pool and (pool.is_loading or pool.needs_ranking or pool.needs_training))

    def _time_to_spare(self) -> float:
        until = min(self._quiet_until, self._next_look) if self._has_work() else self._next_look
        return max(0.0, until - time.monotonic())

    def _publish(self, pool: Pool, queue: Queue) -> None:
        if current := queue.round:
            self.state = {
                "project": self.project,
                "ready": bool(current.written) or not self._has_work(),
                "loading": pool.is_loading or pool.needs_ranking,
                "idle": not self._has_work(),
                "sheets": len(pool.stamps),
                "trainings": self._trainings,
                "taught": self._taught,
                "round": current.number,
                "round_seconds": self._round_seconds,
                "ranking": [{"task": pick.task, "entropy": pick.entropy} for pick in current.picks],
                "stop": current.progress.verdict.stop,
                "banner": current.progress.banner,
                "unreadable": sorted(pool.unreadable),
            }

    def _is_gone(self) -> bool:
        try:
            get_project(self._context.studio, self.project)
        except StudioError as error:
            return error.status == HTTPStatus.NOT_FOUND
        return False

    def _back_off(self, problem: str) -> None:
        """Whatever was missed or half written, the next look and round make it good."""
        self._report(problem)
        self.state = self.state | {"idle": False, "problem": problem}
        self._next_look = self._quiet_until = time.monotonic() + RETRY_AFTER
        if self._pool:
            self._pool.needs_ranking = True

    def _report(self, problem: str) -> None:
        """Log a problem once, and only if a second try meets it too."""
        if problem == self._problem != self._logged:
            log.warning("Project %d is %s", self.project, f"waiting: {problem}" if problem else "running again")
            self._logged = problem
        self._problem = problem
