"""Adds the script to Label Studio's pages, and answers what it asks of the project."""

import json
import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse

from cellrole_converters.errors import CellroleError

from .progress import progress_of
from .translation import translate_reply, translate_request

_SOURCES = ("cells.js", "labels.js", "layout.js", "drawing.js", "pointing.js", "editor.js", "outage.js", "studio.js")
_SCRIPT_PATH = "/cellrole/screen.js"
_PROGRESS_PATH = re.compile(r"/cellrole/progress/([0-9]{1,9})")
_SCRIPT_HEADER = "Cellrole-Screen"  # on the script's requests; all others get Label Studio's own replies


class Screen:
    """The Django middleware through which the labelling screen talks to Label Studio."""

    def __init__(self, get_response: Callable[[Any], Any]) -> None:
        self._get_response = get_response

    def __call__(self, request: Any) -> Any:
        if request.path_info == _SCRIPT_PATH:
            headers = {"Cache-Control": "max-age=31536000"}  # its address changes with its text
            return HttpResponse(_script(), content_type="text/javascript; charset=utf-8", headers=headers)
        if not request.user.is_authenticated:
            return self._get_response(request)
        if match := _PROGRESS_PATH.fullmatch(request.path_info):
            return JsonResponse(progress_of(request.user, int(match[1])))
        response = self._get_response(request)
        return translate_reply(request, response) if _SCRIPT_HEADER in request.headers else _with_script(response)

    def process_view(self, request: Any, *_: object) -> Any:
        """Django calls this once it knows the route. Any reply but None takes the place of Label Studio's."""
        try:
            if request.user.is_authenticated and _SCRIPT_HEADER in request.headers:
                translate_request(request)
        except CellroleError as error:
            return JsonResponse({"detail": str(error)}, status=400)
        return None


@cache
def _script() -> str:
    folder = Path(__file__).parent
    style = json.dumps((folder / "screen.css").read_text("utf-8"))
    sources = "\n".join((folder / name).read_text("utf-8") for name in _SOURCES)
    return f'(() => {{\n"use strict";\nconst STYLE = {style};\n{sources}}})();\n'


def _with_script(response: Any) -> Any:
    """Every page gets it, because Label Studio moves between pages without loading them."""
    if response.streaming or not response.get("Content-Type", "").startswith("text/html"):
        return response
    if b'id="app-settings"' in response.content:
        address = f"{settings.HOSTNAME}{_SCRIPT_PATH}?{sha256(_script().encode()).hexdigest()[:12]}"
        response.content = response.content.replace(b"</head>", f'<script src="{address}"></script></head>'.encode(), 1)
    return response
