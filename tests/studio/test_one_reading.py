"""Pre-labels, `predict` and `export` show one reading of a sheet, and what people draw changes it."""

import numpy as np

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.studio.live.background_training import BackgroundTraining
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.roles import TABLE
from cellrole_converters.tasks.regions import in_place, label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.annotator import roles_in_result
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of

SALES = """\
Town,Units,Returns
Oslo,120,14
Rome,235,31
Pisa,310,27
Bonn,145,12
Total,810,84
"""


def add_sales(rig, folder):
    (folder / "sales.csv").write_text(SALES)
    cellrole("add", folder / "sales.csv", "--home", rig.home.folder)
    rig.start()


def correct(rig, *drawn):
    """Submit the next sheet with its pre-labels, and over them these pairs of a range and a label."""
    handed = rig.owner.next_task()
    ranges = [LabelledRange(Box.from_a1(cells), label) for cells, label in drawn]
    corrections = label_regions(open_task(handed["data"]), Labels.of(ranges), rig.role_set)
    rig.owner.submit(handed, handed["predictions"][0]["result"] + corrections)
    rig.settled(lambda state: state["taught"])


def export(rig, folder):
    """Give the one table's entry in the index, and whether each town is derived."""
    cellrole("export", "-o", folder, "--home", rig.home.folder)
    (entry,) = rows_of(folder / "index.csv")
    return entry, {record["Town"]: record["is_derived"] for record in rows_of(folder / entry["path"])}


def test_a_drawn_box_reaches_the_live_training_and_the_exported_model(empty_rig, tmp_path, monkeypatch):
    rig, taught, teach = empty_rig, [], BackgroundTraining.teach
    monkeypatch.setattr(BackgroundTraining, "teach", lambda *each: (taught.append(each[-1]), teach(*each)))
    add_sales(rig, tmp_path)
    correct(rig, ("A1:B6", TABLE))

    assert [box.a1 for box in taught[-1].labels.boxes] == ["A1:B6"]
    entry, _ = export(rig, tmp_path / "out")
    assert entry["range"] == "A1:B6"
    assert [row["range"] for row in rows_of(tmp_path / "out" / "labels.csv") if row["label"] == TABLE] == ["A1:B6"]
    model = Model.load(tmp_path / "out" / "cellrole.model")
    assert not np.allclose(model.structure.edge_weights, load_starter().structure.edge_weights, atol=1e-3)


def test_a_total_corrected_to_data_is_not_derived_and_a_note_leaves_the_table(empty_rig, tmp_path):
    rig, towns = empty_rig, dict.fromkeys(("Oslo", "Rome", "Pisa", "Bonn"), "False")
    add_sales(rig, tmp_path)
    assert export(rig, tmp_path / "before")[1] == towns | {"Total": "True"}

    correct(rig, ("A6:C6", "data"))
    assert export(rig, tmp_path / "as data")[1] == towns | {"Total": "False"}

    rig.owner.action("delete_tasks_annotations")
    rig.settled(lambda state: not state["taught"])
    correct(rig, ("A3:C3", "note"))
    assert list(export(rig, tmp_path / "as note")[1]) == ["Oslo", "Pisa", "Bonn", "Total"]
    assert {"A3", "B3", "C3"} == {row["cell"] for row in rows_of(tmp_path / "as note" / "notes.csv")}


def test_prelabels_are_the_roles_that_predict_gives(rig, short_queue, corpus, tmp_path):
    rig.start()
    cellrole("predict", corpus / "files", "--cells", "-o", tmp_path / "cells.csv")
    predicted = rows_of(tmp_path / "cells.csv")
    for _ in range(6):
        handed = rig.owner.next_task()
        task = open_task(handed["data"])
        sheet, roles = in_place(task), roles_in_result(task, handed["predictions"][0]["result"], rig.role_set)
        cells = map(cell_name, sheet.rows.tolist(), sheet.columns.tolist())
        shown = dict(zip(cells, np.array([*rig.role_set.names, None])[roles], strict=True))
        assert shown == {row["cell"]: row["label"] for row in predicted if row["file"].endswith(task.file)}
        rig.owner.skip(handed)  # which teaches nothing, so the model stays the starter


def test_a_correction_reaches_the_prelabels_and_the_export_of_its_layout(empty_rig, tmp_path):
    rig = empty_rig
    (tmp_path / "twin.csv").write_text(SALES.replace("Oslo", "Graz"))
    cellrole("add", tmp_path / "twin.csv", "--home", rig.home.folder)
    add_sales(rig, tmp_path)
    correct(rig, ("A6:C6", "other"), ("A1:C5", TABLE))

    handed = rig.owner.next_task()
    task = open_task(handed["data"])
    roles = roles_in_result(task, handed["predictions"][0]["result"], rig.role_set)
    assert set(roles[task.sheet.rows == 5]) == {rig.role_set.position("other")}

    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    (teacher,) = {"sales.csv", "twin.csv"} - {task.file}
    index = {row["file"]: (row["range"], row["taught_by"]) for row in rows_of(tmp_path / "out" / "index.csv")}
    assert index == {teacher: ("A1:C5", ""), task.file: ("A1:C5", teacher)}
    assert {row["source"] for row in rows_of(tmp_path / "out" / "labels.csv") if row["file"] == task.file} == {"model"}
