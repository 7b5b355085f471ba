"""However a sheet is opened, it shows what `export` would give for it now."""

import json

from cellrole_backend.studio.live import model
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.prediction import whole_prediction
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of

SCREEN = {"Cellrole-Screen": "1"}
FIX = Labels([LabelledRange(Box.from_a1("A6:C6"), "other")], [Box.from_a1("A1:C5")])


def add_siblings(rig, folder, count):
    (folder / "sheets").mkdir()
    for number in range(count):
        records = "".join(
            f"{town},{number + 3 * at},{70 + at}\n" for at, town in enumerate(["Oslo", "Rome", "Pisa", "Bonn", "Test"])
        )
        (folder / f"sheets/{number}.csv").write_text(f"Town,Units,Revenue\n{records}")
    cellrole("add", folder / "sheets", "--home", rig.home.folder)
    rig.start()
    return {stamp.meta["file"]: stamp.id for stamp in rig.tasks.stamps()}


def fix(rig, task):
    opened = rig.owner.request("GET", f"/api/tasks/{task}")
    regions = label_regions(open_task(opened["data"]), FIX, rig.role_set)
    rig.owner.submit(opened, opened["predictions"][0]["result"] + regions)


def on_screen(rig, task, part="predictions"):
    (field,) = rig.owner.request("GET", f"/api/tasks/{task}", headers=SCREEN)[part][0]["result"]
    return field


def tables_in(field):
    return [Box(*box).a1 for box in json.loads(field["value"]["text"][0])["tables"]]


def test_a_sibling_shows_a_fix_before_any_round_has_learned_it_also_through_an_untouched_draft(
    empty_rig, tmp_path, monkeypatch
):
    rig = empty_rig
    tasks = add_siblings(rig, tmp_path, 3)
    first_guess = on_screen(rig, tasks["1.csv"])
    assert tables_in(first_guess) == ["A1:C6"]
    rig.owner.request("POST", f"/api/tasks/{tasks['1.csv']}/drafts", json={"result": [first_guess]}, headers=SCREEN)
    monkeypatch.setattr("cellrole_backend.studio.live.loop.LOOK_EVERY", 3600)
    monkeypatch.setattr(model, "HANDOUT_SECONDS", 3600)
    fix(rig, tasks["0.csv"])
    assert [tables_in(on_screen(rig, tasks["1.csv"], part)) for part in ("predictions", "drafts")] == [["A1:C5"]] * 2


def test_stored_prelabels_outside_the_queue_follow_a_fix_and_accepting_them_keeps_it(empty_rig, short_queue, tmp_path):
    rig = empty_rig
    tasks = add_siblings(rig, tmp_path, 8)
    fix(rig, tasks["0.csv"])
    ranked = {each["task"] for each in rig.settled(lambda state: state["taught"])["ranking"]}
    outside = list(rig.tasks.records(set(tasks.values()) - ranked - {tasks["0.csv"]}))
    assert [whole_prediction(record.predictions[0].result).labels.boxes for record in outside] == [FIX.boxes] * 4

    opened = rig.owner.request("GET", f"/api/tasks/{outside[0].id}")
    rig.owner.submit(opened, opened["predictions"][0]["result"])
    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    assert [row["range"] for row in rows_of(tmp_path / "out/index.csv")] == ["A1:C5"] * 8


def test_a_new_version_opened_by_its_link_starts_from_the_old_ones_labels(empty_rig, tmp_path, monkeypatch):
    rig = empty_rig
    fix(rig, add_siblings(rig, tmp_path, 1)["0.csv"])
    rig.settled(lambda state: state["taught"])
    monkeypatch.setattr("cellrole_backend.studio.live.queue.Queue._write", lambda *_: None)
    file = tmp_path / "sheets/0.csv"
    file.write_text(file.read_text().replace("Town,Units,Revenue", "Place,Count,Income"))  # so no template matches
    cellrole("add", file, "--home", rig.home.folder)
    opened = rig.owner.request("GET", f"/api/tasks/{max(stamp.id for stamp in rig.tasks.stamps())}")
    assert whole_prediction(opened["predictions"][0]["result"]).labels.boxes == FIX.boxes
