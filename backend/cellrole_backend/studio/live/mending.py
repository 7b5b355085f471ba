"""Puts right what would cost a project a sheet or give it one too many: empty annotations, twins and uploads."""

import logging
from collections.abc import Collection, Iterable, Iterator

from cellrole_backend.studio.api.records import Annotation, Stamp, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.sheets.catalogue import Catalogue
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_backend.studio.sheets.twins import remove_spare_tasks
from cellrole_backend.studio.sheets.uploads import convert_uploads
from cellrole_converters.roles import RoleSet

_MOST_READ_AHEAD = 200  # tasks; with more to read, mending waits until the pool has read them anyway

log = logging.getLogger(__name__)


def is_empty(annotation: Annotation) -> bool:
    """Tell whether it is no skip, and has no region or choice. One that cannot be read may still be someone's work."""
    values = (each.get("value") for each in annotation.result if isinstance(each, dict))
    return not annotation.was_cancelled and not any(isinstance(each, dict) and any(each.values()) for each in values)


def without_empty_annotations(tasks: ProjectTasks, records: Iterable[TaskRecord]) -> Iterator[TaskRecord]:
    """Give these records after deleting their empty annotations.

    Label Studio never hands a task to someone who has an annotation on it.
    """
    empty: dict[int, list[int]] = {}
    for record in records:
        if found := [annotation.id for annotation in record.annotations if is_empty(annotation)]:
            empty[record.id] = found
        else:
            yield record

    for task, annotations in empty.items():
        for annotation in annotations:
            tasks.withdraw(task, annotation)
    if empty:
        log.warning("Project %d: took back the empty annotations of tasks %s", tasks.project, sorted(empty))
        yield from tasks.records(empty)


class Mender:
    """Converts uploaded files and merges twins, whenever the pool says that it is due."""

    def __init__(self, tasks: ProjectTasks, catalogue: Catalogue, role_set: RoleSet) -> None:
        self._tasks, self._catalogue, self._role_set = tasks, catalogue, role_set
        self.is_due = True

    def mend(self, stamps: Collection[Stamp], *, may_wait: bool) -> set[int]:
        """Mend the project if that is due, and give the tasks that may have changed or gone."""
        if not self.is_due or (may_wait and len(self._catalogue.unread(stamps)) > _MOST_READ_AHEAD):
            return set()
        entries = self._catalogue.entries(stamps)
        foreign = {stamp.id for stamp in stamps if not is_set_aside(stamp.meta)} - {entry.task for entry in entries}
        annotated = {stamp.id for stamp in stamps if stamp.annotations}
        # An empty annotation would keep an upload's task from being deleted.
        list(without_empty_annotations(self._tasks, self._tasks.records(foreign & annotated)))
        convert_uploads(self._tasks, foreign, self._role_set)
        spare = remove_spare_tasks(self._tasks, entries, self._role_set)
        self.is_due = bool(spare)  # one may be waiting for someone's draft
        return foreign | spare
