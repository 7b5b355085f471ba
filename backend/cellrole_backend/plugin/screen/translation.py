"""Between Label Studio's API and the script: annotations are stored as rectangles, and edited as ranges of cells."""

import json
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.utils import timezone

from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.config import roles_in
from cellrole_converters.tasks.history import checked_by
from cellrole_converters.tasks.regions import read_regions
from cellrole_converters.tasks.screen import (
    for_the_script,
    from_the_script,
    has_marking,
    marking_of_prediction,
    marking_text,
    sheet_view,
)
from cellrole_converters.tasks.task import open_task

from .backend import newer_prelabels

# Label Studio's own names of its routes. A route's namespace tells which model its key belongs to.
SAVING = ("task-annotations", "task-drafts", "task-annotations-drafts", "annotation-detail", "draft-detail")
LOADING = ("task-detail", "annotation-detail")
NEXT_TASK = ("POST", "dm-actions", "next_task")
MODELS = {"tasks:api": "Task", "tasks:api-annotations": "Annotation", "tasks:api-drafts": "AnnotationDraft"}
_WAITED_HEADER, _MOST_DIGITS = "Cellrole-Waited", 12  # milliseconds, since the two clocks may differ


class OvertakenError(Exception):
    """The annotation has been saved since, or this very save had arrived after all."""


def translate_request(request: Any) -> None:
    """Turn the script's ranges into rectangles, in a request that saves an annotation or a draft."""
    route, is_writing = request.resolver_match, request.method in ("POST", "PATCH", "PUT")
    if not (route.url_name in SAVING and is_writing and request.content_type == "application/json"):
        return
    try:
        body = json.loads(request.body)
    except ValueError:
        return
    if isinstance(body, dict) and has_marking(body.get("result")):
        stored = _stored_task(request.user, MODELS[route.namespace], route.kwargs["pk"])
        if stored is not None:  # or else Label Studio itself refuses the request
            _refuse_if_overtaken(request, stored)
            body["result"] = from_the_script(open_task(stored.data), body["result"])
            request._body = json.dumps(body).encode()  # what Django hands on, once the body has been read


def _refuse_if_overtaken(request: Any, task: Any) -> None:
    """A save that has waited in a closed tab must not undo a later one: of this annotation, or by this person."""
    if not (waited := request.headers.get(_WAITED_HEADER, "")).isdecimal():
        return
    rivals = {"updated_by": request.user} if request.method == "POST" else {"pk": request.resolver_match.kwargs["pk"]}
    since = timezone.now() - timedelta(milliseconds=int(waited[:_MOST_DIGITS]))
    if task.annotations.filter(updated_at__gt=since, **rivals).exists():
        raise OvertakenError


def translate_reply(request: Any, response: Any) -> Any:
    """Add the sheet's cells to a reply that holds a task, and turn its rectangles into ranges."""
    if response.status_code != 200:
        return response
    route = request.resolver_match
    is_next_task = (request.method, route.url_name, request.GET.get("id")) == NEXT_TASK
    if not (is_next_task or (request.method == "GET" and route.url_name in LOADING)):
        return response
    reply = json.loads(response.content)
    model, key = ("Task", reply.get("id")) if is_next_task else (MODELS[route.namespace], route.kwargs["pk"])
    stored = _stored_task(request.user, model, key)
    if stored is None:
        return response
    config = stored.project.label_config or ""
    try:
        role_set, task = roles_in(config), open_task(stored.data)
    except CellroleError:
        return response
    predictions = [each for each in reply.get("predictions", []) if "result" in each]
    # Label Studio leaves the stored pre-labels out while the backend is away.
    prelabels = predictions[0]["result"] if predictions else stored.predictions.values_list("result", flat=True).last()
    # A labelled sheet keeps its pre-labels, since the model has learned its answer.
    is_open = not stored.annotations.filter(was_cancelled=False).exists()
    prelabels = (is_open and newer_prelabels(stored, prelabels)) or prelabels
    marking = marking_of_prediction(task, prelabels, role_set) if prelabels else None
    if "data" in reply:  # a request can leave any field out
        view = sheet_view(task, config, prelabels)
        checked = checked_by(stored.meta, stored.annotations.values_list("result", flat=True))
        view |= {"key": f"{stored.id} {stored.created_at}", "checkedBy": checked and checked[0]}
        view["isSetAside"] = stored.overlap == 0
        reply["data"] |= {"payload": "", "cellrole": view | {"prelabels": marking and marking_text(marking)}}
    latest = marking if is_open else None
    if predictions:
        predictions[0]["result"] = prelabels
    for each in predictions:
        each["result"] = for_the_script(marking_of_prediction(task, each["result"], role_set), None)
        each["score"] = None  # it is a place in the queue, but would be shown as a confidence
    for each in [*reply.get("annotations", []), *reply.get("drafts", [])] if model == "Task" else [reply]:
        if "result" in each:  # a stub has none until it is opened
            marking = read_regions(task, each["result"], role_set)
            is_untouched = bool(marking.shown) and not (
                marking.corrections or marking.changes_tables or marking.given.no_table
            )
            each["result"] = for_the_script(latest if latest and is_untouched else marking, each["result"])
    response.content = json.dumps(reply, separators=(",", ":"))
    return response


def _stored_task(user: Any, model: str, key: object) -> Any:
    found = apps.get_model("tasks", model).objects.filter(pk=key).first()
    task = found if model == "Task" or found is None else found.task
    return task if task is not None and task.has_permission(user) else None
