"""Adds sheets, and labels that exist already, to a project. A sheet that the project has is not added again."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cellrole_backend.studio.adding.new_tasks import NewTask, sheet_task, with_sheet_count
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.tasks import ProjectTasks, unless_deleted
from cellrole_backend.studio.projects.added import added_paths
from cellrole_backend.studio.sheets.catalogue import EARLIER, Catalogue, CatalogueEntry
from cellrole_backend.studio.sheets.deleted import AddedBefore, note_of
from cellrole_backend.studio.sheets.holders import Holder, SheetKey, held_by, location_of
from cellrole_backend.studio.sheets.lineage import Lineage, UploadLineage
from cellrole_backend.studio.sheets.twins import remove_spare_tasks
from cellrole_backend.studio.sheets.withholding import withhold_set_aside
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import CONTENT, ContentHashes
from cellrole_converters.roles import RoleSet
from cellrole_converters.sources import Source, hashed
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task

_NOT_STORED = 0  # in place of a new task's id
_MOST_WRITES = 4
_SECONDS_TO_SETTLE = 0.5  # the queue may be about to write back the meta that it has read


class Importer:
    """Adds sheets to a project. Until `finish` is called, the project may have twins and outdated versions."""

    def __init__(
        self, tasks: ProjectTasks, role_set: RoleSet, sources: Sequence[Source], *, are_uploads: bool = False
    ) -> None:
        self._tasks, self._role_set, self._catalogue = tasks, role_set, Catalogue(tasks)
        entries = self._catalogue.entries(list(tasks.stamps()))
        self.sheet_count = sum(bool(entry.holders) for entry in entries)  # before anything is added
        self.added = self.labelled = self.repeated = 0
        self.versions: list[tuple[str, bool]] = []  # each one's title, and whether it has labels to start from
        self.notes: list[str] = []  # on the files that were added in full
        self._locations = {source.name: location_of(source.path) for source in sources}
        earlier_paths = list(map(Path, added_paths(tasks.studio.home).read()))
        self._lineage = (UploadLineage if are_uploads else Lineage)(tasks, entries, earlier_paths, sources)
        self._annotated = {entry.name for entry in entries if entry.is_annotated}
        self._before, self._with_hidden = AddedBefore(), False
        self._by_file: dict[str, dict[str, tuple[CatalogueEntry, Holder]]] = defaultdict(dict)  # by hash and sheet name
        self._by_content: dict[str, CatalogueEntry] = {}
        self._gained: dict[str, list[Holder]] = defaultdict(list)  # by the entry's name
        self._lost: dict[str, set[SheetKey]] = defaultdict(set)
        self._returned: dict[int, list[str]] = {}  # the earlier versions of each task that a file has gone back to
        for entry in entries:
            self._index(entry)

    def leave_out(self, notes: Iterable[str], *, with_hidden: bool) -> None:
        """Do not bring back sheets that these notes tell of. Their files' hidden sheets may be new."""
        self._before, self._with_hidden = AddedBefore(notes), with_hidden

    def has(self, key: SheetKey) -> bool:
        """Tell whether a task stands for this sheet of this file."""
        return key[1] in self._by_file[key[0]]

    def unknown(self, sources: Sequence[Source]) -> list[Source]:
        """Give the files that must be read. Those that the project has whole need not be, so `add` can resume."""
        is_first = not (self.sheet_count or self.added or self._before.files)
        hashes = {} if is_first else {path: sha256 for sha256, path in hashed(source.path for source in sources)}
        unknown = []
        for source in sources:
            sha256 = hashes.get(source.path, "")  # if it cannot be read, reading it will name the cause
            held, is_whole = self._by_file[sha256].values(), self._missing_from(sha256) == 0
            is_settled = sha256 in self._before.files and sha256 in self._before.described
            if not (is_whole or is_settled) or self._lineage.has_replaced_a_file(source, sha256):
                unknown.append(source)
                continue
            self.repeated += len(held)
            if is_whole:
                self.notes += [note_of(sha256), *(note_of(sha256, entry.content) for entry, _ in held)]
        return unknown

    def add(self, files: Iterable[list[NewTask]]) -> None:
        """Add all the sheets of each file."""

        def tasks() -> Iterator[NewTask]:
            for task in (task for file in files for task in with_sheet_count(file)):
                sha256 = task["meta"]["sha256"]
                self.notes += [note_of(sha256), note_of(sha256, ContentHashes.parse(task["meta"][CONTENT]))]
                yield task

        self.add_single(tasks())

    def add_single(self, tasks: Iterable[NewTask]) -> None:
        """Add sheets that come without the rest of their files."""

        def new() -> Iterator[NewTask]:
            for task in tasks:
                if entry := self._find(task):
                    self.repeated += bool(entry.holders)
                elif self._admit(task):
                    yield task

        created = self._tasks.create(new())  # which may itself raise the count
        self.added += created

    def add_labelled(self, sheets: Iterable[LabelledSheet]) -> None:
        """Add sheets with their labels. A sheet that has people's labels already keeps those."""
        present: dict[int, LabelledSheet] = {}

        def absent() -> Iterator[NewTask]:
            for each in sheets:
                task = sheet_task(each.file, each.sha256, each.sheet)
                if entry := self._find(task):
                    present.setdefault(entry.task, each)
                elif self._admit(task):
                    result = label_regions(open_task(task["data"]), each.labels, self._role_set)
                    yield task | {"annotations": [{"result": result, "ground_truth": False}]}

        added = self._tasks.create(absent())
        self.added, self.labelled = self.added + added, self.labelled + added
        for record in self._tasks.records(present.keys() - {_NOT_STORED}):
            task = open_task(record.data)
            if not Labelling.of(record, task, self._role_set).votes:
                self._tasks.annotate(record.id, label_regions(task, present[record.id].labels, self._role_set))
                self.labelled += 1

    def finish(self) -> None:
        """Store which files hold each sheet now, and merge the twins that another command has made meanwhile."""
        for _ in range(_MOST_WRITES):
            stamps = list(self._tasks.stamps())
            if not self._store_holders(entries := self._catalogue.entries(stamps)):
                break
            time.sleep(_SECONDS_TO_SETTLE)
        withhold_set_aside(self._tasks, stamps)
        remove_spare_tasks(self._tasks, entries, self._role_set)

    def _find(self, task: NewTask) -> CatalogueEntry | None:
        """Give the project's entry for this sheet, and make the task's file one of its holders."""
        if location := self._locations.get(task["meta"]["file"]):
            task["meta"]["location"] = location
        new = CatalogueEntry.of(_NOT_STORED, task["meta"])
        holder, states = new.first, self._lineage.earlier_states(new.first)
        if self.has(holder.key):
            entry = self._by_file[holder.sha256][holder.sheet][0]
        elif found := self._with_content(new, states):
            entry = found
            is_copy = any(each is entry and not old.has_own_results for each, old in states) or entry.name == new.name
            holder = holder._replace(has_own_results=not is_copy)
            self._gained[entry.name].append(holder)
            self._by_file[holder.sha256][holder.sheet] = entry, holder
        else:
            return None
        self._lost[entry.name] |= {old.key for each, old in states if each is entry and not self._lineage.has_copy(old)}
        if not entry.holders and entry.task not in self._returned:
            self._returned[entry.task] = self._note_version(new, self._supersede(task, but=entry)) or entry.earlier
            self.added += 1
        elif any(each is not entry and old.sheet == holder.sheet for each, old in states):
            self._supersede(task, but=entry)  # it is now the same as another file, or a run was cut short
        return entry

    def _with_content(self, new: CatalogueEntry, states: list[tuple[CatalogueEntry, Holder]]) -> CatalogueEntry | None:
        if not (content := new.content):
            return None
        unedited = (
            entry
            for entry, old in states
            if old.sheet == new.first.sheet and content.is_same(entry.content, is_same_file=True)
        )
        same = (self._by_content[key] for key in content.wanted_keys if key in self._by_content)
        return next(unedited, None) or next(same, None)

    def _admit(self, task: NewTask) -> bool:
        """Take in a sheet that the project lacks, unless it was deleted."""
        new = CatalogueEntry.of(_NOT_STORED, task["meta"])
        old = self._supersede(task)
        # A sheet that takes another's place comes in even so: its file has gone back to an earlier version.
        if not (old and self._lineage.outdated(old, new.first)) and self._was_deleted(new):
            return False
        if old:
            task["meta"][EARLIER] = self._note_version(new, old)
        self._index(new)
        return True

    def _note_version(self, new: CatalogueEntry, old: CatalogueEntry | None) -> list[str]:
        """Give the names of the sheet's earlier versions, the newest first."""
        earlier = [old.name, *old.earlier] if old else []
        if earlier:
            self.versions.append((new.first.title, not self._annotated.isdisjoint(earlier)))
        return earlier

    def _supersede(self, task: NewTask, but: CatalogueEntry | None = None) -> CatalogueEntry | None:
        holder = Holder.of(task["meta"])
        old = self._lineage.earlier_version(holder, task["data"], but)
        if old:
            self._lost[old.name] |= {each.key for each in self._lineage.outdated(old, holder)}
        return old

    def _was_deleted(self, new: CatalogueEntry) -> bool:
        before, holder = self._before, new.first
        if new.content and before.has(new.content):
            return True
        # Where only a file's hash was noted, its name and number of sheets tell that no sheet is new.
        states = {old.sha256 for _, old in self._lineage.earlier_states(holder) if old.sheets == holder.sheets}
        same = {holder.sha256} | {
            sha256 for sha256 in states if self._missing_from(sha256) and not self.has((sha256, holder.sheet))
        }
        return not self._with_hidden and any(each in before.files and each not in before.described for each in same)

    def _missing_from(self, sha256: str) -> int | None:
        """How many of a file's sheets the project lacks, if that is known."""
        held = self._by_file[sha256]
        counts = [holder.sheets for _, holder in held.values() if holder.sheets]
        return max(counts) - len(held) if counts else None

    def _index(self, entry: CatalogueEntry) -> None:
        for holder in entry.holders:
            self._by_file[holder.sha256].setdefault(holder.sheet, (entry, holder))
        for key in entry.content.keys if entry.content else ():
            self._by_content.setdefault(key, entry)

    def _store_holders(self, entries: list[CatalogueEntry]) -> bool:
        """Give whether any task had to be changed."""
        has_written, served = False, set()
        for entry in sorted(entries, key=lambda entry: not entry.holders):
            gained = [] if entry.name in served else self._gained.get(entry.name, [])  # a twin may wait for a draft
            served.add(entry.name)
            holders = [each for each in (*entry.holders, *gained) if each.key not in self._lost.get(entry.name, ())]
            if {each.key for each in holders} != {each.key for each in entry.holders}:
                earlier = {EARLIER: self._returned[entry.task]} if entry.task in self._returned else {}
                with unless_deleted():
                    self._tasks.update_meta(entry.task, held_by(holders) | earlier)
                has_written = True
        return has_written
