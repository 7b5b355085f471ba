"""Replacing a folder's output file by file, in a way that a later run can undo.

All the old files leave before a new one arrives, and the index is there only while the output is whole. The manifest
is replaced last. Until then it describes the old files, which wait in a hidden folder.
"""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from cellrole_converters.manifest import ARRIVING, MANIFEST, REPLACING, files_in, read_manifest, real_path
from cellrole_converters.output.scratch import remove_if_empty
from cellrole_converters.sources import file_hash

_DEPARTED = f"{REPLACING}/old"
_INDEX = "index.csv"


def replace_files(folder: Path, old: Collection[str], draft: Path) -> None:
    """Put the files of `draft` in the place of the `old` ones, or fail and change nothing."""
    try:
        move(draft, folder / ARRIVING)
        for name in _leaving_order(old):
            move(folder / name, folder / _DEPARTED / name)
        for name in reversed(_leaving_order(files_in(folder / ARRIVING))):
            move(folder / ARRIVING / name, folder / name)
    finally:
        match_manifest(folder)


def match_manifest(folder: Path) -> None:
    """Undo a replacement that is unfinished, and clear up after any. It may be repeated, and spares edited files."""
    if not (folder / REPLACING).exists():
        return
    listed, arriving = read_manifest(folder)[1], read_manifest(folder / ARRIVING)[1]
    departed = set(files_in(folder / _DEPARTED))
    for name in _leaving_order(arriving):
        if (name in departed or listed.get(name) != arriving[name]) and is_as_written(folder, name, arriving[name]):
            (folder / name).unlink()
    for name in reversed(_leaving_order(departed & listed.keys())):
        if not os.path.lexists(folder / name) and is_as_written(folder, f"{_DEPARTED}/{name}", listed[name]):
            move(folder / _DEPARTED / name, folder / name)
    parents = {Path(name.rpartition("/")[0]) for name in (*arriving, *departed)}
    remove_if_empty({folder / each for parent in parents for each in (parent, *parent.parents)} - {folder})
    shutil.rmtree(folder / REPLACING, ignore_errors=True)  # an old file may still be open, and the next run tries again


def is_inside(folder: Path, name: str) -> bool:
    """Tell whether this is a file, and one that no link or `..` has led out of `folder`, which is a real path."""
    path = real_path(folder / name)
    return path.is_file() and path.is_relative_to(folder)


def is_as_written(folder: Path, name: str, sha256: str) -> bool:
    """Tell whether a file of the folder still has the content that a manifest records."""
    return is_inside(folder, name) and file_hash(folder / name) == sha256


def _leaving_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name != MANIFEST, name != _INDEX, name.count("/")))


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder, and make the folders that its new path needs."""
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
