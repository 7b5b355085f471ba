"""Has the Queue tab count the project's annotations."""

from typing import Any

from data_manager.api import TaskPagination  # type: ignore[import-not-found]
from data_manager.models import View  # type: ignore[import-not-found]
from tasks.models import Annotation

from .checks import require_code
from .entry import QUEUE_TAB


def mend() -> None:
    """Label Studio counts those of the listed tasks, and in a queue there are none."""
    require_code("data_manager.api:TaskListAPI", "pagination_class = TaskPagination", "request.GET, 'view'")
    require_code("data_manager.api:TaskPagination.get_paginated_response", "self.total_annotations")
    respond = TaskPagination.get_paginated_response

    def with_projects_count(pages: Any, tasks: Any) -> Any:
        tab = pages.request.GET.get("view", "")
        queue = tab.isdecimal() and View.objects.filter(pk=tab, data__title=QUEUE_TAB).first()
        if queue and queue.has_permission(pages.request.user):
            pages.total_annotations = Annotation.objects.filter(project=queue.project, was_cancelled=False).count()
        return respond(pages, tasks)

    TaskPagination.get_paginated_response = with_projects_count
