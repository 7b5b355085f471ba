"""Reads and writes one project's tasks."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx
from label_studio_sdk.base_client import LabelStudioBase
from label_studio_sdk.core.api_error import ApiError
from label_studio_sdk.core.request_options import RequestOptions

from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.records import VERSION, Annotation, Stamp, TaskRecord
from cellrole_backend.studio.api.scores import UNRANKED
from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.task import Task, open_task

RECORDS_A_PAGE = 25
STAMPS_A_PAGE = 500
IMPORT_BYTES = 4_000_000  # an import holds Label Studio's only process, so keep each one short
IMPORT_TASKS = 200

_STAMP_FIELDS = "id,created_at,updated_at,meta,overlap,annotations,predictions"
# Label Studio applies the one list to tasks and to their annotations. It halves the time of a call.
_RECORD_FIELDS = ",".join(TaskRecord.model_fields | Annotation.model_fields)
# Spares Label Studio the Data Manager's computed columns, which take longer than the call's own work.
_NO_COMPUTED_COLUMNS = {"review": True}
_LEAN: RequestOptions = {"additional_query_parameters": _NO_COMPUTED_COLUMNS}


@dataclass(frozen=True)
class ProjectTasks:
    """The calls that read and write one project's tasks, annotations and predictions."""

    studio: Studio
    project: int

    def url(self, task: int) -> str:
        """Give the address that opens a task in a browser."""
        return f"{self.studio.link(self.project)}?task={task}"

    def stamps(self, *, after_id: int = 0, changed_after: datetime | None = None) -> Iterator[Stamp]:
        """List the tasks in order of id. Pages go by id, or a deletion meanwhile would hide another task."""
        filters = [_changed_after(changed_after)] if changed_after else []
        while True:
            query = all_of(*filters, task_filter("id", "greater", after_id))
            page, total = self._list(query, page_size=STAMPS_A_PAGE, include=_STAMP_FIELDS)
            yield from map(Stamp.model_validate, page)
            if len(page) >= total:
                return
            after_id = page[-1]["id"]

    def stamps_of(self, ids: Iterable[int]) -> Iterator[Stamp]:
        """List those of these tasks that still exist."""
        return map(Stamp.model_validate, self._by_id(ids, include=_STAMP_FIELDS))

    def records(self, ids: Iterable[int], page_size: int = RECORDS_A_PAGE) -> Iterator[TaskRecord]:
        """Read those of these tasks that still exist, whole and in no set order."""
        return map(TaskRecord.model_validate, self._by_id(ids, page_size=page_size, include=_RECORD_FIELDS))

    def opened(self, ids: Iterable[int]) -> Iterator[tuple[TaskRecord, Task]]:
        """Read these tasks with their sheets, and pass over those that are foreign or damaged."""
        for record in self.records(ids):
            try:
                yield record, open_task(record.data)
            except CellroleError:
                continue

    def count(self, up_to_id: int) -> int:
        """Count the tasks whose id is at most this one."""
        query = all_of(task_filter("id", "less_or_equal", up_to_id))
        return self._list(query, page_size=1, include="id")[1]

    def create(self, tasks: Iterable[dict[str, Any]]) -> int:
        """Import in batches, each of which is stored whole or not at all."""
        created = 0
        for batch in _batches(tasks):
            self._import(batch)
            created += len(batch)
        return created

    def annotate(self, task: int, result: list[dict[str, Any]]) -> None:
        """Add an annotation, as an import does."""
        self.studio.call(lambda sdk: sdk.annotations.create(task, result=result))

    def update(self, record: TaskRecord, data: dict[str, Any], meta: dict[str, Any]) -> None:
        """Add these fields to the data and meta that the record has, and store both."""
        data, meta = record.data | data, record.meta | meta
        self.studio.call(lambda sdk: sdk.tasks.update(str(record.id), data=data, meta=meta, request_options=_LEAN))

    def update_meta(self, task: int, meta: dict[str, Any]) -> None:
        """Add these fields to a task's meta. Label Studio replaces it whole, so it is read just before."""
        merged = next((stamp.meta for stamp in self.stamps_of([task])), {}) | meta
        self.studio.call(lambda sdk: sdk.tasks.update(str(task), meta=merged, request_options=_LEAN))

    def with_drafts(self, ids: Iterable[int]) -> set[int]:
        """Give those of these tasks on which anyone has a draft. A task itself lists only the caller's."""
        has_draft = task_filter("draft_exists", "equal", True, "Boolean")
        return {task["id"] for task in self._by_id(ids, has_draft, include="id")}

    def delete_unused(self, ids: Collection[int]) -> None:
        """Delete those of these tasks that have no annotation, skip or draft."""
        bare = [stamp.id for stamp in self.stamps_of(ids) if not stamp.annotations]
        if unused := set(bare) - self.with_drafts(bare):  # to Label Studio, an empty selection means every task
            chosen = _selection(unused)
            self.studio.call(
                lambda sdk: sdk.actions.create(id="delete_tasks", project=self.project, selected_items=chosen)
            )

    def move_annotation(self, annotation: int, task: int, result: list[Any]) -> None:
        """Move an annotation to another task. It keeps its id, its author and when it was made."""
        self.studio.call(
            lambda sdk: sdk.annotations.update(annotation, task=task, result=result, parent_prediction=None)
        )

    def delete_annotation(self, annotation: int) -> None:
        """Delete an annotation, along with any draft of changes to it."""
        self.studio.call(lambda sdk: sdk.annotations.delete(annotation))

    def withdraw(self, task: int, annotation: int) -> None:
        """Delete an annotation. A draft of changes to it would go with it, so that becomes a draft of the task."""
        with unless_deleted():
            for draft in self._request("GET", f"api/tasks/{task}/drafts").json():
                if draft["annotation"] == annotation:
                    self._request("PATCH", f"api/drafts/{draft['id']}/", json={"annotation": None})
            self.delete_annotation(annotation)

    def uploads_of(self, ids: Iterable[int]) -> dict[int, str]:
        """Give the name under which Label Studio keeps each task's uploaded file, or "" if it has none."""
        listed = self._by_id(ids, include="id,file_upload", review=False)
        return {task["id"]: task.get("file_upload") or "" for task in listed}

    def download(self, upload: str) -> bytes | None:
        """Fetch an uploaded file, or give None if Label Studio no longer has it."""
        try:
            return self._request("GET", f"data/upload/{self.project}/{quote(upload)}").content
        except StudioError as error:
            if error.status is None:
                raise
            return None

    def mend_counters(self, record: TaskRecord) -> None:
        """Put right any counter of the task that is too low."""
        if counters := record.lagging_counters():
            self.studio.call(lambda sdk: sdk.tasks.update(str(record.id), **counters, request_options=_LEAN))

    def usual_overlap(self) -> int:
        """Give the number of annotators that the project wants for each task."""
        reply = self._request("GET", f"api/projects/{self.project}/", params={"include": "maximum_annotations"})
        return max(1, int(reply.json()["maximum_annotations"]))

    def set_overlap(self, record: TaskRecord, overlap: int) -> None:
        """Set the number of annotators that a task wants. Label Studio hands it out until it has them."""
        fields: dict[str, Any] = {"overlap": overlap, "is_labeled": record.annotator_count >= overlap}
        self.studio.call(lambda sdk: sdk.tasks.update(str(record.id), **fields, request_options=_LEAN))

    def prelabel(self, record: TaskRecord, result: list[dict[str, Any]], score: float | None = None) -> None:
        """Write a task's pre-labels in place, since deleting a prediction that someone has open fails their Submit."""
        fields: dict[str, Any] = {"task": record.id, "result": result, "model_version": VERSION}
        if score is not None or not record.own_predictions:
            fields["score"] = UNRANKED if score is None else score
        for prediction in record.own_predictions:
            self._update_prediction(prediction.id, fields)
        if not record.own_predictions:
            self.studio.call(lambda sdk: sdk.predictions.create(**fields))

    def _update_prediction(self, prediction: int, fields: dict[str, Any]) -> None:
        self.studio.call(lambda sdk: sdk.predictions.update(prediction, **fields))

    def _import(self, batch: list[Any]) -> None:
        self.studio.call(lambda sdk: sdk.projects.import_tasks(self.project, request=batch))

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        return self.studio.call(lambda sdk: _send(sdk, method, path, **options))

    def _by_id(
        self, ids: Iterable[int], *filters: dict[str, object], page_size: int = RECORDS_A_PAGE, **options: Any
    ) -> Iterator[dict[str, Any]]:
        wanted = sorted(ids)
        while wanted:  # to Label Studio, an empty selection means every task
            chosen = wanted[:page_size]
            query = {"selectedItems": _selection(chosen)} | (all_of(*filters) if filters else {})
            page, total = self._list(query, page_size=len(chosen), **options)
            yield from page
            # TASK_API_PAGE_SIZE_MAX can cut a page short.
            del wanted[: len(chosen) if len(page) >= total else chosen.index(page[-1]["id"]) + 1]

    def _list(self, query: dict[str, Any], **options: Any) -> tuple[list[dict[str, Any]], int]:
        """Give one page in order of id, and the number of tasks on all pages.

        The SDK's pager would take a deleted project's 404 for the last page, and builds a slow model of each task.
        """
        fixed = {"project": self.project, "query": json.dumps(query), "fields": "all", "resolve_uri": False}
        parameters = _NO_COMPUTED_COLUMNS | fixed | options
        reply = self.studio.call(lambda sdk: _send(sdk, "GET", "api/tasks/", params=parameters).json())
        return reply["tasks"], reply["total"]


