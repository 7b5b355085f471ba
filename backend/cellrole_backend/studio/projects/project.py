"""Finds or creates a project, and keeps the settings that the queue depends on."""

import json
import logging
from datetime import datetime
from http import HTTPStatus
from itertools import count
from typing import Any

from label_studio_sdk.core.request_options import RequestOptions
from pydantic import BaseModel

from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.records import VERSION
from cellrole_backend.studio.api.views import ensure_views
from cellrole_backend.studio.projects.titles import latest_successor
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DEFAULT_ROLES, RoleSet
from cellrole_converters.tasks.config import labelling_config, repaired, roles_in

TITLE = "Cellrole"
TITLES_A_PAGE = 100
QUEUE_SETTINGS: dict[str, Any] = {
    "sampling": "Uncertainty sampling",  # hands out the lowest prediction score first
    "show_collab_predictions": True,
    "evaluate_predictions_automatically": False,  # or the Data Manager would predict every task that it lists
    "enable_empty_annotation": False,
}
BLANK_CONFIG = "<View></View>"
_PROGRESS_MARK, _OPTIONS_MARK = "Cellrole: ", "Cellrole options: "  # begin our lines in the description

log = logging.getLogger(__name__)


class Project(BaseModel):
    """The fields of a Label Studio project that Cellrole depends on."""

    id: int
    created_at: datetime
    title: str | None
    description: str | None
    label_config: str | None
    model_version: str | None
    sampling: str | None
    show_collab_predictions: bool
    evaluate_predictions_automatically: bool
    enable_empty_annotation: bool

    @property
    def role_set(self) -> RoleSet:
        """The roles that the labelling config offers."""
        return roles_in(self.label_config or "")

    @property
    def is_blank(self) -> bool:
        """Whether the project has no labelling config yet."""
        return (self.label_config or "").strip() in ("", BLANK_CONFIG)

    @property
    def noted_options(self) -> object:
        """What `note_options` wrote, unless someone has deleted or garbled it."""
        lines = (line for line in (self.description or "").splitlines() if line.startswith(_OPTIONS_MARK))
        try:
            return json.loads(next(lines, "").removeprefix(_OPTIONS_MARK))
        except ValueError:
            return None

    def lines_without(self, mark: str) -> list[str]:
        """Give the description's lines, except for ours that begins with `mark`."""
        return [line for line in (self.description or "").splitlines() if not line.startswith(mark)]

    def wrong_settings(self) -> dict[str, Any]:
        """Give the right value of each setting that someone has changed."""
        config = repaired(self.label_config or "")
        wanted = QUEUE_SETTINGS | {"model_version": VERSION, "label_config": config}
        return {name: value for name, value in wanted.items() if getattr(self, name) != value}


# Left to itself, Label Studio also counts the project's tasks in several ways, which takes seconds in a large one.
_NO_COUNTS: RequestOptions = {"additional_query_parameters": {"include": ",".join(Project.model_fields)}}


def get_project(studio: Studio, project: int) -> Project:
    """Read a project's settings, without the slow counts of its tasks."""
    try:
        return Project.model_validate(
            dict(studio.call(lambda sdk: sdk.projects.get(project, request_options=_NO_COUNTS)))
        )
    except StudioError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            raise StudioError(f"Label Studio at {studio.url} has no project {project}", error.status) from None
        raise


def project_titles(studio: Studio) -> dict[int, str]:
    """Give every project's title by its id."""
    titles: dict[int, str] = {}
    try:
        for number in count(1):
            listed = _page_of_titles(studio, number)
            titles |= {project.id: project.title for project in listed.results}
            if not listed.next:
                break
    except StudioError as error:
        if error.status != HTTPStatus.NOT_FOUND or not titles:  # a deletion can take the last page away
            raise
    return titles


def _page_of_titles(studio: Studio, number: int) -> Any:
    return studio.call(lambda sdk: sdk.projects.list(include="id,title", page=number, page_size=TITLES_A_PAGE).response)


