"""Finding the spreadsheets that a user means, and naming them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cellrole_converters.errors import CellroleError

if TYPE_CHECKING:
    from cellrole_converters.readers.files import File

ENDINGS = {
    *(".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls", ".xlt", ".ods", ".ots", ".fods"),
    *(".csv", ".tsv", ".tab", ".html", ".htm"),
}


class Source(NamedTuple):
    """A spreadsheet file on disk, and the name by which users know it."""

    path: Path
    name: str  # what tasks and output show


def find_sources(paths: Iterable[Path], is_confined: bool = False) -> list[Source]:
    """List each spreadsheet once, in the order of the paths given, and sorted within a folder.

    A name is relative to the folder given, with as many parent folders as it takes to tell two files apart.
    A search that `is_confined` follows no link out of its folder.
    """
    found: dict[Path, tuple[Path, int]] = {}  # by real path: the path as given, and how many parts its name has
    for given in paths:
        if not given.exists():
            raise CellroleError(f"{given}: no such file or folder")
        if given.is_dir():
            for path in sorted(_files_under(given, set(), _real(given) if is_confined else None)):
                found.setdefault(_real(path), (path, len(path.relative_to(given).parts)))
        elif not _is_lock_file(given.name):
            found.setdefault(_real(given), (given, 1))
    return _named(dict(found.values()))


def sources_still_at(paths: Iterable[Path]) -> list[Source]:
    """List the spreadsheets at paths that were given some time ago, passing over those that have gone."""
    sources = []
    for path in paths:
        with suppress(CellroleError, OSError):
            sources += find_sources([path])
    return sources


def without(sources: Iterable[Source], path: Path | None) -> list[Source]:
    """Leave out the source that is the file at `path`, if there is one."""
    return [source for source in sources if path is None or _real(source.path) != _real(path)]


def file_hash(path: "File") -> str:
    """Give the SHA-256 of a file's bytes, in hexadecimal digits."""
    if not isinstance(path, Path):
        return hashlib.sha256(path.content).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hashed(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """Yield the hash and the path of each file that can be read."""
    for path in paths:
        with suppress(OSError):
            yield file_hash(path), path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, this survives a link to itself


def _is_lock_file(name: str) -> bool:
    return name.startswith(("~$", ".~lock."))


def _files_under(folder: Path, visited: set[Path], within: Path | None) -> Iterator[Path]:
    visited.add(_real(folder))
    try:
        entries = sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path))
    except OSError as error:
        raise CellroleError(f"{folder}: {error.strerror}") from error
    for path in entries:
        if path.name.startswith(".") or _is_lock_file(path.name):
            continue
        if within and not _real(path).is_relative_to(within):
            continue
        if path.is_dir():
            if _real(path) not in visited:
                yield from _files_under(path, visited, within)
        # A broken link is kept, so that it is reported. A pipe would block the reader.
        elif path.suffix.lower() in ENDINGS and (path.is_file() or not path.exists()):
            yield path


def _named(lengths: dict[Path, int]) -> list[Source]:
    """Name each file by as many last parts of its path as `lengths` says, and by more where names clash."""
    parts = {path: Path(os.path.normpath(path.absolute())).parts for path in lengths}
    while True:
        by_name = defaultdict(list)
        for path, length in lengths.items():
            by_name[parts[path][-length:]].append(path)
        clashing = [path for paths in by_name.values() if len(paths) > 1 for path in paths]
        clashing = [path for path in clashing if lengths[path] < len(parts[path])]
        if not clashing:
            return [Source(path, _printable(parts[path][-length:])) for path, length in lengths.items()]
        for path in clashing:
            lengths[path] += 1


def _printable(parts: tuple[str, ...]) -> str:
    """A name that is not UTF-8 could not be written to JSON or CSV."""
    return os.fsencode(Path(*parts).as_posix()).decode(errors="backslashreplace")
