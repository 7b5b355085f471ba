"""What Cellrole 0.1.0 stored. README.md says how it was made."""

import gzip
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from cellrole_backend.studio.api.records import TaskRecord
from cellrole_converters.roles import RoleSet

RELEASED = Path(__file__).parent
ROLES = RoleSet(
    ("header", "data", "derived", "group_header", "title", "note", "other", "unit"),
    ("header", "data", "derived", "group_header", "title", "note", "other", "note"),
)


def unpack_home(folder):
    with tarfile.open(RELEASED / "up" / "home.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    dump = folder / "label-studio" / "label_studio.sql"
    with closing(sqlite3.connect(dump.with_suffix(".sqlite3"))) as database:
        database.executescript(dump.read_text("utf-8"))
    dump.unlink()


def stored_record(file):
    listed = json.loads(gzip.decompress((RELEASED / "tasks.json.gz").read_bytes()))
    return next(TaskRecord.model_validate(task) for task in listed if task["data"]["file"] == file)