def configured_project(studio: Studio) -> Project:
    """Give the project that CELLROLE_PROJECT names or that is remembered, or else the one with the default title."""
    titles, named = project_titles(studio), studio.home.project()
    project = named if studio.home.is_project_given else _found(titles, named, TITLE)
    if project is None:
        lack = f"project {named} has been deleted" if named else "no project is set up yet"
        raise CellroleError(f"{lack}: run `cellrole add PATH`, or set CELLROLE_PROJECT to a project's id")
    return get_project(studio, _in_use(studio, project, titles))


def ensure_project(
    studio: Studio, project: int | None, title: str, role_set: RoleSet | None, roles_if_new: RoleSet | None = None
) -> Project:
    """Find the project with this id, or else this title, or else create one. It must have `role_set`, if given."""
    titles, config = project_titles(studio), labelling_config(role_set or roles_if_new or DEFAULT_ROLES)
    project = _in_use(studio, _found(titles, project, title) or _create_once(studio, title, config), titles)
    found = get_project(studio, project)
    if found.is_blank:  # made by hand, and left blank
        update_project(studio, project, label_config=config, **QUEUE_SETTINGS)
        found = get_project(studio, project)
    if found.role_set != (role_set or found.role_set):
        raise CellroleError(
            f"project {project} has the roles {','.join(found.role_set.names)}: edit them under Settings, "
            "Labeling Interface, or start another project with --title"
        )
    ensure_views(studio, project)
    return found


def create_project(studio: Studio, title: str, config: str, **settings: Any) -> int:
    """Create a project with the settings that the queue needs, and give its id."""
    settings |= QUEUE_SETTINGS
    created: Any = studio.call(lambda sdk: sdk.projects.create(title=title, label_config=config, **settings))
    return int(created.id)


def delete_project(studio: Studio, project: int) -> None:
    """Delete a project with all its tasks and annotations."""
    studio.call(lambda sdk: sdk.projects.delete(project))


def repair_settings(studio: Studio, project: Project) -> None:
    """Put back any setting that the queue needs and someone has changed."""
    if wrong := project.wrong_settings():
        update_project(studio, project.id, **wrong)
        log.info("Project %d: set %s as the queue needs", project.id, ", ".join(wrong))


def show_progress(studio: Studio, project: int, text: str) -> None:
    """Put `text` at the head of the description, which the project list shows. The team's own lines stay."""
    found = get_project(studio, project)
    if (new := "\n".join([_PROGRESS_MARK + text, *found.lines_without(_PROGRESS_MARK)])) != found.description:
        update_project(studio, project, description=new)


def note_options(studio: Studio, project: Project, options: dict[str, Any]) -> None:
    """Put `options` at the foot of the description, where they outlast the model's connection."""
    if project.noted_options != options:
        lines = [*project.lines_without(_OPTIONS_MARK), _OPTIONS_MARK + json.dumps(options)]
        update_project(studio, project.id, description="\n".join(lines))


def _create_once(studio: Studio, title: str, config: str) -> int:
    """Another command may be creating the same project. Both then go on with the first."""
    own = create_project(studio, title, config)
    first = min((project for project, found in project_titles(studio).items() if found == title), default=own)
    if first != own:
        delete_project(studio, own)
    return first


def _in_use(studio: Studio, project: int, titles: dict[int, str]) -> int:
    """A remembered project gives way to the restored one that replaced it. One that is asked for by id does not."""
    successor = latest_successor(project, titles)
    if successor != project and studio.home.is_project_given:
        log.warning("A restore has replaced project %d with project %d", project, successor)
        return project
    return successor


def _found(titles: dict[int, str], project: int | None, title: str) -> int | None:
    """Give the project with this id, or else the newest with this title."""
    if project in titles:
        return project
    if project is not None:
        log.warning("Label Studio has no project %d; looking for one titled %r", project, title)
    return max((each for each in titles if titles[each] == title), default=None)


def update_project(studio: Studio, project: int, **settings: Any) -> None:
    """Change these settings of a project, and leave the others alone."""
    studio.call(lambda sdk: sdk.projects.update(project, request_options=_NO_COUNTS, **settings))
