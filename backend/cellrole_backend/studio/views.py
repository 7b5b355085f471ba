"""The Data Manager's saved views."""

from typing import Any

from cellrole_backend.studio.client import Studio

_HIDDEN_COLUMNS = [
    f"tasks:{name}"
    for name in (
        *("data.grid", "data.halved", "data.payload", "data.sha256", "data.status", "inner_id", "total_predictions"),
        *("annotations_results", "annotations_ids", "predictions_score", "predictions_model_versions"),
        *("predictions_results", "file_upload", "storage_filename", "created_at", "updated_at", "updated_by"),
        *("avg_lead_time", "draft_exists"),
    )
]
_WAITING = [
    {"filter": "filter:tasks:predictions_score", "operator": "less", "type": "Number", "value": 1},
    {"filter": "filter:tasks:total_annotations", "operator": "equal", "type": "Number", "value": 0},
]
# The unsorted view comes first: labelling from a sorted one bypasses both the ranking and the locks.
_VIEWS: list[dict[str, Any]] = [
    {"title": "All sheets", "ordering": [], "filters": {"conjunction": "and", "items": []}},
    {
        "title": "Queue (view)",
        "ordering": ["tasks:predictions_score"],
        "filters": {"conjunction": "and", "items": _WAITING},
    },
]


def ensure_views(studio: Studio, project: int) -> None:
    titles = {(view.data or {}).get("title") for view in studio.call(lambda sdk: sdk.views.list(project=project))}
    for view in _VIEWS:
        if view["title"] not in titles:
            _create_view(studio, project, view)


def _create_view(studio: Studio, project: int, view: dict[str, Any]) -> None:
    data: Any = view | {
        "type": "list",
        "target": "tasks",
        "hiddenColumns": {"explore": _HIDDEN_COLUMNS, "labeling": _HIDDEN_COLUMNS},
        "columnsDisplayType": {"tasks:data.entropy": "Number", "tasks:data.round": "Number"},
    }
    studio.call(lambda sdk: sdk.views.create(project=project, data=data))
