"""A restored project takes the place of the one that it is a copy of. That one is set aside, and never deleted."""

from collections.abc import Iterator

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.connection import disconnecting, find_backend
from cellrole_backend.studio.projects.project import (
    Project,
    get_project,
    note_options,
    project_titles,
    show_progress,
    update_project,
)
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.projects.titles import latest_successor, replaced_title, restored_title
from cellrole_backend.studio.sheets.catalogue import Catalogue

WARNED_SHEETS = 25  # at the head of a replaced project's queue, for those who have it open


def earlier_copies(studio: Studio, title: str, file_hashes: set[str]) -> list[int]:
    """Give the projects of this title that hold some of these files, or nothing. Any other is other work."""
    titles = project_titles(studio)
    namesakes = (project for project in titles if titles[project] in (title, restored_title(title, project)))
    return sorted(project for project in namesakes if _is_copy(studio, project, file_hashes))


def take_title(studio: Studio, project: int, title: str, replaced: list[int]) -> None:
    """Set the replaced projects aside. If other work has the title too, `project` keeps the one that it has."""
    for other in replaced:
        found = get_project(studio, other)
        if recipe := Recipe.stored_with(found, find_backend(studio, other)):  # 0.1.0 kept it with the connection alone
            note_options(studio, found, recipe.short_form())
        with disconnecting(studio, other):
            update_project(studio, other, title=replaced_title(title, project))
    if title not in project_titles(studio).values():
        update_project(studio, project, title=title)
    for other in replaced:
        _warn_annotators(studio, other, project)


def late_work(studio: Studio, project: Project) -> Iterator[tuple[int, int]]:
    """Give each project that this one replaced and in which people went on, with the number of sheets."""
    titles = project_titles(studio)
    for other in titles:
        if other != project.id and latest_successor(other, titles) == project.id:
            since = project.created_at
            stamps = ProjectTasks(studio, other).stamps(changed_after=since)
            if sheets := sum(any(each.updated_at > since for each in stamp.annotations) for stamp in stamps):
                yield other, sheets


def _is_copy(studio: Studio, project: int, file_hashes: set[str]) -> bool:
    tasks = ProjectTasks(studio, project)
    stamps = list(tasks.stamps())
    return not stamps or any(entry.first.sha256 in file_hashes for entry in Catalogue(tasks).entries(stamps))


def _warn_annotators(studio: Studio, project: int, successor: int) -> None:
    warning = f"Do not label here: a restored backup has replaced this project. Go on at {studio.link(successor)}"
    show_progress(studio, project, warning)
    tasks = ProjectTasks(studio, project)
    queue = sorted((stamp.score, stamp.id) for stamp in tasks.stamps() if stamp.score and not stamp.annotations)
    for record in tasks.records(task for _, task in queue[:WARNED_SHEETS]):
        tasks.update(record, {"status": warning}, {})
