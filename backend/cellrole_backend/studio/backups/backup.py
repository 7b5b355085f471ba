"""A project as one file of gzipped JSON lines: its settings, then each task with its annotations and predictions."""

import gzip
import json
import logging
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Base64Bytes, BaseModel

from cellrole_backend.learning.model import Model
from cellrole_backend.studio.annotations.snapshot import Advance
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import RESTORED, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.added import ExtractionNotes, added_hashes, added_paths
from cellrole_backend.studio.projects.connection import find_backend
from cellrole_backend.studio.projects.project import Project
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.projects.titles import plain_title
from cellrole_converters.errors import CellroleError

FORMAT = "cellrole-backup/1"
_SETTINGS = ("description", "expert_instruction", "show_instruction", "maximum_annotations", "skip_queue", "color")

log = logging.getLogger(__name__)


class Head(BaseModel):
    """The first line of a backup. Backups of 0.1.0 lack the fields that have a default."""

    title: str
    config: str
    tasks: int
    settings: dict[str, Any]
    options: dict[str, Any] | None = None
    model: Base64Bytes | None = None  # the content of the project's --model file
    added: list[str] = []  # the home folder's notes, by which deleted sheets stay deleted
    paths: list[str] | None = None  # where `export` looks for the originals
    extractions: list[Path] = []


@dataclass(frozen=True)
class Backup:
    """A backup file whose first line has been read and checked."""

    path: Path
    head: Head

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read the first line, and refuse a file that is damaged or is no backup."""
        with _reporting_damage(path), gzip.open(path, "rt", encoding="utf-8") as file:
            head = json.loads(file.readline())
            if not isinstance(head, dict) or head.get("format") != FORMAT:
                raise CellroleError(f"{path} is not a backup that this version of Cellrole can read")
            return cls(path, Head.model_validate(head))

    def records(self) -> Iterator[TaskRecord]:
        """Read the tasks one at a time, with their annotations and predictions."""
        with _reporting_damage(self.path), gzip.open(self.path, "rt", encoding="utf-8") as file:
            file.readline()
            for task in map(json.loads, file):
                # What an earlier restore had noted is in the annotations themselves by now.
                yield TaskRecord.model_validate(task | {"meta": task["meta"] | {RESTORED: {}}})


def write_backup(studio: Studio, project: Project, path: Path, advance: Advance) -> int:
    """Write the project to `path`, and give the number of tasks written."""
    tasks, fields = ProjectTasks(studio, project.id), dict(studio.call(lambda sdk: sdk.projects.get(project.id)))
    # The notes go first: a file that is added meanwhile must not be noted and yet be missing.
    added = added_hashes(studio.home, project).read()
    ids, written = [stamp.id for stamp in tasks.stamps()], 0
    recipe = Recipe.stored_with(project, find_backend(studio, project.id))
    head = {
        "format": FORMAT,
        "title": plain_title(project.title or ""),
        "config": project.label_config,
        "tasks": len(ids),
        "settings": {name: fields[name] for name in _SETTINGS},
        "options": recipe and recipe.stored_form(),
        "model": _encoded_model(recipe.model_file) if recipe and recipe.model_file else None,
        "added": added,
        "paths": added_paths(studio.home).read(),
        "extractions": list(map(str, ExtractionNotes(studio.home, project).folders)),
    }
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        print(json.dumps(head), file=file)
        for written, record in enumerate(tasks.records(ids), 1):
            print(record.model_dump_json(), file=file)
            advance(written, len(ids))
    return written


def _encoded_model(model_file: str) -> str | None:
    """Give the model file in Base64, or None if it cannot be read. People's labels are worth saving without it."""
    try:
        Model.load(Path(model_file))  # any member can edit the path, and no other file may get into a backup
        return b64encode(Path(model_file).read_bytes()).decode()
    except CellroleError as error:
        log.warning("The backup lacks the project's --model, so keep that file too. %s", error)
        return None


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError):
        raise CellroleError(f"{path} is damaged, or is no backup") from None
