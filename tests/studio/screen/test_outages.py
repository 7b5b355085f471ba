"""The screen while the backend or Label Studio is away."""

import re

from playwright.sync_api import expect

from tests.harness.processes import wait_until
from tests.harness.rig import Rig, Server
from tests.sheets import sheet_of
from tests.studio.screen.shapes import add, labelling_of, painted, records, saved_roles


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


def test_work_survives_a_restart_a_reload_and_a_lost_reply(tmp_path, screen_of):
    with Server(tmp_path / "label-studio").start() as server, Rig(server, tmp_path, {}) as rig:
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
