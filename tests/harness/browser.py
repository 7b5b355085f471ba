"""Label Studio's labelling screen in Chromium."""

import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from cellrole_converters.ranges import Box
from cellrole_converters.tasks.task import open_task

_NO_OUTSIDE_CALLS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


class Screen:
    def __init__(self, page, url):
        self.page, self.url, self.task = page, url, None

    def log_in(self, email, password):
        self.page.goto(f"{self.url}/user/login/")
        self.page.fill("#email", email)
        self.page.fill("#password", password)
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def open_queue(self, project):
        self.page.goto(f"{self.url}/projects/{project}/data")
        with self._next_sheet():
            self.page.get_by_text("Label All Tasks").click()

    def submit(self):
        with self._next_sheet():
            self.page.keyboard.press("Control+Enter")

    def correct(self, key, a1):
        """Press a role's key and drag from inside the range's first cell to inside its last."""
        box, geometry = Box.from_a1(a1), open_task(self.task["data"]).geometry
        first, last = Box(box.top, box.left, box.top + 1, box.left + 1), Box(box.bottom - 1, box.right - 1, *box[2:])
        self.page.locator(".sheet").evaluate("(sheet, y) => sheet.scrollTo(0, y)", geometry.rectangle(box).top - 200)
        self.page.wait_for_timeout(200)  # Label Studio notes where the picture lies after a scroll
        image = self.page.locator(".sheet img").last.bounding_box()
        self.page.keyboard.press(key)
        for cell, share, press in ((first, 0.3, self.page.mouse.down), (last, 0.7, self.page.mouse.up)):
            top, left, bottom, right = geometry.rectangle(cell)
            x, y = left + share * (right - left), top + share * (bottom - top)
            self.page.mouse.move(image["x"] + x, image["y"] + y, steps=5)
            press()

    @property
    def regions(self):
        return self.page.locator(".lsf-outliner-item")

    @contextmanager
    def _next_sheet(self):
        with self.page.expect_response(lambda response: "id=next_task" in response.url) as reply:
            yield
        self.handed_at, self.task = time.perf_counter(), reply.value.json()
        expect(self.page.get_by_role("heading", name=self.task["data"]["status"])).to_be_visible()
        self.page.wait_for_function(
            "() => [...document.querySelectorAll('.sheet canvas')].some(canvas => canvas.offsetWidth > 100)"
            " && document.querySelector('.sheet img')?.naturalWidth > 0"
        )


@contextmanager
def open_page(width=1500, height=950):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=_NO_OUTSIDE_CALLS)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        browser.close()


@contextmanager
def screen(url, width=1500, height=950):
    with open_page(width, height) as page:
        yield Screen(page, url)
