"""Which files an export covers, where they are now, and which task stands for each of their sheets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.sheets.catalogue import Catalogue, CatalogueEntry
from cellrole_backend.studio.sheets.content import ContentHashes
from cellrole_backend.studio.sheets.holders import Holder, SheetKey
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.sheet import Sheet
from cellrole_converters.sheetwise import Sheetwise
from cellrole_converters.sources import Source, hashed, sources_still_at

_Held = list[tuple[CatalogueEntry, Holder]]


@dataclass(frozen=True)
class Holdings:
    """The sheets of an export, each with its task and the file that holds it."""

    current: dict[SheetKey, tuple[CatalogueEntry, Holder]]  # a file that was saved again goes by its new hash
    every: dict[SheetKey, CatalogueEntry]  # with the earlier versions
    names: dict[str, str]  # of files, by hash
    paths: dict[str, Path]  # of every file that was found, by hash

    @classmethod
    def find(cls, snapshot: Snapshot, search_paths: Sequence[Path], copies: Path) -> Self:
        """Look for the files under these paths, and then among `copies`, which an earlier export has left."""
        entries, paths = Catalogue(snapshot.tasks).entries(snapshot.stamps), _files_at(search_paths)
        voted = {each.record.id for each in snapshot.labellings if each.votes}
        held = [(entry, holder) for entry in entries for holder in entry.holders]
        saved_again = _saved_again(held, paths)
        current: dict[SheetKey, tuple[CatalogueEntry, Holder]] = {}
        for entry, old in held:
            holder = old._replace(sha256=saved_again.get(old.sha256, old.sha256))
            if holder.key not in current or entry.task in voted:  # of twins that are not merged yet
                current[holder.key] = entry, holder
        aside = [entry for entry in entries if not entry.holders and entry.task in voted]
        every = {entry.first.key: entry for entry in aside} | {key: entry for key, (entry, _) in current.items()}
        # Of files that share a name, one that is still there keeps it.
        holders = sorted((holder for _, holder in current.values()), key=lambda holder: holder.sha256 not in paths)
        names = _told_apart([*holders, *(entry.first for entry in aside)])
        return cls(current, every, names, _files_at([copies]) | paths)

    @property
    def sources(self) -> list[Source]:
        """The files that hold current sheets, and were found."""
        wanted = dict.fromkeys(sha256 for sha256, _ in self.current)
        return [Source(self.paths[sha256], self.names[sha256]) for sha256 in wanted if sha256 in self.paths]

    @property
    def absent(self) -> list[str]:
        """The name of each of the others, and whether it is missing or has changed."""
        lost = {sha256 for sha256, _ in self.current} - self.paths.keys()
        present = {path.name for path in self.paths.values()}
        names = (name for sha256, name in self.names.items() if sha256 in lost)
        return [f"{name}: {'has changed' if PurePosixPath(name).name in present else 'is missing'}" for name in names]

    @property
    def encodings(self) -> dict[str, str]:
        """The encoding that was given for a file, by the file's name."""
        return {self.names[holder.sha256]: holder.encoding for _, holder in self.current.values() if holder.encoding}


def _files_at(search_paths: Sequence[Path]) -> dict[str, Path]:
    """Give each file under these paths by its hash. Of several copies, the first counts."""
    return dict(hashed(source.path for source in reversed(sources_still_at(search_paths))))


def _saved_again(held: _Held, paths: Mapping[str, Path]) -> dict[str, str]:
    """The new hash of each lost file whose sheets another file has: one of its name, or one new to the project."""
    lost: dict[str, _Held] = defaultdict(list)
    for entry, holder in held:
        if holder.sha256 not in paths:
            lost[holder.sha256].append((entry, holder))
    known, found = {holder.sha256 for _, holder in held}, dict[str, str]()
    encodings = {holder.base_name: holder.encoding for _, holder in held if holder.encoding}
    for by_name in (True, False):
        waiting = defaultdict(list)  # by the file's name, or else by that of its first sheet
        for sha256, ((_, holder), *_) in lost.items():
            if sha256 not in found:
                waiting[holder.base_name if by_name else holder.sheet].append(sha256)
        candidates = {
            Source(path, path.name): sha256
            for sha256, path in paths.items()
            if (path.name in waiting if by_name else waiting and sha256 not in known and sha256 not in found.values())
        }
        for source, result in map_sources(Sheetwise(_content, True, encodings=encodings), list(candidates)):
            sheets = {} if isinstance(result, Failure) else dict(result.sheets)
            is_same_file = by_name and candidates[source] not in known
            for sha256 in (each for key in ([source.name] if by_name else sheets) for each in waiting.get(key, ())):
                if all(_is_among(entry, holder, sheets, is_same_file) for entry, holder in lost[sha256]):
                    found.setdefault(sha256, candidates[source])
    return found


def _is_among(entry: CatalogueEntry, holder: Holder, sheets: Mapping[str, ContentHashes], is_same_file: bool) -> bool:
    if not (entry.content and (now := sheets.get(holder.sheet))):
        return False
    return now.is_unedited(entry.content) if is_same_file else now.is_same(entry.content)


def _content(file: str, sha256: str, sheet: Sheet) -> tuple[str, ContentHashes]:
    return sheet.name, ContentHashes.of(sheet)


def _told_apart(holders: Sequence[Holder]) -> dict[str, str]:
    """Each file's name by its hash. Two files may share a name, but their labels must not mix."""
    names: dict[str, str] = {}
    first: dict[str, str] = {}
    for file, sha256, *_ in holders:
        if sha256 not in names:
            is_first = first.setdefault(file, sha256) == sha256
            names[sha256] = file if is_first else str(PurePosixPath(sha256[:8]) / file.lstrip("/"))
    return names
