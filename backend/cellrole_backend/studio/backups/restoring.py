"""Brings a backup back, always as a new project. Whenever it is cut short, running it again is all that is needed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from cellrole_backend.plugin.entry import GIVEN_TIMES
from cellrole_backend.studio.annotations.snapshot import Advance
from cellrole_backend.studio.api.client import Studio, StudioError
from cellrole_backend.studio.api.records import RESTORED, AnnotationOrigin, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.api.views import ensure_views
from cellrole_backend.studio.backups.authors import members
from cellrole_backend.studio.backups.backup import Backup, Head
from cellrole_backend.studio.backups.replacing import earlier_copies, take_title
from cellrole_backend.studio.home import PROJECT, Home
from cellrole_backend.studio.projects.added import ExtractionNotes, added_hashes, added_paths
from cellrole_backend.studio.projects.connection import find_backend
from cellrole_backend.studio.projects.project import (
    BLANK_CONFIG,
    create_project,
    delete_project,
    get_project,
    note_options,
    project_titles,
    update_project,
)
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.projects.titles import UNFINISHED, restored_title
from cellrole_backend.studio.sheets.withholding import withhold_set_aside
from cellrole_converters.output import staged_file

_IMPORTED = {"id", "result", "was_cancelled", "ground_truth", "lead_time"}
_DROPPED_BY_IMPORT = {"created_at", "updated_by", "created_username"}


@dataclass(frozen=True)
class Restored:
    """What a restore made, which projects it replaced, and which authors have no account yet."""

    project: int
    recipe: Recipe | None
    replaced: list[int]
    absent_authors: list[str]


def restore_backup(studio: Studio, backup: Backup, advance: Advance) -> Restored:
    """Import the backup as a new project, and make that the current one."""
    head, member_ids = backup.head, members(studio)
    authors: set[str] = set()
    file_hashes: set[str] = set()

    def new_tasks() -> Iterator[dict[str, Any]]:
        for done, record in enumerate(backup.records()):
            advance(done, head.tasks)
            authors.update(
                each.annotator.lower() for each in record.annotations if each.origin is AnnotationOrigin.PERSON
            )
            file_hashes.add(str(record.data.get("sha256")))
            yield _as_import(record, member_ids)

    for leftover in unfinished_restores(studio):
        delete_project(studio, leftover)
    # Nobody can label in a project without a config, so one that is left half filled holds no work.
    project = create_project(studio, UNFINISHED, BLANK_CONFIG, **head.settings)
    try:
        tasks = ProjectTasks(studio, project)
        tasks.create(new_tasks())
        withhold_set_aside(tasks, tasks.stamps())
        unfinished, replaced = get_project(studio, project), earlier_copies(studio, head.title, file_hashes)
        added_hashes(studio.home, unfinished).add(head.added)
        added_paths(studio.home).add(head.paths or ())
        for folder in head.extractions:
            ExtractionNotes(studio.home, unfinished).add(folder)
        if recipe := _recipe_here(head, studio.home) or _recipe_of_newest(studio, replaced):
            note_options(studio, unfinished, recipe.short_form())
        ensure_views(studio, project)
        update_project(studio, project, title=restored_title(head.title, project), label_config=head.config)
    except BaseException:
        with suppress(StudioError):  # the next restore removes it
            delete_project(studio, project)
        raise
    studio.home.remember({PROJECT: str(project)})
    take_title(studio, project, head.title, replaced)
    return Restored(project, recipe, replaced, sorted(authors - member_ids.keys() - {""}))


def unfinished_restores(studio: Studio) -> list[int]:
    """Give the projects that a restore left half filled."""
    named = (project for project, title in project_titles(studio).items() if title == UNFINISHED)
    return [project for project in named if get_project(studio, project).is_blank]


def _recipe_here(head: Head, home: Home) -> Recipe | None:
    """Give the backup's options, with its model file put into the home folder."""
    recipe = Recipe.read(head.options)
    if recipe is None or head.model is None:
        return recipe
    home.create()
    model_file = home.folder.resolve() / "models" / f"{sha256(head.model).hexdigest()[:16]}.model"
    with staged_file(model_file) as staged:
        staged.write_bytes(head.model)
    return replace(recipe, model_file=str(model_file))


def _recipe_of_newest(studio: Studio, projects: list[int]) -> Recipe | None:
    """For a backup that holds no options, those of the project that it replaces are better than the defaults."""
    newest = max(projects, default=None)
    return Recipe.stored_with(get_project(studio, newest), find_backend(studio, newest)) if newest else None


def _as_import(record: TaskRecord, member_ids: Mapping[str, int]) -> dict[str, Any]:
    annotations = [
        each.model_dump(include=_IMPORTED)
        | {"completed_by": member_ids.get(each.annotator.lower())}
        | {GIVEN_TIMES: [each.created_at.isoformat(), each.updated_at.isoformat()]}
        for each in record.annotations
    ]
    facts = {str(each.id): each.model_dump(include=_DROPPED_BY_IMPORT, mode="json") for each in record.annotations}
    return {
        "data": record.data,
        "meta": record.meta | {RESTORED: facts},
        "annotations": annotations,
        "predictions": [each.model_dump(exclude={"id"}, exclude_none=True) for each in record.predictions],
    }
