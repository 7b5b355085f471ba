"""The HTTP routes that Label Studio calls, and one that shows the backend's state."""

import json
from collections.abc import Callable, Coroutine
from hmac import compare_digest
from http import HTTPStatus
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from cellrole_backend.studio.api.records import VERSION
from cellrole_backend.studio.live.model import Models
from cellrole_converters.errors import CellroleError

MAX_BODY_BYTES = 256 * 2**20  # Label Studio's own limit for an import
_MOST_ID_DIGITS = 9

Body = dict[str, Any]
Handler = Callable[[Models, Body], Body]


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
    tasks, config = body.get("tasks"), body.get("label_config") or ""
    if not isinstance(tasks, list) or not isinstance(config, str):
        raise CellroleError("`tasks` must be a list and `label_config` a string")
    if not all(isinstance(task, dict) and isinstance(task.get("data"), dict) for task in tasks):
        raise CellroleError("each task needs `data`")
    return {"results": models[_project(body)].predict(tasks, label_config=config)}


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


def _endpoint(models: Models, handler: Handler) -> Callable[[Request], Coroutine[Any, Any, JSONResponse]]:
    expected = models.context.address.authorization.encode()

    async def endpoint(request: Request) -> JSONResponse:
        if not compare_digest(request.headers.get("authorization", "").encode(), expected):
            raise HTTPException(HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": 'Basic realm="cellrole"'})
        try:
            body = dict(request.query_params) | await _json_body(request)
            return JSONResponse(await run_in_threadpool(handler, models, body))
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
