"""Keeps tasks that are set aside from being handed out. Deleting one would fail the save of whoever has it open."""

from collections.abc import Iterable

from cellrole_backend.studio.api.records import Stamp
from cellrole_backend.studio.api.scores import UNRANKED
from cellrole_backend.studio.api.tasks import ProjectTasks, unless_deleted
from cellrole_backend.studio.sheets.holders import is_set_aside


def has_wrong_overlap(stamp: Stamp) -> bool:
    """A task's overlap is the number of annotators that it wants. One that is set aside wants none."""
    return is_set_aside(stamp.meta) != (stamp.overlap == 0)


def withhold_set_aside(tasks: ProjectTasks, stamps: Iterable[Stamp]) -> set[int]:
    """Take such tasks out of the queue, and let those back in that a file holds again. Gives those that it read."""
    wrong = {stamp.id for stamp in stamps if has_wrong_overlap(stamp)}
    usual = tasks.usual_overlap() if wrong else 0
    for record in (each for each in tasks.records(wrong) if has_wrong_overlap(each.stamp)):
        with unless_deleted():
            tasks.set_overlap(record, 0 if is_set_aside(record.meta) else usual)
            if record.own_predictions and not record.annotations:
                tasks.prelabel(record, record.own_predictions[0].result, UNRANKED)
    return wrong
