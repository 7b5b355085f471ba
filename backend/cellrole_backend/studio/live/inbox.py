"""Hints that a project has changed. Those that arrive before the loop takes them merge into one."""

import threading
from dataclasses import dataclass, field


@dataclass
class Hint:
    """What a webhook says may have changed. The loop reads the facts from Label Studio."""

    tasks: set[int] = field(default_factory=set)
    annotations: set[int] = field(default_factory=set)
    new_tasks: bool = False
    anything: bool = False  # look at the whole project
    retrain: bool = False
    due: float = 0.0  # the loop leaves the hint alone until `time.monotonic` reaches this


class Inbox:
    """Any thread may put hints in, and the project's loop takes them out."""

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._arrival = threading.Event()
        self._pending: Hint | None = None
        self._tasks_taken = 0  # named by hints that were taken, and that the queue does not reflect yet

    @property
    def due(self) -> float | None:
        """The time at which the pending hint is due, or None if there is no hint."""
        pending = self._pending
        return pending.due if pending else None

    @property
    def tasks(self) -> set[int]:
        """The tasks that the pending hint names."""
        with self._lock:
            return set(self._pending.tasks if self._pending else ())

    def put(self, hint: Hint) -> None:
        """Merge a hint with the pending one. The earlier time holds, so a busy team cannot put a round off."""
        with self._lock:
            merged = self._pending = self._pending or hint
            merged.tasks |= hint.tasks
            merged.annotations |= hint.annotations
            merged.new_tasks |= hint.new_tasks
            merged.anything |= hint.anything
            merged.retrain |= hint.retrain
            merged.due = min(merged.due, hint.due)
        self._arrival.set()

    def take(self) -> Hint | None:
        """Remove the pending hint and return it."""
        with self._lock:
            hint, self._pending = self._pending, None
            self._tasks_taken += len(hint.tasks) if hint else 0
            return hint

    def note_served(self) -> None:
        """Record that the queue reflects every hint that has been taken."""
        with self._lock:
            self._tasks_taken = 0
            self._lock.notify_all()

    def wait_until_behind_by(self, most_tasks: int, seconds: float) -> bool:
        """Wait until the queue lags by no more than this many submitted tasks, and tell whether it came to that."""

        def is_close() -> bool:
            return self._tasks_taken + (len(self._pending.tasks) if self._pending else 0) <= most_tasks

        with self._lock:
            return self._lock.wait_for(is_close, seconds)

    def wait(self, seconds: float) -> bool:
        """Sleep for this long at most, and tell whether a hint has arrived since the last wait."""
        has_arrived = self._arrival.wait(seconds)
        self._arrival.clear()
        return has_arrived
