"""Renews the forecast of the remaining tables, one sheet at a time, so that no round waits long for it."""

import time
from dataclasses import dataclass, field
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


@dataclass
class _Draft:
    """A forecast that is being made. It keeps the model that it began with, so that a busy team sees it finished."""

    model: Model
    pool_size: int
    sample: list[TaskKey]
    confidences: list[list[float]] = field(default_factory=list)  # of each table, for the sample's first sheets
    seconds: float = 0.0


class Forecaster:
    """Keeps a sample of the pool's unlabelled sheets, and reads it again when the model or the sample changes."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sheets: dict[TaskKey, Sheet | None] = {}
        self._descriptions: dict[TaskKey, Description | None] = {}  # held only so that they are used again
        self._draft: _Draft | None = None
        self._finished: _Draft | None = None
        self._may_be_stale = False
        self._rested_at = 0.0

    @property
    def forecast(self) -> Forecast | None:
        """The last forecast that was finished. It may be an earlier model's, but never another pool's."""
        if self._finished is None or self._finished.pool_size != len(self._pool.stamps):
            return None
        return Forecast.of(self._finished.confidences)

    @property
    def has_work(self) -> bool:
        """Whether a forecast is under way, or a round has begun since the last one did."""
        return self._draft is not None or self._may_be_stale

    @property
    def due(self) -> float:
        """The time at which to go on. Only a pool that has a forecast can wait for a newer one."""
        return self._rested_at if self._draft is None and self.forecast else 0.0

    def note_new_round(self) -> None:
        """Mark the forecast as one that may be out of date."""
        self._may_be_stale = True

    def advance(self) -> None:
        """Do one short piece of the work: draw the sample, fetch a few of its sheets, or read one."""
        started, draft = time.monotonic(), self._draft
        if draft is None:
            self._begin()
        elif missing := [key for key in draft.sample if key not in self._sheets]:
            self._fetch(missing[:_FETCHED_AT_ONCE])
        elif unread := draft.sample[len(draft.confidences) :]:
            draft.confidences.append(self._read(draft.model, unread[0]))
            draft.seconds += time.monotonic() - started
        else:
            self._draft, self._finished = None, draft
            self._rested_at = started + min(REST_FACTOR * draft.seconds, _LONGEST_REST)

    def _begin(self) -> None:
        pool, last = self._pool, self._finished
        sample = [(task, pool.stamps[task].created_at) for task in draw_sample(pool.stamps.values(), pool.taught)]
        self._may_be_stale = False
        if last is None or (last.model, last.pool_size, last.sample) != (pool.model, len(pool.stamps), sample):
            self._draft = _Draft(pool.model, len(pool.stamps), sample)
            self._sheets = {key: self._sheets[key] for key in sample if key in self._sheets}
            self._descriptions = {key: self._descriptions[key] for key in sample if key in self._descriptions}

    def _read(self, model: Model, key: TaskKey) -> list[float]:
        sheet = self._sheets[key]
        if sheet is not None and key not in self._descriptions:
            self._descriptions[key] = keep_description(sheet)
        return table_confidences(model, sheet)

    def _fetch(self, keys: list[TaskKey]) -> None:
        sheets = {record.id: task.sheet for record, task in self._pool.tasks.opened(task for task, _ in keys)}
        self._sheets |= {(task, created_at): sheets.get(task) for task, created_at in keys}
