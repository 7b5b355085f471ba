"""Asks an assistant about a project's open sheets, one at a time and between rounds, so that nobody waits for it."""

import logging
import time

from cellrole_backend.assistant.client import Client
from cellrole_backend.assistant.consulting import DISTRUSTED, Question
from cellrole_backend.structure.survey import outlook_of
from cellrole_backend.studio.annotations.assisted import answer_in, meta_of
from cellrole_backend.studio.api.tasks import unless_deleted
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.live.readings import Readings
from cellrole_converters.labels import ASSISTANT

_POLL_EVERY = 0.2  # seconds between looks at a call
_SEEK_EVERY = 1.0  # seconds between searches of the pool for a sheet to ask about
PAUSE_SECONDS = 300  # after the server has stopped answering

log = logging.getLogger(__name__)


class Asking:
    """The calls for one project. Each answer is stored in its task, from where the pool takes it."""

    def __init__(self, client: Client, pool: Pool, readings: Readings) -> None:
        self._client, self._pool, self._readings = client, pool, readings
        self.due = self._answered_at = 0.0
        self._open: tuple[int, Question] | None = None
        self._passed_over: set[int] = set()  # too large, or their calls brought nothing

    def seek_work(self) -> bool:
        """Tell whether a call is under way, or one could be made now."""
        if self._client.stopped_by and time.monotonic() > self._answered_at + PAUSE_SECONDS:
            self._client.resume()
            self._passed_over.clear()
        may_ask = self._client.may_ask and self._client.model not in self._pool.teaching.distrusted
        may_ask &= not self._pool.answer_training.has_work  # which may settle the next sheet
        if not (found := bool(self._open or (may_ask and self._risks()))):
            self.due = time.monotonic() + _SEEK_EVERY
        return found

    def advance(self) -> None:
        """Take the reply if it has come, or ask about the sheet in doubt that people would check next."""
        if self._open is None:
            answered = [stamp.id for stamp in self._pool.stamps.values() if ASSISTANT in stamp.meta]
            for key in self._pool.cycle.order_to_check(self._risks(), 1, answered):
                self._ask(key)
        elif self._open[1].reply.done():
            self._take(*self._open)
            self._open = None
        self.due = time.monotonic() + _POLL_EVERY * bool(self._open)

    def _risks(self) -> dict[int, float]:
        outlooks, stamps, model = self._readings.outlooks, self._pool.stamps, self._client.model
        return {
            key: 1 - outlooks[key].chance
            for key in (self._pool.open_tasks & outlooks.keys()) - self._passed_over
            if outlooks[key].is_in_doubt and not ((answer := answer_in(stamps[key].meta)) and answer.model == model)
        }

    def _ask(self, key: int) -> None:
        """The sheet is read again first, since the last answer may have settled it."""
        _, task = self._pool.fetch({key}).get(key, (None, None))
        if task is None or not task.complete:
            self._passed_over.add(key)
        elif outlook_of(task.sheet, self._readings.read(key, task)).is_in_doubt:
            self._open = key, Question(self._client, task.file, task.sha256, task.sheet)

    def _take(self, key: int, question: Question) -> None:
        client, answer = self._client, question.answer(self._pool.teaching.model)
        self._answered_at = time.monotonic()
        self._passed_over.add(key)
        if answer.has_arrived:
            with unless_deleted():
                self._pool.tasks.update_meta(key, meta_of(answer))
            self._pool.fetch({key})
        if client.model in self._pool.teaching.distrusted:
            log.warning("%s", DISTRUSTED)
        elif client.stopped_by:
            log.warning("Not asking the assistant for now, since %s.", client.stopped_by)
        elif not client.may_ask:
            log.warning("Stopped asking the assistant, since the limit of calls was reached.")
