"""Lock files that the system releases however a process ends, and that are deleted after use."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self


class Lock:
    """A lock on a file. It outlasts a renaming of the file's folder, which the library `filelock` does not follow."""

    def __init__(self, descriptor: int, is_enforced: bool) -> None:
        self._descriptor = descriptor
        self.is_enforced = is_enforced  # some network file systems have no locks

    @classmethod
    def take(cls, path: Path) -> Self | None:
        """Take the lock without waiting, or give None if someone else holds it."""
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        try:
            _lock(descriptor)
            if os.path.samestat(os.fstat(descriptor), path.stat()):  # or its last holder has deleted it meanwhile
                return cls(descriptor, is_enforced=True)
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        except OSError:
            return cls(descriptor, is_enforced=False)
        os.close(descriptor)
        return None

    def release(self, path: Path) -> None:
        """Release the lock and delete its file, which is now at `path`."""
        if sys.platform == "win32":  # it deletes no file that is open, here or in the next holder
            os.close(self._descriptor)
        with suppress(OSError):
            path.unlink()
        if sys.platform != "win32":
            os.close(self._descriptor)


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
