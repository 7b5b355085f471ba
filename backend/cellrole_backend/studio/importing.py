"""Adds sheets, and labels that exist already, to a project. Repeating it adds nothing twice."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cellrole_backend.studio.labelling import Labelling
from cellrole_backend.studio.new_tasks import NewTask, NewTasks, sheet_task
from cellrole_backend.studio.tasks import ProjectTasks, known_sheets
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.roles import RoleSet
from cellrole_converters.sources import Source, file_hash
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task


@dataclass
class Importer:
    tasks: ProjectTasks
    role_set: RoleSet

    def __post_init__(self) -> None:
        self.new = NewTasks()
        self.added = self.labelled = 0
        for task, fields in known_sheets(self.tasks, self.tasks.stamps()):
            self.new.note(task, fields)

    def unknown(self, sources: Sequence[Source], settled: set[str]) -> list[Source]:
        """Files that are in the project whole need not be read, which is how an interrupted `add` resumes.

        Nor are those whose hash is in `settled`.
        """
        unknown = []
        for source in sources:
            sha256 = ""
            with suppress(OSError):  # reading it will name the cause
                sha256 = file_hash(source.path) if self.new.task_ids else ""
            if sha256 in settled or self.new.is_whole(sha256):
                self.new.hashes.add(sha256)
                self.new.repeated += self.new.sheets_known[sha256]
            else:
                unknown.append(source)
        return unknown

    def add(self, files: Iterable[list[NewTask]]) -> None:
        self.added += self.tasks.create(self.new.among(files))

    def add_labelled(self, sheets: Iterable[LabelledSheet]) -> None:
        """New sheets arrive with their labels. A sheet that has people's labels already keeps those."""
        present: dict[int, LabelledSheet] = {}

        def absent() -> Iterable[list[NewTask]]:
            for each in sheets:
                if (task := self.new.task_ids.get((each.sha256, each.sheet.name))) is None:
                    yield [self._with_labels(each)]
                else:
                    present[task] = each

        added = self.tasks.create(_count_unknown(task) for task in self.new.among(absent()))
        self.added, self.labelled = self.added + added, self.labelled + added
        for record in self.tasks.records(present):
            task = open_task(record.data)
            if not Labelling.of(record, task, self.role_set).votes:
                self.tasks.annotate(record.id, label_regions(task, present[record.id].ranges, self.role_set))
                self.labelled += 1

    def _with_labels(self, labelled: LabelledSheet) -> NewTask:
        task = sheet_task(labelled.file, labelled.sha256, labelled.sheet)
        result = label_regions(open_task(task["data"]), labelled.ranges, self.role_set)
        return task | {"annotations": [{"result": result, "ground_truth": False}]}


def _count_unknown(task: NewTask) -> NewTask:
    """A labelled sheet comes without the rest of its file."""
    del task["meta"]["sheets"]
    return task
