"""Gives restored annotations back to authors who sign up after the restore.

An account that was made for them beforehand would keep them from signing up, so until then their annotations are
held by whoever restored the project.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import Stamp, TaskRecord
from cellrole_backend.studio.api.tasks import RECORDS_A_PAGE, ProjectTasks, unless_deleted


def members(studio: Studio) -> dict[str, int]:
    """Give each member's id, by e-mail address in lower case."""
    return {user.email.lower(): user.id for user in studio.call(lambda sdk: sdk.users.list()) if user.email}


def held_by_others(record: TaskRecord, member_ids: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """Give the id of each annotation that Label Studio does not count as its author's, with the author's id."""
    for annotation in record.annotations:
        author = member_ids.get(annotation.annotator.lower())
        # An update sets `updated_by`. Where that is empty, it would pass the model's labels off as a person's.
        if author and author != annotation.completed_by and annotation.updated_by:
            yield annotation.id, author


class Handover:
    """Gives annotations back to their authors in short steps, between the rounds of a project's loop."""

    def __init__(self, tasks: ProjectTasks) -> None:
        self._tasks = tasks
        self._member_ids: dict[str, int] = {}
        self._unchecked: set[int] = set()  # tasks
        self._due: dict[int, int] = {}  # the author's id, by annotation
        self.under_way: int | None = None

    @property
    def has_work(self) -> bool:
        """Whether some tasks are still to be checked, or some annotations to be given back."""
        return bool(self._unchecked or self._due)

    def look(self, stamps: Iterable[Stamp]) -> None:
        """Note the restored tasks of everyone who has become a member since the last look."""
        authors = {stamp.id: found for stamp in stamps if (found := stamp.restored_authors)}
        if authors:
            member_ids = members(self._tasks.studio)
            newcomers = {address for address, _ in member_ids.items() - self._member_ids.items()}
            self._unchecked |= {task for task, each in authors.items() if newcomers.intersection(map(str.lower, each))}
            self._member_ids = member_ids

    def advance(self) -> None:
        """Give one annotation back, or else check one page of tasks."""
        if self._due:
            self._hand_over(*next(iter(self._due.items())))
        else:
            page = set(islice(self._unchecked, RECORDS_A_PAGE))
            for record in self._tasks.records(page):
                self._due.update(held_by_others(record, self._member_ids))
            self._unchecked -= page

    def _hand_over(self, annotation: int, author: int) -> None:
        self.under_way = annotation
        try:
            with unless_deleted():  # it, or its author
                self._tasks.studio.call(lambda sdk: sdk.annotations.update(annotation, completed_by=author))
        finally:
            self.under_way = None
        del self._due[annotation]
