"""Replacing a folder's output file by file, in a way that a later run can undo.

The manifest moves last. Until then it describes the old output, whose files wait in an attic.
"""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from cellrole_converters.manifest import MANIFEST, files_in, read_manifest, real_path
from cellrole_converters.sources import file_hash


def move_in(new: Path, folder: Path, old: Collection[str], attic: Path) -> None:
    """Put the files of `new` in the place of the `old` ones, or fail and change nothing."""
    try:
        for name in sorted(old, key=_precedence):
            move(folder / name, attic / name)
        for name in sorted(files_in(new), key=_precedence, reverse=True):
            move(new / name, folder / name)
    except BaseException:
        move_back(new, folder, attic)
        raise
    remove_emptied(folder, old)


def _precedence(name: str) -> tuple[bool, int]:
    """The lists at the top leave first and arrive last, so that they never name a table of another run."""
    return name != MANIFEST, name.count("/")


def move_back(new: Path, folder: Path, attic: Path) -> None:
    """Make `folder` agree with its manifest again. This may be repeated, and spares files that were edited since."""
    if (attic / MANIFEST).exists() and not (folder / MANIFEST).exists():  # the first release moved it out too
        move(attic / MANIFEST, folder / MANIFEST)
    listed, arriving = read_manifest(folder)[1], read_manifest(new)[1]
    for name, sha256 in arriving.items():
        if listed.get(name) != sha256 and not (new / name).exists() and is_as_written(folder, name, sha256):
            move(folder / name, new / name)
    departed = files_in(attic)
    for name in departed:
        if name in listed and not os.path.lexists(folder / name) and file_hash(attic / name) == listed[name]:
            move(attic / name, folder / name)
    remove_emptied(folder, [*arriving, *departed])


def has_begun(new: Path, attic: Path) -> bool:
    return attic.exists() or not all((new / name).exists() for name in read_manifest(new)[1])


def is_inside(folder: Path, name: str) -> bool:
    """Tell whether this is a file, and one that no link or `..` has led out of `folder`, which is a real path."""
    path = real_path(folder / name)
    return path.is_file() and path.is_relative_to(folder)


def is_as_written(folder: Path, name: str, sha256: str) -> bool:
    return is_inside(folder, name) and file_hash(folder / name) == sha256


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def folders_of(names: Iterable[str]) -> set[Path]:
    parents = map(Path, {name.rpartition("/")[0] for name in names})
    return {each for parent in parents for each in (parent, *parent.parents)} - {Path()}


def remove_emptied(folder: Path, names: Iterable[str]) -> None:
    for emptied in sorted(folders_of(names), reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
