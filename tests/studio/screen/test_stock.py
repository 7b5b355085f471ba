"""The screen of a Label Studio that lacks Cellrole's script, and what passes between the two screens."""

from playwright.sync_api import expect

from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from tests.harness.browser import StockScreen
from tests.sheets import sheet_of
from tests.studio.screen.shapes import add, labelling_of, painted, saved_roles


def test_drags_on_a_halved_picture_hit_their_cells_and_open_in_the_other_screen(empty_rig, screen_of):
    rig, name = empty_rig, "<b>large</b> $status.csv"
    task = add(rig, sheet_of([[f"item {row} {column}" for column in range(40)] for row in range(95)]), name)
    rig.start()
    stock = screen_of(rig.server, StockScreen, theme="Dark")
    stock.open_queue(rig.project)
    page = stock.page
    assert stock.task["data"]["halved"]
    assert page.get_by_role("heading", name=name).is_visible()
    banner = page.get_by_role("heading", name=stock.task["data"]["status"])
    assert banner.evaluate("banner => getComputedStyle(banner).color") == "rgb(0, 0, 0)"
    keys = page.evaluate("[...Htx.annotationStore.selected.names.get('pre').children].map(label => label.hotkey)")
    assert set(keys) == {"ctrl+alt+shift+f19"}

    stock.correct("3", "B70:C72")
    stock.correct("t", "E68:G75")
    stock.scroll_to("A12")
    stock.press("6", "n")  # the box outweighs "no table"
    (x, y), pane = stock.centre(11, 1), page.locator(".sheet").bounding_box()
    page.mouse.move(x, y - 6)
    page.mouse.down()
    page.mouse.move(pane["x"] + pane["width"] + 6, y + 6, steps=8)
    page.mouse.up()
    stock.save()

    labelling = labelling_of(rig, task)
    derived, overshot = labelling.trial.marking.given.ranges
    assert derived == LabelledRange(Box.from_a1("B70:C72"), "derived")
    assert (overshot.box[:3], overshot.label) == ((11, 1, 12), "note")
    assert labelling.labels.boxes == [Box.from_a1("E68:G75")]

    saved, screen = saved_roles(rig, task), screen_of(rig.server)
    screen.open_link(rig.project, task)
    assert screen.editor.get_by_role("heading", name=name).is_visible()
    page.goto(screen.page.url)
    for each in (stock, screen):  # a prediction's score is its rank, and must not read as a confidence
        expect(each.page.locator(".lsf-annotation-button").filter(has_text="cellrole")).to_be_visible()
        assert "%" not in each.page.locator(".lsf-annotations-carousel").inner_text()
    screen.wait_for(task)
    assert (screen.shown_roles(), screen.shown_tables()) == (saved, labelling.labels.boxes)
    screen.correct("5", "A1")
    screen.save()
    assert saved_roles(rig, task) == painted(saved, ("A1", "title"))
