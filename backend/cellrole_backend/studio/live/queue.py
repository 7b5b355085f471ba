"""Ranks the pool, and writes the head of the ranking to Label Studio."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from hashlib import sha256
from http import HTTPStatus
from itertools import islice
from typing import Any, NamedTuple

from cellrole_backend.studio.annotations.progress import (
    AT_RANDOM,
    BY_RANK,
    PICKED,
    RANKED_AMONG,
    RANKED_WITH,
    Progress,
    Trials,
    active_annotators,
)
from cellrole_backend.studio.api.client import StudioError
from cellrole_backend.studio.api.records import TaskRecord
from cellrole_backend.studio.api.scores import PLACES, UNRANKED, latest_round, score_for
from cellrole_backend.studio.api.views import list_round
from cellrole_backend.studio.live.forecaster import Forecaster
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import Task

SHORTEST_QUEUE = 12
PLACES_AN_ANNOTATOR = 2
SMALLEST_RESERVE = 60
RESERVE_AN_ANNOTATOR = 15
MOST_CALLS = 8
STOP_SIGN = "✅ "  # a labelling config cannot style the banner by what it says


class Pick(NamedTuple):
    place: int
    task: int
    entropy: float
    is_audit: bool


@dataclass
class Round:
    number: int
    progress: Progress
    uncertainty: float | None
    annotators: int
    picks: list[Pick]
    ranked_among: int
    written: set[int] = field(default_factory=set)
    unwritten: list[Pick] = field(default_factory=list)
    is_listed: bool = False  # in the Queue tab

    @property
    def reserve(self) -> int:
        return max(SMALLEST_RESERVE, RESERVE_AN_ANNOTATOR * self.annotators)


class Queue:
    def __init__(self, pool: Pool, recipe: Recipe) -> None:
        self._pool, self._recipe = pool, recipe
        self.round: Round | None = None
        self.forecaster = Forecaster(pool)

    def start_round(self) -> Round:
        pool = self._pool
        outcomes = pool.outcomes.values()
        annotators = active_annotators(outcomes)
        length = min(PLACES - 1, max(SHORTEST_QUEUE, PLACES_AN_ANNOTATOR * annotators))
        trials, settings = Trials.of(outcomes, pool.stamps.values()), self._recipe.settings
        audit, passed_over = self._due_audit(trials), set(pool.outcomes)
        if trials.wants_a_new_sheet(settings) and not trials.new_sheets.isdisjoint(pool.open_tasks):
            passed_over |= pool.stamps.keys() - trials.new_sheets
        ranking = [] if audit is None else [pool.cycle.score(audit)]
        ranking += [each for each in pool.cycle.rank(length, exclude=passed_over) if each.key != audit]
        uncertainty = pool.cycle.uncertainty
        picks = [Pick(place, task, entropy, task == audit) for place, (task, entropy) in enumerate(ranking)]
        stored = latest_round(stamp.score for stamp in pool.stamps.values())
        number = max(stored, self.round.number if self.round else 0) + 1
        progress = Progress.of(trials, len(pool.taught), len(pool.stamps), uncertainty, settings, pool.role_set)
        progress = replace(progress, forecast=self.forecaster.forecast)
        self.round = Round(number, progress, uncertainty, annotators, picks, pool.sheets_read, unwritten=list(picks))
        self.forecaster.start_again()
        pool.needs_ranking = False
        return self.round

    def advance_forecast(self, current: Round) -> None:
        self.forecaster.advance()
        current.progress = replace(current.progress, forecast=self.forecaster.forecast)

    def write_head(self, current: Round) -> None:
        """The other annotators may each hold one of the best sheets, so write one more than there are annotators."""
        if len(self._reserve_lacks(current)) > current.reserve // 3:  # running out is worse than a stale order
            self.write_reserve(current)
        self._write(current, current.unwritten[: current.annotators + 1])

    def write_reserve(self, current: Round) -> None:
        """Label Studio says "no tasks" once every task with a prediction is taken, so keep some behind the ranked."""
        # Task by task, because Label Studio's import of predictions takes time in proportion to the pool.
        self._write_each(current, self._reserve_lacks(current), self._write_unranked)

    def write_next(self, current: Round) -> None:
        self._write(current, current.unwritten[:1])

    def list_ranked(self, current: Round) -> None:
        list_round(self._pool.tasks.studio, self._pool.tasks.project, current.number)
        current.is_listed = True

    def _reserve_lacks(self, current: Round) -> list[int]:
        """The tasks to add to the reserve, ranked ones first."""
        open_tasks = self._pool.open_tasks
        bare = {task for task in open_tasks if self._pool.stamps[task].score is None}
        ranked_first = dict.fromkeys([*(pick.task for pick in current.picks if pick.task in bare), *bare])
        return list(islice(ranked_first, max(0, current.reserve - len(open_tasks) + len(bare))))

    def _write(self, current: Round, picks: list[Pick]) -> None:
        by_task = {pick.task: pick for pick in picks}
        self._write_each(
            current, by_task, lambda record, task: self._write_pick(current, by_task[record.id], record, task)
        )
        current.unwritten = [pick for pick in current.unwritten if pick.task not in by_task]

    def _write_each(self, current: Round, ids: Collection[int], write: Callable[[TaskRecord, Task], None]) -> None:
        """In order, and with a call under way for each annotator: a busy Label Studio shares its time out by call."""
        fetched = self._pool.fetch(set(ids))

        def attempt(key: int) -> None:
            try:
                write(*fetched[key])
            except StudioError as error:
                if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST):
                    raise
                self._pool.suspect([key], ())  # deleted just now, or its roles were

        with ThreadPoolExecutor(min(current.annotators, MOST_CALLS)) as threads:
            list(threads.map(attempt, [key for key in ids if key in fetched]))

    def _prelabels(self, record: TaskRecord, task: Task) -> list[dict[str, Any]]:
        return prediction_for(task, self._pool.structure_of(record, task))

    def _write_unranked(self, record: TaskRecord, task: Task) -> None:
        if not record.own_predictions:
            self._pool.tasks.prelabel(record, self._prelabels(record, task))
            self._pool.stamps[record.id].score = UNRANKED

    def _write_pick(self, current: Round, pick: Pick, record: TaskRecord, task: Task) -> None:
        data = {
            "status": STOP_SIGN * current.progress.verdict.stop + current.progress.banner,
            "entropy": round(pick.entropy, 4),
            "round": current.number,
            PICKED: AT_RANDOM if pick.is_audit else BY_RANK,
        }
        meta = {
            "uncertainty": current.uncertainty,
            RANKED_AMONG: current.ranked_among,
            RANKED_WITH: list(self._pool.role_set.names),
        }
        score = score_for(current.number, pick.place)
        # The score goes last: it is what makes Label Studio hand the sheet out.
        self._pool.tasks.update(record, data, meta)
        self._pool.tasks.prelabel(record, self._prelabels(record, task), score)
        self._pool.stamps[pick.task].score = score
        current.written.add(pick.task)

    def _due_audit(self, trials: Trials) -> int | None:
        """A random open task, when one is due. The draw holds until the next is due, in case someone sits on it."""
        due = self._recipe.audits_due(len(trials.current))
        if sum(trial.is_audit for trial in trials.current) >= due:
            return None
        return min(self._pool.open_tasks, key=lambda task: sha256(b"%d %d" % (due, task)).digest(), default=None)
