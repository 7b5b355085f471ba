"""Digests the sheets of a large pool in worker processes, while the loop fetches the next tasks."""

import pickle
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from joblib import cpu_count

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.samples import Digest
from cellrole_backend.studio.api.records import Stamp, TaskRecord
from cellrole_backend.studio.live.background_training import yield_to_annotators
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.batch.outcomes import Failure
from cellrole_converters.batch.workers import WorkerPool
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import RoleSet
from cellrole_converters.tasks.task import Task, open_task

_MOST_WORKERS = 8  # Label Studio cannot list tasks fast enough for more
_PAGES_A_WORKER = 2  # one to work on, and one ready for when that is done
_LONGEST_WAIT = 0.1  # seconds; the loop must soon be free for a submit


def digest_of(cycle: Cycle, task: Task) -> Digest:
    """Make the digest by which the cycle ranks this task's sheet."""
    return cycle.digest(task.sheet, stored_features=task.paper_features)


@dataclass
class _PageDigester:
    """Runs in a worker. It takes the data of some tasks, and gives their digests, with None for a damaged task."""

    role_set: RoleSet
    recipe: Recipe

    @cached_property
    def _cycle(self) -> Cycle:
        yield_to_annotators()
        return Cycle(self.role_set, self.recipe.settings, self.recipe.starter())

    def __call__(self, page: Any) -> list[Digest | None]:
        return [self._digest(data) for data in page]

    def _digest(self, data: dict[str, Any]) -> Digest | None:
        try:
            return digest_of(self._cycle, open_task(data))
        except CellroleError:
            return None


class DigestWorkers:
    """Takes pages of tasks, and gives their digests back in the same order."""

    def __init__(self, role_set: RoleSet, recipe: Recipe) -> None:
        self._count = min(cpu_count(), _MOST_WORKERS)
        self._processes = WorkerPool.for_work(_PageDigester(role_set, recipe))
        self._threads = ThreadPoolExecutor(self._count)
        self._pages: deque[tuple[list[Stamp], Future[bytes]]] = deque()

    @property
    def has_room(self) -> bool:
        """Whether the workers would soon be idle without another page."""
        return len(self._pages) < _PAGES_A_WORKER * self._count

    @property
    def under_way(self) -> set[int]:
        """The tasks that were submitted and have not been collected."""
        return {stamp.id for stamps, _ in self._pages for stamp in stamps}

    def submit(self, records: Sequence[TaskRecord]) -> None:
        """Start on these tasks, without waiting for them."""
        page = [record.data | {"grid": None} for record in records]  # the picture is not needed
        self._pages.append(([record.stamp for record in records], self._threads.submit(self._processes.run, page)))

    def collect(self) -> list[tuple[Stamp, Digest | None]]:
        """Give the oldest page if it is done within a moment. A task has no digest if it or its worker failed."""
        if not self._pages or not wait([self._pages[0][1]], _LONGEST_WAIT).done:
            return []
        stamps, reply = self._pages.popleft()
        digests = None if reply.exception() else pickle.loads(reply.result())
        if digests is None or isinstance(digests, Failure):
            digests = [None] * len(stamps)
        return list(zip(stamps, digests, strict=True))

    def close(self) -> None:
        """End the processes, and drop what they were working on."""
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)
