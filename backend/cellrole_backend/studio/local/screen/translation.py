"""Between Label Studio's API and the script: annotations are stored as rectangles, and edited as ranges of cells."""

import json
import re
from typing import Any

from django.apps import apps

from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.config import roles_in
from cellrole_converters.tasks.screen import Marking, for_the_script, from_the_script, has_marking, sheet_view
from cellrole_converters.tasks.task import open_task

_MODELS = {"tasks": "Task", "annotations": "Annotation", "drafts": "AnnotationDraft"}
_SAVING = re.compile(r"/api/(tasks|annotations|drafts)/([0-9]{1,18})(?:/annotations(?:/[0-9]+)?)?(?:/drafts)?/?")
_LOADING = re.compile(r"/api/(tasks|annotations)/([0-9]{1,18})/?")


def translate_request(request: Any) -> None:
    """Turn the script's ranges into rectangles, in a request that saves an annotation or a draft."""
    match = _SAVING.fullmatch(request.path_info)
    if not (match and request.method in ("POST", "PATCH", "PUT") and request.content_type == "application/json"):
        return
    try:
        body = json.loads(request.body)
    except ValueError:
        return
    if isinstance(body, dict) and has_marking(body.get("result")):
        stored = _stored_task(request.user, match[1], match[2])
        if stored is not None:  # or else Label Studio itself says that it is gone
            body["result"] = from_the_script(open_task(stored.data), body["result"])
            request._body = json.dumps(body).encode()  # what Django hands on, once the body has been read


def translate_reply(request: Any, response: Any) -> Any:
    """Add the sheet's cells to a reply that holds a task, and turn its rectangles into ranges."""
    match = _LOADING.fullmatch(request.path_info) if request.method == "GET" else None
    is_next_task = request.GET.get("id") == "next_task"
    if not (match or is_next_task) or response.status_code != 200 or "json" not in response.get("Content-Type", ""):
        return response
    reply = json.loads(response.content)
    kind, key = match.groups() if match else ("tasks", reply.get("id"))
    stored = _stored_task(request.user, kind, key)
    if stored is None:
        return response
    config = stored.project.label_config or ""
    try:
        role_set, task = roles_in(config), open_task(stored.data)
    except CellroleError:
        return response
    if kind == "tasks":
        predictions = reply.get("predictions") or []
        view = sheet_view(task, config, predictions[0].get("result") if predictions else None)
        reply["data"] |= {"payload": "", "cellrole": view | {"key": f"{stored.id} {stored.created_at}"}}
        for each in predictions:
            each["result"] = for_the_script(Marking.of_prediction(task, each["result"], role_set), None)
            each["score"] = None  # it is a place in the queue, but would be shown as a confidence
    for each in [*reply.get("annotations", []), *reply.get("drafts", [])] if kind == "tasks" else [reply]:
        if "result" in each:  # a stub has none until it is opened
            each["result"] = for_the_script(Marking.of_annotation(task, each["result"], role_set), each["result"])
    response.content = json.dumps(reply, separators=(",", ":"))
    return response


def _stored_task(user: Any, kind: str, key: object) -> Any:
    found = apps.get_model("tasks", _MODELS[kind]).objects.filter(pk=key).first()
    task = found if kind == "tasks" or found is None else found.task
    return task if task is not None and task.project.organization_id == user.active_organization_id else None
