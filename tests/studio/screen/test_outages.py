"""The screen while the backend or Label Studio is away."""

import re

from playwright.sync_api import expect

from tests.harness.annotator import PASSWORD
from tests.harness.browser import Screen
from tests.harness.processes import wait_until
from tests.sheets import sheet_of
from tests.studio.screen.shapes import add, boxes, labelling_of, opened, painted, records, saved_roles


def test_without_the_backend_the_screen_says_so_and_takes_no_empty_sheet(empty_rig, screen_of):
    rig = empty_rig
    rig.start()
    rig.stop()
    task = add(rig, sheet_of(records(4, 3)))
    screen = screen_of(rig.server)
    screen.open_queue(rig.project)
    expect(screen.editor.get_by_role("status")).to_contain_text("The backend is not running")
    expect(screen.editor).to_contain_text("This sheet has no pre-labels")
    expect(screen.page.get_by_role("button", name="Submit").first).to_be_disabled()
    screen.press("Control+Enter")

    screen.correct("1", "A1:C1")
    screen.correct("2", "A2:C4")
    screen.save()
    labelling = labelling_of(rig, task)
    assert [box.a1 for box in labelling.labels.boxes] == ["A1:C4"]
    assert len(labelling.record.annotations) == 1
    expect(screen.editor).to_be_hidden()  # no sheet is left, and the reason is still on the screen
    expect(screen.page.get_by_role("alert").filter(has_text="The backend is not running")).to_be_visible()


def test_work_survives_a_restart_a_reload_and_a_lost_reply(empty_rig, server, screen_of):
    rig = empty_rig
    for size in (5, 6, 7):
        add(rig, sheet_of(records(size, 3)), f"{size}.csv")
    rig.start()
    screen = screen_of(server)
    page, away = screen.page, screen.page.get_by_role("alert").filter(has_text="Label Studio does not answer")
    screen.open_queue(rig.project)
    task, expected = screen.task["id"], painted(screen.shown_roles(), ("A2:C2", "note"), ("A3:C3", "derived"))

    server.close()
    screen.correct("6", "A2:C2")
    expect(away).to_be_visible()  # the autosave has failed
    screen.correct("3", "A3:C3")
    screen.press("Control+Enter")
    server.start()
    wait_until(lambda: page.wait_for_timeout(50) or rig.annotated() == {task})
    expect(away).to_be_hidden()
    assert saved_roles(rig, task) == expected

    # No draft gets through before the reload, so only the browser has this correction.
    page.wait_for_function("task => ![undefined, task].includes(window.Htx.task?.id)", arg=task)
    screen.wait_for(task := page.evaluate("window.Htx.task.id"))
    page.route(re.compile("/drafts"), lambda route: route.abort())
    screen.correct("7", "B2:C3")
    expected = screen.shown_roles()
    page.reload()
    screen.wait_for(task)
    page.unroute(re.compile("/drafts"))
    assert screen.shown_roles() == expected

    page.route(re.compile(r"/annotations\?"), lambda route: (route.fetch(), route.abort()), times=1)
    screen.submit()
    assert screen.task["id"] != task
    assert len(labelling_of(rig, task).record.annotations) == 1
    assert saved_roles(rig, task) == expected


def test_stored_prelabels_show_without_the_backend_and_a_blank_sheet_fills_when_it_is_back(empty_rig, screen_of):
    rig = empty_rig
    stored = add(rig, sheet_of(records(5, 3)))
    rig.start()
    rig.stop()
    blank, screen = add(rig, sheet_of(records(6, 3)), "later.csv"), screen_of(rig.server)
    screen.open_queue(rig.project)
    assert (screen.task["id"], screen.shown_tables()) == (stored, boxes("A1:C5"))
    expect(screen.editor).to_contain_text("The tables are shown when the backend answers")
    screen.submit()
    assert labelling_of(rig, stored).trial.labels.boxes == boxes("A1:C5")
    assert (screen.task["id"], set(screen.shown_roles().values())) == (blank, {""})
    rig.start()
    expect(screen.editor.locator(".results h3")).to_contain_text("A1:C6")
    wait_until(lambda: set(screen.shown_roles().values()) == {"header", "data"})  # the panel can fill first


def test_what_a_closed_tab_could_not_send_is_sent_on_the_next_visit(empty_rig, server, screen_of):
    rig = empty_rig
    updated, overtaken, submitted, other = (add(rig, sheet_of(records(n, 3)), f"{n}.csv") for n in (5, 6, 7, 8))
    rig.start()
    first, tabs, expected, warnings = screen_of(server), {}, {}, []
    for task in (updated, overtaken, submitted):
        tabs[task] = tab = Screen(first.page.context.new_page(), server.url)
        tab.open_link(rig.project, task)
        if task != submitted:
            tab.save()
            tab.open_link(rig.project, task)
    first.page.goto("about:blank")

    server.close()
    for task, tab in tabs.items():
        tab.correct("6", "A4:C4")
        expected[task] = tab.shown_roles()
        if task == submitted:  # its autosave is waiting too
            expect(tab.page.get_by_role("alert").filter(has_text="does not answer")).to_be_visible()
        with tab.page.expect_request(lambda request: "/annotations" in request.url and "/drafts" not in request.url):
            tab.press("Control+Enter")
        tab.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
        with tab.page.expect_event("close"):
            tab.page.close(run_before_unload=True)
    assert warnings == ["beforeunload"] * 3
    server.start()

    elsewhere = screen_of(server)
    elsewhere.open_link(rig.project, overtaken)
    elsewhere.correct("3", "A6:C6")
    expected[overtaken] = elsewhere.shown_roles()
    elsewhere.save()
    assert rig.annotated() == {updated, overtaken}

    first.open_queue(rig.project)
    assert first.task["id"] == other
    assert {task: saved_roles(rig, task) for task in tabs} == expected
    assert [len(labelling_of(rig, task).record.annotations) for task in tabs] == [1, 1, 1]
    assert first.page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('cellrole '))") == []


def test_an_ended_login_says_sign_in_and_nobody_else_sends_the_work(empty_rig, screen_of):
    rig = empty_rig
    screen, task = opened(rig, screen_of, records(5, 3))
    rig.annotator("kim")
    screen.page.context.clear_cookies()
    screen.correct("6", "A5:C5")
    expected = screen.shown_roles()
    screen.press("Control+Enter")
    with screen.page.context.expect_page() as tab:
        screen.page.get_by_role("alert").get_by_role("link", name="sign in").click()
    second = Screen(tab.value, rig.server.url)
    second.log_in("kim@example.com", PASSWORD)
    with screen.page.expect_response(lambda reply: "/annotations" in reply.url) as refused:
        pass
    assert (refused.value.status, rig.annotated()) == (401, set())

    screen.page.context.clear_cookies()
    second.log_in(rig.server.local.username, rig.server.local.password)
    wait_until(lambda: screen.page.wait_for_timeout(50) or rig.annotated() == {task})
    assert saved_roles(rig, task) == expected
    expect(screen.page.get_by_role("link", name="sign in")).to_be_hidden()
