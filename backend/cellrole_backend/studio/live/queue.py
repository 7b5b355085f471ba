"""Ranks the pool, and writes the head of the ranking to Label Studio."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from itertools import islice

from cellrole_backend.learning.progress import Pick, Progress
from cellrole_backend.studio.annotations.assisted import answer_in
from cellrole_backend.studio.annotations.trials import (
    PICKED,
    RANKED_AMONG,
    RANKED_WITH,
    Trials,
    active_annotators,
)
from cellrole_backend.studio.api.client import StudioError
from cellrole_backend.studio.api.records import TaskRecord
from cellrole_backend.studio.api.scores import RANKS, UNRANKED, latest_round, score_for
from cellrole_backend.studio.api.views import list_round
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.live.readings import Readings
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.tasks.prediction import prediction_checksum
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


@dataclass
class Round:
    """One ranking of the pool, and how much of it Label Studio has been told."""

    number: int
    progress: Progress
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
        self.readings = Readings(pool)

    def start_round(self) -> Round:
        """Rank the pool with its present model, and decide whether to stop. Nothing is written yet."""
        pool = self.pool
        outcomes = pool.outcomes.values()
        annotators = active_annotators(outcomes)
        length = min(RANKS - 1, max(SHORTEST_QUEUE, PICKS_AN_ANNOTATOR * annotators))
        trials, settings = Trials.of(outcomes, pool.stamps.values()), self._recipe.settings
        progress = trials.progress(settings, pool.role_set, self.readings.outlooks, pool.cycle.uncertainty)
        passed_over = set(pool.outcomes)
        if trials.wants_a_new_sheet(settings) and not trials.new_sheets.isdisjoint(pool.open_tasks):
            passed_over |= pool.stamps.keys() - trials.new_sheets
        picks = progress.next_sheets(pool.cycle, length, pool.open_tasks, passed_over)
        progress = replace(progress, uncertainty=pool.cycle.uncertainty)
        stored = latest_round(stamp.score for stamp in pool.stamps.values())
        number = max(stored, self.round.number if self.round else 0) + 1
        self.round = Round(number, progress, annotators, picks, pool.sheets_read, unwritten=list(picks))
        self.readings.note_new_round()
        pool.needs_ranking, pool.submitted = False, set()
        return self.round

    def write_head(self, current: Round) -> None:
        """Write the picks that the team may take before the next round. A low reserve is filled first."""
        head = current.picks[: HEAD_AN_ANNOTATOR * current.annotators]
        # Running out is worse than a stale order.
        if len(lacking := self._reserve_lacks(current)) > _URGENT_SHORTFALL * current.reserve:
            self._write(current, lacking)
        self._write(current, [pick.key for pick in head if pick in current.unwritten])

    def write_next(self, current: Round) -> None:
        """Write a few more of the round's picks."""
        self._write(current, [pick.key for pick in current.unwritten[:_WRITES_A_STEP]])

    def top_up_reserve(self, current: Round) -> None:
        """Pre-label a few more sheets. Label Studio says "no tasks" once every task with a prediction is taken."""
        # Task by task, because Label Studio's import of predictions takes time in proportion to the pool.
        lacking = self._reserve_lacks(current)
        self._write(current, lacking[:_WRITES_A_STEP])
        # A write that Label Studio refuses is left to the next round, or this would go on for ever.
        current.has_full_reserve = len(self._reserve_lacks(current)) in (0, len(lacking))

    def list_ranked(self, current: Round) -> None:
        """Have the Queue tab list this round's picks."""
        list_round(self.pool.tasks.studio, self.pool.tasks.project, current.number)
        current.is_listed = True

    def _reserve_lacks(self, current: Round) -> list[int]:
        """Give the tasks to add to the reserve, ranked ones first."""
        open_tasks = self.pool.open_tasks
        bare = {task for task in open_tasks if self.pool.stamps[task].score is None}
        ranked_first = dict.fromkeys([*(pick.key for pick in current.picks if pick.key in bare), *bare])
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
        fetched, picks = self.pool.fetch(set(ids)), {pick.key: pick for pick in current.picks}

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
        current.unwritten = [pick for pick in current.unwritten if pick.key not in ids]

    def _prelabel(self, record: TaskRecord, task: Task, score: float) -> None:
        result, stamp = self.readings.prelabels(record, task), self.pool.stamps[record.id]
        self.pool.tasks.prelabel(record, result, score)
        stamp.score, stamp.prelabels = score, prediction_checksum(result)

    def _write_unranked(self, record: TaskRecord, task: Task) -> None:
        if not record.own_predictions:
            self._prelabel(record, task, UNRANKED)

    def _write_pick(self, current: Round, pick: Pick, record: TaskRecord, task: Task) -> None:
        answer = answer_in(record.meta)
        by_assistant = f" The pre-labels are those of the assistant {answer.model}." if answer and answer.labels else ""
        data = {
            "status": STOP_SIGN * current.progress.is_done + current.progress.banner + by_assistant,
            "entropy": round(pick.entropy, 4),
            "round": current.number,
            PICKED: pick.picked.value,
        }
        meta = {
            "uncertainty": current.progress.uncertainty,
            RANKED_AMONG: current.ranked_among,
            RANKED_WITH: list(self.pool.role_set.names),
        }
        # The score goes last: it is what makes Label Studio hand the sheet out.
        self.pool.tasks.update(record, data, meta)
        self._prelabel(record, task, score_for(current.number, current.picks.index(pick)))
        current.written.add(pick.key)
