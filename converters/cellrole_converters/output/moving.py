"""Replacing a folder's output file by file, in a way that a later run can undo.

The manifest moves last. Until then it describes the old output, whose files wait in a folder of their own.
"""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from cellrole_converters.manifest import MANIFEST, files_in, read_manifest, real_path
from cellrole_converters.sources import file_hash


def move_in(new: Path, folder: Path, old: Collection[str], set_aside: Path) -> None:
    """Put the files of `new` in the place of the `old` ones, or fail and change nothing."""
    try:
        for name in sorted(old, key=_precedence):
            move(folder / name, set_aside / name)
        for name in sorted(files_in(new), key=_precedence, reverse=True):
            move(new / name, folder / name)
    except BaseException:
        move_back(new, folder, set_aside)
        raise
    remove_emptied(folder, old)


def _precedence(name: str) -> tuple[bool, int]:
    """Order the files so that the lists leave first and arrive last, and never name a table of another run."""
    return name != MANIFEST, name.count("/")


def move_back(new: Path, folder: Path, set_aside: Path) -> None:
    """Make `folder` agree with its manifest again. This may be repeated, and spares files that were edited since."""
    if (set_aside / MANIFEST).exists() and not (folder / MANIFEST).exists():  # the first release moved it out too
        move(set_aside / MANIFEST, folder / MANIFEST)
    listed, arriving = read_manifest(folder)[1], read_manifest(new)[1]
    for name, sha256 in arriving.items():
        if listed.get(name) != sha256 and not (new / name).exists() and is_as_written(folder, name, sha256):
            move(folder / name, new / name)
    departed = files_in(set_aside)
    for name in departed:
        if name in listed and not os.path.lexists(folder / name) and file_hash(set_aside / name) == listed[name]:
            move(set_aside / name, folder / name)
    remove_emptied(folder, [*arriving, *departed])


def has_begun(new: Path, set_aside: Path) -> bool:
    """Tell whether any file has been moved, so that there is something to undo."""
    return set_aside.exists() or not all((new / name).exists() for name in read_manifest(new)[1])


def is_inside(folder: Path, name: str) -> bool:
    """Tell whether this is a file, and one that no link or `..` has led out of `folder`, which is a real path."""
    path = real_path(folder / name)
    return path.is_file() and path.is_relative_to(folder)


def is_as_written(folder: Path, name: str, sha256: str) -> bool:
    """Tell whether a file of the folder still has the content that a manifest records."""
    return is_inside(folder, name) and file_hash(folder / name) == sha256


def move(source: Path, target: Path) -> None:
    """Move a file or folder in one step, and make the folders that lead to its target."""
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def folders_of(names: Iterable[str]) -> set[Path]:
    """Give the folders, at every depth, in which files of these relative names lie."""
    parents = map(Path, {name.rpartition("/")[0] for name in names})
    return {each for parent in parents for each in (parent, *parent.parents)} - {Path()}


def remove_emptied(folder: Path, names: Iterable[str]) -> None:
    """Remove the folders of these files, if they are empty now."""
    for emptied in sorted(folders_of(names), reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
