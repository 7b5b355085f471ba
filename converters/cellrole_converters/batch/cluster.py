"""Running a batch on a Dask cluster. Files travel with their tasks, so workers need no shared disk."""

import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from cellrole_converters.batch.outcomes import Failure, attempt, started_ahead
from cellrole_converters.batch.workers import WorkerPool
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.limits import check_file_size
from cellrole_converters.sources import Source

T = TypeVar("T")

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60


def map_on_cluster(
    work: Callable[[Source], T], sources: Sequence[Source], scheduler: str
) -> Iterator[tuple[Source, T | Failure]]:
    """Do what `map_sources` does, on the cluster whose scheduler has this address."""
    with _connect(scheduler) as client:
        # As a task's result, and not as scattered data, the work outlives the worker that holds it.
        pool = _submit(client, pickle.loads, pickle.dumps(WorkerPool.for_work(work)))
        start = partial(attempt, partial(_send, client, pool))
        for source, future in started_ahead(start, sources, max(2, sum(client.nthreads().values()))):
            yield source, future if isinstance(future, Failure) else _wait(client, future)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CellroleError("a scheduler needs Dask: pip install 'cellrole[dask]'") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CellroleError(f"cannot reach a Dask scheduler at {scheduler}") from error


def _submit(client: Any, function: Callable[..., object], *arguments: object) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(function, *arguments, pure=False)


def _send(client: Any, pool: Any, source: Source) -> Any:
    check_file_size(source.path.stat().st_size)
    return _submit(client, partial(_run_on_copy, source.path.name, source.name, source.path.read_bytes()), pool)


def _run_on_copy(file_name: str, name: str, content: bytes, pool: WorkerPool) -> bytes:
    with TemporaryDirectory(prefix="cellrole-") as folder:
        copy = Path(folder, file_name)
        copy.write_bytes(content)
        return pool.run(Source(copy, name))


def _wait(client: Any, future: Any) -> Any:
    from distributed import KilledWorker

    last_seen = time.monotonic()
    try:
        while time.monotonic() - last_seen < NO_WORKER_SECONDS:
            try:
                return pickle.loads(future.result(timeout=1))
            except TimeoutError:
                if client.nthreads():
                    last_seen = time.monotonic()
    except KilledWorker:
        return Failure("every Dask worker that took the file died")
    except ImportError as error:
        raise CellroleError("the Dask workers need the same version of cellrole installed") from error
    except (CancelledError, OSError) as error:
        raise CellroleError("lost the connection to the Dask cluster") from error
    raise CellroleError(f"the Dask cluster has had no workers for {NO_WORKER_SECONDS} s")
