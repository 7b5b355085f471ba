"""The backups and the home folders that the releases wrote, opened with a real Label Studio."""

import json
import shutil
from collections import Counter

import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_backend.studio.oversight.status import project_status
from cellrole_backend.studio.projects.project import delete_project, get_project
from cellrole_converters.labels import COLUMNS, read_rows
from cellrole_converters.ranges import Box
from cellrole_converters.tasks.task import open_task
from tests.harness.annotator import PASSWORD, Annotator, sign_up
from tests.harness.browser import Screen, StockScreen, chromium, new_page, open_browser
from tests.harness.migrated import prepare_database
from tests.harness.needs import need
from tests.harness.processes import CELLROLE, Running, cellrole, free_port, wait_until
from tests.harness.reading import rows_of
from tests.harness.rig import backend_state
from tests.released.stored import RELEASED, ROLES, SECOND, second_model, unpack_home

UP = RELEASED / "up"
ADA = "ada@example.com"
# 0.02 was the default of that release.
FLAGS = (
    "--strategy margin --start-sheets 2 --stop-rule 'accuracy and uncertainty' --min-accuracy 0.97 "
    "--max-deviation 0.02 --audit-every 4"
)
SECOND_FLAGS = "--strategy entropy --start-sheets 3 --min-accuracy 0.96 --audit-every 7"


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


def assert_as_it_was(home, up):
    assert FLAGS in up.output
    assert "Added 0 sheets" in up.output  # the deleted one stays deleted
    before = json.loads((UP / "status.json").read_bytes())
    after = project_status(Studio(home), lambda done, total: None).model_dump(mode="json")
    for name in ("title", "labelled", "unlabelled", "skipped", "stop", "problems", "roles", "annotators"):
        assert after[name] == before[name], name
    assert after["options"].items() >= {"strategy": "margin", "min_accuracy": 0.97, "audit_every": 4}.items()


def submits_by_user(home):
    tasks = ProjectTasks(Studio(home), home.project())
    records = tasks.records(stamp.id for stamp in tasks.stamps())
    return Counter(annotation.completed_by for record in records for annotation in record.annotations)


def test_the_home_folder_opens_whole_and_moves_to_a_new_machine(tmp_path):
    old, new = (Home(tmp_path / name, use_environment=False) for name in ("old", "new"))
    unpack_home(old.folder)
    command = [*CELLROLE, "up", UP / "sheets", "--home"]
    with Running([*command, old.folder, "--port", free_port()], tmp_path / "log") as up:
        assert_as_it_was(old, up.wait_for("Ready."))
        with Annotator(old.settings()[names.URL], ADA, PASSWORD, old.project(), {}) as ada:
            assert ada.next_task()["predictions"][0]["result"]
        cellrole("export", "-o", tmp_path / "out", "--home", old.folder)
        assert len(peoples_rows(UP)) > 10
        assert peoples_rows(tmp_path / "out") == peoples_rows(UP)
        cellrole("backup", "-o", tmp_path / "backup.gz", "--home", old.folder)

    prepare_database(LocalStudio(new.folder / "label-studio", 0, "", ""))  # empty tables, which only save time
    said = cellrole("restore", tmp_path / "backup.gz", "--home", new.folder).stderr
    assert f"when they sign up, or are let back in: {ADA}\n" in said
    with Running([*command, new.folder], tmp_path / "log") as up:
        up.wait_for("Ready.")
        url, studio = new.settings()[names.URL], Studio(new)
        assert submits_by_user(new) == {studio.call(lambda sdk: sdk.users.whoami()).id: 4}
        invitation = studio.call(lambda sdk: sdk.organizations.invites.get_invite_link()).invite_url
        assert sign_up(url, ADA, invitation).is_redirect
        with Annotator(url, ADA, PASSWORD, new.project(), {}) as ada:
            her_id = ada.request("GET", "/api/current-user/whoami")["id"]
            ada.request("PATCH", f"/api/projects/{new.project()}/", json={"color": "#112233"})  # the backend looks now
            wait_until(lambda: submits_by_user(new)[her_id] == 2)
            assert ada.request("GET", f"/api/projects/{new.project()}")["queue_done"] == 2
        assert_as_it_was(new, up)

        assert "Project 1 is now" in cellrole("restore", tmp_path / "backup.gz", "--home", new.folder).stderr
        assert new.project() == 2
        assert len(wait_until(lambda: backend_state(new, 2).get("taught"))) == 3


def assert_second_status(home):
    before = json.loads((SECOND / "status.json").read_bytes())
    after = project_status(Studio(home), lambda done, total: None).model_dump(mode="json")
    for name in ("labelled", "unlabelled", "skipped", "stop", "roles", "annotators"):
        assert after[name] == before[name], name
    for_tables = {"stop_rule": "deviation", "max_deviation": 0.05, "accuracy_floor": 0.3}  # nobody had chosen these
    expected = before["options"] | for_tables | {"model_file": after["options"]["model_file"]}
    assert after["options"].items() >= expected.items()
    return after


