"""Ranks the pool, and writes the head of the ranking to Label Studio."""

import heapq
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
from cellrole_backend.studio.api.scores import RANKS, UNRANKED, latest_round, score_for
from cellrole_backend.studio.api.tasks import unless_deleted
from cellrole_backend.studio.api.views import list_round
from cellrole_backend.studio.live.forecaster import Forecaster
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import Task

SHORTEST_QUEUE = 12
PICKS_AN_ANNOTATOR = 3
HEAD_AN_ANNOTATOR = 2  # one sheet that they may hold already, and one that they take before the next round
SMALLEST_RESERVE = 60
RESERVE_AN_ANNOTATOR = 15
MOST_CALLS = 8
_URGENT_SHORTFALL = 1 / 3  # of the reserve; a smaller one waits for a quiet moment
_WRITES_A_STEP = 4
STOP_SIGN = "✅ "  # a labelling config cannot style the banner by what it says


class Pick(NamedTuple):
    """A sheet that a round has chosen. Ranks count from 0, and an audit is a sheet that was drawn at random."""

    rank: int
    task: int
    entropy: float
    is_audit: bool


@dataclass
class Round:
    """One ranking of the pool, and how much of it Label Studio has been told."""

    number: int
    progress: Progress
    uncertainty: float | None
    annotators: int
    picks: list[Pick]
    ranked_among: int
    written: set[int] = field(default_factory=set)
    unwritten: list[Pick] = field(default_factory=list)
    has_full_reserve: bool = False
    is_listed: bool = False  # in the Queue tab

    @property
    def reserve(self) -> int:
        """The number of open tasks that should have pre-labels."""
        return max(SMALLEST_RESERVE, RESERVE_AN_ANNOTATOR * self.annotators)


