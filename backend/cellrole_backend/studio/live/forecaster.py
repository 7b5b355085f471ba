"""Renews the forecast of the remaining tables, one sheet at a time, so that no submit waits long for it."""

from datetime import datetime

from cellrole_backend.studio.annotations.forecast import Forecast, draw_sample, readable_sheets, table_confidences
from cellrole_backend.studio.live.pool import Pool
from cellrole_converters.sheet import Sheet

_FETCHED_AT_ONCE = 5


class Forecaster:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._forecast: Forecast | None = None
        self._pool_size = 0  # when the forecast was made
        self._sample: list[int] | None = None
        self._sheets: dict[int, Sheet | None] = {}
        self._created: dict[int, datetime] = {}  # when the sample's tasks were
        self._confidences: dict[int, list[float]] = {}
        self.is_done = False

    @property
    def forecast(self) -> Forecast | None:
        """The last one that was finished. It may be an earlier model's, but never another pool's."""
        return self._forecast if self._pool_size == len(self._pool.stamps) else None

    def start_again(self) -> None:
        self._sample, self._confidences, self.is_done = None, {}, False

    def advance(self) -> None:
        pool = self._pool
        if self._sample is None:
            self._sample = draw_sample(pool.stamps.values(), pool.taught)
            # SQLite gives a deleted task's id to the next one.
            created = {task: pool.stamps[task].created_at for task in self._sample}
            same = dict(created.items() & self._created.items())
            self._sheets, self._created = {task: self._sheets[task] for task in same if task in self._sheets}, created
        elif missing := [task for task in self._sample if task not in self._sheets][:_FETCHED_AT_ONCE]:
            self._sheets |= dict.fromkeys(missing) | dict(readable_sheets(pool.tasks, missing))
        elif unread := [task for task in self._sample if task not in self._confidences]:
            self._confidences[unread[0]] = table_confidences(pool.model, self._sheets[unread[0]])
        else:
            self._forecast, self._pool_size = Forecast.of(self._confidences.values()), len(pool.stamps)
            self.is_done = True
