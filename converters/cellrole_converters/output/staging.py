"""Preparing a file or a folder's files out of sight, and putting them in place."""

import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cellrole_converters.errors import CellroleError
from cellrole_converters.interruptions import Interruptions
from cellrole_converters.manifest import files_in, read_manifest, real_path, write_manifest
from cellrole_converters.output.locks import POLL_SECONDS, try_lock
from cellrole_converters.output.replacing import is_as_written, is_inside, match_manifest, replace_files
from cellrole_converters.output.scratch import draft_in, remove_abandoned
from cellrole_converters.output.stand_in import out_of_sight
from cellrole_converters.sources import file_hash

_FOLDER_LOCK = ".cellrole-lock"


@contextmanager
def staged_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a temporary path whose content replaces `path` on success. A device or pipe is written to instead."""
    with _reporting(path), Interruptions() as interruptions:
        if path.is_dir():
            raise CellroleError(f"{path}: is a folder; name a file to write")
        if path.is_file() and _identity(path) in _identities(inputs):
            raise CellroleError(f"{path}: is an input, and will not be overwritten")
        target = real_path(path)
        is_stream = (path.exists() and not path.is_file()) or _is_descriptor(path)
        near = Path(tempfile.gettempdir()) if is_stream else target.parent
        remove_abandoned(near)
        with draft_in(near) as draft:
            staged = draft / path.name
            with interruptions.allowed():
                yield staged
                if is_stream:
                    with staged.open("rb") as content, path.open("ab") as stream:
                        shutil.copyfileobj(content, stream)
                    return
            if target.exists():
                shutil.copymode(target, staged)
            staged.replace(target)


@contextmanager
def staged_folder(
    folder: Path,
    inputs: Iterable[Path] = (),
    *,
    command: str = "",
    names: Collection[str] = (),
    adding: bool = False,
    after: str = "",
) -> Iterator[Path]:
    """Give a temporary folder whose files, on success, replace those that `command` last wrote into `folder`.

    All other files stay, and so does one that was edited since. `names` are files that are sure to be written: a clash
    with them is reported before the work, not after it. With `adding`, the earlier files that are not written again
    stay part of the output. The output of the command `after` is replaced too. Of several runs at once, the last
    to finish wins.
    """
    commands = {command, after or command}
    with _reporting(folder), Interruptions() as interruptions, ExitStack() as cleanup:
        if folder.exists() and not folder.is_dir():
            raise CellroleError(f"{folder}: is a file; name a folder to write into")
        real, protected = real_path(folder), _identities(inputs)
        remove_abandoned(real.parent)
        if real.exists():
            remove_abandoned(real)
            with _taking_turns(real, interruptions):
                _refuse_clashes(folder, names, _replaceable(folder, commands, protected, only=names))
                staged = cleanup.enter_context(draft_in(real))  # its files inherit that folder's group and rights
        else:
            staged = cleanup.enter_context(draft_in(real.parent))
        with interruptions.allowed():
            yield staged
            files = {name: file_hash(staged / name) for name in files_in(staged)}
        write_manifest(staged, command, files)
        if _becomes(staged, real):
            return
        with _taking_turns(real, interruptions):
            old = _replaceable(folder, commands, protected)
            _refuse_clashes(folder, files, old)
            if adding:
                write_manifest(staged, command, read_manifest(real)[1] | files)
                old &= files.keys()
            with out_of_sight(real, old, staged) as unseen:
                replace_files(unseen, old, unseen / staged.relative_to(real) if real in staged.parents else staged)


def _becomes(staged: Path, folder: Path) -> bool:
    """Rename `staged` to `folder`. Give False if the folder exists, or another run is quicker to make it."""
    try:
        if not folder.exists():
            staged.rename(folder)
            return True
    except OSError:
        if not folder.exists():
            raise
    return False


@contextmanager
def _taking_turns(folder: Path, interruptions: Interruptions) -> Iterator[None]:
    """Keep other runs out of the folder, and first undo what a killed one has left half done."""
    while True:
        with try_lock(folder / _FOLDER_LOCK) as is_our_turn:
            if is_our_turn:
                match_manifest(folder)
                yield
                return
        with interruptions.allowed():
            time.sleep(POLL_SECONDS)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CellroleError(f"{path}: cannot be written: {error.strerror or error}") from error


def _is_descriptor(path: Path) -> bool:
    """Tell whether a path is like /dev/stdout, which leads to an ordinary file when the shell redirects it."""
    return path.absolute().as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    return {_identity(path) for path in paths if os.path.isfile(path)}  # noqa: PTH113 (it never raises)


def _replaceable(
    folder: Path, commands: Collection[str], protected: set[tuple[int, int]], only: Collection[str] | None = None
) -> set[str]:
    """Find the files of the earlier run that are still as it wrote them, and are no input now."""
    (earlier_command, hashes), real = read_manifest(folder), real_path(folder)
    if earlier_command not in commands and any(is_inside(real, name) for name in hashes):
        raise CellroleError(
            f"{folder}: holds the output of another command, `{earlier_command}`; choose another folder"
        )
    return {
        name
        for name, sha256 in hashes.items()
        if (only is None or name in only)
        and is_as_written(real, name, sha256)
        and _identity(folder / name) not in protected
    }


def _refuse_clashes(folder: Path, names: Iterable[str], replaceable: set[str]) -> None:
    real = real_path(folder)
    for name in names:
        path = folder / name
        if name not in replaceable and os.path.lexists(path):
            raise CellroleError(
                f"{path}: is an input or holds your own work, and will not be overwritten; "
                "move it away, or choose another folder"
            )
        if not real_path(path.parent).is_relative_to(real):
            raise CellroleError(f"{path.parent}: is a link that leads out of {folder}; choose another folder")
