"""The banner as it stands now, from the project's backend."""

from contextlib import suppress
from typing import Any

from django.apps import apps

from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.config import roles_in

_BACKEND_SECONDS = 3
_NOT_RUNNING = (
    "The backend is not running, so sheets are not ranked or pre-labelled. Start `cellrole up` or `cellrole serve`."
)
_NOT_CONNECTED = "No backend is connected to this project, so sheets are not ranked or pre-labelled."


def progress_of(user: Any, project_id: int) -> dict[str, Any]:
    """Give nothing for a project that is not Cellrole's, or not this user's."""
    project = apps.get_model("projects", "Project").objects.for_user(user).filter(pk=project_id).first()
    try:
        roles_in((project and project.has_permission(user) and project.label_config) or "")
    except CellroleError:
        return {}
    backends = project.ml_backends.all()
    for backend in backends:
        with suppress(OSError, ValueError):  # every error of `requests` is one of these
            address = f"{backend.url.rstrip('/')}/state?project={project_id}"
            reply = backend.api.get(address, timeout=_BACKEND_SECONDS, allow_redirects=False)
            if reply.ok and isinstance(state := reply.json(), dict):
                return {"banner": str(state.get("banner", "")), "kind": "stop" if state.get("stop") is True else ""}
    # The description's first line says where to go on, if a restore has replaced the project.
    last_word = (project.description or "").partition("\n")[0]
    return {"banner": _NOT_RUNNING if backends else f"{_NOT_CONNECTED} {last_word}", "kind": "fault"}
