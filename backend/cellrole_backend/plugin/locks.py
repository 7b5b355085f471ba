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


def mend() -> None:
    """Change how Label Studio locks tasks, and shorten the locks that were taken before."""
    if connection.vendor == "sqlite":
        _hand_out_in_turn()
    _renew_during_work()
    TaskLock.objects.filter(expire_at__gt=_expiry()).update(expire_at=_expiry())  # taken while locks lasted longer


def _hand_out_in_turn() -> None:
    """Label Studio finds a free task and then locks it, inside `conditional_atomic`, which does nothing on SQLite.

    All requests are threads of this process, so a mutex closes the gap without holding up other writes.
    """
    turn = threading.Lock()
    next_task.conditional_atomic = lambda predicate: turn


def _renew_during_work() -> None:
    """Label Studio never renews a lock. The page saves a draft after each change, and asks for the task on a reload."""
    locked_by = Task.get_locked_by

    def renewing(user: Any, **scope: Any) -> Any:
        if task := locked_by(user, **scope):
            _renew(task.id, user.id)
        return task

    Task.get_locked_by = staticmethod(renewing)
    post_save.connect(_on_draft, sender=AnnotationDraft)


def _on_draft(instance: Any, **_: object) -> None:
    _renew(instance.task_id, instance.user_id)


def _renew(task: int, user: int) -> None:
    """An expired lock is deleted when someone else takes the task, so this never takes a task back."""
    TaskLock.objects.filter(task_id=task, user_id=user).update(expire_at=_expiry())


def _expiry() -> datetime:
    now: datetime = timezone.now()
    return now + timedelta(seconds=settings.TASK_LOCK_TTL)
