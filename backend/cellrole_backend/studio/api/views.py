"""The Data Manager's saved views."""

from typing import Any

from cellrole_backend.plugin.entry import QUEUE_TAB
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.scores import RANKS, score_for
from cellrole_backend.studio.api.tasks import all_of, task_filter

_HIDDEN_COLUMNS = [
    f"tasks:{name}"
    for name in (
        *("data.grid", "data.halved", "data.payload", "data.sha256", "data.status", "inner_id", "total_predictions"),
        *("annotations_results", "annotations_ids", "predictions_score", "predictions_model_versions"),
        *("predictions_results", "file_upload", "storage_filename", "created_at", "updated_at", "updated_by"),
        *("avg_lead_time", "draft_exists"),
    )
]


def ensure_views(studio: Studio, project: int) -> None:
    """The unsorted view comes first: labelling from a sorted one bypasses both the ranking and the locks."""
    views = _views(studio, project)
    for title, ordering, filters in (("All sheets", [], []), (QUEUE_TAB, ["tasks:predictions_score"], _waiting(1))):
        if title not in views:
            _create_view(studio, project, {"title": title, "ordering": ordering} | all_of(*filters))


def list_round(studio: Studio, project: int, round_number: int) -> None:
    """Have the Queue tab list the sheets of this round and later ones. Earlier rounds' ranks are stale."""
    if view := _views(studio, project).get(QUEUE_TAB):
        data: Any = view.data | all_of(*_waiting(round_number))
        studio.call(lambda sdk: sdk.views.update(str(view.id), project=project, data=data))


def _views(studio: Studio, project: int) -> dict[object, Any]:
    return {(view.data or {}).get("title"): view for view in studio.call(lambda sdk: sdk.views.list(project=project))}


def _waiting(round_number: int) -> list[dict[str, object]]:
    return [
        task_filter("predictions_score", "less", score_for(round_number, RANKS - 1)),
        task_filter("total_annotations", "equal", 0),
        task_filter("cancelled_annotations", "equal", 0),
    ]


def _create_view(studio: Studio, project: int, view: dict[str, Any]) -> None:
    data: Any = view | {
        "type": "list",
        "target": "tasks",
        "hiddenColumns": {"explore": _HIDDEN_COLUMNS, "labeling": _HIDDEN_COLUMNS},
        "columnsDisplayType": {"tasks:data.entropy": "Number", "tasks:data.round": "Number"},
    }
    studio.call(lambda sdk: sdk.views.create(project=project, data=data))
