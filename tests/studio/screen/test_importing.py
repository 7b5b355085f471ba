"""The Import dialog, and what adding and restoring do to the pages that people have open."""

import shutil
from base64 import b64encode
from datetime import datetime
from pathlib import Path

from playwright.sync_api import expect

from cellrole_backend.studio import home as names
from cellrole_backend.studio.projects.project import create_project
from tests.harness.processes import cellrole
from tests.studio.test_each_sheet_once import FRUIT, STOCK, TOWNS, notes_in, records, tables_in, write_book

TESTS = Path(__file__).parents[2]
LONGER = [STOCK[0], ["pins", 3], *STOCK[1:]]
DROP = """(panel, [name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (each) => each.charCodeAt(0))], name));
    panel.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def open_dialog(screen, project):
    screen.page.goto(f"{screen.url}/projects/{project}/data")
    screen.page.get_by_role("button", name="Import").first.click()
    return screen.page.locator("cellrole-import")


def choose(panel, *files):
    with panel.page.expect_file_chooser() as chooser:
        panel.locator("label").click()
    chooser.value.set_files(files)


def test_several_formats_go_in_at_once_and_each_refusal_has_its_cause(empty_rig, screen_of, tmp_path):
    rig, folder = empty_rig, tmp_path / "in"
    write_book(folder / "Lager (März) 2-b.xlsx", Stock=STOCK, Towns=TOWNS)
    (folder / "towns.csv").write_bytes("Town;Shops\nKöln;5\nOslo;3\n".encode("cp1252"))
    (folder / "tabs.txt").write_text("Name\tVolts\nnorth\t230\nsouth\t110\n")
    (folder / "sheet.fods").write_text(
        '<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
        'xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" office:mimetype="application/vnd.oasis.'
        'opendocument.spreadsheet"><office:body><office:spreadsheet><table:table table:name="One"><table:table-row>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
        "</office:spreadsheet></office:body></office:document>"
    )
    shutil.copy(TESTS / "cli/tables/error_cells.xls", folder / "OLD.XLS")
    shutil.copy(TESTS / "converters/readers/awkward/password.xlsx", folder)
    (folder / "letter.docx").write_bytes(b"PK")
    (folder / "empty.csv").touch()
    cellrole("convert", write_book(tmp_path / "fruit.xlsx", Fruit=FRUIT), "-o", folder / "tasks.json")
    rig.start()
    panel = open_dialog(screen := screen_of(rig.server), rig.project)
    choose(panel, *sorted(folder.iterdir()))
    expect(panel.locator("li")).to_contain_text(
        [
            "Lager (März) 2-b.xlsx: In the project",
            "OLD.XLS: In the project",
            "empty.csv: Not added: the file is empty",
            "letter.docx: Not added: .docx extension is not supported",
            "password.xlsx: Not added: the file is protected",
            "sheet.fods: In the project",
            "tabs.txt: In the project",
            "tasks.json: In the project",
            "towns.csv: In the project",
        ]
    )
    expect(screen.page.get_by_text("Time Series")).to_be_hidden()
    screen.page.screenshot(path=tmp_path / "dialog.png")
    screen.page.get_by_label("Finish import").get_by_text("Close").click()
    expect(screen.page.locator(".lsf-table-row")).to_have_count(7)
    screen.page.screenshot(path=tmp_path / "list.png")
    given = {"Lager (März) 2-b.xlsx", "OLD.XLS", "sheet.fods", "tabs.txt", "towns.csv", "fruit.xlsx"}
    assert {each.data["file"] for each in records(rig)} == given


def test_a_revised_file_is_a_new_version_and_waits_for_the_backend(empty_rig, screen_of, tmp_path):
    rig, book, out = empty_rig, write_book(tmp_path / "in/my stock.xlsx", Stock=STOCK, Towns=TOWNS), tmp_path / "out"
    cellrole("add", book, "--home", rig.home.folder)
    panel = open_dialog(screen_of(rig.server), rig.project)
    choose(panel, write_book(tmp_path / "mail" / book.name, Stock=LONGER, Towns=TOWNS))
    expect(panel.get_by_role("alert")).to_contain_text("The files wait")
    write_book(book, Stock=[*LONGER, ["hooks", 2]], Towns=TOWNS)  # in place, this time
    panel.evaluate(DROP, [book.name, b64encode(book.read_bytes()).decode()])
    expect(panel.locator("li")).to_contain_text(2 * ["Reading"])
    rig.start()
    expect(panel.locator("li")).to_have_text(2 * ["my stock.xlsx: In the project"])
    assert "0 of 2 sheets labelled" in rig.settled()["banner"]
    assert [len(each.meta.get("earlier", ())) for each in records(rig)] == [0, 0, 1, 2]
    assert "using the copy" not in cellrole("export", "-o", out, "--home", rig.home.folder).stderr
    assert tables_in(out) == [(book.name, "Stock"), (book.name, "Towns")]

    # Last year's report has the same name and the same words.
    choose(panel, write_book(tmp_path / "old" / book.name, Stock=[STOCK[0], *([a, 17 * b] for a, b in LONGER[1:])]))
    expect(panel.locator("li")).to_have_text(3 * ["my stock.xlsx: In the project"])
    assert "0 of 3 sheets labelled" in rig.settled()["banner"]


def test_another_kind_of_project_keeps_label_studios_dialog(empty_rig, screen_of):
    config = '<View><Text name="t" value="$text"/><Choices name="c" toName="t"><Choice value="a"/></Choices></View>'
    screen = screen_of(empty_rig.server)
    panel = open_dialog(screen, create_project(empty_rig.studio, "Texts", config))
    screen.page.set_input_files("#file-input", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"text\nhello\n"})
    expect(screen.page.get_by_text("Time Series or")).to_be_visible()
    expect(panel).to_have_count(0)


def test_a_sheet_that_is_open_when_its_file_changes_can_still_be_saved(empty_rig, screen_of, tmp_path):
    rig, book = empty_rig, write_book(tmp_path / "in/a.xlsx", Stock=STOCK)
    cellrole("add", book, "--home", rig.home.folder)
    rig.start()
    screen = screen_of(rig.server)
    screen.open_link(rig.project, records(rig)[0].id)
    cellrole("add", write_book(book, Stock=LONGER), "--home", rig.home.folder)
    screen.correct("6", "A4:B4")
    screen.save()
    rig.settled(lambda state: state["taught"])
    screen.open_queue(rig.project)
    assert screen.task["id"] == records(rig)[1].id
    assert [cell for cell, role in screen.shown_roles().items() if role == "note"] == [(4, 0), (4, 1)]
    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    assert ("a.xlsx", "A5:B5", "model") in notes_in(tmp_path / "out")


def test_a_restore_elsewhere_keeps_the_originals_the_times_and_the_count(empty_rig, screen_of, corpus, tmp_path):
    rig, home = empty_rig, tmp_path / "elsewhere"
    cellrole("add", *sorted((corpus / "files").iterdir())[:4], "--home", rig.home.folder)
    rig.start()
    made = [datetime.fromisoformat(each["created_at"]) for each in rig.owner.accept(2)]
    rig.settled(lambda state: len(state["taught"]) == 2)
    rig.stop()
    cellrole("backup", "-o", tmp_path / "backup.gz", "--home", rig.home.folder)
    server = {names.URL: rig.server.url, names.API_KEY: rig.studio.key, names.BACKEND_URL: rig.address.url}
    cellrole("restore", tmp_path / "backup.gz", "--home", home, settings=server)
    assert "using the copy" not in cellrole("export", "-o", tmp_path / "out", "--home", home, settings=server).stderr

    page, project = screen_of(rig.server).page, rig.status().project
    assert project != rig.project
    with page.expect_response(lambda reply: "/api/tasks?" in reply.url) as listed:
        page.goto(f"{rig.server.url}/projects/{project}/data")
    shown = [task["completed_at"] for task in listed.value.json()["tasks"]]
    assert sorted(map(datetime.fromisoformat, filter(None, shown))) == made
    page.get_by_text("Queue (view)").click()
    expect(page.get_by_title("Filtered tasks")).to_have_text(str(len(shown) - 2))
    expect(page.get_by_text("Submitted annotations:")).to_have_text("Submitted annotations: 2")
