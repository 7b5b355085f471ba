"""Records who changes an annotation, and what it was before."""

from typing import Any

from django.db.models.signals import pre_save
from tasks.models import Annotation

from cellrole_converters.tasks.history import with_change

from .checks import require_code


def mend() -> None:
    """Label Studio keeps only an annotation's last state, under the name of its first author."""
    require_code(
        "tasks.api:AnnotationAPI.update", "update(updated_by=request.user)", "super(AnnotationAPI, self).update("
    )
    require_code("tasks.models:Annotation.save", "super().save(")  # which sends the signal
    pre_save.connect(_note_change, sender=Annotation)


def _note_change(instance: Any, **_: object) -> None:
    if instance.pk and instance.updated_by and isinstance(instance.result, list):
        stored = Annotation.objects.filter(pk=instance.pk, task_id=instance.task_id, was_cancelled=False)
        for old in stored.filter(task__data__has_key="payload").values_list("result", flat=True):
            instance.result = with_change(old, instance.result, instance.updated_by.email)
