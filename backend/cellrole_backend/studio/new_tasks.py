"""Tasks for sheets that a project lacks. A sheet is known by its file's hash and its name, never by a path."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.task import make_task

NewTask = dict[str, Any]


def sheet_task(file: str, sha256: str, sheet: Sheet) -> NewTask:
    # Label Studio can list `meta` without the picture, which makes finding known sheets cheap.
    meta = {"file": file, "sha256": sha256, "sheet": sheet.name}
    if sheet.encoding:  # `export` reads the original again
        meta["encoding"] = sheet.encoding
    return make_task(sheet, file, sha256) | {"meta": meta}


def sheet_key(fields: dict[str, Any]) -> tuple[str, str]:
    """Of a task's data or meta."""
    return str(fields.get("sha256")), str(fields.get("sheet"))


class NewTasks:
    def __init__(self) -> None:
        self.task_ids: dict[tuple[str, str], int] = {}
        self.repeated = 0
        self.hashes: set[str] = set()  # of the files met in this run
        self._keys: set[tuple[str, str]] = set()
        self._sheets_wanted: dict[str, object] = {}
        self.sheets_known = Counter[str]()

    def note(self, task: int, fields: dict[str, Any]) -> None:
        """Record a task that the project has."""
        key = sheet_key(fields)
        self.sheets_known[key[0]] += key not in self._keys
        self._sheets_wanted[key[0]] = fields.get("sheets")
        self._keys.add(key)
        self.task_ids.setdefault(key, task)

    def is_whole(self, sha256: str) -> bool:
        return self.sheets_known[sha256] == self._sheets_wanted.get(sha256)

    def among(self, files: Iterable[list[NewTask]]) -> Iterator[NewTask]:
        for tasks in files:
            for task in tasks:
                self.hashes.add(task["meta"]["sha256"])
                if (key := sheet_key(task["meta"])) in self._keys:
                    self.repeated += 1
                else:
                    self._keys.add(key)
                    task["meta"]["sheets"] = len(tasks)
                    yield task
