"""What the releases stored. README.md says how it was made."""

import gzip
import json
import sqlite3
import tarfile
from base64 import b64decode
from contextlib import closing
from functools import cache
from pathlib import Path

from cellrole_backend.studio.api.records import TaskRecord
from cellrole_converters.roles import RoleSet

RELEASED = Path(__file__).parent  # of 0.1.0
SECOND = RELEASED / "55d401d"
ROLES = RoleSet(
    ("header", "data", "derived", "group_header", "title", "note", "other", "unit"),
    ("header", "data", "derived", "group_header", "title", "note", "other", "note"),
)


def unpack_home(folder, release=RELEASED / "up"):
    with tarfile.open(release / "home.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    dump = folder / "label-studio" / "label_studio.sql"
    with closing(sqlite3.connect(dump.with_suffix(".sqlite3"))) as database:
        database.executescript(dump.read_text("utf-8"))
    dump.unlink()


def stored_record(file):
    listed = json.loads(gzip.decompress((RELEASED / "tasks.json.gz").read_bytes()))
    return next(TaskRecord.model_validate(task) for task in listed if task["data"]["file"] == file)


@cache
def second_backup():
    """The first line, and each task by its file."""
    head, *tasks = map(json.loads, gzip.decompress((SECOND / "backup.jsonl.gz").read_bytes()).splitlines())
    return head, {task["data"]["file"]: TaskRecord.model_validate(task) for task in tasks}


def second_model(folder):
    """Write the model file that `export` made, which is kept only in the backup."""
    (file := folder / "cellrole.model").write_bytes(b64decode(second_backup()[0]["model"]))
    return file
