"""Keeping values in a temporary file, and not in memory, until they are needed."""

import os
import pickle
from collections.abc import Callable
from typing import IO, TypeVar, cast

T = TypeVar("T")


def set_aside(spool: IO[bytes], value: T) -> Callable[[], T]:
    """Write a value at the end of the file, and give the function that reads it back."""
    offset = spool.seek(0, os.SEEK_END)
    pickle.dump(value, spool)

    def load() -> T:
        spool.seek(offset)
        return cast(T, pickle.load(spool))

    return load
