"""What the screen asks of a project's backend: the banner, the latest pre-labels, advice on a sheet, and the tables."""

from contextlib import suppress
from typing import Any

from django.apps import apps
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse

from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.config import roles_in
from cellrole_converters.tasks.prediction import prediction_checksum

_BACKEND_SECONDS, _READING_SECONDS, _ARCHIVE_SECONDS = 3, 20, 600
_CHUNK_BYTES = 2**20
_NOT_RUNNING = (
    "The backend is not running, so the model does not learn or rank. Start `cellrole up` or `cellrole serve`."
)
_NOT_CONNECTED = "No backend is connected to this project, so the model does not learn or rank."


def own_project(user: Any, project_id: int) -> Any:
    """Give the project, or None if it is not Cellrole's, or not this user's."""
    project = apps.get_model("projects", "Project").objects.for_user(user).filter(pk=project_id).first()
    try:
        roles_in((project and project.has_permission(user) and project.label_config) or "")
    except CellroleError:
        return None
    return project


def is_owner(user: Any, project: Any) -> bool:
    """Tell whether this user may have the tables. They hold sheets that are in no task, and go to the owner's disk."""
    return bool(project.organization.created_by_id == user.id)


def progress_of(user: Any, project: Any) -> dict[str, Any]:
    """Give the banner as it stands now."""
    if state := _ask_for_json(project, "GET", "state"):
        kind = "stop" if state.get("done") is True else ""
        return {"banner": str(state.get("banner", "")), "kind": kind, "mayWrite": is_owner(user, project)}
    # The description's first line says where to go on, if a restore has replaced the project.
    last_word = (project.description or "").partition("\n")[0]
    return {
        "banner": _NOT_RUNNING if project.ml_backends.exists() else f"{_NOT_CONNECTED} {last_word}",
        "kind": "fault",
    }


def newer_prelabels(task: Any, stored: Any) -> Any:
    """Give what the model says of a task now, or None if that is the stored result or the backend is away."""
    asked = {
        "id": task.id,
        "data": task.data | {"grid": None},
        "meta": task.meta,
        "checksum": prediction_checksum(stored),
    }
    body = {"tasks": [asked], "label_config": task.project.label_config}
    results = _ask_for_json(task.project, "POST", "prelabels", json=body, timeout=_READING_SECONDS).get("results")
    return results[0] if isinstance(results, list) and results else None


def advice(question: str, task: Any, result: Any, place: Any) -> Any:
    """Hand on a question about a sheet that someone is correcting."""
    body = {"tasks": [{"data": task.data | {"grid": None}}], "label_config": task.project.label_config}
    body |= {"result": result, "place": place}
    reply = _ask(task.project, "POST", question, json=body, timeout=_READING_SECONDS)
    return JsonResponse({}, status=503) if reply is None else HttpResponse(reply.content, "application/json")


def tables(method: str, project: Any) -> Any:
    """Have the tables written if this is a POST, and tell how far that has come."""
    state = _ask_for_json(project, "POST" if method == "POST" else "GET", "tables")
    return JsonResponse(state or {"said": [_NOT_RUNNING]})


def archive(project: Any) -> Any:
    """Hand the tables that were last written on, as a zip file."""
    if (reply := _ask(project, "GET", "tables.zip", stream=True, timeout=_ARCHIVE_SECONDS)) is None:
        return JsonResponse({"detail": "Write the tables first."}, status=409)
    headers = {"Content-Disposition": 'attachment; filename="tables.zip"'}
    return StreamingHttpResponse(reply.iter_content(_CHUNK_BYTES), content_type="application/zip", headers=headers)


def _ask_for_json(project: Any, method: str, path: str, **options: Any) -> dict[str, Any]:
    with suppress(ValueError):
        reply = _ask(project, method, path, **options)
        if reply is not None and isinstance(body := reply.json(), dict):
            return body
    return {}


def _ask(project: Any, method: str, path: str, timeout: float = _BACKEND_SECONDS, **options: Any) -> Any:
    for backend in project.ml_backends.all():
        with suppress(OSError, ValueError):  # every error of `requests` is one of these
            address = f"{backend.url.rstrip('/')}/{path}?project={project.id}"
            reply = backend.api.request(method, address, timeout=timeout, allow_redirects=False, **options)
            if reply.ok:
                return reply
    return None
