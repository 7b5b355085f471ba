"""The HTTP routes that Label Studio calls, and those that the labelling screen needs."""

import json
from collections.abc import Callable, Coroutine
from functools import partial
from hmac import compare_digest
from http import HTTPStatus
from typing import Any

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from cellrole_backend.studio.api.records import VERSION
from cellrole_backend.studio.live.advice import OpenSheet, shaping_options
from cellrole_backend.studio.live.model import Models
from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.config import roles_in

MAX_BODY_BYTES = 256 * 2**20  # Label Studio's own limit for an import
_MOST_ID_DIGITS = 9
_CHUNK_BYTES = 2**20

Body = dict[str, Any]
Handler = Callable[[Models, Body], Body | Response]


def create_app(models: Models) -> Starlette:
    """Make the web application. Every route needs the backend's secret."""

    def route(path: str, method: str, handler: Handler) -> Route:
        return Route(path, _endpoint(models, handler), methods=[method])

    return Starlette(
        routes=[
            route("/health", "GET", _health),
            route("/setup", "POST", _setup),
            route("/predict", "POST", _predict),
            route("/webhook", "POST", _webhook),
            route("/versions", "GET", _versions),
            route("/state", "GET", _state),
            route("/prelabels", "POST", _prelabels),
            route("/preview", "POST", _preview),
            route("/suggestions", "POST", _suggestions),
            route("/tables", "POST", _write_tables),
            route("/tables", "GET", _tables),
            route("/tables.zip", "GET", _archive),
        ]
    )


def _health(models: Models, body: Body) -> Body:
    return {"status": "UP"}


def _versions(models: Models, body: Body) -> Body:
    return {"versions": [VERSION]}


def _setup(models: Models, body: Body) -> Body:
    """The host name and token in the body are ignored: the backend talks only to the configured Label Studio."""
    models[_project(body)]
    return {"model_version": VERSION}


def _predict(models: Models, body: Body) -> Body:
    tasks, config = _tasks(body)
    return {"results": models[_project(body)].predict(tasks, label_config=config)}


def _prelabels(models: Models, body: Body) -> Body:
    """Give each task's pre-labels, or None where those with its `checksum` still hold."""
    (tasks, config), loop = _tasks(body), models[_project(body)].loop
    return {"results": [loop.prelabels(task, roles_in(config), task.get("checksum")) for task in tasks]}


def _preview(models: Models, body: Body) -> Body:
    notes = models[_project(body)].loop.extractions
    return _open_sheet(models, body).tables(shaping_options(notes.latest if notes else None), _place(body))


def _suggestions(models: Models, body: Body) -> Body:
    return _open_sheet(models, body).suggestions(_place(body))


def _place(body: Body) -> Box | None:
    return Box.from_a1(str(body["place"])) if body.get("place") else None


def _open_sheet(models: Models, body: Body) -> OpenSheet:
    (tasks, config), result = _tasks(body), body.get("result")
    if len(tasks) != 1 or not isinstance(result, list):
        raise CellroleError("give one task, and the `result` that the screen has for it")
    return OpenSheet.of(models[_project(body)].loop.model_now(roles_in(config)), tasks[0]["data"], result)


def _write_tables(models: Models, body: Body) -> Body:
    models[_project(body)].tables.start()
    return _tables(models, body)


def _tables(models: Models, body: Body) -> Body:
    return models[_project(body)].tables.state


def _archive(models: Models, body: Body) -> Response:
    file = models[_project(body)].tables.archive()
    chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
    return StreamingResponse(chunks, media_type="application/zip", background=BackgroundTask(file.close))


def _tasks(body: Body) -> tuple[list[Body], str]:
    tasks, config = body.get("tasks"), body.get("label_config") or ""
    if not isinstance(tasks, list) or not isinstance(config, str):
        raise CellroleError("`tasks` must be a list and `label_config` a string")
    if not all(isinstance(task, dict) and isinstance(task.get("data"), dict) for task in tasks):
        raise CellroleError("each task needs `data`")
    if not all(isinstance(task.get("id", 0), int) and isinstance(task.get("meta") or {}, dict) for task in tasks):
        raise CellroleError("a task's `id` must be a whole number, and its `meta` an object")
    return tasks, config


def _webhook(models: Models, body: Body) -> Body:
    models[_project(body)].fit(event=str(body.get("action")), data=body)
    return {}


def _state(models: Models, body: Body) -> Body:
    return models[_project(body)].loop.summary


def _project(body: Body) -> int:
    """Webhooks give the whole project, the other calls "id.timestamp", and a query string the id."""
    project = body.get("project")
    text = str(project.get("id") if isinstance(project, dict) else project).partition(".")[0]
    if not text.isdecimal() or len(text) > _MOST_ID_DIGITS:
        raise CellroleError("the request names no project")
    return int(text)


def _endpoint(models: Models, handler: Handler) -> Callable[[Request], Coroutine[Any, Any, Response]]:
    expected = models.context.address.authorization.encode()

    async def endpoint(request: Request) -> Response:
        if not compare_digest(request.headers.get("authorization", "").encode(), expected):
            raise HTTPException(HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": 'Basic realm="cellrole"'})
        try:
            body = dict(request.query_params) | await _json_body(request)
            reply = await run_in_threadpool(handler, models, body)
            return reply if isinstance(reply, Response) else JSONResponse(reply)
        except CellroleError as error:
            return JSONResponse({"error": str(error)}, HTTPStatus.BAD_REQUEST)

    return endpoint


async def _json_body(request: Request) -> Body:
    received = bytearray()
    async for chunk in request.stream():
        received += chunk
        if len(received) > MAX_BODY_BYTES:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        body = json.loads(received or b"{}")
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise CellroleError("the body must be a JSON object")
    return body
