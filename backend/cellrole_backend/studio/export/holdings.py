"""Which files an export covers, where they are now, and which task stands for each of their sheets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.sheets.catalogue import CatalogueEntry
from cellrole_backend.studio.sheets.holders import Holder, SheetKey
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.identity import ContentHashes
from cellrole_converters.manifest import real_path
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
    added: list[tuple[str, Source]]  # each file under the paths that sheets were added from, with its hash
    has_looked: bool  # whether any path was known

    @classmethod
    def find(cls, snapshot: Snapshot, moved_to: Sequence[Path], added_from: Sequence[Path], copies: Path) -> Self:
        """Look for the files under these paths, and then among `copies`, which an earlier export has left."""
        entries = snapshot.catalogue.entries(snapshot.stamps)
        added = _without_second_copies(_hashed_at(added_from), real_path(snapshot.tasks.studio.home.uploads))
        paths = _first_paths([*_hashed_at(moved_to), *added])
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
        return cls(
            current, every, names, _first_paths(_hashed_at([copies])) | paths, added, bool(moved_to or added_from)
        )

    @property
    def sources(self) -> list[Source]:
        """The files that hold current sheets, and were found. The project knows only one of those with equal bytes."""
        wanted, equals = dict.fromkeys(sha256 for sha256, _ in self.current), defaultdict(list)
        for sha256, source in self.added:
            equals[sha256].append(source)
        sources = {self.names[sha256]: self.paths[sha256] for sha256 in wanted if sha256 in self.paths}
        for sha256 in wanted:
            for path, name in sorted(equals[sha256], key=lambda source: source.name != self.names[sha256])[1:]:
                sources.setdefault(f"{path.parent.name}/{name}" if name in sources else name, path)
        return [Source(path, name) for name, path in sources.items()]

    @property
    def absent(self) -> list[str]:
        """The name of each of the others, and whether it is missing or has changed."""
        lost = {sha256 for sha256, _ in self.current} - self.paths.keys()
        present = {path.name for path in self.paths.values()}
        names = (name for sha256, name in self.names.items() if sha256 in lost)
        unfound = "is missing" if self.has_looked else "is at no known path (give one, as in `cellrole export PATH`)"
        return [f"{name}: {'has changed' if PurePosixPath(name).name in present else unfound}" for name in names]

    @property
    def encodings(self) -> dict[str, str]:
        """The encoding that was given for a file, by the file's name."""
        by_hash = {holder.sha256: holder.encoding for _, holder in self.current.values() if holder.encoding}
        names = [*self.names.items(), *((sha256, source.name) for sha256, source in self.added)]
        return {name: by_hash[sha256] for sha256, name in names if sha256 in by_hash}


def _hashed_at(paths: Sequence[Path]) -> list[tuple[str, Source]]:
    sources = {real_path(source.path): source for source in reversed(sources_still_at(paths))}
    return [(sha256, sources[path]) for sha256, path in hashed(reversed(sources))]


def _without_second_copies(files: Sequence[tuple[str, Source]], uploads: Path) -> list[tuple[str, Source]]:
    """An upload is no file of its own beside one with the same name and bytes."""
    kept, seen = [], set()
    for sha256, source in sorted(files, key=lambda file: file[1].path.is_relative_to(uploads)):
        if (sha256, source.path.name) not in seen or not source.path.is_relative_to(uploads):
            kept.append((sha256, source))
        seen.add((sha256, source.path.name))
    return kept


def _first_paths(files: Sequence[tuple[str, Source]]) -> dict[str, Path]:
    return {sha256: source.path for sha256, source in reversed(files)}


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
                pairs = ((sheets.get(holder.sheet), entry.content) for entry, holder in lost[sha256])
                if all(now and now.is_same(before, is_same_file=is_same_file) for now, before in pairs):
                    found.setdefault(sha256, candidates[source])
    return found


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
