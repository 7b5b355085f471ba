"""A project holds each sheet once, however often and from wherever it is added, and loses none."""

import io
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from threading import Barrier
from zipfile import ZipFile

import openpyxl
import pytest
from typer.testing import CliRunner

from cellrole_backend.cli.adding import add_sheets
from cellrole_backend.cli.files import Files
from cellrole_backend.cli.main import app
from cellrole_backend.structure.versions import read_unlabelled
from cellrole_backend.studio.adding.importing import Importer
from cellrole_backend.studio.adding.new_tasks import sheet_task, with_sheet_count
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.live.pool import Pool
from cellrole_backend.studio.projects.added import added_hashes, added_paths
from cellrole_backend.studio.projects.project import create_project, ensure_project, get_project, project_titles
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_converters.batch import dispatch
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.readers import read_workbook
from cellrole_converters.roles import DEFAULT_ROLES, NOTE
from cellrole_converters.sources import file_hash
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.reading import rows_of

STOCK = [["Item", "Count"], ["nails", 4], ["bolts", 9], ["test", 1], ["nuts", 7]]
TOWNS = [["Town", "Shops"], ["Oslo", 31], ["Rome", 52], ["Pisa", 13]]
FRUIT = [["Fruit", "Kilos"], ["figs", 20], ["plums", 35]]


def write_book(path, width=9, **sheets):
    """Each sheet ends in a total with a formula and its result."""
    path.parent.mkdir(exist_ok=True)
    book, draft = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.column_dimensions["A"].width = width
        for row in [*rows, ["Total", f"=SUM(B2:B{len(rows)})"]]:
            sheet.append(row)
    book.save(draft)
    totals = (b"</f><v>%d</v>" % sum(row[1] for row in rows[1:]) for rows in sheets.values())
    with ZipFile(draft) as parts, ZipFile(path, "w") as file:  # openpyxl saves no results
        for name in parts.namelist():
            file.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", lambda _: next(totals), parts.read(name)))
    assert next(totals, None) is None
    return path


def save_again(path):
    openpyxl.load_workbook(path).save(path)


def tasks_for(path):
    book = read_workbook(path)
    return with_sheet_count([sheet_task(path.name, book.sha256, sheet) for sheet in book.sheets])


def add_as_released(rig, path):
    """As 0.1.0 did, whose tasks and notes know only the file's hash."""
    rig.tasks.create(task | {"meta": without_content(task["meta"])} for task in tasks_for(path))
    added_paths(rig.home).add([path.parent])
    added_hashes(rig.home, get_project(rig.studio, rig.project)).add([file_hash(path)])


def without_content(meta):
    return {name: meta[name] for name in ("file", "sha256", "sheet", "sheets")}


