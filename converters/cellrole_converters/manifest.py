"""The record of what Cellrole wrote into a folder, so that it can be replaced and is never read as input."""

import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import is_corpus_list
from cellrole_converters.sources import Source, find_sources

MANIFEST = ".cellrole-output.json"  # which files of a folder Cellrole wrote, with their hashes
REPLACING = ".cellrole-replacing"  # is there while a run exchanges the files one by one, or was killed at it
ARRIVING = f"{REPLACING}/new"  # has that run's manifest, and the files that are not in place yet
_HOME = "~"


def write_manifest(folder: Path, command: str, hashes: dict[str, str]) -> None:
    """Record which command wrote the folder, and the SHA-256 of each of its files."""
    (folder / MANIFEST).write_text(json.dumps({"command": command, "files": hashes}), encoding="utf-8")


def read_manifest(folder: Path) -> tuple[str, dict[str, str]]:
    """Give the command and the files' hashes. Both are empty if the folder has no readable record."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        return manifest["command"], dict(manifest["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return "", {}


def find_inputs(paths: Sequence[Path], is_confined: bool = False) -> list[Source]:
    """Find the spreadsheets, but not a folder's labels or what Cellrole wrote there, unless they are named."""
    named, folders = set(paths), {real_path(path) for path in paths if os.path.isdir(path)}  # noqa: PTH112 (it never raises)

    @cache
    def written_at_or_above(folder: Path) -> frozenset[Path]:
        above = frozenset() if folder in folders or folder.parent == folder else written_at_or_above(folder.parent)
        own = [name for each in (folder, folder / ARRIVING) for name in read_manifest(each)[1]]
        return above | {folder / name for name in own} if own else above

    def is_output(path: Path) -> bool:
        return path in written_at_or_above(path.parent)

    sources = [
        source
        for source in find_sources(paths, is_confined)
        if source.path in named or not (is_output(real_path(source.path)) or is_corpus_list(source.path))
    ]
    if not sources:
        raise CellroleError(f"found no spreadsheet in {', '.join(map(str, paths))}")
    return sources


def files_in(folder: Path) -> list[str]:
    """Give the names of the files at any depth, as a manifest spells them."""
    listings = ((Path(parent).relative_to(folder).parts, names) for parent, _, names in os.walk(folder))
    return ["/".join((*parents, name)) for parents, names in listings for name in names]


def real_path(path: Path) -> Path:
    """Resolve a path's links. Unlike `Path.resolve`, this does not raise on a loop of them."""
    return Path(os.path.realpath(path))


def portable_path(path: Path, folder: Path) -> str:
    """Spell a file's path from the output folder or from `~`. Output may be shared, so it names no home folder."""
    path, folder, home = real_path(path.parent) / path.name, real_path(folder), followed(_HOME, folder)
    if path.is_relative_to(home) and not folder.is_relative_to(home):
        return f"{_HOME}/{path.relative_to(home).as_posix()}"
    if path.drive != folder.drive:  # no relative path leads there, so the user will have to name the place
        return f"./{path.name}"
    return f"./{Path(os.path.relpath(path, folder)).as_posix()}"


def followed(portable: str, folder: Path) -> Path:
    """Undo `portable_path`."""
    return real_path(folder / os.path.expanduser(portable))  # noqa: PTH111 (it never raises)