@contextmanager
def unless_deleted() -> Iterator[None]:
    """Pass over a write to something that has just been deleted, as by another program that does the same work."""
    try:
        yield
    except StudioError as error:
        if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST):
            raise


def _send(sdk: LabelStudioBase, method: str, path: str, **options: Any) -> httpx.Response:
    """Make a call that the SDK lacks or does too slowly, with the SDK's token."""
    reply = sdk._client_wrapper.httpx_client.request(path, method=method, **options)
    if not reply.is_success:
        is_json = reply.headers.get("content-type") == "application/json"
        raise ApiError(status_code=reply.status_code, body=reply.json() if is_json else None)
    return reply


def _selection(ids: Iterable[int]) -> Any:
    return {"all": False, "included": list(ids)}


def task_filter(field: str, operator: str, value: object, kind: str = "Number") -> dict[str, object]:
    """Write one condition on tasks, as the Data Manager does."""
    return {"filter": f"filter:tasks:{field}", "operator": operator, "type": kind, "value": value}


def _changed_after(moment: datetime) -> dict[str, object]:
    return task_filter("updated_at", "greater", moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"), "Datetime")


def all_of(*filters: dict[str, object]) -> dict[str, Any]:
    """Join conditions, as the part of a query or of a view."""
    return {"filters": {"conjunction": "and", "items": filters}}


def _batches(tasks: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += sum(len(value) for value in task["data"].values() if isinstance(value, str))
        if size >= IMPORT_BYTES or len(batch) >= IMPORT_TASKS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
