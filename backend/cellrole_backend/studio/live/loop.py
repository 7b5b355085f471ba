"""One thread for each project, which catches up with Label Studio, retrains, ranks and writes the queue.

The loop is a state machine. Before each step, `_next_step` chooses the most urgent `State` that has work to do.
Steps are short, so a submit never waits long behind background work.
"""

import logging
import math
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from http import HTTPStatus
from typing import Any, NamedTuple

from cellrole_backend.assistant.client import Client
from cellrole_backend.learning.cycle import SHORTLIST, Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.progress import Progress
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.backups.authors import Handover
from cellrole_backend.studio.live.asking import Asking
from cellrole_backend.studio.live.inbox import Hint, Inbox
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.live.queue import Queue, Round
from cellrole_backend.studio.live.readings import Results
from cellrole_backend.studio.projects.added import ExtractionNotes
from cellrole_backend.studio.projects.connection import BackendAddress, find_backend, keep_connected
from cellrole_backend.studio.projects.project import get_project, note_options, repair_settings, show_progress
from cellrole_backend.studio.projects.recipe import Changes, Recipe
from cellrole_backend.studio.projects.titles import successor_in
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import RoleSet
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import open_task

LOOK_EVERY = 15.0  # seconds between looks for changes that no webhook told of
RETRY_AFTER = 2.0  # seconds
_POLL_EVERY = 0.1  # seconds between looks at the worker that trains the model
_STOPPING_SECONDS = 5
_QUIET_SECONDS = 0.3  # without background reading, while a sheet is read for someone who waits
_AT_ONCE = -math.inf

log = logging.getLogger(__name__)


class State(StrEnum):
    """What a loop is doing, from the most urgent to the least."""

    LOOKING = auto()  # checks the project's settings, and lists the tasks that have changed
    READING_CHANGES = auto()  # reads the tasks whose annotations have changed
    RANKING = auto()  # retrains, ranks, and writes the head of the queue
    TAKING_HINT = auto()  # notes what webhooks have said, once Label Studio has had time to hand out the next sheet
    FILLING_QUEUE = auto()  # writes the rest of the ranked sheets
    FILLING_RESERVE = auto()  # pre-labels unranked sheets, so that annotators never run out
    DESCRIBING = auto()  # puts the banner into the project's description
    LISTING = auto()  # points the Queue tab at the latest round
    LOADING = auto()  # reads sheets that are new to the backend
    HANDING_OVER = auto()  # gives restored annotations back to their authors
    ASKING = auto()  # asks an assistant about a sheet in doubt
    TRAINING = auto()  # waits for the worker that trains the whole model
    READING_SHEETS = auto()  # has the latest model read the unlabelled sheets
    IDLE = auto()


_BEHIND = frozenset({State.LOOKING, State.READING_CHANGES, State.RANKING, State.TAKING_HINT})


class LoopStep(NamedTuple):
    """A state, its next piece of work, and the time before which that must not begin."""

    state: State
    work: Callable[[], None]
    due: float = _AT_ONCE


@dataclass(frozen=True)
class Context:
    """What all projects of a backend share."""

    studio: Studio
    address: BackendAddress
    changes: Changes = field(default_factory=Changes)
    project: int | None = None  # the one that the command line is about
    assistant: Client | None = None  # for that project alone, if there is one. It is never stored

    def recipe_for(self, project: int | None, stored: Recipe | None) -> Recipe:
        """The command line changes the options of its own project, and sets those of any that has none yet."""
        return stored if stored and project != self.project else self.changes.applied_to(stored or Recipe())


