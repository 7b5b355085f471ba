"""The ML backend's model, in label-studio-ml's terms. One instance serves one project."""

import threading
import time
from collections.abc import Iterable
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

from cellrole_backend.studio.api.records import VERSION
from cellrole_backend.studio.api.scores import UNRANKED
from cellrole_backend.studio.live.inbox import Hint
from cellrole_backend.studio.live.loop import Context, ProjectLoop
from cellrole_backend.studio.live.writing import TableWriting
from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.config import roles_in

# Label Studio is one process. After a submit it is left alone for this long, to hand out the next sheet.
HANDOUT_SECONDS = 0.6
# A team that gets further ahead of the queue than this would use up the ranked sheets, and then the reserve.
MOST_SUBMITS_AHEAD = 8
HOLD_SECONDS = 0.72  # its submits then wait for the round, but Label Studio gives up on a webhook after 1 s


class CellroleModel(LabelStudioMLBase):  # type: ignore[misc]
    """Answers Label Studio's calls at once, and leaves the training and ranking to the project's loop."""

    def __init__(self, project: int, context: Context) -> None:
        super().__init__()
        self.loop = ProjectLoop(project, context)
        self.tables = TableWriting(context.studio, project)

    def predict(self, tasks: Iterable[Any], label_config: str = "", **_: Any) -> list[dict[str, Any]]:
        """Pre-label sheets that were opened outside the queue. Their score keeps them at its end."""
        role_set, predictions = roles_in(label_config) if label_config else None, []
        for task in tasks:
            try:
                result = self.loop.prelabels(task, role_set) or []
            except CellroleError:
                result = []
            predictions.append({"result": result, "score": UNRANKED, "model_version": VERSION})
        return predictions

    def fit(
        self, tasks: Iterable[Any] = (), workdir: str | None = None, *, event: str = "", data: Any = None, **_: Any
    ) -> None:
        """Tell the loop of an event. The annotator waits for the round only if the team has outrun the queue.

        Only ids are taken from `data`. The loop reads the rest from Label Studio, so a webhook that is
        repeated, late or out of order does no harm.
        """
        if self._tells_of_our_own_write(event, data or {}):
            return
        self.loop.inbox.put(_hint_from(event, data or {}))
        if event == "ANNOTATION_CREATED":
            self.loop.inbox.wait_until_behind_by(MOST_SUBMITS_AHEAD, HOLD_SECONDS)

    def _tells_of_our_own_write(self, event: str, data: dict[str, Any]) -> bool:
        match event, data:
            case ("ANNOTATION_UPDATED", {"annotation": {"id": int(annotation)}}):
                return annotation == self.loop.handover.under_way
        return event == "PROJECT_UPDATED" and self.loop.is_describing


def _hint_from(event: str, data: dict[str, Any]) -> Hint:
    match event, data:
        case ("ANNOTATION_CREATED" | "ANNOTATION_UPDATED", {"annotation": {"task": int(task)}}):
            return Hint(tasks={task}, due=time.monotonic() + HANDOUT_SECONDS)
        case ("ANNOTATIONS_DELETED", {"annotations": list(annotations)}):
            return Hint(annotations=_ids(annotations))
        case ("TASKS_DELETED", {"tasks": list(tasks)}):
            return Hint(tasks=_ids(tasks))
        case ("TASKS_CREATED", _):
            return Hint(new_tasks=True)
    return Hint(anything=True, retrain=event == "START_TRAINING")


def _ids(items: list[Any]) -> set[int]:
    return {item["id"] for item in items if isinstance(item, dict) and isinstance(item.get("id"), int)}


class Models:
    """Each project's model, started when the project is first heard of."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._models: dict[int, CellroleModel] = {}
        self._lock = threading.Lock()

    def __getitem__(self, project: int) -> CellroleModel:
        with self._lock:
            if project not in self._models or not self._models[project].loop.is_alive:
                self._models[project] = CellroleModel(project, self.context)
            return self._models[project]

    def stop(self) -> None:
        """End every project's loop."""
        for model in list(self._models.values()):
            model.loop.stop()
            model.tables.stop()
