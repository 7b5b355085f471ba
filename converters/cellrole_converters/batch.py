"""Doing the same work on many files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import Source

T = TypeVar("T")


@dataclass(frozen=True)
class Failure:
    cause: str


def map_sources(
    work: Callable[[Source], T], sources: Sequence[Source], *, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Source, T | Failure]]:
    for source in sources:
        try:
            yield source, work(source)
        except CellroleError as error:
            yield source, Failure(str(error))
