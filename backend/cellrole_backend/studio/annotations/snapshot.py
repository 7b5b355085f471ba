"""A project as it stands, read from Label Studio alone. The backend need not be running."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

from label_studio_sdk.types.ml_backend import MlBackend

from cellrole_backend.assistant.answers import Answer
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.studio.annotations.assisted import answered_sheets
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import Stamp
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.connection import find_backend
from cellrole_backend.studio.projects.project import Project, configured_project
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.sheets.catalogue import Catalogue, earlier_names
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.task import open_task

Advance = Callable[[int, int], None]  # of the steps done and their total


@dataclass(frozen=True)
class Snapshot:
    """A project's settings, the stamps of all its tasks, and the labels of the annotated ones."""

    project: Project
    tasks: ProjectTasks
    backend: MlBackend | None
    stamps: list[Stamp]
    labellings: list[Labelling]  # of every readable task with an annotation or a skip
    unreadable: list[int]  # annotated tasks that are foreign or damaged

    @classmethod
    def take(cls, studio: Studio, advance: Advance) -> Self:
        """Read the current project."""
        project = configured_project(studio)
        tasks, role_set = ProjectTasks(studio, project.id), project.role_set
        stamps = list(tasks.stamps())
        annotated = [stamp.id for stamp in stamps if stamp.annotations]
        labellings, unreadable = [], []
        for done, record in enumerate(tasks.records(annotated)):
            advance(done, len(annotated))
            try:
                labellings.append(Labelling.of(record, open_task(record.data), role_set))
            except CellroleError:
                unreadable.append(record.id)
            record.data |= {"grid": None, "payload": None}  # most of a task's size, and not needed again
        return cls(project, tasks, find_backend(studio, project.id), stamps, labellings, unreadable)

    @cached_property
    def recipe(self) -> Recipe:
        """The options that are stored with the project, or else the defaults."""
        return Recipe.stored_with(self.project, self.backend) or Recipe()

    @property
    def taught(self) -> list[Labelling]:
        """The sheets that the model learns from."""
        return [labelling for labelling in self.labellings if labelling.teaches]

    @cached_property
    def catalogue(self) -> Catalogue:
        """Which sheet each task stands for."""
        return Catalogue(self.tasks)

    def trained_model(self, starter: Model | None) -> Model:
        """Train a model on all the project's labels."""
        teacher = Teacher(self.project.role_set, self.recipe.settings, starter)
        return teacher.model_for([each.labelled_sheet for each in self.taught])

    def teaching(self, starter: Model | None, known: Iterable[tuple[Answer, Sheet | None]] = ()) -> Teaching:
        """Take in an assistant's answers: the `known` ones, and then those in the tasks."""
        first = Teacher(self.project.role_set, self.recipe.settings, starter).first
        return Teaching(first, chain(known, answered_sheets(self.tasks, self.stamps)))

    def earlier_version(self, meta: Mapping[str, Any]) -> LabelledSheet | None:
        """Give the last labelled version of the sheet whose task has this meta, if there is one."""
        return next((self._by_name[name] for name in earlier_names(meta) if name in self._by_name), None)

    @cached_property
    def _by_name(self) -> dict[str, LabelledSheet]:
        taught = {each.record.id: each.labelled_sheet for each in self.taught}
        entries = self.catalogue.entries([stamp for stamp in self.stamps if stamp.id in taught])
        return {entry.name: taught[entry.task] for entry in entries}
