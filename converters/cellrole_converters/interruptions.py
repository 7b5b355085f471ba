"""Keeping Ctrl-C and requests to terminate away from steps that must not stop halfway, and only from those."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

WAKING_SECONDS = 0.2  # the longest wait of the main thread: Windows lets Ctrl-C end no wait for a thread or a process

_STOPPING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGINT") if hasattr(signal, name)]


class Interruptions:
    """Holds back the signals that stop a program, and passes them on at the end of the `with` block.

    Signals that the program ignores or handles in its own way are left alone.
    """

    def __init__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._received: list[int] = []
        self._are_allowed = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():  # no other thread is ever interrupted
            for number in _STOPPING_SIGNALS:
                handler = signal.getsignal(number)
                if handler in (signal.SIG_DFL, signal.default_int_handler) or isinstance(handler, Interruptions):
                    self._handlers[number] = signal.signal(number, self)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        for number in self._received:
            signal.raise_signal(number)

    def __call__(self, number: int, _frame: object) -> None:
        self._received.append(number)
        if self._are_allowed:
            raise KeyboardInterrupt

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Within this block any of the signals raises KeyboardInterrupt, so that the code around it cleans up."""
        try:
            self._are_allowed = True
            if self._received:
                raise KeyboardInterrupt
            yield
        finally:
            self._are_allowed = False
