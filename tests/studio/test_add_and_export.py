import json
import shutil
import signal

import numpy as np
import openpyxl
import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.studio import home as names
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.project import project_titles
from cellrole_converters.corpus import load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, NOTE, RoleSet
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.converters.writers.test_destinations import query
from tests.harness.processes import CELLROLE, Running, cellrole, free_port, wait_until
from tests.harness.reading import rows_of


@pytest.fixture
def folder(tmp_path, corpus):
    (tmp_path / "sheets").mkdir()
    for file in sorted((corpus / "files").iterdir())[:4]:
        shutil.copy(file, tmp_path / "sheets")
    return tmp_path / "sheets"


def learned(tasks, role_set):
    records = tasks.records(stamp.id for stamp in tasks.stamps() if stamp.annotations)
    labellings = [Labelling.of(record, open_task(record.data), role_set) for record in records]
    return {(each.task.sha256, each.task.sheet.name): each.roles.tolist() for each in labellings}


def test_add_and_serve_set_a_project_up_from_a_url_and_a_token(empty_rig, folder, tmp_path):
    rig, home, port = empty_rig, tmp_path / "new home", free_port()
    settings = {names.URL: rig.server.url, names.API_KEY: rig.studio.key, "CELLROLE_HOME": str(home)}
    (folder / "copy").mkdir()
    shutil.copy(min(folder.glob("*.*")), folder / "copy")
    (folder / "broken.xlsx").write_bytes(b"PK\x03\x04 and no more")
    settings[names.BACKEND_URL] = f"http://127.0.0.1:{port}"

    first = cellrole("add", folder, "--title", "From nothing", settings=settings, status=1).stderr
    assert "Added 4 sheets" in first
    assert "broken.xlsx: " in first
    assert "cellrole serve" in first
    (folder / "broken.xlsx").unlink()
    assert "Added 0 sheets" in cellrole("add", folder, settings=settings).stderr

    def status():
        return json.loads(cellrole("status", "--json", settings=settings).stdout)

    with Running([*CELLROLE, "serve", "--port", port], tmp_path / "log", settings).wait_for("ready") as backend:
        wait_until(lambda: len(status()["queue"]) == 4)
        assert status()["problems"] == []
        assert backend.stop(signal.SIGTERM) == 0
    assert rig.studio.key not in backend.output


def test_resuming_leaves_deleted_sheets_out_and_add_brings_them_back(empty_rig, folder, tmp_path):
    rig = empty_rig
    cellrole("add", folder, "--home", rig.home.folder)
    rig.owner.action("delete_tasks", [next(rig.tasks.stamps()).id])
    rig.serve(folder).wait_for("ready")
    assert rig.settled()["sheets"] == 3
    assert "Added 1 sheet; 3 already there" in cellrole("add", folder, "--home", rig.home.folder).stderr
    rig.stop()
    assert "Adding no sheets" in rig.serve(tmp_path / "unmounted").wait_for("ready").output


def test_lost_files_and_damaged_tasks_are_named_and_the_other_labels_go_round(empty_rig, tmp_path):
    rig, out, home = empty_rig, tmp_path / "out", ("--home", empty_rig.home.folder)
    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / "in" / f"{name}.csv").write_text(f"item,count\n{name},4\n")
    rows = "".join(f"{name}.csv,,A1:B1,header\n" for name in "abc")
    (tmp_path / "in" / "labels.csv").write_text(f"file,sheet,range,label\n{rows}")
    cellrole("add", tmp_path / "in", "--labels", tmp_path / "in" / "labels.csv", *home)
    _, _, damaged = rig.tasks.records(stamp.id for stamp in rig.tasks.stamps())
    rig.tasks.update(damaged, {"payload": "?"}, {})
    (tmp_path / "in" / "b.csv").unlink()

    assert f"Task {damaged.id} is damaged" in cellrole("export", "-o", out, *home, status=1).stderr
    trained = cellrole("train", out, "-o", tmp_path / "model", status=1).stderr
    added = cellrole(
        "add", out, "--labels", out / "labels.csv", "--title", f"Rest {rig.project}", *home, status=1
    ).stderr
    assert "Trained on 1 sheet" in trained
    assert "Added 1 sheet and the labels of 1 sheet" in added
    assert all("b.csv: has labels, but is missing" in text for text in (trained, added))


