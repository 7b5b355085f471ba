"""The hidden folders in which output is prepared. One whose lock is free was left by a run that was killed."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cellrole_converters.output.locks import try_lock

PREFIX, _LOCK, _DRAFT = ".cellrole-unfinished-", ".lock", "draft"
# Nobody else may enter. For exactly 0o700, Windows would give the files owner-only rights that they keep when moved.
_MODE = 0o740


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Give an empty folder, hidden in `folder`, that may be renamed. Nothing else that was made for it is left."""
    with ExitStack() as cleanup:
        cleanup.callback(remove_if_empty, [each for each in (folder, *folder.parents) if not each.exists()])
        is_ours = False
        while not is_ours:
            scratch = folder / f"{PREFIX}{os.urandom(4).hex()}"
            scratch.mkdir(_MODE, parents=True)
            cleanup.callback(remove_if_empty, [scratch])
            with suppress(FileNotFoundError):  # until it is locked, another run may take it for abandoned
                is_ours = cleanup.enter_context(try_lock(scratch / _LOCK))
        cleanup.callback(shutil.rmtree, scratch / _DRAFT, ignore_errors=True)
        (scratch / _DRAFT).mkdir()
        yield scratch / _DRAFT


def remove_abandoned(folder: Path) -> None:
    """Remove the scratch folders that this user's killed runs have left in `folder`."""
    for scratch in folder.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if scratch.is_symlink() or (hasattr(os, "geteuid") and scratch.stat().st_uid != os.geteuid()):
                continue
            with try_lock(scratch / _LOCK, if_unsupported=False) as is_abandoned:
                for part in list(scratch.iterdir()) if is_abandoned else ():
                    if part.name != _LOCK:
                        shutil.rmtree(part, ignore_errors=True)
            scratch.rmdir()


def remove_if_empty(folders: Iterable[Path]) -> None:
    """Remove those of the folders that hold nothing but others of them."""
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
