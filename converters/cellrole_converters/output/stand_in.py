"""Showing a folder's new output in one step.

A stand-in is made of hard links to the new files and to the user's own. It changes places with the folder, the folder
gets its new files out of sight, and they change back. So the path always leads to a whole output, and the folder stays
the one that shells, notebooks and containers have open. If the run is killed in between, the stand-in stays for good.
"""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from cellrole_converters.manifest import MANIFEST, files_in
from cellrole_converters.output.moving import folders_of, move, move_in, remove_emptied
from cellrole_converters.output.scratch import PREFIX

_HIDDEN, _SET_ASIDE, _RECORD = "hidden", "attic", "stand-in.json"
_MOST_OTHER_ENTRIES = 2000  # beyond that it is a folder for other things, and is not to be moved about
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # macOS's RENAME_SWAP is 2 as well


def may_stand_in_for(folder: Path) -> bool:
    """Tell whether the folder may be exchanged. A kill must not leave the user's shell in a hidden folder."""
    try:
        return sys.platform in ("linux", "darwin") and not Path.cwd().is_relative_to(folder)
    except FileNotFoundError:
        return False


def move_in_unseen(new: Path, folder: Path, old: Collection[str], scratch: Path) -> bool:
    """Do as `move_in` does. Give False, with nothing changed, if the folder or its file system allows no stand-in."""
    hidden = scratch / _HIDDEN
    try:
        known = _build(hidden, new, folder, old)
        (scratch / _RECORD).write_text(json.dumps({"folder": os.path.relpath(folder, scratch), "known": known}))
        _exchange(hidden, folder)
    except OSError:
        (scratch / _RECORD).unlink(missing_ok=True)
        return False
    try:
        move_in(new, hidden, old, scratch / _SET_ASIDE)
    finally:
        _exchange(hidden, folder)
    return True


def rescue_latecomers(scratch: Path) -> None:
    """Bring back what someone saved in the instant of an exchange into the folder that is now out of sight."""
    try:
        record = json.loads((scratch / _RECORD).read_bytes())
    except (FileNotFoundError, ValueError):  # nothing was exchanged
        return
    folder, known = Path(os.path.normpath(scratch / record["folder"])), set(record["known"])
    for name in files_in(scratch / _HIDDEN):
        source, target = scratch / _HIDDEN / name, folder / name
        if source.lstat().st_ino not in known:
            while os.path.lexists(target) and target.lstat().st_ino not in known:
                target = target.with_stem(f"{target.stem}-recovered")
            move(source, target)
    (scratch / _RECORD).unlink()


def _build(stand_in: Path, new: Path, folder: Path, old: Collection[str]) -> list[int]:
    """Fill the stand-in with hard links, and give the inodes of all the files that are accounted for."""
    arriving = files_in(new)
    replaced, written_into = {*old, MANIFEST}, folders_of([*old, *arriving])
    known, others, waiting = [], 0, [Path()]
    while waiting:
        within = waiting.pop()
        _make_like(folder / within, stand_in / within)
        for path in (folder / within).iterdir():
            name, is_link = within / path.name, path.is_symlink()
            others += name.as_posix() not in replaced
            if others > _MOST_OTHER_ENTRIES or path.name.startswith(PREFIX) or (is_link and name in written_into):
                raise OSError("the folder is crowded, in use, or written into through a link")
            if path.is_dir() and not is_link:
                waiting.append(name)
            elif name.as_posix() in replaced:
                known.append(path.lstat().st_ino)
            else:
                os.link(path, stand_in / name, follow_symlinks=False)
                known.append((stand_in / name).lstat().st_ino)
    for name in folders_of(arriving):
        (stand_in / name).mkdir(parents=True, exist_ok=True)
    for file in arriving:
        os.link(new / file, stand_in / file)
        known.append((new / file).stat().st_ino)
    remove_emptied(stand_in, old)
    return known


def _make_like(folder: Path, copy: Path) -> None:
    if folder.is_mount() or not os.access(folder, os.W_OK):
        raise OSError("the folder cannot be stood in for")
    copy.mkdir()
    status = folder.stat()
    os.chown(copy, status.st_uid, status.st_gid)
    shutil.copystat(folder, copy)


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
