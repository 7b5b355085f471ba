"""Keeps a sheet with one annotator for as long as they work on it, and no longer."""

import threading
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models.signals import post_save
from django.utils import timezone
from projects.functions import next_task
from tasks.models import AnnotationDraft, Task, TaskLock

from .checks import require_code

_NEXT_TASK = "projects.functions.next_task"


def mend() -> None:
    """Change how Label Studio locks tasks, and shorten the locks that were taken before."""
    require_code("data_manager.actions.next_task", f"from {_NEXT_TASK} import get_next_task")
    require_code("core.settings.base", "TASK_LOCK_TTL = int(get_env('TASK_LOCK_TTL'")
    require_code("tasks.models:Task.set_lock", "settings.TASK_LOCK_TTL", "expire_at=")
    if connection.vendor == "sqlite":
        _hand_out_in_turn()
    _renew_during_work()
    _return_drafts()
    TaskLock.objects.filter(expire_at__gt=_expiry()).update(expire_at=_expiry())  # taken while locks lasted longer


def _hand_out_in_turn() -> None:
    """Label Studio finds a free task and then locks it, inside `conditional_atomic`, which does nothing on SQLite.

    All requests are threads of this process, so a mutex closes the gap without holding up other writes.
    """
    require_code(
        f"{_NEXT_TASK}:get_next_task", "with conditional_atomic(predicate=", "\n            next_task.set_lock("
    )
    turn = threading.Lock()
    next_task.conditional_atomic = lambda predicate: turn


def _renew_during_work() -> None:
    """Label Studio never renews a lock. The page saves a draft after each change, and asks for the task on a reload."""
    require_code(f"{_NEXT_TASK}:get_next_task_without_dm_queue", "Task.get_locked_by(user, tasks=")
    require_code("tasks.models:AnnotationDraft.save", "super().save(")  # which sends the signal
    locked_by = Task.get_locked_by

    def renewing(user: Any, **scope: Any) -> Any:
        if task := locked_by(user, **scope):
            _renew(task.id, user.id)
        return task

    Task.get_locked_by = staticmethod(renewing)
    post_save.connect(_on_draft, sender=AnnotationDraft)


def _return_drafts() -> None:
    """A task that is set aside wants no annotator. Whoever has begun to correct it still gets it back on a reload."""
    require_code(
        f"{_NEXT_TASK}:get_next_task", "next_task, use_task_lock, queue_info = get_next_task_without_dm_queue("
    )
    choose = next_task.get_next_task_without_dm_queue

    def drafts_first(user: Any, project: Any, *others: Any) -> Any:
        drafts = user.drafts.filter(task__project=project, task__overlap=0, was_postponed=False)
        draft = drafts.filter(annotation=None).exclude(task__annotations__completed_by=user).first()
        return (draft.task, False, "Task lock") if draft else choose(user, project, *others)

    next_task.get_next_task_without_dm_queue = drafts_first


def _on_draft(instance: Any, **_: object) -> None:
    _renew(instance.task_id, instance.user_id)


def _renew(task: int, user: int) -> None:
    """An expired lock is deleted when someone else takes the task, so this never takes a task back."""
    TaskLock.objects.filter(task_id=task, user_id=user).update(expire_at=_expiry())


def _expiry() -> datetime:
    now: datetime = timezone.now()
    return now + timedelta(seconds=settings.TASK_LOCK_TTL)
