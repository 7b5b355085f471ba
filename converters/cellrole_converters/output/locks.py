"""Lock files that the system releases however a process ends. Unlike `filelock`'s, they are deleted after use."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

POLL_SECONDS = 0.02
_OPEN_RETRIES = 25


@contextmanager
def try_lock(path: Path, *, if_unsupported: bool = True) -> Iterator[bool]:
    """Tell, without waiting, whether the lock is ours for this block. Some network file systems have no locks."""
    descriptor = _open(path)
    is_ours = False
    try:
        try:
            _lock(descriptor)
            is_ours = os.path.samestat(os.fstat(descriptor), path.stat())  # or its last holder has deleted it meanwhile
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        except OSError:
            is_ours = if_unsupported
        yield is_ours
    finally:
        if sys.platform == "win32":  # it deletes no file that is open, here or in the next holder
            os.close(descriptor)
        if is_ours:
            with suppress(OSError):
                path.unlink()
        if sys.platform != "win32":
            os.close(descriptor)


def _open(path: Path) -> int:
    flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
    for _ in range(_OPEN_RETRIES):
        with suppress(PermissionError):  # Windows refuses for as long as the last holder is deleting the file
            return os.open(path, flags, 0o666)
        time.sleep(POLL_SECONDS)
    return os.open(path, flags, 0o666)


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
