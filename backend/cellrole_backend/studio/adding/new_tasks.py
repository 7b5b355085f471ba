"""A sheet as a new task, with the meta by which a project knows it."""

from collections.abc import Iterable, Iterator
from typing import Any

from cellrole_backend.studio.sheets.holders import Holder
from cellrole_converters.identity import CONTENT, ContentHashes
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.task import make_task

NewTask = dict[str, Any]


def sheet_task(file: str, sha256: str, sheet: Sheet) -> NewTask:
    """Make the task that stands for a sheet of this file."""
    # Label Studio can list `meta` without the picture, which makes finding known sheets cheap.
    meta = Holder(file, sha256, sheet.name, encoding=sheet.encoding).fields
    return make_task(sheet, file, sha256) | {"meta": meta | {CONTENT: ContentHashes.of(sheet).line}}


def with_sheet_count(tasks: list[NewTask]) -> list[NewTask]:
    """Note on each of a file's tasks how many there are, which tells later whether a project has them all."""
    return [task | {"meta": task["meta"] | {"sheets": len(tasks)}} for task in tasks]


def of_distinct_files(files: Iterable[list[NewTask]]) -> Iterator[NewTask]:
    """Give the tasks of each file, and pass over a file whose bytes are those of an earlier one."""
    seen = set()
    for tasks in filter(None, files):
        if (sha256 := tasks[0]["meta"]["sha256"]) not in seen:
            seen.add(sha256)
            yield from with_sheet_count(tasks)
