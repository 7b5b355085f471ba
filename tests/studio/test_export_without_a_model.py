"""People's labels leave Label Studio whatever becomes of the model."""

import pytest
from typer.testing import CliRunner

from cellrole_backend.cli.main import app
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.labels import COLUMNS, read_rows
from cellrole_converters.manifest import MANIFEST
from tests.harness.processes import cellrole


def add_labelled(rig, folder, name):
    (folder / name).write_text(f"item,count\n{name},4\nbolts,9\n")
    (folder / "given.csv").write_text(f"file,sheet,range,label\n{name},,A1:B1,header\n")
    cellrole("add", folder / name, "--labels", folder / "given.csv", "--home", rig.home.folder)


def labels_in(folder):
    return [
        (row["file"], row["range"], row["label"], row["source"]) for row in read_rows(folder / "labels.csv", COLUMNS)
    ]


def other_files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name not in ("labels.csv", MANIFEST))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_damaged_model_costs_neither_the_labels_nor_an_earlier_export(empty_rig, tmp_path):
    out = tmp_path / "out"
    export = ("export", "-o", out, "--home", empty_rig.home.folder)
    add_labelled(empty_rig, tmp_path, "a.csv")
    cellrole(*export)
    earlier = other_files(out)
    assert earlier.keys() >= {"cellrole.model", "index.csv", "files/a.csv"}

    add_labelled(empty_rig, tmp_path, "b.csv")
    (tmp_path / "cut.model").write_bytes(earlier["cellrole.model"][:-30])
    said = cellrole(*export, "--model", tmp_path / "cut.model", status=1).stderr
    for words in ("people's labels of 2 sheets", "Not written: the model", "from an earlier run", "is damaged"):
        assert words in said
    assert labels_in(out) == [("a.csv", "A1:B1", "header", "person"), ("b.csv", "A1:B1", "header", "person")]
    assert other_files(out) == earlier

    assert "Not written" not in cellrole(*export).stderr
    assert "files/b.csv" in other_files(out)
    assert {source for *_, source in labels_in(out)} == {"person", "model"}


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_labels_are_in_place_before_training_starts(empty_rig, tmp_path, monkeypatch, failure):
    out, seen = tmp_path / "out", []
    add_labelled(empty_rig, tmp_path, "a.csv")

    def fail(*_):
        seen.extend(labels_in(out))
        raise failure

    monkeypatch.setattr(Teacher, "model_for", fail)
    done = CliRunner().invoke(app, ["export", "-o", str(out), "--home", str(empty_rig.home.folder)])
    assert done.exit_code == (1 if failure is MemoryError else 130)
    assert seen == labels_in(out) == [("a.csv", "A1:B1", "header", "person")]
    assert "Not written: the model" in done.output
    assert "earlier export" not in done.output
    assert other_files(out) == {}


def test_edited_labels_are_not_overwritten(empty_rig, tmp_path):
    export = ("export", "-o", tmp_path / "out", "--home", empty_rig.home.folder, "--model", tmp_path / "gone")
    cellrole(*export, status=1)
    (tmp_path / "out" / "labels.csv").write_text("my own work")
    assert "will not be overwritten" in cellrole(*export, status=1).stderr
    assert (tmp_path / "out" / "labels.csv").read_text() == "my own work"
