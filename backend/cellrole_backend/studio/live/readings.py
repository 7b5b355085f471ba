"""Keeps the reading of every unlabelled sheet in step with the model, and the stored pre-labels with it.

It works on one sheet at a time, so that no round waits long for it.
"""

import heapq
import time
from collections import deque
from collections.abc import Collection, Mapping
from datetime import datetime
from itertools import islice
from typing import Any

from cellrole_backend.learning.forecast import Outlook
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.survey import outlook_of
from cellrole_backend.studio.api.records import TaskRecord
from cellrole_backend.studio.api.tasks import RECORDS_A_PAGE, unless_deleted
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.sheets.sampling import in_random_order
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.prediction import prediction_checksum, prediction_for
from cellrole_converters.tasks.task import Task, open_task

REST_FACTOR = 0.5  # after reading a sheet again, it rests this many times as long as that took
FEWEST_FOR_A_FORECAST = 100  # sheets, unless the pool has fewer
_RISKIEST = 24  # sheets that are read first, since the next round chooses among them
_READ_BETWEEN_ROUNDS = 300
_PASSED_OVER_A_STEP = 200  # sheets whose reading still holds
_KEPT_PAYLOAD_BYTES = 100_000_000  # further sheets are fetched from Label Studio each time

Results = list[dict[str, Any]]


class Readings:
    """Reads the pool's unlabelled sheets with its model, and calls for a new round when that has changed much."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self.due = pool, 0.0
        self._checksums: dict[int, int] = {}  # of the pre-labels that the survey's readings give
        self._kept: dict[tuple[int, datetime], dict[str, Any]] = {}  # SQLite gives a deleted task's id to the next
        self._kept_bytes = 0
        self._waiting = deque[int]()
        self._planned_for: tuple[Model, set[int]] | None = None
        self._read_in_pass, self._has_news = 0, False

    @property
    def outlooks(self) -> Mapping[int, Outlook]:
        """What the model claims of the unlabelled sheets, once it has read enough of them to stand for all."""
        unlabelled = self._pool.unlabelled
        outlooks = {key: outlook for key, outlook in self._pool.survey.outlooks.items() if key in unlabelled}
        return outlooks if len(outlooks) >= min(FEWEST_FOR_A_FORECAST, len(unlabelled)) else {}

    @property
    def has_work(self) -> bool:
        """Whether some sheet may have to be read, or the last round has missed what was found."""
        is_planned = self._planned_for is not None and self._planned_for[0] is self._pool.model
        return bool(self._waiting or self._pool.prelabelled) or self._has_news or not is_planned

    def note_new_round(self) -> None:
        """Record that a round has taken in all that is known, and that the pool may have other sheets now."""
        self._has_news = False
        if self._planned_for and self._planned_for[1] != self._pool.unlabelled:
            self._planned_for = None

    def prelabels(self, record: TaskRecord, task: Task) -> Results:
        """Read a sheet for the queue."""
        return self._prelabels(record.id, task, self.read(record.id, task))

    def newer_prelabels(
        self, task: Mapping[str, Any], checksum: int | None, submitted: Collection[int]
    ) -> Results | None:
        """Give the pre-labels of a task that someone opens now, or None if those with this checksum still hold.

        The `submitted` tasks count, although no round has learned them yet. Any thread may ask.
        """
        pool, key = self._pool, task.get("id", 0)
        model = pool.model_after([each for each in submitted if pool.survey.may_be_alike(key, each)])
        earlier = pool.earlier_version(task.get("meta") or {})
        if pool.survey.is_current(key, model, earlier) and self._checksums.get(key, -1) == checksum:
            return None
        opened = open_task(task["data"])
        structure = pool.teaching.reader.read_unlabelled(model, opened.sheet, earlier)
        return prediction_for(opened, structure, outlook_of(opened.sheet, structure).chance)

    def advance(self) -> None:
        """Do one short piece of the work: read one sheet, or fetch a few."""
        pool, started = self._pool, time.monotonic()
        if self._planned_for is None or self._planned_for[0] is not pool.model:
            self._plan()
        self._waiting.extend(pool.prelabelled)
        pool.prelabelled.clear()
        for _ in range(min(len(self._waiting), _PASSED_OVER_A_STEP)):
            if self._is_due(key := self._waiting[0]):
                is_again = key in pool.survey.outlooks
                self._renew(key)
                self.due = time.monotonic() + is_again * REST_FACTOR * (time.monotonic() - started)
                break
            self._waiting.popleft()
        if self._has_news and (not self._waiting or self._read_in_pass % _READ_BETWEEN_ROUNDS == _RISKIEST):
            pool.needs_ranking, self._has_news = True, False

    def _plan(self) -> None:
        """The riskiest go first, then the unread, then those with stored pre-labels, then the longest unread."""
        pool, outlooks, unlabelled = self._pool, self._pool.survey.outlooks, self._pool.unlabelled
        riskiest = heapq.nsmallest(_RISKIEST, outlooks, key=lambda key: outlooks[key].chance)
        unread = in_random_order(pool.stamps[key] for key in unlabelled - outlooks.keys())
        stored = (key for key in outlooks if pool.stamps[key].prelabels is not None)
        self._waiting = deque(dict.fromkeys([*riskiest, *unread, *stored, *outlooks]))
        self._planned_for, self._read_in_pass = (pool.model, unlabelled), 0

    def _is_due(self, key: int) -> bool:
        if not (pool := self._pool).is_unlabelled(key):
            return False
        stamp = pool.stamps[key]
        is_stored = stamp.prelabels in (None, self._checksums.get(key))
        return not (is_stored and pool.survey.is_current(key, pool.model, pool.earlier_version(stamp.meta)))

    def _renew(self, key: int) -> None:
        pool, stamp = self._pool, self._pool.stamps[key]
        if (key, stamp.created_at) not in self._kept:
            self._fetch(set(islice(self._waiting, RECORDS_A_PAGE)))
        self._waiting.popleft()
        if (data := self._kept.get((key, stamp.created_at))) is None:
            return
        task = open_task(data)
        structure = self.read(key, task)
        self._read_in_pass += 1
        if stamp.prelabels is not None:
            result = self._prelabels(key, task, structure)
            for record in pool.tasks.records([key] if self._checksums[key] != stamp.prelabels else []):
                with unless_deleted():
                    pool.tasks.prelabel(record, result)
            stamp.prelabels = self._checksums[key]

    def _fetch(self, keys: set[int]) -> None:
        while self._kept_bytes > _KEPT_PAYLOAD_BYTES:
            self._kept_bytes -= len(self._kept.popitem()[1]["payload"])
        stamps = self._pool.stamps
        missing = [key for key in keys if key in stamps and (key, stamps[key].created_at) not in self._kept]
        for record, _ in self._pool.tasks.opened(missing):
            self._kept[record.id, record.created_at] = record.data | {"grid": None}
            self._kept_bytes += len(record.data["payload"])

    def read(self, key: int, task: Task) -> Structure:
        """Read an unlabelled sheet now, and note what the model claims of it."""
        pool, earlier = self._pool, self._pool.earlier_version(self._pool.stamps[key].meta)
        structure = pool.teaching.reader.read_unlabelled(pool.model, task.sheet, earlier)
        before = pool.survey.outlooks.get(key)
        self._checksums.pop(key, None)
        self._has_news |= pool.survey.note(key, pool.model, task.sheet, structure, earlier) != before
        return structure

    def _prelabels(self, key: int, task: Task, structure: Structure) -> Results:
        result = prediction_for(task, structure, self._pool.survey.outlooks[key].chance)
        self._checksums[key] = prediction_checksum(result)
        return result
