"""The tables beside the sheet, and the model's suggestions."""

from playwright.sync_api import expect

from cellrole_converters.ranges import Box
from tests.sheets import blocks
from tests.studio.screen.shapes import boxes, groups, labelling_of, opened, painted, records, saved_roles


def test_the_panel_shows_names_groups_totals_and_findings_and_follows_corrections(empty_rig, screen_of):
    rows = groups(12)
    screen, _ = opened(empty_rig, screen_of, rows)
    count, (names, first, *rest) = screen.results()["A2:D74"]
    assert (count, names) == (60, ["", "row_group", "Product", "Jan", "Feb", "Mar"])
    assert first == ["", "Branch 0", *map(str, rows[3])]
    assert rest[-1] == ["Σ", "Branch 11", *map(str, rows[-1])]
    panel = screen.editor.get_by_role("region", name="The tables")
    expect(panel).to_contain_text("Sales by branch")

    panel.get_by_role("cell", name=str(rows[-1][2]), exact=True).last.hover()
    assert screen.editor.evaluate("editor => editor.pointed") == [list(Box.from_a1("C74"))]
    assert screen.pane.evaluate("pane => pane.scrollTop") > 500

    screen.correct("2", "A2:D2")
    assert screen.results()["A2:D74"][1][0][-1] == "column_4"
    expect(panel).to_contain_text("the table has no header")
    screen.press("p")
    expect(panel).to_be_hidden()


def test_of_very_many_tables_the_panel_has_those_near_the_selection(empty_rig, screen_of):
    rows = blocks(40)
    screen, _ = opened(empty_rig, screen_of, rows)
    assert list(screen.results()) == [f"A{top + 2}:D{top + 7}" for top in range(0, 270, 9)]
    screen.select("B355")
    assert screen.results()["A353:D358"][1][1] == ["", *map(str, rows[353])]
    expect(screen.editor.locator(".results")).to_contain_text("district 40")
    expect(screen.editor.locator(".results")).to_contain_text("The sheet has 10 more tables")


def test_a_box_that_gives_no_table_says_so(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, [*records(5, 3), [], [], ["Source: a count"]])
    # The screen's own gestures leave no such box, but one from the picture can.
    screen.editor.evaluate("e => e.edit({ ...e.labels.marking, tables: [...e.labels.tables, [7, 0, 8, 1]] })")
    expect(screen.editor.locator("section").first).to_contain_text("Note: Source: a count")
    expect(screen.editor.locator("section").last).to_contain_text("A8no tableThis box will give no table")


def test_boxes_are_removed_directly_and_trimming_leaves_no_scraps(empty_rig, screen_of):
    rig = empty_rig
    screen, task = opened(rig, screen_of, [*records(8, 4), [], [], [], *records(5, 4), [], [], [], *records(4, 4)])
    before = screen.shown_roles()
    assert screen.shown_tables() == boxes("A1:D8", "A12:D16", "A20:D23")
    screen.remove_table(Box.from_a1("A12:D16"))
    screen.select("B21")
    screen.press("Delete")
    screen.drag_grip(Box.from_a1("A1:D8"), 1, (6, 2))
    assert screen.shown_tables() == boxes("A1:C7")
    assert list(screen.results()) == ["A1:C7"]
    screen.save()
    assert saved_roles(rig, task) == painted(before, ("A8:D23", "other"), ("D1:D7", "other"))
    assert labelling_of(rig, task).labels.boxes == boxes("A1:C7")


def test_what_is_cut_off_joins_a_table_that_it_touches(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, records(8, 6))
    before = screen.shown_roles()
    screen.correct("t", "A1:D8")
    assert screen.shown_tables() == boxes("A1:D8", "E1:F8")
    screen.drag_grip(Box.from_a1("A1:D8"), 1, (7, 2))
    assert (screen.shown_roles(), screen.shown_tables()) == (before, boxes("A1:C8", "D1:F8"))


def test_one_key_steps_through_other_readings_and_back(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, [["Stock"], ["May 2020"], [], *records(6, 3), [], ["Checked by Kim"]])
    readings = screen.editor.locator(".readings button")
    first, count, seen = (screen.shown_roles(), screen.shown_tables()), readings.count(), []
    assert count > 1
    for at in range(count):
        screen.press("r")
        expect(readings.nth(at)).to_have_attribute("aria-pressed", "true")
        now = screen.shown_roles(), screen.shown_tables()
        assert now not in [first, *seen]
        assert list(screen.results()) == [box.a1 for box in now[1]]
        seen.append(now)
    screen.press("r")
    assert (screen.shown_roles(), screen.shown_tables()) == first

    screen.wait_for_advice()
    readings.nth(1).click()
    assert (screen.shown_roles(), screen.shown_tables()) == seen[1]
    screen.press("Control+z")

    screen.select("A11")
    screen.press("r")
    expect(screen.editor.locator(".place")).to_contain_text("Reading 1 of")
    assert {cell for cell, role in screen.shown_roles().items() if role != first[0][cell]} == {(10, 0)}


def test_the_right_button_gives_the_next_best_role_and_a_key_mends_it(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, [["Stock"], [], *records(6, 3)])
    before, roles = screen.shown_roles(), []
    for _ in range(7):
        screen.select("A1", button="right")
        roles.append(screen.shown_roles()[0, 0])
    assert sorted(roles) == sorted(empty_rig.role_set.names)
    assert roles[0] in ("note", "other")
    screen.press("6")
    assert (screen.shown_roles(), screen.shown_tables()) == (painted(before, ("A1", "note")), boxes("A3:C8"))


def test_one_fixed_block_of_twenty_settles_the_others(empty_rig, screen_of):
    screen, _ = opened(empty_rig, screen_of, blocks(20))
    before = screen.shown_roles()
    screen.correct("7", "D2:D7")
    expect(screen.editor.locator(".offer")).to_contain_text("as other")
    screen.press("Enter")
    assert screen.shown_roles() == painted(before, ("D1:D180", "other"))
    assert list(screen.results()) == [f"A{top + 2}:C{top + 7}" for top in range(0, 180, 9)]
