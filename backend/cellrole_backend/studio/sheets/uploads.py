"""Turns files that were given to Label Studio's Import button into sheets."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from hashlib import sha256
from html import escape
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap
from urllib.parse import quote

from cellrole_backend.studio.adding.importing import Importer
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.api.records import TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks, unless_deleted
from cellrole_backend.studio.projects.added import added_paths
from cellrole_backend.studio.sheets.holders import held_by, is_set_aside
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheetwise import Sheetwise
from cellrole_converters.sources import ENDINGS, Source

ADVICE = "Cellrole could not make a sheet of this. Delete this task, and add the file with: cellrole add FILE"
UPLOADED_AS = "uploaded_as"  # a key of a task's meta, with the name that Label Studio strips of spaces and signs
_TAKEN_ENDINGS = {*ENDINGS, ".xml", ".txt"}  # the last two as Excel saves them


class UnusableError(Exception):
    """An upload cannot be had as a file."""


def convert_uploads(tasks: ProjectTasks, foreign: Collection[int], role_set: RoleSet) -> None:
    """Replace these tasks by their files' sheets. One that must stay is set aside, and says what to do."""
    by_upload, names = defaultdict(list), {}
    given = {stamp.id: stamp.meta.get(UPLOADED_AS) for stamp in tasks.stamps_of(foreign)}
    for task, upload in tasks.uploads_of(foreign).items():
        by_upload[upload].append(task)
        names[upload] = Path(str(given.get(task) or upload.partition("-")[2])).name  # less its random prefix
    causes = _add(tasks, names, role_set)
    tasks.delete_unused([task for upload, ids in by_upload.items() if upload not in causes for task in ids])
    for upload, ids in by_upload.items():
        for record in tasks.records(ids):
            if not is_set_aside(record.meta):
                _explain(tasks, record, names[upload], causes.get(upload))


def _add(tasks: ProjectTasks, names: Mapping[str, str], role_set: RoleSet) -> dict[str, str]:
    """Add the sheets of these uploads, and give the cause for each that has none."""
    causes, namesakes = {}, defaultdict(list)
    for upload, name in names.items():
        try:
            namesakes[name].append((upload, _kept_copy(tasks, upload, name)))
        except UnusableError as error:
            causes[upload] = str(error)
    for turn in zip_longest(*namesakes.values()):  # files of one name go in turn, as they may be versions
        uploads, files = {source: upload for upload, source in filter(None, turn)}, {}
        for source, result in map_sources(Sheetwise(sheet_task, hidden=False), list(uploads)):
            if isinstance(result, Failure) or not result.sheets:
                causes[uploads[source]] = result.cause if isinstance(result, Failure) else "every sheet is hidden"
                source.path.unlink(missing_ok=True)
            else:
                files[source] = result.sheets
        if files:
            importer = Importer(tasks, role_set, list(files), are_uploads=True)
            # A search of their folders would pass over XML.
            added_paths(tasks.studio.home).add(source.path.resolve() for source in files)
            importer.add(files.values())
            importer.finish()
    return causes


def _kept_copy(tasks: ProjectTasks, upload: str, name: str) -> Source:
    """Put the file into the home folder, where `export` finds it."""
    if Path(upload).suffix.lower() not in _TAKEN_ENDINGS:
        raise UnusableError("it is no spreadsheet")
    if (content := tasks.download(upload)) is None:
        raise UnusableError("Label Studio has not kept the file")
    path = tasks.studio.home.uploads / str(tasks.project) / sha256(content).hexdigest()[:16] / name
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(content)
    except (OSError, ValueError) as error:
        raise UnusableError(f"it cannot be stored: {getattr(error, 'strerror', error)}") from None
    return Source(path, name)


def _explain(tasks: ProjectTasks, record: TaskRecord, name: str, cause: str | None) -> None:
    advice = f"{ADVICE} ({cause})" if cause else "This file has been added as a sheet of its own. Delete this task."
    shown: dict[str, object] = {"status": advice}
    if not record.annotations:  # which were drawn on its own picture
        shown |= {"grid": _notice(advice), "imported_grid": record.data.get("grid")}
    if not record.data.get("sheet"):  # the task list shows this column, and the Import dialog reads it
        shown["sheet"] = f"Not added: {cause}" if cause else ""
    with unless_deleted():
        tasks.update(record, {"file": name, "halved": ""} | record.data | shown, held_by(()))


def _notice(text: str) -> str:
    lines = "".join(f'<text x="16" y="{32 + 24 * at}">{escape(line)}</text>' for at, line in enumerate(wrap(text)))
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="160" font-family="sans-serif">{lines}</svg>'
    return f"data:image/svg+xml,{quote(picture)}"
