"""Choosing where a batch runs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile

from cellrole_converters.batch.outcomes import Failure, attempt
from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import Source

T = TypeVar("T")

_SMALL_FILE_BYTES = 1 << 20
_SMALL_UNPACKED_BYTES = 10 << 20


def map_sources(
    work: Callable[[Source], T], sources: Sequence[Source], *, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Source, T | Failure]]:
    """Yield each source with what `work` returns for it, in order. Only a few results wait at any time.

    `work` runs in other processes, so it and its results must be picklable. With a `scheduler` it gets a copy of the
    file on another machine, and must return what it makes instead of writing it.
    """
    if jobs is not None and jobs < 1:
        raise CellroleError("the number of jobs must be at least 1")
    if scheduler:
        from cellrole_converters.batch.cluster import map_on_cluster

        return map_on_cluster(work, sources, scheduler)
    if not sources or (len(sources) == 1 and _is_small(sources[0].path)):
        # Starting a worker would take longer than the work, and there is no batch to protect.
        return ((source, attempt(work, source)) for source in sources)
    from cellrole_converters.batch.workers import map_on_workers

    return map_on_workers(work, sources, jobs or _core_count())


def _is_small(path: Path) -> bool:
    with suppress(OSError, BadZipFile, NotImplementedError, ValueError):  # the work will say what is wrong
        if path.stat().st_size >= _SMALL_FILE_BYTES:
            return False
        if path.is_file():  # opening a pipe would block
            with ZipFile(path) as archive:
                return sum(part.file_size for part in archive.infolist()) < _SMALL_UNPACKED_BYTES
    return True


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
