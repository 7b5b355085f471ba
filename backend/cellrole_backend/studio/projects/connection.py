"""Connects a project to the backend: as its model, and as the receiver of its webhooks."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from label_studio_sdk.types.ml_backend import MlBackend

from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.records import VERSION
from cellrole_backend.studio.home import BACKEND_URL, Home

USER = "cellrole"
DEFAULT_PORT = 9090

# These name the tasks that changed. The others would carry every task of an import, so they go without a body.
_EVENTS_WITH_BODY = ["ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED", "TASKS_DELETED"]
_BARE_EVENTS = ["ANNOTATIONS_CREATED", "TASKS_CREATED", "PROJECT_UPDATED"]


@dataclass(frozen=True)
class BackendAddress:
    """Where Label Studio finds the backend, and the secret that it must show there."""

    url: str  # as Label Studio reaches it
    secret: str

    @classmethod
    def of(cls, home: Home) -> "BackendAddress":
        """Read the address from the home folder's settings."""
        return cls(home.settings().get(BACKEND_URL, f"http://127.0.0.1:{DEFAULT_PORT}").rstrip("/"), home.secret())

    @property
    def authorization(self) -> str:
        """The value of the HTTP header that carries the secret."""
        return "Basic " + b64encode(f"{USER}:{self.secret}".encode()).decode()


class BackendUnreachableError(StudioError):
    """Label Studio could not reach the backend when it was asked to connect it."""


def find_backend(studio: Studio, project: int, url: str | None = None) -> MlBackend | None:
    """Find the project's Cellrole backend. Asking makes Label Studio check each backend's health."""
    backends = studio.call(lambda sdk: sdk.ml.list(project=project))
    return next((each for each in backends if each.title == VERSION or each.url.rstrip("/") == url), None)


def is_running(backend: MlBackend | None) -> bool:
    """Tell whether the backend answered Label Studio's last check."""
    return backend is not None and backend.state in ("CO", "TR", "PR")  # connected, training or predicting


def connect(studio: Studio, project: int, address: BackendAddress) -> None:
    """Make the backend the project's model. It must be running, because Label Studio tries it before it agrees."""
    backend = find_backend(studio, project, address.url)
    if backend is None or backend.url.rstrip("/") != address.url or not is_running(backend):
        # Webhooks go first: once registered, the backend sees to them itself, and the two would collide.
        _set_webhooks(studio, project, address)
        _register(studio, project, address, backend, {})


def keep_connected(studio: Studio, project: int, backend: MlBackend, secret: str, recipe: dict[str, Any]) -> None:
    """Undo changes to the connection, and store `recipe` with it."""
    address = BackendAddress(backend.url.rstrip("/"), secret)
    if backend.title != VERSION or backend.extra_params != recipe:
        _register(studio, project, address, backend, {"extra_params": recipe})
    _set_webhooks(studio, project, address)


@contextmanager
def disconnecting(studio: Studio, project: int) -> Iterator[None]:
    """Remove the model, and after the block its webhooks. A change to the project in between tells the backend."""
    backend = find_backend(studio, project)
    if backend:
        studio.call(lambda sdk: sdk.ml.delete(backend.id))
    yield
    for hook in studio.call(lambda sdk: sdk.webhooks.list(project=project)):
        if backend and hook.url.startswith(f"{backend.url.rstrip('/')}/webhook"):
            _delete_webhook(studio, hook.id)


def _register(
    studio: Studio, project: int, address: BackendAddress, backend: MlBackend | None, extra: dict[str, Any]
) -> None:
    fields: dict[str, Any] = extra | {
        "project": project,
        "url": address.url,
        "title": VERSION,
        "auth_method": "BASIC_AUTH",
        "basic_auth_user": USER,
        "basic_auth_pass": address.secret,
    }
    try:
        studio.call(lambda sdk: sdk.ml.update(backend.id, **fields) if backend else sdk.ml.create(**fields))
    except StudioError as error:
        raise _explained(error, address.url) from None


def _explained(error: StudioError, url: str) -> StudioError:
    body = str(error.body)
    if "reserved network address" in body:
        return StudioError(
            f"Label Studio refuses the backend's private address {url}. Restart Label Studio with "
            "USE_DEFAULT_BANNED_SUBNETS=false, and keep other ranges banned with "
            "USER_ADDITIONAL_BANNED_SUBNETS=169.254.0.0/16,fe80::/10"
        )
    if "authentication parameters" in body:
        return StudioError(f"the backend at {url} has another secret: give both commands the same CELLROLE_SECRET")
    if "health check failed" in body or "resolve hostname" in body:
        return BackendUnreachableError(
            f"Label Studio cannot reach the backend at {url}; set {BACKEND_URL} to an address that it can reach"
        )
    return error


def _set_webhooks(studio: Studio, project: int, address: BackendAddress) -> None:
    """Label Studio sends a backend's password with every call but a webhook, so that carries it as a header."""
    common = {"headers": {"Authorization": address.authorization}, "is_active": True, "send_for_all_actions": False}
    wanted: list[dict[str, Any]] = [
        common | {"url": f"{address.url}/webhook", "send_payload": True, "actions": _EVENTS_WITH_BODY},
        common | {"url": f"{address.url}/webhook?project={project}", "send_payload": False, "actions": _BARE_EVENTS},
    ]
    hooks = [dict(hook) for hook in studio.call(lambda sdk: sdk.webhooks.list(project=project))]
    # One that carries our secret but another address is from before the backend moved.
    urls = {fields["url"] for fields in wanted}
    spare = [hook for hook in hooks if hook["headers"] == common["headers"] or hook["url"] in urls]
    for fields in wanted:
        if kept := next((hook for hook in spare if _matches(hook, fields)), None):
            spare.remove(kept)
        else:
            _create_webhook(studio, project, fields)
    for hook in spare:
        _delete_webhook(studio, hook["id"])


def _matches(hook: dict[str, Any], fields: dict[str, Any]) -> bool:
    same_actions = set(hook["actions"]) == set(fields["actions"])
    return same_actions and all(hook[name] == value for name, value in fields.items() if name != "actions")


def _create_webhook(studio: Studio, project: int, fields: dict[str, Any]) -> None:
    try:
        studio.call(lambda sdk: sdk.webhooks.create(project=project, **fields))
    except StudioError as error:
        raise _explained(error, fields["url"]) from None


def _delete_webhook(studio: Studio, webhook: int) -> None:
    studio.call(lambda sdk: sdk.webhooks.delete(webhook))