def test_a_changed_file_is_a_new_task_and_inherits_no_annotation(empty_rig, tmp_path):
    rig, file = empty_rig, tmp_path / "stock.csv"
    (tmp_path / "labels.csv").write_text("file,sheet,range,label\nstock.csv,,A1:B1,header\n")
    file.write_text("item,count\nnails,4\n")
    cellrole("add", file, "--home", rig.home.folder)
    for _ in range(2):
        cellrole("add", file, "--labels", tmp_path / "labels.csv", "--home", rig.home.folder)
    file.write_text("item,count\nnails,5\n")
    cellrole("add", file, "--home", rig.home.folder)
    assert [len(stamp.annotations) for stamp in rig.tasks.stamps()] == [1, 0]
    assert rig.status().annotators == []  # imported labels are nobody's work here

    form = ("--format", "duckdb", "--shape", "long", "--names", "sql", "--combine")
    cellrole("export", "-o", tmp_path / "out", *form, "--home", rig.home.folder)
    assert query(tmp_path / "out", "SELECT item, source_file FROM stock_item_count") == [("nails", "stock.csv")]
    by_file = {(row["file"], row["sha256"]) for row in rows_of(tmp_path / "out" / "labels.csv")}
    assert len({name for name, _ in by_file}) == len(by_file) == 2
    assert [row["file"] for row in rows_of(tmp_path / "out" / "index.csv")] == ["stock.csv"]


def test_an_interrupted_add_resumes(empty_rig, tmp_path):
    rig = empty_rig
    (tmp_path / "many").mkdir()
    for number in range(420):
        (tmp_path / "many" / f"{number}.csv").write_text(f"item,count\nnails,{number}\n")
    adding = Running([*CELLROLE, "add", tmp_path / "many", "--home", rig.home.folder], tmp_path / "log")
    wait_until(lambda: rig.tasks.count(2**31 - 1))
    adding.stop(signal.SIGKILL)
    assert rig.tasks.count(2**31 - 1) < 420
    cellrole("add", tmp_path / "many", "--home", rig.home.folder)
    files = [stamp.meta["file"] for stamp in rig.tasks.stamps()]
    assert len(files) == len(set(files)) == 420


def test_export_and_its_way_back(empty_rig, folder, tmp_path):
    rig, out = empty_rig, tmp_path / "out"
    long = openpyxl.Workbook()
    for row in [("Day", "Tonnes"), *((f"day {number}", 3 * number) for number in range(900))]:
        long.active.append(row)
    long.save(folder / "long.xlsx")
    cellrole("add", folder, "--home", rig.home.folder)
    rig.start()
    records = {record.data["file"]: record for record in rig.tasks.records(each.id for each in rig.tasks.stamps())}
    handed = rig.owner.request("GET", f"/api/tasks/{records.pop('long.xlsx').id}")
    ranges = [
        LabelledRange(Box.from_a1(a1), label)
        for a1, label in (("A1:B1", "header"), ("A2:B901", "data"), ("A1:B500", "table"))
    ]
    drawn = [
        region | {"id": f"r{at}"}
        for at, region in enumerate(label_regions(open_task(handed["data"]), Labels.of(ranges[:2]), DEFAULT_ROLES))
    ]
    rig.owner.submit(handed, drawn + label_regions(open_task(handed["data"]), Labels.of(ranges[2:]), DEFAULT_ROLES))
    labelled, changed, missing, moved = records
    rig.owner.submit(rig.owner.request("GET", f"/api/tasks/{records[labelled].id}"))
    rig.settled(lambda state: len(state["taught"]) == 2)
    (folder / changed).write_text("other,content\n")
    (folder / missing).unlink()
    (tmp_path / "elsewhere").mkdir()
    (folder / moved).rename(tmp_path / "elsewhere" / f"renamed-{moved}")
    queue = rig.status().queue

    done = cellrole("export", tmp_path / "elsewhere", "-o", out, "--prelabel", "--home", rig.home.folder)
    assert f"{changed}: has changed" in done.stderr
    assert f"{missing}: is missing" in done.stderr
    assert f"{moved}: " not in done.stderr
    assert rig.status().queue == queue
    rows = rows_of(out / "labels.csv")
    sources = {
        file: {row["source"] for row in rows if row["file"] == file and row["label"] != "table"} for file in records
    }
    assert sources[changed] == sources[missing] == sources[moved] == {"model"}
    assert "person" in sources[labelled]
    assert "model" not in sources[labelled]
    assert all(0 < float(row["confidence"]) <= 1 for row in rows if row["label"] != "table")
    of_long = [row for row in rows if row["file"] == "long.xlsx"]
    assert [
        Box.from_a1(row["range"]).bottom - Box.from_a1(row["range"]).top > 800
        for row in of_long
        if row["source"] == "fold"
    ] == [True]
    assert ("A1:B500", "person") in [(row["range"], row["source"]) for row in of_long if row["label"] == "table"]
    assert "A1:B500" in [row["range"] for row in rows_of(out / "index.csv") if row["file"] == "long.xlsx"]
    assert {row["file"] for row in rows_of(out / "least-certain.csv")} == {changed, missing, moved}
    assert Model.load(out / "cellrole.model").trained_on >= {sheet_hash(each.sheet) for each in load_corpus(out)}

    original = learned(rig.tasks, DEFAULT_ROLES)
    as_corpus = {(each.sha256, each.sheet.name): each.roles(DEFAULT_ROLES).tolist() for each in load_corpus(out)}
    assert as_corpus == original
    assert "Trained on 2 sheets" in cellrole("train", out, "-o", tmp_path / "model").stderr
    cellrole(
        "add", folder, "--labels", out / "labels.csv", "--title", f"Again {rig.project}", "--home", rig.home.folder
    )
    assert learned(ProjectTasks(rig.studio, max(project_titles(rig.studio))), DEFAULT_ROLES) == original

    (folder / labelled).unlink()  # exporting again must not lose the last copy
    cellrole("export", "-o", out, "--home", rig.home.folder)
    assert len(load_corpus(out)) == 2


