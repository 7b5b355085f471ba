"""A project as one file of gzipped JSON lines: its settings, then each task with its annotations and predictions."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cellrole_backend.studio.client import Studio
from cellrole_backend.studio.project import create_project, delete_project, retitle
from cellrole_backend.studio.records import RESTORED, TaskRecord
from cellrole_backend.studio.snapshot import Advance
from cellrole_backend.studio.tasks import ProjectTasks
from cellrole_converters.errors import CellroleError

FORMAT = "cellrole-backup/1"
_SETTINGS = ("description", "expert_instruction", "show_instruction", "maximum_annotations", "skip_queue", "color")
_IMPORTED = {"id", "result", "was_cancelled", "ground_truth", "lead_time"}
_DROPPED_BY_IMPORT = {"created_at", "updated_by", "created_username"}


def write_backup(tasks: ProjectTasks, path: Path, advance: Advance) -> int:
    project = dict(tasks.studio.call(lambda sdk: sdk.projects.get(tasks.project)))
    ids, written = [stamp.id for stamp in tasks.stamps()], 0
    head = {"format": FORMAT, "title": project["title"], "config": project["label_config"], "tasks": len(ids)}
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        print(json.dumps(head | {"settings": {name: project[name] for name in _SETTINGS}}), file=file)
        for written, record in enumerate(tasks.records(ids), 1):
            print(record.model_dump_json(), file=file)
            advance(written, len(ids))
    return written


def restore_backup(studio: Studio, path: Path, advance: Advance) -> int:
    """Always into a new project, so that nothing is overwritten. Gives its id."""
    lines = _lines(path)
    head = next(lines, None)
    if not isinstance(head, dict) or head.get("format") != FORMAT:
        raise CellroleError(f"{path} is not a backup that this version of Cellrole can read")
    members = {user.email for user in studio.call(lambda sdk: sdk.users.list())}
    project = create_project(studio, "Unfinished restore", head["config"], **head["settings"])

    def new_tasks() -> Iterator[dict[str, Any]]:
        for done, line in enumerate(lines):
            advance(done, head["tasks"])
            yield _as_import(TaskRecord.model_validate(line | {"meta": line["meta"] | {RESTORED: {}}}), members)

    try:
        ProjectTasks(studio, project).create(new_tasks())
    except BaseException:
        delete_project(studio, project)
        raise
    retitle(studio, project, head["title"])
    return project


def _lines(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            yield from map(json.loads, file)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise CellroleError(f"{path} is damaged, or is no backup") from None


def _as_import(record: TaskRecord, members: set[str | None]) -> dict[str, Any]:
    annotations = [
        each.model_dump(include=_IMPORTED)
        | ({"completed_by": {"email": each.annotator}} if each.annotator in members else {})
        for each in record.annotations
    ]
    facts = {str(each.id): each.model_dump(include=_DROPPED_BY_IMPORT, mode="json") for each in record.annotations}
    return {
        "data": record.data,
        "meta": record.meta | {RESTORED: facts},
        "annotations": annotations,
        "predictions": [each.model_dump(exclude={"id"}, exclude_none=True) for each in record.predictions],
    }