class Queue:
    """The sheets that Label Studio hands out next: the latest round's picks, and a reserve behind them."""

    def __init__(self, pool: Pool, recipe: Recipe) -> None:
        self.pool, self._recipe = pool, recipe
        self.round: Round | None = None
        self.forecaster = Forecaster(pool)

    def start_round(self) -> Round:
        """Rank the pool with its present model, and decide whether to stop. Nothing is written yet."""
        pool = self.pool
        outcomes = pool.outcomes.values()
        annotators = active_annotators(outcomes)
        length = min(RANKS - 1, max(SHORTEST_QUEUE, PICKS_AN_ANNOTATOR * annotators))
        trials, settings = Trials.of(outcomes, pool.stamps.values()), self._recipe.settings
        audit, passed_over = self._due_audit(trials), set(pool.outcomes)
        if trials.wants_a_new_sheet(settings) and not trials.new_sheets.isdisjoint(pool.open_tasks):
            passed_over |= pool.stamps.keys() - trials.new_sheets
        ranking = [] if audit is None else [pool.cycle.score(audit)]
        ranking += [each for each in pool.cycle.rank(length, exclude=passed_over) if each.key != audit]
        uncertainty = pool.cycle.uncertainty
        picks = [Pick(rank, task, entropy, task == audit) for rank, (task, entropy) in enumerate(ranking)]
        stored = latest_round(stamp.score for stamp in pool.stamps.values())
        number = max(stored, self.round.number if self.round else 0) + 1
        progress = Progress.of(trials, len(pool.taught), len(pool.stamps), uncertainty, settings, pool.role_set)
        progress = replace(progress, forecast=self.forecaster.forecast)
        self.round = Round(number, progress, uncertainty, annotators, picks, pool.sheets_read, unwritten=list(picks))
        self.forecaster.note_new_round()
        pool.needs_ranking = False
        return self.round

    def advance_forecast(self, current: Round) -> None:
        """Work on the forecast a little, and put the latest finished one into the banner."""
        self.forecaster.advance()
        current.progress = replace(current.progress, forecast=self.forecaster.forecast)

    def write_head(self, current: Round) -> None:
        """Write the picks that the team may take before the next round. A low reserve is filled first."""
        head = current.picks[: HEAD_AN_ANNOTATOR * current.annotators]
        # Running out is worse than a stale order.
        if len(lacking := self._reserve_lacks(current)) > _URGENT_SHORTFALL * current.reserve:
            self._write(current, lacking)
        self._write(current, [pick.task for pick in head if pick in current.unwritten])

    def write_next(self, current: Round) -> None:
        """Write a few more of the round's picks."""
        self._write(current, [pick.task for pick in current.unwritten[:_WRITES_A_STEP]])

    def top_up_reserve(self, current: Round) -> None:
        """Pre-label a few more sheets. Label Studio says "no tasks" once every task with a prediction is taken."""
        # Task by task, because Label Studio's import of predictions takes time in proportion to the pool.
        lacking = self._reserve_lacks(current)
        self._write(current, lacking[:_WRITES_A_STEP])
        # A write that Label Studio refuses is left to the next round, or this would go on for ever.
        current.has_full_reserve = len(self._reserve_lacks(current)) in (0, len(lacking))

    def renew_outdated(self) -> None:
        """Rewrite a few of the pre-labels that 0.1.0 cut down to fit the picture, which could change cells' roles.

        They keep their scores. Those of a labelled sheet stay, because the model has since learned that sheet's answer.
        """
        pool = self.pool
        some = set(heapq.nsmallest(_WRITES_A_STEP, pool.outdated))
        for record, task in pool.tasks.opened(some - pool.taught.keys()):
            if record.stamp.has_outdated_prelabels:
                with unless_deleted():
                    pool.tasks.prelabel(record, self._prelabels(record, task))
        pool.outdated -= some

    def list_ranked(self, current: Round) -> None:
        """Have the Queue tab list this round's picks."""
        list_round(self.pool.tasks.studio, self.pool.tasks.project, current.number)
        current.is_listed = True

    def _reserve_lacks(self, current: Round) -> list[int]:
        """Give the tasks to add to the reserve, ranked ones first."""
        open_tasks = self.pool.open_tasks
        bare = {task for task in open_tasks if self.pool.stamps[task].score is None}
        ranked_first = dict.fromkeys([*(pick.task for pick in current.picks if pick.task in bare), *bare])
        return list(islice(ranked_first, max(0, current.reserve - len(open_tasks) + len(bare))))

    def _write(self, current: Round, ids: list[int]) -> None:
        """Write these tasks in order, each as a pick if it is one, and otherwise as part of the reserve.

        A call is under way for each annotator, because a busy Label Studio shares its time out by call. Tasks are
        fetched a few at a time, or a write could put back a meta that `add` has changed since.
        """
        calls = min(current.annotators, MOST_CALLS)
        size = max(calls, _WRITES_A_STEP)
        for start in range(0, len(ids), size):
            self._write_batch(current, ids[start : start + size], calls)

    def _write_batch(self, current: Round, ids: list[int], calls: int) -> None:
        fetched, picks = self.pool.fetch(set(ids)), {pick.task: pick for pick in current.picks}

        def attempt(key: int) -> None:
            try:
                if key in picks:
                    self._write_pick(current, picks[key], *fetched[key])
                else:
                    self._write_unranked(*fetched[key])
            except StudioError as error:
                if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST):
                    raise
                self.pool.suspect([key], ())  # deleted just now, or its roles were

        with ThreadPoolExecutor(calls) as threads:
            list(threads.map(attempt, [key for key in ids if key in fetched]))
        current.unwritten = [pick for pick in current.unwritten if pick.task not in ids]

    def _prelabels(self, record: TaskRecord, task: Task) -> list[dict[str, Any]]:
        return prediction_for(task, self.pool.structure_of(record, task))

    def _write_unranked(self, record: TaskRecord, task: Task) -> None:
        if not record.own_predictions:
            self.pool.tasks.prelabel(record, self._prelabels(record, task))
            self.pool.stamps[record.id].score = UNRANKED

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
            RANKED_WITH: list(self.pool.role_set.names),
        }
        score = score_for(current.number, pick.rank)
        # The score goes last: it is what makes Label Studio hand the sheet out.
        self.pool.tasks.update(record, data, meta)
        self.pool.tasks.prelabel(record, self._prelabels(record, task), score)
        self.pool.stamps[pick.task].score = score
        current.written.add(pick.task)

    def _due_audit(self, trials: Trials) -> int | None:
        """Draw an open task when an audit is due. The draw holds until the next is due, in case someone sits on it."""
        due = self._recipe.audits_due(len(trials.current))
        if sum(trial.is_audit for trial in trials.current) >= due:
            return None
        return min(self.pool.open_tasks, key=lambda task: sha256(b"%d %d" % (due, task)).digest(), default=None)
