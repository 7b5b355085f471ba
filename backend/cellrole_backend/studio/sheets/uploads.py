"""Turns files that were given to Label Studio's Import button into sheets."""

from collections import defaultdict
from collections.abc import Collection
from hashlib import sha256
from html import escape
from pathlib import Path, PurePosixPath
from textwrap import wrap
from urllib.parse import quote

from cellrole_backend.studio.adding.importing import Importer
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.api.tasks import ProjectTasks, unless_deleted
from cellrole_backend.studio.projects.added import added_paths
from cellrole_backend.studio.sheets.holders import held_by, is_set_aside
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheetwise import Sheetwise
from cellrole_converters.sources import ENDINGS, Source

ADVICE = "Cellrole could not make a sheet of this. Delete this task, and add the file with: cellrole add FILE"


def convert_uploads(tasks: ProjectTasks, foreign: Collection[int], role_set: RoleSet) -> None:
    """Replace these tasks by their files' sheets. One that must stay is set aside, and says what to do."""
    by_upload = defaultdict(list)
    for task, upload in tasks.uploads_of(foreign).items():
        by_upload[upload].append(task)
    for upload, ids in by_upload.items():
        if cause := _add(tasks, upload, role_set):
            advice = f"{ADVICE} ({cause})"
        else:
            advice = "This file has been added as a sheet of its own. Delete this task."
            tasks.delete_unused(ids)
        for record in tasks.records(ids):
            if not is_set_aside(record.meta):
                shown = {"status": advice, "grid": _notice(advice), "imported_grid": record.data.get("grid")}
                if record.annotations:  # they were drawn on its own picture
                    shown = {"status": advice}
                names = {"file": _given_name(upload), "sheet": "", "halved": ""}
                with unless_deleted():
                    tasks.update(record, names | record.data | shown, held_by(()))


def _add(tasks: ProjectTasks, upload: str, role_set: RoleSet) -> str | None:
    """Add the file's sheets, or say why not. The file is kept in the home folder, where `export` finds it."""
    home, name = tasks.studio.home, _given_name(upload)
    if PurePosixPath(name).suffix.lower() not in {*ENDINGS, ".xml"}:  # as Excel 2003 saves it
        return "it is no spreadsheet"
    if (content := tasks.download(upload)) is None:
        return "Label Studio has not kept the file"
    folder = home.folder / "uploads" / str(tasks.project) / sha256(content).hexdigest()[:16]
    source = Source(folder / Path(name).name, name)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        source.path.write_bytes(content)
    except OSError as error:
        return f"it cannot be stored: {error.strerror}"
    ((_, result),) = map_sources(Sheetwise(sheet_task, hidden=False), [source])
    if isinstance(result, Failure) or not result.sheets:
        return result.cause if isinstance(result, Failure) else "it is empty"
    importer = Importer(tasks, role_set, [source])
    added_paths(home).add([source.path.resolve()])  # a search of its folder would pass over XML
    importer.add([result.sheets])
    importer.finish()
    return None


def _given_name(upload: str) -> str:
    """Label Studio puts a random prefix and a dash before it."""
    return upload.partition("-")[2]


def _notice(text: str) -> str:
    lines = "".join(f'<text x="16" y="{32 + 24 * at}">{escape(line)}</text>' for at, line in enumerate(wrap(text)))
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="160" font-family="sans-serif">{lines}</svg>'
    return f"data:image/svg+xml,{quote(picture)}"