def run(rig, *arguments, status=0):
    done = CliRunner().invoke(app, [*map(str, arguments), "--home", str(rig.home.folder)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def resume(rig, folder):
    add_sheets(rig.studio, get_project(rig.studio, rig.project), [folder], Files.at([folder]), resuming=True)


def records(rig):
    return list(rig.tasks.records(stamp.id for stamp in rig.tasks.stamps()))


def sheet_names(rig):
    return [stamp.meta["sheet"] for stamp in rig.tasks.stamps()]


def label_stock(annotator, record):
    labels = {"A1:B1": "header", "A2:B5": "data", "A4:B4": "note", "A6:B6": "derived"}
    ranges = [LabelledRange(Box.from_a1(a1), role) for a1, role in labels.items()]
    drawn = label_regions(open_task(record.data), Labels.of(ranges), DEFAULT_ROLES)
    return annotator.submit({"id": record.id, "predictions": []}, drawn)


def tables_in(out):
    return sorted((row["file"], row["sheet"]) for row in rows_of(out / "index.csv"))


def notes_in(out):
    rows = rows_of(out / "labels.csv")
    return sorted((row["file"], row["range"], row["source"]) for row in rows if row["label"] == "note")


@pytest.fixture(autouse=True)
def without_workers(monkeypatch):
    """Starting them would take most of these tests' time. `test_add_and_export` runs the commands with them."""

    def in_turn(work, sources, jobs):
        return ((source, dispatch.attempt(work, source)) for source in sources)

    monkeypatch.setattr("cellrole_converters.batch.workers.map_on_workers", in_turn)


def test_adds_that_overlap_leave_each_sheet_once(empty_rig, tmp_path):
    rig, first = empty_rig, write_book(tmp_path / "in/a.xlsx", Stock=STOCK, Towns=TOWNS)
    second = write_book(tmp_path / "in/b.xlsx", Fruit=FRUIT, Places=TOWNS)
    importers = [Importer(rig.tasks, DEFAULT_ROLES, []) for _ in range(3)]  # each sees an empty project
    for importer, file in zip(importers, (first, first, second), strict=True):
        importer.add([tasks_for(file)])
    assert len(sheet_names(rig)) == 6
    with ThreadPoolExecutor() as threads:
        list(threads.map(Importer.finish, importers))
    assert sheet_names(rig) == ["Stock", "Towns", "Fruit"]

    wanted = [("a.xlsx", "Stock"), ("a.xlsx", "Towns"), ("b.xlsx", "Fruit"), ("b.xlsx", "Places")]
    for places in ([], [tmp_path / "in"]):  # from the tasks' copies, and from the files
        run(rig, "export", *places, "-o", tmp_path / "out")
        assert tables_in(tmp_path / "out") == wanted


def test_commands_that_start_together_share_one_project(empty_rig, monkeypatch):
    studio, title, both = empty_rig.studio, f"Together {empty_rig.project}", Barrier(2, timeout=30)

    def create_together(*arguments):
        both.wait()
        created = create_project(*arguments)
        both.wait()
        return created

    monkeypatch.setattr("cellrole_backend.studio.projects.project.create_project", create_together)
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda _: ensure_project(studio, None, title, None).id, range(2))
    assert [first] == [second] == [project for project, found in project_titles(studio).items() if found == title]


def test_twins_are_merged_with_all_their_work(empty_rig, tmp_path):
    rig, ann = empty_rig, empty_rig.annotator("ann")
    for width in (9, 9, 40):  # the last has another picture
        add_as_released(rig, write_book(tmp_path / "in/a.xlsx", width, Stock=STOCK, Towns=TOWNS))
    stock, towns = records(rig)[::2], records(rig)[1::2]
    done = [label_stock(person, twin) for person, twin in zip((rig.owner, ann, ann), stock, strict=True)]
    rig.tasks.update_meta(stock[0].id, {"own": "stays"})
    drafts = [
        person.request("POST", f"/api/tasks/{twin.id}/drafts", json={"result": done[0]["result"]})
        for person, twin in zip((rig.owner, ann), towns[1:], strict=True)
    ]
    rig.start()
    assert "1 of 2 sheets labelled" in rig.settled(lambda state: state["sheets"] == 3)["banner"]
    kept, *others = records(rig)
    assert [each.id for each in others] == [twin.id for twin in towns[1:]]
    assert (kept.total_annotations, kept.is_labeled, kept.meta["own"]) == (3, True, "stays")
    assert [(each.id, each.created_username, each.created_at, each.lead_time) for each in kept.annotations] == [
        (each["id"], each["created_username"], datetime.fromisoformat(each["created_at"]), 30.0) for each in done
    ]
    labelling = Labelling.of(kept, open_task(kept.data), DEFAULT_ROLES)
    assert [labelling.roles_of(vote.labels).tolist() for vote in labelling.votes] == 3 * [labelling.roles.tolist()]
    assert all(rig.owner.request("GET", f"/api/drafts/{draft['id']}/")["result"] for draft in drafts)

    late = ann.submit({"id": towns[2].id, "predictions": []}, drafts[1]["result"], draft_id=drafts[1]["id"])
    rig.post("/webhook", {"action": "PROJECT_UPDATED", "project": {"id": rig.project}})
    assert "2 of 2 sheets labelled" in rig.settled(lambda state: state["sheets"] == 2)["banner"]
    assert [annotation.id for annotation in records(rig)[1].annotations] == [late["id"]]
    run(rig, "export", "-o", tmp_path / "out")
    assert tables_in(tmp_path / "out") == [("a.xlsx", "Stock"), ("a.xlsx", "Towns")]


@pytest.mark.parametrize("is_released", [True, False])
def test_a_workbook_that_was_saved_again_adds_nothing(empty_rig, tmp_path, is_released):
    rig, out = empty_rig, tmp_path / "out"
    book = write_book(tmp_path / "in/a.xlsx", Stock=STOCK, Towns=TOWNS, Fruit=FRUIT)
    if is_released:
        add_as_released(rig, book)
    else:
        run(rig, "add", book.parent)
    stock, _, fruit = records(rig)
    label_stock(rig.owner, stock)
    rig.owner.action("delete_tasks", [fruit.id])
    save_again(book)
    for _ in ("before", "after"):
        assert "using the copy" not in run(rig, "export", "-o", out)
        assert tables_in(out) == [("a.xlsx", "Stock"), ("a.xlsx", "Towns")]
        assert notes_in(out) == [("a.xlsx", "A4:B4", "person")]
        assert {row["sha256"] for row in rows_of(out / "labels.csv")} == {file_hash(out / "files/a.xlsx")}
        assert file_hash(out / "files/a.xlsx") == file_hash(book)
        resume(rig, book.parent)
        assert sheet_names(rig) == ["Stock", "Towns"]
    assert "Added 1 sheet; 2 already there" in run(rig, "add", book)


def test_a_changed_sheet_is_a_new_version_that_starts_from_the_old_labels(empty_rig, tmp_path):
    rig, out = empty_rig, tmp_path / "out"
    book = write_book(tmp_path / "in/a.xlsx", Stock=STOCK, Towns=TOWNS)
    run(rig, "add", book)
    first = shutil.copy(book, tmp_path / "first.xlsx")
    label_stock(rig.owner, records(rig)[0])
    for added in ([["pins", 3]], [["pins", 3], ["hooks", 2]]):
        write_book(book, Stock=[STOCK[0], *added, *STOCK[1:]], Towns=TOWNS)
        said = run(rig, "add", book)
        assert "a.xlsx / Stock: has changed, and is added as a new version, which starts from the old" in said
    assert [(each.meta["sheet"], len(each.annotations)) for each in records(rig)] == [
        ("Stock", 1),
        ("Towns", 0),
        ("Stock", 0),
        ("Stock", 0),
    ]
    assert "0 of 2 sheets labelled" in rig.status().banner

    pool = Pool(rig.tasks, DEFAULT_ROLES, Recipe())
    pool.look_for_changes(())
    pool.read_changes()
    task = open_task((newest := records(rig)[-1]).data)
    structure = read_unlabelled(pool.model, task.sheet, pool.earlier_version(newest.meta))
    assert task.sheet.texts[structure.roles == NOTE].tolist() == ["test", "1"]

    run(rig, "export", "-o", out)
    assert tables_in(out) == [("a.xlsx", "Stock"), ("a.xlsx", "Towns")]
    assert set(notes_in(out)) == {("a.xlsx", "A6:B6", "model"), (f"{file_hash(first)[:8]}/a.xlsx", "A4:B4", "person")}

    # Last year's report has the same name and the same words.
    other = write_book(tmp_path / "old/a.xlsx", Stock=[STOCK[0], *([item, 7 * count] for item, count in STOCK[1:])])
    assert "version" not in run(rig, "add", other)
    shutil.copy(first, book)
    resume(rig, book.parent)
    assert "1 of 3 sheets labelled" in rig.status().banner

    # While a copy of the old file is about, its sheet stays. The new version, once deleted, stays deleted.
    shutil.copy(first, other.with_name("copy.xlsx"))
    assert "new version" in run(rig, "add", write_book(book, Stock=[*STOCK, ["tacks", 8]], Towns=TOWNS), other.parent)
    rig.owner.action("delete_tasks", [records(rig)[-1].id])
    resume(rig, book.parent)
    held = [stamp.meta["sheet"] for stamp in rig.tasks.stamps() if not is_set_aside(stamp.meta)]
    assert held == ["Stock", "Towns", "Stock"]


def upload(rig, name, content, as_list=False):
    """Make the calls of the Import button."""
    url = f"/api/projects/{rig.project}"
    stored = rig.owner.request("POST", f"{url}/import?commit_to_project=false", files={name: (name, content)})
    choices = {"file_upload_ids": stored["file_upload_ids"], "files_as_tasks_list": as_list}
    return rig.owner.session.post(f"{url}/reimport", json=choices)


def test_the_import_button_takes_text_in_any_encoding(empty_rig, tmp_path):
    page = "<table><tr><th>Town<th>Shops<tr><td>{}<td>5<tr><td>Oslo<td>3</table>"
    cells = "".join(
        f'<Row><Cell><Data ss:Type="String">{text}</Data></Cell></Row>' for text in ("Town", "Shop", "Luleå")
    )
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    book = f'<Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet><Table>{cells}</Table></Worksheet></Workbook>'
    files = {
        "old.html": ('<meta charset="windows-1252">' + page.format("Malmö")).encode("cp1252"),
        "wide.htm": page.format("Łódź").encode("utf-16"),
        "wide.tsv": "Town\tShops\nGävle\t5\nOslo\t3\n".encode("utf-16"),
        "old.csv": "Town;Shops\nKöln;5\nOslo;3\n".encode("cp1252"),
        "old.xml": f'<?xml version="1.0" encoding="ISO-8859-1"?>{book}'.encode("latin-1"),
    }
    for name, content in files.items():
        assert upload(empty_rig, name, content, as_list=True).is_success
    empty_rig.start()
    empty_rig.settled(lambda state: "0 of 5" in state["banner"])
    towns = {each.data["file"]: open_task(each.data).sheet.texts[2] for each in records(empty_rig)}
    assert towns == dict(zip(files, ["Malmö", "Łódź", "Gävle", "Köln", "Luleå"], strict=True))
    assert "using the copy" not in run(empty_rig, "export", "-o", tmp_path / "out", "--encoding", "cp1251")
    assert any("Kцln" in path.read_text("utf-8") for path in (tmp_path / "out/tables").iterdir())


def test_files_given_to_the_import_button_become_sheets(empty_rig, tmp_path):
    rig, towns = empty_rig, "Town;Shops\nMalmö;5\nOslo;3\n".encode()
    assert upload(rig, "my towns.csv", towns).is_success
    rig.owner.submit({"id": records(rig)[0].id, "predictions": []}, [])
    assert "0 of 1 sheets labelled" in rig.start()["banner"]
    assert upload(rig, "rows.csv", b"Grids\nName,Volts,Amps\nnorth,230,5\nsouth,110,9,?,?\n", as_list=True).is_success
    assert upload(rig, "again.csv", towns).is_success
    assert upload(rig, "letter.pdf", b"%PDF-1.7").is_success
    rig.settled(lambda state: state["sheets"] == 3 and "0 of 2" in state["banner"] and state["unreadable"])
    *sheets, letter = sorted(records(rig), key=lambda record: "payload" not in record.data)
    assert [open_task(each.data).sheet.texts[2] for each in sheets] == ["Malmö", "Volts"]
    assert "cellrole add FILE" in letter.data["status"]
    assert letter.data["grid"].startswith("data:image/svg+xml")
    assert sorted(rig.status().queue) == [each.id for each in sheets]
    assert "using the copy" not in run(rig, "export", "-o", tmp_path / "out")
    assert tables_in(tmp_path / "out") == [("again.csv", ""), ("my_towns.csv", ""), ("rows.csv", "")]
