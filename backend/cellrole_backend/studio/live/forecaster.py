"""Renews the forecast of the remaining tables, one sheet at a time, so that no round waits long for it."""

import time
from collections.abc import Iterator
from datetime import datetime

from cellrole_backend.learning.evidence import keep_description
from cellrole_backend.learning.model import Model
from cellrole_backend.studio.annotations.forecast import Forecast, draw_sample, table_confidences
from cellrole_backend.studio.live.pool import Pool
from cellrole_converters.features.description import Description
from cellrole_converters.sheet import Sheet

REST_FACTOR = 4  # after a forecast, the next one waits this many times as long as that took
_LONGEST_REST = 10.0  # seconds
_FETCHED_AT_ONCE = 10

TaskKey = tuple[int, datetime]  # a task's id and when it was made, because SQLite gives a deleted task's id to the next


class Forecaster:
    """Keeps a sample of the pool's unlabelled sheets, and reads it again when the model or the sample changes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sheets: dict[TaskKey, Sheet | None] = {}
        self._descriptions: dict[TaskKey, Description | None] = {}  # held only so that they are used again
        self._steps: Iterator[bool] | None = None  # of the forecast that is under way
        self._finished: Forecast | None = None
        self._made_with: tuple[Model | None, int, list[TaskKey]] = None, 0, []  # the model, pool size and sample
        self._may_be_stale = False
        self._rested_at = 0.0

    @property
    def forecast(self) -> Forecast | None:
        """The last forecast that was finished. It may be an earlier model's, but never another pool's."""
        _, pool_size, _ = self._made_with
        return self._finished if pool_size == len(self._pool.stamps) else None

    @property
    def has_work(self) -> bool:
        """Whether a forecast is under way, or a round has begun since the last one did."""
        return self._steps is not None or self._may_be_stale

    @property
    def due(self) -> float:
        """The time at which to go on. Only a pool that has a forecast can wait for a newer one."""
        return self._rested_at if self._steps is None and self.forecast else 0.0

    def note_new_round(self) -> None:
        """Mark the forecast as one that may be out of date."""
        self._may_be_stale = True

    def advance(self) -> None:
        """Do one short piece of the work: fetch a few sheets of the sample, or read one."""
        self._steps = self._steps or self._renewal()
        if not next(self._steps, False):
            self._steps = None

    def _renewal(self) -> Iterator[bool]:
        """Yield between the pieces. The model stays the one that it began with, so that a busy team sees it finish."""
        pool, self._may_be_stale = self._pool, False
        model, pool_size = pool.model, len(pool.stamps)
        sample = [(task, pool.stamps[task].created_at) for task in draw_sample(pool.stamps.values(), pool.taught)]
        if (model, pool_size, sample) == self._made_with:
            return
        self._sheets = {key: self._sheets[key] for key in sample if key in self._sheets}
        self._descriptions = {key: self._descriptions[key] for key in sample if key in self._descriptions}
        while missing := [key for key in sample if key not in self._sheets][:_FETCHED_AT_ONCE]:
            fetched = {record.id: task.sheet for record, task in pool.tasks.opened(task for task, _ in missing)}
            self._sheets |= {(task, created_at): fetched.get(task) for task, created_at in missing}
            yield True
        confidences, seconds = [], 0.0
        for key in sample:
            started, sheet = time.monotonic(), self._sheets[key]
            if sheet is not None and key not in self._descriptions:
                self._descriptions[key] = keep_description(sheet)
            confidences.append(table_confidences(model, sheet))
            seconds += time.monotonic() - started
            yield True
        self._finished, self._made_with = Forecast.of(confidences), (model, pool_size, sample)
        self._rested_at = time.monotonic() + min(REST_FACTOR * seconds, _LONGEST_REST)
