"""What a task's annotations say about its cells."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

from cellrole_backend.studio.api.records import Annotation, AnnotationOrigin, TaskRecord
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import Labels
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.tasks.history import changes_in, checked_by
from cellrole_converters.tasks.regions import Marking, in_place, read_regions
from cellrole_converters.tasks.task import Task
from cellrole_converters.voting import settle


class Vote(NamedTuple):
    """What one person made of an annotation."""

    annotation: Annotation
    by: str  # empty for imported labels
    at: datetime
    marking: Marking
    before: "Vote | None" = None  # what they changed, if that was someone else's

    @property
    def labels(self) -> Labels:
        """What the vote says, and who says so."""
        return replace(self.marking.labels, by=[self.by] if self.by else [])

    @property
    def corrections(self) -> int:
        """The number of rectangles with a role that this person drew."""
        return max(0, self.marking.corrections - (self.before.marking.corrections if self.before else 0))

    @property
    def seconds(self) -> float | None:
        """The time that the annotation took. Label Studio knows none for a change."""
        return None if self.before else self.annotation.lead_time

    @property
    def history(self) -> list["Vote"]:
        """The annotation's first vote, and each later one up to this."""
        return [*(self.before.history if self.before else ()), self]


@dataclass(frozen=True)
class Labelling:
    """A task with the votes of its annotations."""

    record: TaskRecord
    task: Task
    role_set: RoleSet
    votes: list[Vote]  # the oldest annotation's first; skips and the model's own labels are no votes

    @classmethod
    def of(cls, record: TaskRecord, task: Task, role_set: RoleSet) -> Self:
        """Read the annotations that people made or imported."""
        voting = (AnnotationOrigin.PERSON, AnnotationOrigin.IMPORT)
        votes = [_vote(each, task, role_set) for each in record.annotations if each.origin in voting]
        return cls(record, task, role_set, votes)

    @property
    def latest_votes(self) -> list[Vote]:
        """Each annotator's latest vote, and every imported one, with the latest last."""
        in_order = sorted(self.votes, key=lambda vote: vote.at)
        latest = {vote.by or vote.annotation.id: vote for vote in in_order}
        return sorted(latest.values(), key=lambda vote: vote.at)

    @property
    def deciding_votes(self) -> list[Vote]:
        """The votes that are marked as ground truth if there are any, and otherwise the latest."""
        return [vote for vote in self.votes if vote.annotation.ground_truth] or self.latest_votes

    @cached_property
    def labels(self) -> Labels:
        """What the deciding votes settle, on the original sheet. Training and export both go by this."""
        return settle([vote.labels for vote in self.deciding_votes], self.role_set)

    @cached_property
    def roles(self) -> CellRoles:
        """The settled role of each of the task's cells."""
        return self.roles_of(self.labels)

    def roles_of(self, labels: Labels) -> CellRoles:
        """Give the role that these labels give each of the task's cells."""
        return labels.roles(in_place(self.task), self.role_set)

    @property
    def teaches(self) -> bool:
        """Whether anything is settled for the model to learn."""
        return self.labels.no_table or bool(self.labelled_sheet.labels.boxes) or bool((self.roles != UNLABELLED).any())

    @property
    def trial(self) -> Vote | None:
        """The first annotation's vote, if it shows how the model did on this sheet before it was taught it."""
        first = next(iter(self.votes), None)
        is_trial = first and first.annotation.origin is AnnotationOrigin.PERSON and first.marking.shown.ranges
        return first if is_trial else None

    @property
    def checked(self) -> tuple[str, datetime] | None:
        """Who has found the present labels right, and when."""
        return checked_by(self.record.meta, (annotation.result for annotation in self.record.annotations))

    @cached_property
    def labelled_sheet(self) -> LabelledSheet:
        """What a model learns from. An excerpt teaches its cells' roles, but no boxes."""
        task, labels = self.task, self.labels
        if not task.complete:
            labels = replace(labels, ranges=Labels.of_cells(task.sheet, self.roles, self.role_set).ranges, boxes=())
        return LabelledSheet(task.file, task.sha256, task.sheet, labels, stored_features=task.paper_features)


def _vote(annotation: Annotation, task: Task, role_set: RoleSet) -> Vote:
    changes = changes_in(annotation.result)
    first, *later = (
        read_regions(task, result, role_set) for result in (*(c.before for c in changes), annotation.result)
    )
    author = annotation.annotator if annotation.origin is AnnotationOrigin.PERSON else ""
    vote = Vote(annotation, author, annotation.created_at, first)
    for change, marking in zip(changes, later, strict=True):
        is_own = change.by == vote.by
        vote = vote._replace(marking=marking) if is_own else Vote(annotation, change.by, change.at, marking, vote)
    return vote
