"""Lets restored annotations keep their times."""

from typing import Any

from django.conf import settings
from tasks.models import Annotation
from tasks.serializers import BaseTaskSerializerBulk

from .checks import require, require_code
from .entry import GIVEN_TIMES


def mend() -> None:
    """Label Studio gives every imported annotation the time of the import."""
    target = "tasks.serializers:BaseTaskSerializerBulk"
    require(target.replace(":", ".") == settings.TASK_SERIALIZER_BULK, "another class imports tasks")
    require_code(f"{target}.create", "self.add_annotations(task_annotations, user)")
    require_code(f"{target}.add_annotations", "'import_id': annotation.get('id')", "return self.db_annotations")
    add = BaseTaskSerializerBulk.add_annotations

    def add_with_times(serializer: Any, given: list[list[Any]], user: Any) -> Any:
        times = {each.get("id"): each[GIVEN_TIMES] for task in given for each in task if GIVEN_TIMES in each}
        added = add(serializer, given, user)
        restored = [each for each in added if each.import_id in times]
        for each in restored:
            each.created_at, each.updated_at = times[each.import_id]
        Annotation.objects.bulk_update(restored, ["created_at", "updated_at"])
        return added

    BaseTaskSerializerBulk.add_annotations = add_with_times
