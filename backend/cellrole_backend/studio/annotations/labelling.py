"""What a task's annotations say about its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.structure.teaching import TaughtSheet
from cellrole_backend.studio.api.records import Annotation, AnnotationOrigin, TaskRecord
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.tasks.regions import AnnotationReading, read_regions
from cellrole_converters.tasks.task import Task


class Vote(NamedTuple):
    """One annotation, and the role that it gives each of the sheet's cells."""

    annotation: Annotation
    reading: AnnotationReading
    roles: CellRoles


@dataclass(frozen=True)
class Labelling:
    """A task with the votes of its annotations."""

    record: TaskRecord
    task: Task
    role_set: RoleSet
    votes: list[Vote]  # oldest first; skips and the model's own labels are no votes

    @classmethod
    def of(cls, record: TaskRecord, task: Task, role_set: RoleSet) -> Self:
        """Read the annotations that people made or imported."""
        votes = []
        for annotation in record.annotations:
            if annotation.origin in (AnnotationOrigin.PERSON, AnnotationOrigin.IMPORT):
                reading = read_regions(task, annotation.result, role_set)
                votes.append(Vote(annotation, reading, heed_no_table(reading.roles, reading.no_table, role_set)))
        return cls(record, task, role_set, votes)

    @property
    def latest_votes(self) -> list[Vote]:
        """Each annotator's latest vote, and every imported one."""
        return list({_voter(vote.annotation): vote for vote in self.votes}.values())

    @property
    def deciding_votes(self) -> list[Vote]:
        """The votes that are marked as ground truth if there are any, and otherwise the latest."""
        return [vote for vote in self.votes if vote.annotation.ground_truth] or self.latest_votes

    @cached_property
    def roles(self) -> CellRoles:
        """Each cell's role, by a majority of the deciding votes."""
        return majority([vote.roles for vote in self.deciding_votes], len(self.task.sheet))

    @property
    def boxes(self) -> list[Box]:
        """The tables that the latest deciding annotator drew, if the task holds the whole sheet to learn them from."""
        drawn = (vote.reading.tables for vote in reversed(self.deciding_votes) if not vote.reading.no_table)
        return next(filter(None, drawn), []) if self.task.complete else []

    @property
    def teaches(self) -> bool:
        """Whether any cell has a settled role for the model to learn."""
        return bool((self.roles != UNLABELLED).any())

    @property
    def trial(self) -> Vote | None:
        """The first vote, if it shows how the model did on this sheet before it was taught it."""
        first = next(iter(self.votes), None)
        is_trial = first and first.annotation.origin is AnnotationOrigin.PERSON and first.reading.prelabels is not None
        return first if is_trial else None

    @property
    def taught_sheet(self) -> TaughtSheet:
        """What a model learns from the sheet."""
        return TaughtSheet(self.task.file, self.task.sheet, self.roles, self.boxes, self.task.paper_features)

    def lesson_for(self, cycle: Cycle) -> Lesson:
        """Make what this cycle's committee learns from the sheet's roles."""
        return cycle.lesson(self.task.sheet, self.roles, self.task.paper_features)


def majority(votes: Sequence[CellRoles], cells: int) -> CellRoles:
    """Give each cell its most voted role. A tie leaves it unlabelled, and so does no vote at all."""
    winners, most = np.full(cells, UNLABELLED, np.int8), np.zeros(cells, np.intp)
    for vote in votes:
        support = np.sum([other == vote for other in votes], axis=0) * (vote != UNLABELLED)
        winners[(support == most) & (winners != vote)] = UNLABELLED
        winners = np.where(support > most, vote, winners)
        most = np.maximum(most, support)
    return winners


def _voter(annotation: Annotation) -> str | int:
    return annotation.annotator if annotation.origin is AnnotationOrigin.PERSON else annotation.id


def heed_no_table(roles: CellRoles, no_table: bool, role_set: RoleSet) -> CellRoles:
    """On a sheet marked as having no table, pre-labels that say otherwise must not be learned."""
    if not no_table:
        return roles
    in_table = np.isin(role_set.to_base(roles), TABLE_ROLES)
    return np.where(in_table, np.int8(role_set.position("other")), roles)
