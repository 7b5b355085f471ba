"""Worker processes that can hang, swell or die one at a time without harming a batch.

They are fresh interpreters. A fork is unsafe on macOS and beside threads, and `multiprocessing`'s spawn runs the
caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import IO, Any, NamedTuple, Self, TypeVar, cast

import cloudpickle

from cellrole_converters.batch.outcomes import Failure, started_ahead
from cellrole_converters.interruptions import WAKING_SECONDS
from cellrole_converters.sources import Source

T = TypeVar("T")

_WATCH_SECONDS = 0.1
_UNWATCHED_SECONDS = 1  # most files are done by then
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Allowance(NamedTuple):
    """The most time and memory that the work on one file may take."""

    seconds: float
    memory_bytes: int


ALLOWANCE = Allowance(seconds=600, memory_bytes=8_000_000_000)


def map_on_workers(
    work: Callable[[Source], T], sources: Sequence[Source], jobs: int
) -> Iterator[tuple[Source, T | Failure]]:
    """Do what `map_sources` does, in up to `jobs` processes on this machine."""
    with ThreadPoolExecutor(jobs) as threads, closing(WorkerPool.for_work(work)) as pool:
        for source, future in started_ahead(lambda source: threads.submit(pool.run, source), sources, jobs):
            while not future.done():
                wait([future], WAKING_SECONDS)
            yield source, pickle.loads(future.result())


class WorkerPool:
    """Runs one piece of work, with a process for each thread that calls `run` at once."""

    def __init__(self, pickled_work: bytes, allowance: Allowance) -> None:
        self._pickled_work, self._allowance = pickled_work, allowance
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._started: weakref.WeakSet[_Worker] = weakref.WeakSet()
        self._is_closed = False

    @classmethod
    def for_work(cls, work: Callable[[Any], Any]) -> Self:
        """Make a pool with the usual allowance. Its processes start when they are first needed."""
        return cls(cloudpickle.dumps(work), ALLOWANCE)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes, Allowance]]:
        """A copy on another machine starts its own processes."""
        return type(self), (self._pickled_work, self._allowance)

    def run(self, argument: object) -> bytes:
        """Do the work on one argument, such as a file, in an idle or new process. Give the pickled outcome."""
        with self._lock:
            if self._is_closed:
                return pickle.dumps(Failure("the batch was stopped"))
            worker = self._idle.pop() if self._idle else _Worker(self._pickled_work)
            self._started.add(worker)
        outcome = worker.run(argument, self._allowance)
        if isinstance(outcome, Failure):
            return pickle.dumps(outcome)
        self._idle.append(worker)
        return outcome

    def close(self) -> None:
        """End all the processes, also those in the middle of a file."""
        with self._lock:
            self._is_closed = True
            for worker in list(self._started):
                worker.kill()
            self._idle.clear()


class _Worker:
    def __init__(self, pickled_work: bytes) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cellrole_converters.batch.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
        self._unsent = [pickled_work]
        self._cause = ""
        weakref.finalize(self, _dispose, self._process)

    def run(self, argument: object, allowance: Allowance) -> bytes | Failure:
        """Give the pickled reply for one argument. A Failure means that the process is gone."""
        requests, replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(done, allowance), daemon=True)
        watcher.start()
        reply = None
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            for message in (*self._unsent, argument):
                pickle.dump(message, requests)
            requests.flush()
            self._unsent.clear()
            reply = pickle.load(replies)
        done.set()
        watcher.join()
        if isinstance(reply, bytes) and not self._cause:
            return reply
        self.kill()
        return Failure(self._cause or f"the process that read the file died with status {self._process.returncode}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _watch(self, done: threading.Event, allowance: Allowance) -> None:
        deadline = time.monotonic() + allowance.seconds
        if done.wait(_UNWATCHED_SECONDS):
            return
        import psutil  # slow to import

        with suppress(psutil.Error):
            while not self._cause and not done.wait(_WATCH_SECONDS):
                if time.monotonic() > deadline:
                    self._cause = f"the file takes longer than the limit of {allowance.seconds:g} s"
                elif psutil.Process(self._process.pid).memory_info().rss > allowance.memory_bytes:
                    self._cause = f"the file needs more than the limit of {allowance.memory_bytes / 1e9:g} GB of memory"
        if self._cause:
            self.kill()


def _dispose(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # closes its pipes, and waits
        process.kill()