def assert_second_export(out):
    assert len(peoples_rows(SECOND)) == 35
    assert peoples_rows(out) == peoples_rows(SECOND)
    tables = {row["file"]: row for row in rows_of(out / "index.csv")}
    assert "letter.csv" not in tables
    for file, cells, column, values in [
        ("march.xlsx", "A3:D8", "Day", [f"2026-03-{day:02}" for day in range(2, 15, 3)]),
        ("march_again.xlsx", "A3:D8", "Pallets", ["27", "18", "25", "67", "58"]),
        # These two come from their files as they are read today, and not from the texts in their tasks.
        ("accounts.csv", "A3:D7", "Account", ["004512", "004513", "AB0017", "010020"]),
        ("prices.xlsx", "A3:D7", "Price", ["195", "310", "455", "520"]),
        ("rota-june.xlsx", "A3:D7", "Date", [f"2026-06-0{day}" for day in range(5, 9)]),  # taught by May's labels
    ]:
        assert tables[file]["range"] == cells
        assert [row[column] for row in rows_of(out / tables[file]["path"])] == values


def test_the_second_backup_restores_with_its_options_and_its_model(empty_rig, tmp_path):
    home = empty_rig.home
    cellrole("restore", SECOND / "backup.jsonl.gz", "--home", home.folder)
    try:
        (model,) = (home.folder / "models").iterdir()
        assert model.read_bytes() == second_model(tmp_path).read_bytes()
        assert assert_second_status(home)["options"]["model_file"] == str(model)
        cellrole("export", SECOND / "sheets", "-o", tmp_path / "out", "--home", home.folder)
        assert_second_export(tmp_path / "out")
    finally:
        delete_project(empty_rig.studio, home.project())


def assert_both_screens_show_the_annotations(home):
    url, tasks = home.settings()[names.URL], ProjectTasks(Studio(home), home.project())
    task_of = {stamp.meta["file"]: stamp.id for stamp in tasks.stamps()}
    with open_browser() as browser:
        screen = Screen(new_page(browser), url)
        screen.log_in(home.settings()[names.USERNAME], home.settings()[names.PASSWORD])
        for file in ("accounts.csv", "prices.xlsx"):  # one from each screen
            screen.open_link(home.project(), task_of[file])
            shown = screen.shown_roles()
            assert [shown[row, 2] for row in range(2, 8)] == ["header", *["data"] * 4, "note"]
            assert screen.shown_tables() == [Box.from_a1("A3:D7")]
        screen.open_link(home.project(), task_of["draft.csv"])
        assert [screen.shown_roles()[row, 0] for row in (3, 4)] == ["data", "note"]

        stock = StockScreen(screen.page, url)
        (record,) = tasks.records([task_of["accounts.csv"]])
        stock.task = {"data": record.data}
        stock.open_link(home.project(), record.id)
        drawn = stock.page.evaluate("Htx.annotationStore.selected.regions.map(region => region.labels[0])")
        assert drawn == ["title", "header", "data", "table", "data", "note", "table"]


def test_the_second_home_folder_opens_whole_and_takes_the_doubted_sheets(tmp_path):
    need(chromium(), "Chromium")
    shutil.copytree(SECOND, tmp_path, dirs_exist_ok=True)
    home = Home(tmp_path / "home", use_environment=False)
    unpack_home(home.folder, SECOND)
    paths = home.folder / "added" / "paths.txt"
    paths.write_text(paths.read_text("utf-8").replace("/data", str(tmp_path)), "utf-8")
    command = [*CELLROLE, "up", "--home", home.folder, "--port", free_port()]

    with Running([*command, tmp_path / "sheets"], tmp_path / "log").wait_for("Ready.") as up:
        assert SECOND_FLAGS in up.output
        assert "Added 0 sheets" in up.output  # the deleted one stays deleted
        assert assert_second_status(home)["problems"] == []
        assert "is missing" not in cellrole("export", "-o", tmp_path / "out", "--home", home.folder).stderr
        assert_second_export(tmp_path / "out")
        assert_both_screens_show_the_annotations(home)
        with Annotator(home.settings()[names.URL], ADA, PASSWORD, home.project(), {}) as ada:
            assert ada.next_task()["predictions"][0]["result"]

    with Running([*command, "--from", tmp_path / "tables"], tmp_path / "log").wait_for("Ready.") as up:
        assert "Added 2 sheets in doubt." in up.output
        tasks = ProjectTasks(Studio(home), home.project())
        added = tasks.records(sorted(stamp.id for stamp in tasks.stamps())[-2:])
        first_towns = {each.data["file"]: open_task(each.data).sheet.texts[5] for each in added}
        assert first_towns == {"book.xlsx": "Bern", "towns.csv": "Ørje"}
