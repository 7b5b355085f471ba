"""The hidden folders in which output is prepared. One whose lock is free was left by a run that was killed."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from cellrole_converters.output.locks import Lock

PREFIX = ".cellrole-unfinished-"
_LOCK = ".lock"
_FIRST_RELEASES_NAME = re.compile(r"\.cellrole-[a-z0-9_]{8}")


class Scratch:
    """A hidden folder that belongs to this run for as long as it holds the lock."""

    def __init__(self, path: Path, lock: Lock) -> None:
        self.path, self._lock = path, lock

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Make a scratch folder in `folder`, or else in the nearest folder above it that exists."""
        while True:
            path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=nearest_existing(folder)))
            with suppress(FileNotFoundError):  # until it is locked, another run may take it for abandoned
                if lock := Lock.take(path / _LOCK):
                    return cls(path, lock)

    @classmethod
    def abandoned_in(cls, folder: Path, first_releases_contents: Collection[str] = ()) -> Iterator[Self]:
        """Take over the scratch folders that this user's killed runs have left in `folder`.

        Those of the first release have no telling name, and are known by the entries that they may hold.
        """
        for path in folder.glob(".cellrole-*/") if os.access(folder, os.R_OK | os.W_OK) else ():
            lock = None
            with suppress(OSError):
                is_scratch = path.name.startswith(PREFIX) or _is_first_releases(path, first_releases_contents)
                if is_scratch and _is_own(path):
                    lock = Lock.take(path / _LOCK)
            if lock and lock.is_enforced:
                yield cls(path, lock)
            elif lock:
                cls(path, lock).leave()

    def move_to(self, folder: Path) -> None:
        """Move it into another folder, and keep the lock."""
        self.path = self.path.rename(folder / self.path.name)

    def leave(self) -> None:
        """Give up the lock, and leave the contents for a later run."""
        self._lock.release(self.path / _LOCK)

    def remove(self) -> None:
        """Delete it, as far as that is possible."""
        with suppress(OSError):  # the next run tries again
            for path in list(self.path.iterdir()):
                if path.is_dir():
                    shutil.rmtree(path, ignore_errors=True)
                elif path.name != _LOCK:
                    path.unlink()
        self.leave()
        with suppress(OSError):
            self.path.rmdir()


def nearest_existing(folder: Path) -> Path:
    """Give the folder if it exists, and otherwise the nearest one above it that does."""
    return next((path for path in (folder, *folder.parents) if path.exists()), folder)


def _is_own(path: Path) -> bool:
    return not path.is_symlink() and (not hasattr(os, "geteuid") or path.stat().st_uid == os.geteuid())


def _is_first_releases(path: Path, contents: Collection[str]) -> bool:
    """Tell whether the first release left this folder. One of the user's may have such a name too."""
    if not (contents and _FIRST_RELEASES_NAME.fullmatch(path.name)):
        return False
    is_private = os.name == "nt" or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    return is_private and all(
        each.name in (*contents, _LOCK) or _is_first_releases(each, contents) for each in path.iterdir()
    )