def test_a_teams_own_roles_go_round(empty_rig, tmp_path):
    rig, own = empty_rig, "name=header,value=data"
    (tmp_path / "stock.csv").write_text("item,count\nnails,4\nbolts,9\n")
    (tmp_path / "labels.csv").write_text("file,sheet,range,label\nstock.csv,,A1:B3,value\nstock.csv,,A1:B1,name\n")
    add = ("add", tmp_path / "stock.csv", "--labels", tmp_path / "labels.csv", "--home", rig.home.folder)
    assert "--roles" in cellrole(*add, status=1).stderr
    cellrole(*add, "--roles", own, "--title", f"Own {rig.project}")
    settings = {names.PROJECT: str(max(project_titles(rig.studio)))}
    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder, settings=settings)
    cellrole("train", tmp_path / "out", "-o", tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert model.role_set == RoleSet.parse(own)
    assert np.array_equal(model.predict(load_corpus(tmp_path / "out")[0].sheet).roles, [0, 0, 1, 1, 1, 1])


def test_export_and_status_go_by_the_model_that_the_backend_was_given(rig, sheets, tmp_path):
    all_notes = [(each.sheet, np.full(len(each.sheet), NOTE, np.int8)) for each in sheets]
    model = tmp_path / "team.model"
    train_classifier(all_notes, DEFAULT_ROLES, Settings(), None).save(model)
    rig.serve("--model", model.name, cwd=tmp_path).wait_for("ready")
    rig.settled()
    export = ("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    cellrole(*export)
    assert {row["label"] for row in rows_of(tmp_path / "out" / "labels.csv")} == {"note"}

    moved = model.rename(tmp_path / "moved.model")
    assert "team.model" in cellrole(*export, status=1).stderr
    assert "team.model" in rig.status().problems[0]
    cellrole(*export, "--model", moved)


def test_a_file_is_exported_in_the_encoding_that_it_was_added_in(empty_rig, tmp_path):
    home, out = ("--home", empty_rig.home.folder), tmp_path / "out"
    (tmp_path / "towns.csv").write_bytes("Town,Shops\nMalmö,5\nOslo,3\nRome,2\n".encode("cp850"))
    cellrole("add", tmp_path / "towns.csv", "--encoding", "cp850", *home)
    assert "guessed" not in cellrole("export", "-o", out, *home).stderr
    assert rows_of(out / rows_of(out / "index.csv")[0]["path"])[0]["Town"] == "Malmö"
