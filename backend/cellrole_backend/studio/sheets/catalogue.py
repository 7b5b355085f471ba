"""Which sheet each of a project's tasks stands for, without reading the tasks where that can be helped."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from cellrole_backend.studio.api.records import Stamp, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.added import NotesFile
from cellrole_backend.studio.sheets.holders import Holder, holders_in
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import CONTENT, ContentHashes
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import open_task

EARLIER = "earlier"  # a key of a task's meta


@dataclass(eq=False)
class CatalogueEntry:
    """What the catalogue knows of one task: its sheet's content, and the files that hold it."""

    task: int
    first: Holder  # the file that the task was made from
    holders: list[Holder]
    content: ContentHashes | None  # unknown for a damaged task
    earlier: list[str]  # the names of its earlier versions, newest first
    is_annotated: bool = False

    @classmethod
    def of(cls, task: int, meta: dict[str, Any], *, is_annotated: bool = False) -> Self:
        """Read an entry from a task's meta."""
        first, names = Holder.of(meta), earlier_names(meta)
        return cls(task, first, holders_in(meta, first), ContentHashes.parse(meta.get(CONTENT)), names, is_annotated)

    @property
    def name(self) -> str:
        """A name for the sheet. Unlike the task's id, it outlasts a restore, and is the same for its twins."""
        return self.content.values if self.content and self.content.is_whole else " ".join(self.first.key)


class Catalogue:
    """The entries of a project. A task whose meta does not state its content is read once, and then cached."""

    def __init__(self, tasks: ProjectTasks) -> None:
        self._tasks = tasks
        self._notes = NotesFile(tasks.studio.home.cache / f"contents-{tasks.project}.txt")
        self._found: dict[str, dict[str, Any]] = {}
        for line in self._notes.read():
            with suppress(ValueError, TypeError):  # a line that was cut short
                self._found.update(json.loads(line))
        self._unsaved: list[str] = []

    def entries(self, stamps: Collection[Stamp]) -> list[CatalogueEntry]:
        """Give an entry for each task that is not foreign, in the order of `stamps`."""
        for record in self._tasks.records(self.unread(stamps)):
            self.note(record)
        if self._unsaved:
            self._notes.add(json.dumps({key: self._found[key]}) for key in self._unsaved)
            self._unsaved = []
        return [entry for stamp in stamps if (entry := self.entry(stamp))]

    def entry(self, stamp: Stamp | TaskRecord) -> CatalogueEntry | None:
        """Give a task's entry without fetching anything, or None if it is foreign or still unread."""
        meta = stamp.meta if CONTENT in stamp.meta else self._found.get(_key(stamp), {}) | stamp.meta
        return CatalogueEntry.of(stamp.id, meta, is_annotated=bool(stamp.annotations)) if "sha256" in meta else None

    def unread(self, stamps: Collection[Stamp]) -> list[int]:
        """Give the tasks whose content can be known only by fetching them."""
        return [stamp.id for stamp in stamps if self._is_unread(stamp)]

    def note(self, record: TaskRecord) -> None:
        """Take the content from a task that has been fetched anyway."""
        if self._is_unread(record):
            found: dict[str, Any] = {
                name: record.data[name] for name in ("file", "sha256", "sheet") if name in record.data
            }
            with suppress(CellroleError):
                found[CONTENT] = content_of(record).line
                self._unsaved.append(_key(record))
            self._found[_key(record)] = found

    def _is_unread(self, stamp: Stamp | TaskRecord) -> bool:
        return CONTENT not in stamp.meta and _key(stamp) not in self._found


def earlier_names(meta: Mapping[str, Any]) -> list[str]:
    """Give the names of a task's earlier versions, the newest first."""
    earlier = meta.get(EARLIER)
    return list(map(str, earlier)) if isinstance(earlier, list) else []


def content_of(record: TaskRecord) -> ContentHashes:
    """Hash the sheet that a task holds, whatever its meta says."""
    task = open_task(record.data)
    return ContentHashes.of(in_place(task), task.complete)


def _key(stamp: Stamp | TaskRecord) -> str:
    return f"{stamp.id} {stamp.created_at.timestamp()}"
