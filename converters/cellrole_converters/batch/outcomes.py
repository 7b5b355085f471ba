"""What becomes of each file of a batch."""

import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import Source

T = TypeVar("T")
_FILES_AHEAD = 4  # for each worker, so that one slow file does not idle the others at once


@dataclass(frozen=True)
class Failure:
    """What a batch gives in place of a result when the work on a file fails."""

    cause: str  # one line, without the file's name or any cell's text


def attempt(work: Callable[[Source], T], source: Source) -> T | Failure:
    """Do the work on one file, and turn any error into a Failure that is safe to show."""
    try:
        return work(source)
    except CellroleError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for the file")
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            return Failure(error.strerror)
        # The error's own words may quote a cell.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failure(f"unexpected {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}")


def started_ahead(start: Callable[[Source], T], sources: Iterable[Source], workers: int) -> Iterator[tuple[Source, T]]:
    """Yield each source with what `start` returned for it, once a few later ones have been started too."""
    started: deque[tuple[Source, T]] = deque()
    for source in sources:
        started.append((source, start(source)))
        if len(started) >= _FILES_AHEAD * workers:
            yield started.popleft()
    while started:
        yield started.popleft()