class ProjectLoop:
    """Keeps one project's queue up to date, from a thread that starts when this is made."""

    def __init__(self, project: int, context: Context) -> None:
        self.project, self._context = project, context
        self.inbox = Inbox()
        self.recipe: Recipe | None = None  # once it is stored with the project
        self.handover = Handover(ProjectTasks(context.studio, project))
        self.is_describing = False
        self.extractions: ExtractionNotes | None = None  # once the project has been read
        self._queue: Queue | None = None
        self._asking: Asking | None = None
        self._summary: dict[str, Any] = {}  # replaced whole, so that any thread may read it
        self._trainings = 0
        self._taught: dict[int, str] = {}
        self._round_seconds = 0.0
        self._next_look = self._next_try = self._next_poll = self._quiet_until = _AT_ONCE
        self._was_submitted_to = False  # since the last round
        self._described: Progress | None = None
        self._failed_in: State | None = None
        self._problem = self._logged_problem = ""
        self._stopping = threading.Event()
        self._publish(State.LOOKING)
        self._thread = threading.Thread(target=self._run, name=f"project {project}", daemon=True)
        self._thread.start()

    @property
    def is_alive(self) -> bool:
        """Whether the thread runs. It ends when its project is deleted or replaced."""
        return self._thread.is_alive()

    @property
    def summary(self) -> dict[str, Any]:
        """What the route `/state` shows. A hint counts as unfinished work from the moment that it arrives."""
        has_hint = self.inbox.due is not None  # asked first, because the loop publishes before it takes a hint
        return self._summary | {"idle": False, "caught_up": False} if has_hint else self._summary

    def prelabels(self, task: dict[str, Any], role_set: RoleSet | None, checksum: int | None = None) -> Results | None:
        """Give the pre-labels of a task that someone opens now, or None if those with this checksum still hold."""
        queue, self._quiet_until = self._queue, time.monotonic() + _QUIET_SECONDS
        if queue and queue.round and role_set in (None, queue.pool.role_set):
            return queue.readings.newer_prelabels(task, checksum, self.inbox.tasks | queue.pool.submitted)
        if checksum is not None or role_set is None:  # stored ones know more than a model that is still catching up
            return None
        opened = open_task(task["data"])
        return prediction_for(opened, read_structure(self.model_now(role_set), opened.sheet))

    def model_now(self, role_set: RoleSet) -> Model:
        """Give the latest model with these roles to someone who waits for it. Background reading pauses for them."""
        queue, self._quiet_until = self._queue, time.monotonic() + _QUIET_SECONDS
        if queue and queue.pool.role_set == role_set:
            return queue.pool.model
        recipe = self.recipe or self._context.recipe_for(self.project, None)
        return Cycle(role_set, recipe.settings, recipe.starter()).model

    def stop(self) -> None:
        """End the thread after its present step."""
        self._stopping.set()
        self.inbox.put(Hint())
        self._thread.join(_STOPPING_SECONDS)

    def _run(self) -> None:
        while not self._stopping.is_set():
            step = self._next_step()
            self._publish(step.state)
            if step.state is State.TAKING_HINT or step.state not in _BEHIND:
                self.inbox.note_served()
            if (seconds := max(step.due, self._next_try) - time.monotonic()) <= 0:
                self._attempt(step)
            elif self.inbox.wait(seconds):
                self._next_try = _AT_ONCE  # whatever went wrong may just have been mended
        self._drop_queue()

    def _next_step(self) -> LoopStep:
        now, queue = time.monotonic(), self._queue
        # Submits go ahead of a routine look, but a busy team does not put the look off for ever.
        if queue is None or now >= self._next_look + LOOK_EVERY:
            return LoopStep(State.LOOKING, self._look)
        if queue.pool.has_changes:
            return LoopStep(State.READING_CHANGES, queue.pool.read_changes)
        if queue.round is None or self._needs_new_round(queue.pool, queue.round):
            return LoopStep(State.RANKING, lambda: self._start_round(queue))
        if (due := self.inbox.due) is not None:
            return LoopStep(State.TAKING_HINT, lambda: self._take_hint(queue.pool), due)
        if now >= self._next_look:
            return LoopStep(State.LOOKING, self._look)
        return self._background_step(queue, queue.round)

    def _background_step(self, queue: Queue, current: Round) -> LoopStep:
        if queue.pool.is_loading and not current.picks:  # nothing is worth writing yet
            return LoopStep(State.LOADING, queue.pool.read_some_backlog)
        if current.unwritten:
            return LoopStep(State.FILLING_QUEUE, lambda: queue.write_next(current))
        if not current.has_full_reserve:
            return LoopStep(State.FILLING_RESERVE, lambda: queue.top_up_reserve(current))
        if self._described is None or self._described.banner != current.progress.banner:
            return LoopStep(State.DESCRIBING, lambda: self._describe(current.progress))
        if not current.is_listed:
            return LoopStep(State.LISTING, lambda: queue.list_ranked(current))
        if queue.pool.is_loading:
            return LoopStep(State.LOADING, queue.pool.read_some_backlog)
        if self.handover.has_work:
            return LoopStep(State.HANDING_OVER, self.handover.advance)
        asking, has_other_work = self._asking, queue.pool.is_training or queue.readings.has_work
        if asking and (asking.due <= time.monotonic() or not has_other_work) and asking.seek_work():
            return LoopStep(State.ASKING, asking.advance, asking.due)
        due = max(queue.readings.due, self._quiet_until)
        if queue.pool.is_training and not (queue.readings.has_work and due <= time.monotonic() < self._next_poll):
            return LoopStep(State.TRAINING, lambda: self._advance_training(queue.pool), self._next_poll)
        if queue.readings.has_work:
            return LoopStep(State.READING_SHEETS, queue.readings.advance, due)
        return LoopStep(State.IDLE, self._look, self._next_look)

    def _needs_new_round(self, pool: Pool, current: Round) -> bool:
        """While sheets are loading, a round begins only for a submit, or when it has far more to choose from."""
        if pool.needs_training:
            return True
        has_first_shortlist = current.ranked_among < SHORTLIST <= pool.sheets_read
        is_worth_it = not pool.is_loading or self._was_submitted_to or not current.picks or has_first_shortlist
        return pool.needs_ranking and is_worth_it

    def _attempt(self, step: LoopStep) -> None:
        try:
            step.work()
        except StudioError as error:
            if error.status == HTTPStatus.NOT_FOUND and self._is_gone():
                self._stopping.set()
            else:
                self._back_off(step.state, str(error))
        except CellroleError as error:
            self._back_off(step.state, str(error))
        except Exception as error:  # its message may quote a cell, so only its kind and origin are logged
            log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            self._back_off(step.state, "a fault in Cellrole")
        else:
            if self._failed_in and (step.state is self._failed_in or self._next_step().state is State.IDLE):
                self._recover()

    def _look(self) -> None:
        context, studio = self._context, self._context.studio
        backend, project = find_backend(studio, self.project, context.address.url), get_project(studio, self.project)
        if backend is None:
            self._drop_queue()
            if successor_in(project.title):
                self._stopping.set()
            raise CellroleError("no model is connected to it; `cellrole add PATH` connects this one, as does a restart")
        recipe = self.recipe or context.recipe_for(self.project, Recipe.stored_with(project, backend))
        keep_connected(studio, self.project, backend, context.address.secret, recipe.stored_form())
        with self._describing():
            note_options(studio, project, recipe.short_form())
        self.recipe, self.extractions = recipe, ExtractionNotes(studio.home, project)
        repair_settings(studio, project)
        if self._queue is None or self._queue.pool.role_set != project.role_set:
            self._drop_queue()
            self._queue = Queue(Pool(ProjectTasks(studio, self.project), project.role_set, recipe), recipe)
            if context.assistant and context.project in (None, self.project) and not recipe.settings.is_paper:
                self._asking = Asking(context.assistant, self._queue.pool, self._queue.readings)
        self._queue.pool.look_for_changes(self._queue.round.written if self._queue.round else ())
        self.handover.look(self._queue.pool.stamps.values())
        self._next_look = time.monotonic() + LOOK_EVERY

    def _drop_queue(self) -> None:
        if self._queue:
            self._queue.pool.close()
        self._queue = self._asking = None

    def _take_hint(self, pool: Pool) -> None:
        hint = self.inbox.take() or Hint()
        pool.suspect(hint.tasks, hint.annotations)
        pool.needs_training |= hint.retrain
        self._was_submitted_to |= bool(hint.tasks)
        if hint.anything:
            self._next_look = _AT_ONCE
        elif hint.new_tasks:
            pool.look_for_new_tasks()

    def _start_round(self, queue: Queue) -> None:
        started, pool = time.monotonic(), queue.pool
        if pool.needs_training:
            pool.retrain()
            self._taught = dict(pool.taught)
            self._trainings += 1
        self._advance_training(pool)
        current = queue.start_round()
        self._was_submitted_to = False
        self._publish(State.RANKING)  # the banner need not wait for the writes
        queue.write_head(current)
        self._round_seconds = time.monotonic() - started
        # A busy team leaves no time for background work, and must get the signal all the same.
        before = (self._described.verdict.stop, self._described.is_done) if self._described else (False, False)
        if (current.progress.verdict.stop, current.progress.is_done) != before:
            self._describe(current.progress)

    def _advance_training(self, pool: Pool) -> None:
        pool.advance_training()
        self._next_poll = time.monotonic() + _POLL_EVERY

    def _describe(self, progress: Progress) -> None:
        with self._describing():
            show_progress(self._context.studio, self.project, progress.banner)
        self._described = progress

    @contextmanager
    def _describing(self) -> Iterator[None]:
        """Mark a write to the project's description, so that its webhook is known as our own."""
        self.is_describing = True
        try:
            yield
        finally:
            self.is_describing = False

    def _publish(self, state: State) -> None:
        is_idle = state is State.IDLE and not self._problem
        summary = {"project": self.project, "ready": False} | self._summary
        summary |= {"state": state, "idle": is_idle, "caught_up": state not in _BEHIND, "problem": self._problem}
        if self._queue and (current := self._queue.round):
            pool = self._queue.pool
            summary |= {
                "ready": bool(current.written) or is_idle,
                "loading": pool.is_loading or pool.needs_ranking,
                "sheets": len(pool.stamps),
                "sheets_read": pool.sheets_read,
                "ranked_among": current.ranked_among,
                "trainings": self._trainings,
                "taught": self._taught,
                "round": current.number,
                "round_seconds": self._round_seconds,
                "ranking": [{"task": pick.key, "entropy": pick.entropy} for pick in current.picks],
                "stop": current.progress.verdict.stop,
                "done": current.progress.is_done,
                "left": current.progress.left,
                "surveyed": len(current.progress.outlooks),
                "banner": current.progress.banner,
                "unreadable": sorted(pool.unreadable),
            }
        self._summary = summary

    def _is_gone(self) -> bool:
        try:
            get_project(self._context.studio, self.project)
        except StudioError as error:
            return error.status == HTTPStatus.NOT_FOUND
        return False

    def _back_off(self, state: State, problem: str) -> None:
        """Wait a little. The next look and round make good whatever was missed or half written.

        A problem is logged once, and only if a second try meets it too.
        """
        if problem == self._problem != self._logged_problem:
            log.warning("Project %d is waiting: %s", self.project, problem)
            self._logged_problem = problem
        self._failed_in, self._problem = state, problem
        self._next_look, self._next_try = _AT_ONCE, time.monotonic() + RETRY_AFTER
        if self._queue:
            self._queue.pool.needs_ranking = True

    def _recover(self) -> None:
        if self._logged_problem:
            log.warning("Project %d is running again", self.project)
        self._failed_in, self._problem, self._logged_problem = None, "", ""
