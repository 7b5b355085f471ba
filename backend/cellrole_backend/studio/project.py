"""Finds or creates a project, and keeps the settings that the queue depends on."""

import logging
from datetime import datetime
from http import HTTPStatus
from typing import Any

from label_studio_sdk.core.request_options import RequestOptions
from pydantic import BaseModel

from cellrole_backend.studio.client import Studio, StudioError
from cellrole_backend.studio.records import VERSION
from cellrole_backend.studio.views import ensure_views
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DEFAULT_ROLES, RoleSet
from cellrole_converters.tasks.config import labelling_config, repaired, roles_in

TITLE = "Cellrole"
QUEUE_SETTINGS: dict[str, Any] = {
    "sampling": "Uncertainty sampling",  # hands out the lowest prediction score first
    "show_collab_predictions": True,
    "evaluate_predictions_automatically": False,  # or the Data Manager would predict every task that it lists
}
_PROGRESS_MARK = "Cellrole: "

log = logging.getLogger(__name__)


class Project(BaseModel):
    id: int
    created_at: datetime
    title: str | None
    description: str | None
    label_config: str | None
    model_version: str | None
    sampling: str | None
    show_collab_predictions: bool
    evaluate_predictions_automatically: bool

    @property
    def role_set(self) -> RoleSet:
        return roles_in(self.label_config or "")

    def wrong_settings(self) -> dict[str, Any]:
        """The right value of each setting that someone has changed."""
        config = repaired(self.label_config or "")
        wanted = QUEUE_SETTINGS | {"model_version": VERSION, "label_config": config}
        return {name: value for name, value in wanted.items() if getattr(self, name) != value}


# Left to itself, Label Studio also counts the project's tasks in several ways, which takes seconds in a large one.
_NO_COUNTS: RequestOptions = {"additional_query_parameters": {"include": ",".join(Project.model_fields)}}


def get_project(studio: Studio, project: int) -> Project:
    try:
        return Project.model_validate(
            dict(studio.call(lambda sdk: sdk.projects.get(project, request_options=_NO_COUNTS)))
        )
    except StudioError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            raise StudioError(f"Label Studio at {studio.url} has no project {project}", error.status) from None
        raise


def project_titles(studio: Studio) -> dict[int, str]:
    projects: list[Any] = studio.call(lambda sdk: list(sdk.projects.list(include="id,title", page_size=100)))
    return {project.id: project.title for project in projects}


def configured_project(studio: Studio) -> Project:
    """The project that CELLROLE_PROJECT names, or else the one with the default title."""
    project = studio.home.project() or _titled(project_titles(studio), TITLE)
    if project is None:
        raise CellroleError("no project is set up yet: run `cellrole add PATH`, or set CELLROLE_PROJECT to its id")
    return get_project(studio, project)


def ensure_project(
    studio: Studio, project: int | None, title: str, role_set: RoleSet | None, roles_if_new: RoleSet | None = None
) -> Project:
    """The project with this id, or else with this title, or else a new one. If `role_set` is given, it must have it."""
    titles, config = project_titles(studio), labelling_config(role_set or roles_if_new or DEFAULT_ROLES)
    if project not in titles:
        if project is not None:
            log.warning("Label Studio has no project %d; using the project titled %r", project, title)
        project = _titled(titles, title) or create_project(studio, title, config)
    found = get_project(studio, project)
    if (found.label_config or "").strip() in ("", "<View></View>"):  # made by hand, and left blank
        _update(studio, project, label_config=config, **QUEUE_SETTINGS)
        found = get_project(studio, project)
    if found.role_set != (role_set or found.role_set):
        raise CellroleError(
            f"project {project} has the roles {','.join(found.role_set.names)}: edit them under Settings, "
            "Labeling Interface, or start another project with --title"
        )
    ensure_views(studio, project)
    return found


def create_project(studio: Studio, title: str, config: str, **settings: Any) -> int:
    settings |= QUEUE_SETTINGS
    created: Any = studio.call(lambda sdk: sdk.projects.create(title=title, label_config=config, **settings))
    return int(created.id)


def retitle(studio: Studio, project: int, title: str) -> None:
    _update(studio, project, title=title)


def delete_project(studio: Studio, project: int) -> None:
    studio.call(lambda sdk: sdk.projects.delete(project))


def repair_settings(studio: Studio, project: Project) -> None:
    if wrong := project.wrong_settings():
        _update(studio, project.id, **wrong)
        log.info("Project %d: set %s as the queue needs", project.id, ", ".join(wrong))


def show_progress(studio: Studio, project: int, text: str) -> None:
    """Put `text` at the head of the description, which the project list shows. The team's own lines stay."""
    old = get_project(studio, project).description or ""
    own_lines = [line for line in old.splitlines() if not line.startswith(_PROGRESS_MARK)]
    if (new := "\n".join([_PROGRESS_MARK + text, *own_lines])) != old:
        _update(studio, project, description=new)


def _titled(titles: dict[int, str], title: str) -> int | None:
    """The newest, because a restored project takes its old title."""
    return max((project for project in titles if titles[project] == title), default=None)


def _update(studio: Studio, project: int, **settings: Any) -> None:
    studio.call(lambda sdk: sdk.projects.update(project, request_options=_NO_COUNTS, **settings))
