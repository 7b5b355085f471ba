"""Selecting and labelling with a real mouse and keyboard."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Style
from tests.converters.tasks.examples import merges
from tests.sheets import sheet_of
from tests.studio.screen.shapes import add, boxes, groups, labelling_of, painted, records, saved_roles

DARK_FILL = (Style(fill="00008B", colour="FFFFFF"),)  # which once drowned the roles


def test_roles_show_on_a_dark_fill_in_the_light_theme(empty_rig, screen_of):
    rig = empty_rig
    task = add(rig, replace(sheet_of(records(6, 30)), styles=DARK_FILL))
    rig.start()
    screen = screen_of(rig.server)
    screen.open_link(rig.project, task)
    before = screen.shown_roles()
    assert set(before.values()) <= set(rig.role_set.names)
    assert screen.pane.evaluate("pane => pane.offsetHeight - pane.clientHeight") > 4  # it has a scrollbar
    for key in range(1, 8):
        screen.drag((2, key), (2, key))
        screen.press(str(key))
    strokes = ((Box(2, key, 3, key + 1), role) for key, role in enumerate(rig.role_set.names, 1))
    assert screen.shown_roles() == painted(before, *strokes)


def test_straight_sloppy_overshooting_and_scrolled_drags_take_their_cells(empty_rig, screen_of):
    rig = empty_rig
    task = add(rig, replace(sheet_of(records(70, 300)), styles=DARK_FILL))
    rig.start()
    screen = screen_of(rig.server, theme="Dark")
    screen.open_link(rig.project, task)
    mouse, before = screen.page.mouse, screen.shown_roles()
    assert set(before.values()) <= set(rig.role_set.names)
    assert screen.pane.evaluate("pane => pane.offsetHeight - pane.clientHeight") > 4  # it has a scrollbar

    screen.drag((2, None), (4, None))  # straight down the row numbers
    screen.press("3")
    screen.drag((6, None), (7, None), slip=(60, 4))  # drifting into the cells
    screen.press("6")
    screen.drag((None, 3), (None, 4), slip=(3, 40))
    screen.press("4")
    mouse.click(*screen.centre(9, 1))
    screen.press("5")
    mouse.move(*screen.centre(12, 5), steps=3)  # a click leaves no rubber band behind
    screen.press("Escape", "7")  # with nothing selected, the key stays on for several drags
    screen.drag((40, 150), (40, 152))
    screen.drag((60, 290), (50, 140))  # backwards, and scrolling on the way
    screen.press("Escape")
    strokes = [("A3:KN5", "derived"), ("A7:KN8", "note"), ("D2:E70", "group_header"), ("B10", "title")]
    strokes += [("EU41:EW41", "other"), ("EK51:KE61", "other")]
    assert screen.shown_roles() == painted(before, *strokes)

    # The headings are still there after scrolling both ways.
    x, _ = screen.centre(65, 200)
    mouse.click(x, screen.pane.bounding_box()["y"] + 11)
    screen.press("1")
    strokes.append(("GS1:GS70", "header"))

    # A drag that ends outside the pane keeps to its row, and scrolls on for as long as it is held there.
    screen.centre(0, 0)
    x, y = screen.centre(11, 1)
    mouse.move(x, y)
    mouse.down()
    mouse.move(screen.page.viewport_size["width"] - 2, y + 3, steps=4)
    screen.page.wait_for_function("document.querySelector('cellrole-sheet .pane').scrollLeft > 100")
    mouse.up()
    taken = Box.from_a1(screen.editor.locator(".place").inner_text())
    assert taken[:3] == (11, 1, 12)
    assert taken.right > 6
    screen.press("5", "9", "0")  # the hidden labels' keys of old do nothing
    expected = painted(before, *strokes, (taken, "title"))
    assert screen.shown_roles() == expected

    screen.correct("2", "A1:B2")
    screen.press("Control+z")
    screen.save()
    assert saved_roles(rig, task) == expected


def test_keys_merges_running_text_folds_and_like_rows(empty_rig, screen_of):
    rig, rows = empty_rig, [["A title that runs on over three or four columns"], ["Year", None, None], *records(400, 3)]
    long, grouped = add(rig, sheet_of(rows, merges=merges("A2:C2"))), add(rig, sheet_of(groups(5)), "groups.csv")
    rig.start()
    screen = screen_of(rig.server)
    screen.open_link(rig.project, long)
    before = screen.shown_roles()
    screen.correct("6", "B1")  # where the title's text shows
    screen.correct("7", "C2")
    screen.drag((None, 2), (None, 2))  # passes the title and the merge, and takes the fold
    screen.press("3")
    screen.page.mouse.click(*screen.centre(200, None))  # the fold's plus sign
    screen.select("A201")
    screen.press("Shift+ArrowDown", "Shift+ArrowRight", "4")
    screen.select("A5")
    screen.page.keyboard.down("Control")
    screen.select("A7")
    screen.page.keyboard.up("Control")
    screen.editor.get_by_role("button", name="title").click()
    strokes = [("A1", "note"), ("A2", "other"), ("C4:C402", "derived"), ("A201:B202", "group_header")]
    assert screen.shown_roles() == painted(before, *strokes, ("A5", "title"), ("A7", "title"))

    screen.open_link(rig.project, grouped)
    before = screen.shown_roles()
    screen.drag((7, None), (7, None))
    screen.press("2")
    expect(screen.editor.locator(".offer")).to_have_text("Enter: also 4 rows like it")
    screen.press("Enter")
    assert screen.shown_roles() == painted(before, *((f"A{row}:D{row}", "data") for row in range(8, 33, 6)))


def test_boxes_are_shown_follow_the_roles_and_are_saved(empty_rig, screen_of):
    rig = empty_rig
    task = add(rig, sheet_of([["Stock"], [], *records(7, 3), [], [], [], [], ["Source: a count in May"]]))
    rig.start()
    screen = screen_of(rig.server)
    screen.open_queue(rig.project)
    before = screen.shown_roles()
    assert screen.shown_tables() == boxes("A3:C9")
    edge = "({ pane, layout }) => [...pane.context.getImageData(layout.gutter + 1, 22 * 3 + 11, 1, 1).data]"
    assert max(screen.editor.evaluate(edge)[:3]) < 60  # the box's dark frame

    screen.correct("6", "A9:C9")
    assert screen.shown_tables() == boxes("A3:C8")
    screen.correct("2", "A9:C9")
    assert screen.shown_tables() == boxes("A3:C9")
    screen.correct("3", "A9:C9")
    screen.drag_grip(Box.from_a1("A3:C9"), 0, (6, 0))
    screen.correct("1", "A7:C7")  # begun inside a box, which stays where it is
    assert screen.shown_tables() == boxes("A3:C6", "A7:C9")

    screen.press("n")
    assert set(screen.shown_roles().values()) == {before[0, 0], "other", before[13, 0]}
    assert screen.shown_tables() == []
    screen.correct("t", "A3:C6")  # a box takes "no table" back
    expect(screen.editor.get_by_role("button", name="no table")).to_have_attribute("aria-pressed", "false")
    shown = screen.shown_roles()
    assert shown == painted(before, ("A7:C7", "header"), ("A9:C9", "derived"))
    screen.save()
    assert (saved_roles(rig, task), sorted(labelling_of(rig, task).labels.boxes)) == (shown, boxes("A3:C6", "A7:C9"))

    screen.open_link(rig.project, task)
    assert (screen.shown_roles(), screen.shown_tables()) == (shown, boxes("A3:C6", "A7:C9"))
    screen.press("n")
    shown = screen.shown_roles()
    screen.save()
    assert (saved_roles(rig, task), labelling_of(rig, task).labels.boxes) == (shown, ())


def test_doubted_cells_are_marked_until_they_are_labelled(empty_rig, screen_of):
    rig, random = empty_rig, np.random.default_rng(0)
    task = add(rig, sheet_of(random.choice(np.array([None, None, "x", 7, "Total"], object), (12, 6)).tolist()))
    rig.start()
    screen = screen_of(rig.server)
    screen.open_link(rig.project, task)
    expect(screen.editor.locator(".doubts")).to_contain_text("in doubt")
    before = screen.shown_roles()
    screen.press(".")
    doubted = Box.from_a1(screen.editor.locator(".place").inner_text())
    screen.press("6")
    assert screen.shown_roles() == painted(before, (doubted, "note"))
    screen.press("Control+a", "7")
    expect(screen.editor.locator(".doubts")).to_be_hidden()
