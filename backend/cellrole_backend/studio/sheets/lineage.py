"""Finds what a file had in the project before it was saved again or changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.sheets.catalogue import CatalogueEntry
from cellrole_backend.studio.sheets.holders import Holder, location_of
from cellrole_converters.identity import VERSION_SHARE, share_in_common
from cellrole_converters.sources import Source, hashed, sources_still_at
from cellrole_converters.tasks.task import open_task

_MOST_COMPARED = 5  # of the sheets that share a name


class Lineage:
    """Relates the files that are being added to those that the project had under the same names."""

    _knows_folders = True

    def __init__(
        self,
        tasks: ProjectTasks,
        entries: Collection[CatalogueEntry],
        earlier_paths: Sequence[Path],
        sources: Sequence[Source],
    ) -> None:
        """`earlier_paths` are those that this home folder has added from before."""
        self._tasks, self._earlier_paths, self._sources = tasks, earlier_paths, sources
        self._namesakes: dict[str, list[tuple[CatalogueEntry, Holder]]] = defaultdict(list)
        self._hashes_at: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            for holder in entry.holders:
                self._namesakes[holder.base_name].append((entry, holder))
                self._hashes_at[holder.location].add(holder.sha256)

    def has_replaced_a_file(self, source: Source, sha256: str) -> bool:
        """Tell whether the project knows a file with other bytes at this path."""
        return bool(self._hashes_at[location_of(source.path)] - {sha256})

    def earlier_states(self, new: Holder) -> list[tuple[CatalogueEntry, Holder]]:
        """Give the sheets that this very file held when it had other bytes."""
        return [(entry, old) for entry, old in self._others(new) if self._is_same_file(old, new)]

    def earlier_version(
        self, new: Holder, data: Mapping[str, Any], but: CatalogueEntry | None
    ) -> CatalogueEntry | None:
        """Find the same file's sheet of this name if it is much alike, or else that of a namesake which has gone."""
        candidates = [entry for entry, old in self.earlier_states(new) if old.sheet == new.sheet]
        if not (is_same_file := bool(candidates)):
            candidates = [entry for entry, old in self._others(new) if old.sheet == new.sheet and self._has_gone(old)]
        entries = {entry.task: entry for entry in candidates[-_MOST_COMPARED:] if entry is not but}
        shares = {
            record.id: share_in_common(
                old.sheet, open_task(data).sheet, is_same_file=is_same_file and self._knows_folders
            )
            for record, old in self._tasks.opened(entries)
        }
        alike = [task for task, share in shares.items() if share > VERSION_SHARE]
        return entries[max(alike, key=lambda task: (shares[task], task))] if alike else None

    def outdated(self, entry: CatalogueEntry, new: Holder) -> list[Holder]:
        """Give the holders that `new` replaces. One of which a copy is still about stays."""
        return [
            old
            for old in entry.holders
            if (old.base_name, old.sheet) == (new.base_name, new.sheet) and old.sha256 != new.sha256
            if self._has_gone(old) or (self._is_same_file(old, new) and not self.has_copy(old))
        ]

    def has_copy(self, holder: Holder) -> bool:
        """Tell whether any known path still has a file with this holder's bytes."""
        return holder.sha256 in self._present_hashes

    def _others(self, new: Holder) -> list[tuple[CatalogueEntry, Holder]]:
        return [(entry, old) for entry, old in self._namesakes[new.base_name] if old.sha256 != new.sha256]

    def _is_same_file(self, old: Holder, new: Holder) -> bool:
        if old.location:
            return old.location == new.location
        return old.file == new.file and new.location in self._earlier_locations and not self.has_copy(old)

    def _has_gone(self, holder: Holder) -> bool:
        return holder.location not in self._present and not self.has_copy(holder)

    @cached_property
    def _earlier_locations(self) -> dict[str, Path]:
        return {location_of(source.path): source.path for source in sources_still_at(self._earlier_paths)}

    @cached_property
    def _present(self) -> dict[str, Path]:
        return self._earlier_locations | {location_of(source.path): source.path for source in self._sources}

    @cached_property
    def _present_hashes(self) -> set[str]:
        return {sha256 for sha256, _ in hashed(self._present.values())}


class UploadLineage(Lineage):
    """An upload has no folder. It stands for any file of its name, but must share figures to be a new version."""

    _knows_folders = False

    def has_copy(self, holder: Holder) -> bool:
        """The copies of earlier uploads, and originals that were revised elsewhere, keep no old version alive."""
        return False

    def _is_same_file(self, old: Holder, new: Holder) -> bool:
        return True
