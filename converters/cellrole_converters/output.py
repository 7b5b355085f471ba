"""Writing safely: output appears whole or not at all, and nothing of the user's is overwritten."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import MANIFEST, read_manifest, real_path, write_manifest
from cellrole_converters.sources import file_hash


@contextmanager
def staged_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A temporary path whose content replaces `path` on success. A device or pipe is written to, not replaced."""
    with _reporting(path):
        if path.is_dir():
            raise CellroleError(f"{path}: is a folder; name a file to write")
        if path.is_file() and _identity(path) in _identities(inputs):
            raise CellroleError(f"{path}: is an input, and will not be overwritten")
        target = real_path(path)
        is_stream = (path.exists() and not path.is_file()) or _is_descriptor(path)
        with _scratch(None if is_stream else target.parent) as scratch:
            staged = scratch / path.name
            yield staged
            if is_stream:
                with staged.open("rb") as content, path.open("ab") as stream:
                    shutil.copyfileobj(content, stream)
                return
            if target.exists():
                shutil.copymode(target, staged)
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)


@contextmanager
def staged_folder(
    folder: Path, inputs: Iterable[Path] = (), *, command: str = "", names: Iterable[str] = ()
) -> Iterator[Path]:
    """A temporary folder whose files, on success, take the place of those that `command` last wrote into `folder`.

    All other files stay, and so does one that was edited since. `names` are files that are sure to be written: a clash
    with them is reported before the work, not after it.
    """
    with _reporting(folder):
        if folder.exists() and not folder.is_dir():
            raise CellroleError(f"{folder}: is a file; name a folder to write into")
        protected = _identities(inputs)
        _refuse_clashes(folder, names, _replaceable(folder, command, protected))
        with _scratch(real_path(folder)) as scratch:
            staged = scratch / "new"
            staged.mkdir()
            yield staged
            files = {
                path.relative_to(staged).as_posix(): file_hash(path) for path in staged.rglob("*") if path.is_file()
            }
            write_manifest(staged, command, files)
            if folder.exists():
                earlier = _replaceable(folder, command, protected)
                _refuse_clashes(folder, files, earlier)
                _exchange(folder, earlier, staged, [*files, MANIFEST], scratch / "old")
            else:
                _move(staged, real_path(folder))


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CellroleError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def _scratch(near: Path | None) -> Iterator[Path]:
    """A hidden folder on the same file system as `near`, so that moving out of it is one step."""
    while near and not near.exists():
        near = near.parent
    with tempfile.TemporaryDirectory(prefix=".cellrole-", dir=near) as name:
        yield Path(name)


def _is_descriptor(path: Path) -> bool:
    """/dev/stdout leads to an ordinary file when the shell redirects it."""
    return path.absolute().as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    return {_identity(path) for path in paths if os.path.isfile(path)}  # noqa: PTH113 (it never raises)


def _replaceable(folder: Path, command: str, protected: set[tuple[int, int]]) -> set[str]:
    """The files of the earlier run that are still as it wrote them, and are no input now."""
    earlier_command, hashes = read_manifest(folder)
    real = real_path(folder)
    present = {
        name: path for name in hashes if (path := real_path(folder / name)).is_file() and path.is_relative_to(real)
    }
    if present and earlier_command != command:
        raise CellroleError(f"{folder}: holds the output of another command; choose another folder")
    unchanged = {
        name for name, path in present.items() if _identity(path) not in protected and file_hash(path) == hashes[name]
    }
    return unchanged | ({MANIFEST} if (folder / MANIFEST).is_file() else set())


def _refuse_clashes(folder: Path, names: Iterable[str], replaceable: set[str]) -> None:
    real = real_path(folder)
    for name in names:
        path = folder / name
        if name not in replaceable and os.path.lexists(path):
            raise CellroleError(
                f"{path}: is an input or holds your own work, and will not be overwritten; choose another folder"
            )
        if not real_path(path.parent).is_relative_to(real):
            raise CellroleError(f"{path.parent}: is a link that leads out of {folder}; choose another folder")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _exchange(folder: Path, old: set[str], staged: Path, new: list[str], attic: Path) -> None:
    """Move the old files out and the new ones in. If that fails midway, put everything back."""
    moves = [(folder / name, attic / name) for name in old] + [(staged / name, folder / name) for name in new]
    with ExitStack() as undo:
        for source, target in moves:
            _move(source, target)
            undo.callback(_move, target, source)
        undo.pop_all()
    for emptied in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
