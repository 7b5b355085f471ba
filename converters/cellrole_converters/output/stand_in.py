"""Showing a folder's new output in one step, where the system can exchange two folders.

A stand-in is made of hard links to the new files and to the user's own. It changes places with the folder, the folder
gets its new files out of sight, and they change back. So the path always leads to a whole output, and the folder stays
the one that shells, notebooks and containers have open. If the run is killed in between, the stand-in stays for good.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from cellrole_converters.manifest import MANIFEST, files_in
from cellrole_converters.output.replacing import move
from cellrole_converters.output.scratch import PREFIX, draft_in

_MOST_OTHER_ENTRIES = 2000  # beyond that it is a folder for other things, and is not to be moved about
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # macOS's RENAME_SWAP is 2 as well


@contextmanager
def out_of_sight(folder: Path, old: Collection[str], draft: Path) -> Iterator[Path]:
    """Give the path that the folder has while its stand-in is shown, or its own if it can have none.

    The `draft` lies in the folder, and is to replace the `old` files.
    """
    with ExitStack() as cleanup:
        hidden = folder
        with suppress(OSError):
            # Another run may be writing in it, and a kill must not leave the user's shell in a hidden folder.
            is_in_use = len(list(folder.glob(f"{PREFIX}*"))) > 1 or Path.cwd().is_relative_to(folder)
            if sys.platform != "win32" and not is_in_use:
                stand_in = cleanup.enter_context(draft_in(folder.parent))
                linked = _build(stand_in, folder, {*old, MANIFEST}, draft)
                _exchange(stand_in, folder)
                hidden = stand_in
        try:
            yield hidden
        finally:
            if hidden != folder:
                _exchange(hidden, folder)
                for name in files_in(hidden):  # someone may have saved a file meanwhile
                    if (hidden / name).lstat().st_ino not in linked:
                        move(hidden / name, folder / name)


def _build(stand_in: Path, folder: Path, old: set[str], draft: Path) -> set[int]:
    """Fill the stand-in with hard links, and give the inodes of their files."""
    counter = count()

    def left_out(parent: str, names: list[str]) -> set[str]:
        own = {name for name in names if name.startswith(PREFIX) or str(Path(parent, name).relative_to(folder)) in old}
        if any(next(counter) > _MOST_OTHER_ENTRIES for _ in set(names) - own):
            raise OSError("the folder is crowded")
        return own

    os.chown(stand_in, folder.stat().st_uid, folder.stat().st_gid)
    shutil.copytree(folder, stand_in, symlinks=True, ignore=left_out, copy_function=os.link, dirs_exist_ok=True)
    for name in files_in(draft):
        if not (stand_in / name).parent.resolve().is_relative_to(stand_in):
            raise OSError("the folder is written into through a link")
        (stand_in / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(draft / name, stand_in / name)
    return {(stand_in / name).lstat().st_ino for name in files_in(stand_in)}


def _exchange(first: Path, second: Path) -> None:
    """Let two folders change places in one step, for which Python has no function."""
    library, failed = ctypes.CDLL(None, use_errno=True), True
    with suppress(AttributeError):  # an old C library
        if sys.platform == "darwin":
            failed = library.renamex_np(bytes(first), bytes(second), _RENAME_EXCHANGE)
        else:
            failed = library.renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
    if failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
