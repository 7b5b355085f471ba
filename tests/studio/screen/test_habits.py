"""What people know from a spreadsheet program, and the signs that keep them from mistakes."""

from playwright.sync_api import expect

from cellrole_backend.studio.sheets.holders import held_by
from cellrole_backend.studio.sheets.withholding import withhold_set_aside
from tests.sheets import sheet_of
from tests.studio.screen.shapes import add, boxes, opened, painted, records

CUT_MARK = [194, 65, 12]
_HAS_COLOUR = """({ pane, layout }, [box, colour]) => {
    const [x, y, width, height] = layout.rectangleOf(box);
    return pane.context.getImageData(x + layout.gutter, y + 22, width, height).data.join().includes(colour.join());
}"""
_PIXELS = "({ pane }, rectangle) => pane.context.getImageData(...rectangle).data.join()"


def test_cut_text_is_marked_and_can_be_read_whole(empty_rig, screen_of):
    text, rows = " ".join(f"word{number}" for number in range(300)), records(5, 3)
    rows[2][1] = text
    screen, _ = opened(empty_rig, screen_of, rows)
    marked = [screen.editor.evaluate(_HAS_COLOUR, [[row, 1, row + 1, 2], CUT_MARK]) for row in range(5)]
    assert marked == [False, False, True, False, False]
    screen.select("B3")
    expect(screen.editor.locator(".whole-text")).to_have_text(text)
    screen.press("ArrowDown")
    expect(screen.editor.locator(".whole-text")).to_be_hidden()


def test_the_header_and_labels_stay_in_view_and_keys_select_to_the_edges(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, [["Stock"], [], *records(60, 30), [], [], ["Source: a count"]])
    place, pane = screen.editor.locator(".place"), screen.pane.bounding_box()
    header = screen.editor.evaluate(_PIXELS, [40, 22 * 3 + 4, 200, 14])
    screen.centre(50, 0)
    screen.editor.evaluate("editor => editor.show()")
    assert screen.editor.evaluate(_PIXELS, [40, 22 + 4, 200, 14]) == header
    x, y = screen.centre(50, 25)
    screen.page.mouse.click(x, pane["y"] + 33)
    expect(place).to_have_text("Z3")
    screen.page.mouse.click(pane["x"] + 60, y)
    expect(place).to_have_text("A51")

    screen.select("B5")
    for keys, selected in (
        ("Control+Shift+ArrowDown", "B5:B62"),
        ("Control+Shift+ArrowRight", "B5:AD62"),
        ("Control+Home", "A1"),
        ("Control+ArrowDown", "A3"),
        ("Control+Shift+End", "A3:AD65"),
        ("Control+End", "AD65"),
        ("Control+ArrowLeft", "A65"),
    ):
        screen.press(keys)
        expect(place).to_have_text(selected)


def test_a_column_s_letter_spares_the_header_and_the_right_key_mends_a_wrong_one(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, [["Stock"], [], *records(6, 3), [], ["Source: a count"]])
    before, unsaved = screen.shown_roles(), screen.editor.locator(".unsaved")
    expect(unsaved).to_be_empty()
    screen.drag((None, 0), (None, 0))
    screen.press("7", "3")
    assert (screen.shown_roles(), screen.shown_tables()) == (painted(before, ("A4:A8", "derived")), boxes("A3:C8"))
    expect(screen.editor.locator("[aria-pressed=true]")).to_have_count(0)
    screen.editor.get_by_role("button", name="group_header").first.hover()
    expect(screen.editor.locator(".place")).to_contain_text("A heading on a row of its own")

    expect(unsaved).to_have_text("● Not saved: press Submit")
    screen.save()
    expect(unsaved).to_be_empty()
    screen.page.wait_for_function("!window.Htx.isSubmitting && !window.Htx.isLoading")
    screen.correct("2", "A4:A8")
    expect(unsaved).to_have_text("● Not saved: press Update")
    with screen.page.expect_response(lambda reply: "/drafts" in reply.url):
        pass
    screen.page.reload()
    expect(unsaved).to_have_text("● Not saved: press Update")
    screen.save()
    expect(unsaved).to_be_empty()


def test_holding_the_keys_submits_one_sheet(empty_rig, screen_of):
    rig = empty_rig
    for size in range(5, 9):
        add(rig, sheet_of(records(size, 3)), f"{size}.csv")
    rig.start()
    screen = screen_of(rig.server)
    screen.open_queue(rig.project)
    keyboard, first = screen.page.keyboard, screen.task["id"]
    keyboard.down("Control")
    keyboard.down("Enter")
    screen.page.wait_for_function("task => ![undefined, task].includes(window.Htx.task?.id)", arg=first)
    for _ in range(40):
        keyboard.down("Enter")  # while it is down, this is a repeat
        screen.page.wait_for_timeout(50)
    assert rig.annotated() == {first}


def test_an_earlier_version_and_a_deleted_project_say_what_they_are(empty_rig, screen_of):
    rig = empty_rig
    screen, task = opened(rig, screen_of, records(5, 3))
    rig.stop()
    outdated = screen.editor.get_by_text("This is an earlier version")
    expect(outdated).to_be_hidden()
    rig.tasks.update_meta(task, held_by(()))
    withhold_set_aside(rig.tasks, rig.tasks.stamps())
    screen.open_link(rig.project, task)
    expect(outdated).to_be_visible()
    rig.studio.call(lambda sdk: sdk.projects.delete(rig.project))
    expect(screen.editor.get_by_role("status")).to_contain_text("This project has been deleted")
