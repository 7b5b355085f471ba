"""Hints that a project has changed. Those that arrive while the loop is busy merge into one."""

import threading
from dataclasses import dataclass, field


@dataclass
class Hint:
    tasks: set[int] = field(default_factory=set)
    annotations: set[int] = field(default_factory=set)
    new_tasks: bool = False
    anything: bool = False  # look at the whole project
    retrain: bool = False
    served: threading.Event = field(default_factory=threading.Event)  # set once the queue reflects this hint


class Inbox:
    def __init__(self) -> None:
        self._arrival = threading.Condition()
        self._pending: Hint | None = None

    def put(self, hint: Hint) -> threading.Event:
        with self._arrival:
            merged = self._pending = self._pending or hint
            merged.tasks |= hint.tasks
            merged.annotations |= hint.annotations
            merged.new_tasks |= hint.new_tasks
            merged.anything |= hint.anything
            merged.retrain |= hint.retrain
            self._arrival.notify()
            return merged.served

    def take(self, timeout: float) -> Hint | None:
        with self._arrival:
            self._arrival.wait_for(lambda: self._pending is not None, timeout)
            hint, self._pending = self._pending, None
            return hint
