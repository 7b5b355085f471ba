"""Adds the script to Label Studio's pages, and answers what it asks of the project."""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.http import url_has_allowed_host_and_scheme

from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.history import checked_meta
from cellrole_converters.tasks.screen import marking_field

from .. import tickets
from . import backend
from .translation import OvertakenError, translate_reply, translate_request

_SOURCES = (
    *("cells", "labels", "layout", "drawing", "frozen", "pointing", "selection", "results", "advice", "editor"),
    *("outage", "outbox", "actions", "importing", "studio"),
)
_SCRIPT_PATH = "/cellrole/screen.js"
_PROJECT_PATH = re.compile(r"/cellrole/(progress|tables|tables\.zip|checked|preview|suggestions)/([0-9]{1,9})")
_SCRIPT_HEADER = "Cellrole-Screen"  # on the script's requests; all others get Label Studio's own replies
_USER_HEADER = "Cellrole-User"  # whose page it is, since someone else may have signed in on another tab


class Screen:
    """The Django middleware through which the labelling screen talks to Label Studio."""

    def __init__(self, get_response: Callable[[Any], Any]) -> None:
        self._get_response = get_response

    def __call__(self, request: Any) -> Any:
        if request.path_info == _SCRIPT_PATH:
            headers = {"Cache-Control": "max-age=31536000"}  # its address changes with its text
            return HttpResponse(_script(), content_type="text/javascript; charset=utf-8", headers=headers)
        if request.path_info == tickets.PATH:
            return _sign_in(request)
        if request.headers.get(_USER_HEADER) not in (None, str(request.user.id)):
            return JsonResponse({"detail": "Your login has ended. Sign in again."}, status=401)
        if not request.user.is_authenticated:
            return self._get_response(request)
        if match := _PROJECT_PATH.fullmatch(request.path_info):
            return _answer(request, match[1], backend.own_project(request.user, int(match[2])))
        response = self._get_response(request)
        return translate_reply(request, response) if _SCRIPT_HEADER in request.headers else _with_script(response)

    def process_view(self, request: Any, *_: object) -> Any:
        """Django calls this once it knows the route. Any reply but None takes the place of Label Studio's."""
        try:
            if request.user.is_authenticated and _SCRIPT_HEADER in request.headers:
                translate_request(request)
        except CellroleError as error:
            return JsonResponse({"detail": str(error)}, status=400)
        except OvertakenError:
            return JsonResponse({"detail": "The sheet has been saved since."}, status=409)
        return None


def _sign_in(request: Any) -> Any:
    """Without a good ticket, the page asks for the password as usual."""
    from users.functions import login

    if tickets.redeem(Path(settings.BASE_DATA_DIR), request.POST.get("secret", "")):
        owner = get_user_model().objects.get(email=os.environ["LABEL_STUDIO_USERNAME"], is_active=True)
        login(request, owner, backend="django.contrib.auth.backends.ModelBackend")
    page = request.POST.get("page", "")
    return HttpResponseRedirect(page if url_has_allowed_host_and_scheme(page, None) else "/", status=303)


def _answer(request: Any, question: str, project: Any) -> Any:
    if question == "progress":
        return JsonResponse(backend.progress_of(request.user, project) if project else {})
    is_posted = request.method == "POST"
    is_from_another_site = is_posted and _SCRIPT_HEADER not in request.headers  # which cannot send that header
    is_for_owner = question in ("tables", "tables.zip")
    if not project or is_from_another_site or (is_for_owner and not backend.is_owner(request.user, project)):
        return JsonResponse({"detail": "You may not do this."}, status=403)
    if is_for_owner:
        return backend.tables(request.method, project) if question == "tables" else backend.archive(project)
    task_id = request.POST.get("task", "")
    if not (task := project.tasks.filter(pk=task_id if re.fullmatch("[0-9]{1,9}", task_id) else 0).first()):
        return JsonResponse({"detail": "There is no such task."}, status=404)
    if question == "checked":
        return _mark_as_checked(request.user, project, task)
    return backend.advice(question, task, [marking_field(request.POST.get("marking", ""))], request.POST.get("place"))


def _mark_as_checked(user: Any, project: Any, task: Any) -> Any:
    if not (results := list(task.annotations.values_list("result", flat=True))):
        return JsonResponse({"detail": "There is no such labelled task."}, status=404)
    if not backend.is_owner(user, project) and task.annotations.filter(updated_by=user).exists():
        return JsonResponse({"detail": "Someone else must check your labels."}, status=403)
    project.tasks.filter(pk=task.pk).update(meta=(task.meta or {}) | checked_meta(results, user.email))
    return JsonResponse({})


@cache
def _script() -> str:
    folder = Path(__file__).parent
    style = json.dumps((folder / "screen.css").read_text("utf-8"))
    sources = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SOURCES)
    return f'(() => {{\n"use strict";\nconst STYLE = {style};\n{sources}}})();\n'


def _with_script(response: Any) -> Any:
    """Every page gets it, because Label Studio moves between pages without loading them."""
    if response.streaming or not response.get("Content-Type", "").startswith("text/html"):
        return response
    if b'id="app-settings"' in response.content:
        address = f"{settings.HOSTNAME}{_SCRIPT_PATH}?{sha256(_script().encode()).hexdigest()[:12]}"
        response.content = response.content.replace(b"</head>", f'<script src="{address}"></script></head>'.encode(), 1)
    return response
