"""The backup that Cellrole 0.1.0 wrote, restored into Label Studio and exported."""

import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.studio.project import delete_project, get_project
from cellrole_backend.studio.tasks import ProjectTasks
from cellrole_converters.labels import COLUMNS, read_rows
from tests.harness.processes import cellrole
from tests.released.stored import RELEASED, ROLES


@pytest.fixture
def restored(empty_rig):
    cellrole("restore", RELEASED / "backup.jsonl.gz", "--home", empty_rig.home.folder)
    yield empty_rig
    delete_project(empty_rig.studio, empty_rig.home.project())  # it has the default title, which other tests go by


def peoples_rows(folder):
    rows = read_rows(folder / "labels.csv", COLUMNS)
    fields = (*COLUMNS, "source", "confidence", "base", "sha256")
    # Only the original, which is not kept, tells that this part of a pre-label holds no cell.
    kept = (row for row in rows if row["source"] != "model" and row["range"] != "B17002:C17002")
    return sorted([row[field] for field in fields] for row in kept)


def test_the_backup_restores_and_exports_the_labels_that_it_did(restored, tmp_path):
    project, out = restored.home.project(), tmp_path / "out"
    assert get_project(restored.studio, project).role_set == ROLES
    stamps = ProjectTasks(restored.studio, project).stamps()
    assert {stamp.meta["file"]: len(stamp.annotations) for stamp in stamps} == {
        "sales.xlsx": 1,
        "stock.csv": 1,
        "letter.csv": 1,
        "long.csv": 1,
        "imported.csv": 1,
        "skipped.csv": 1,
        "open.csv": 0,
    }
    export = ("export", RELEASED / "sheets", "-o", out, "--home", restored.home.folder)
    assert "long.csv: no tables" in cellrole(*export, status=1).stderr  # only its excerpt is left
    assert len(peoples_rows(out)) == 20
    assert peoples_rows(out) == peoples_rows(RELEASED)
    tables = {(row["file"], row["range"]) for row in read_rows(out / "index.csv", ("file", "range"))}
    assert tables >= {("sales.xlsx", "A3:F8"), ("stock.csv", "A3:C7")}
    assert "letter.csv" not in dict(tables)
    assert Model.load(out / "cellrole.model").role_set == ROLES

    failed = cellrole(*export[:3], tmp_path / "bare", *export[4:], "--model", tmp_path / "gone", status=1)
    assert "gone: cannot be read" in failed.stderr
    assert peoples_rows(tmp_path / "bare") == peoples_rows(RELEASED)
