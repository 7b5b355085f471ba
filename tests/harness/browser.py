"""Label Studio's labelling screen in a real browser."""

import json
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
# Drawing the address bar's popups takes most of a second for each page. Only the last such option counts, so this
# one repeats those of Playwright's features that call outside or disturb tests.
_WITHOUT_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "AimEnabled,DialMediaRouteProvider,GlobalMediaControls,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,Translate,AvoidCorsURLLoaderRestartOnRedirect,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,BlockOriginHeaderModificationOnRedirect,DestroyProfileOnBrowserClose,"
    "PaintHolding,ThirdPartyStoragePartitioning"
)
# Without names, Firefox reaches loopback and nothing else.
_FIREFOX_ALONE = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}

# The colour at a spot of each cell that no text, key or frame covers, after scrolling each clear of the frozen parts.
_SHOWN_ROLES = """editor => {
    const { cells, layout, pane } = editor, roles = new Array(cells.count), scale = window.devicePixelRatio;
    const legend = [...editor.querySelectorAll(".tools button")];
    const names = new Map(legend.map(button => [button.style.background, button.name]));
    const [left, top] = pane.view, { selection } = editor, steps = pane.room.map(size => Math.floor(size * 2 / 3) - 2);
    editor.selection = [];
    let view, pixels;
    const spotOf = cell => {
        const [x, y, , height] = layout.rectangleOf(cells.boxOf(cell));
        return [x + 5, y + Math.min(height - 7, 15) + (layout.isShown(cell) ? 0 : 4)];
    };
    const pageOf = cell => spotOf(cell).map((pixel, axis) => Math.floor(pixel / steps[axis]));
    const order = [...roles.keys()].map(cell => [...pageOf(cell), cell]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    for (const [across, down, cell] of order) {
        if (view?.page !== `${across} ${down}`) {
            pane.element.scrollTo(...[across, down].map((page, at) => (page + 1) * steps[at] + 1 - pane.room[at]));
            editor.show();
            view = Object.assign(pane.view, { page: `${across} ${down}` });
            pixels = pane.context.getImageData(0, 0, pane.canvas.width, pane.canvas.height);
        }
        const corner = [layout.gutter - view[0], 22 - view[1]];
        const [x, y] = spotOf(cell).map((pixel, axis) => Math.floor((pixel + corner[axis]) * scale));
        const at = 4 * (y * pixels.width + x), colour = `rgb(${pixels.data.slice(at, at + 3).join(", ")})`;
        roles[cell] = colour === "rgb(255, 255, 255)" ? "" : (names.get(colour) ?? colour);
    }
    pane.element.scrollTo(left, top);
    editor.selection = selection;
    editor.show();
    // Playwright takes seconds to pass on so many values one by one.
    return JSON.stringify(roles.map((role, cell) => [cells.rows[cell], cells.columns[cell], role]));
}"""
_CENTRE = """(editor, [row, column]) => {
    const { layout, pane } = editor, box = [row, column, row + 1, column + 1];
    pane.reveal(box);
    const [x, y, width, height] = layout.rectangleOf(box), { left, top } = pane.canvas.getBoundingClientRect();
    return [left + layout.gutter + x + width / 2 - pane.view[0], top + 22 + y + height / 2 - pane.view[1]];
}"""
_GRIP = """({ layout, pane }, [table, grip]) => {
    const [x, y] = layout.gripsOf(table)[grip], { left, top } = pane.canvas.getBoundingClientRect();
    return [left + layout.gutter + x - pane.view[0], top + 22 + y - pane.view[1]];
}"""
_CROSS = _GRIP.replace("gripsOf(table)[grip]", "crossOf(table)")
_RESULTS = """editor => [...editor.querySelectorAll(".results section:has(table)")].map(section => [
    section.querySelector("h3").firstChild.data,
    parseInt(section.querySelector("h3 span").textContent.replace(",", "")),
    [...section.querySelectorAll("tr:not(.gap)")].map(row => [...row.children].map(cell => cell.textContent)),
])"""


def _is_saving(reply):
    return "/annotations" in reply.url and "/drafts" not in reply.url and reply.request.method != "GET"


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def firefox():
    return next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)


class Screen:
    """The screen of the Label Studio that Cellrole starts."""

    def __init__(self, page, url):
        self.page, self.url, self.task = page, url, None
        self.editor, self.pane = page.locator("cellrole-sheet"), page.locator("cellrole-sheet .pane")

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

    def open_link(self, project, task):
        self.page.goto(f"{self.url}/projects/{project}/data?task={task}")
        self.wait_for(task)

    def submit(self):
        with self._next_sheet():
            self.press("Control+Enter")

    def skip(self):
        with self._next_sheet():
            self.page.get_by_role("button", name="skip").click()

    def save(self):
        """Submit or update, where no next sheet follows."""
        with self.page.expect_response(_is_saving) as reply:
            self.press("Control+Enter")
        assert reply.value.ok

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def centre(self, row, column):
        """Scroll a cell into view, and tell where its middle is. Row or column None means its heading."""
        x, y = self.editor.evaluate(_CENTRE, [row or 0, column or 0])
        pane = self.pane.bounding_box()
        return pane["x"] + 12 if column is None else x, pane["y"] + 11 if row is None else y

    def drag(self, first, last, slip=(0, 0), button="left"):
        """Press on one cell, and let go on another or `slip` pixels from it. The pane scrolls in between if it must."""
        self.page.mouse.move(*self.centre(*first))
        self._drag_on(last, slip, button)

    def drag_grip(self, table, grip, last):
        """Drag a table's box by its first grip (0) or its last (1)."""
        self.centre(*(table[:2], (table.bottom - 1, table.right - 1))[grip])
        self.page.mouse.move(*self.editor.evaluate(_GRIP, [table, grip]))
        self._drag_on(last, (0, 0), "left")

    def remove_table(self, table):
        """Click the cross on a table's box."""
        self.centre(table.top, table.right - 1)
        self.page.mouse.click(*self.editor.evaluate(_CROSS, [table, None]))

    def _drag_on(self, last, slip, button):
        self.page.mouse.down(button=button)
        x, y = self.centre(*last)
        self.page.mouse.move(x + slip[0], y + slip[1], steps=3)
        self.page.mouse.up(button=button)

    def select(self, a1, button="left"):
        box = Box.from_a1(a1)
        self.drag((box.top, box.left), (box.bottom - 1, box.right - 1), button=button)

    def correct(self, key, a1):
        self.select(a1)
        self.press(key)

    def shown_roles(self):
        """Each cell's role by the colour that it has on the canvas and in the legend; empty for none."""
        return {(row, column): role for row, column, role in json.loads(self.editor.evaluate(_SHOWN_ROLES))}

    def shown_tables(self):
        boxes = self.editor.evaluate("editor => editor.shownTables")
        return sorted(Box(*box) for box in boxes)

    def wait_for_advice(self):
        expect(self.editor.locator("aside [aria-busy=false]")).to_have_count(2)

    def results(self):
        """Each table in the panel by its range: its number of records, and its names and rows after a total's mark."""
        self.wait_for_advice()
        return {box: (count, rows) for box, count, rows in self.editor.evaluate(_RESULTS)}

    def wait_for(self, task):
        self.page.wait_for_function(
            "task => document.querySelector('cellrole-sheet canvas')?.height > 200 && !window.Htx.isSubmitting"
            " && document.querySelector('cellrole-sheet').cells.key.startsWith(`${task} `)",
            arg=task,
        )

    @contextmanager
    def _next_sheet(self):
        with self.page.expect_response(lambda response: "id=next_task" in response.url) as reply:
            yield
        self.handed_at, self.task = time.perf_counter(), reply.value.json()
        self.wait_for(self.task["id"])


class StockScreen(Screen):
    """The screen of a Label Studio without Cellrole's script, whose middleware then changes no reply either."""

    def __init__(self, page, url):
        super().__init__(page, url)
        page.route("**/cellrole/screen.js*", lambda route: route.abort())

    def centre(self, row, column):
        top, left, bottom, right = open_task(self.task["data"]).geometry.rectangle(
            Box(row, column, row + 1, column + 1)
        )
        image = self.page.locator(".sheet img").last.bounding_box()
        return image["x"] + (left + right) / 2, image["y"] + (top + bottom) / 2

    def scroll_to(self, a1):
        top = open_task(self.task["data"]).geometry.rectangle(Box.from_a1(a1)).top
        self.page.locator(".sheet").evaluate("(sheet, y) => sheet.scrollTo(0, y)", top - 200)
        self.page.wait_for_timeout(200)  # Label Studio notes where the picture lies after a scroll

    def correct(self, key, a1):
        self.scroll_to(a1)
        self.press(key)
        self.select(a1)

    def wait_for(self, task):
        expect(self.page.get_by_role("heading", name=self.task["data"]["status"])).to_be_visible()
        self.page.wait_for_function(
            "() => [...document.querySelectorAll('.sheet canvas')].some(canvas => canvas.offsetWidth > 100)"
            " && document.querySelector('.sheet img')?.naturalWidth > 0"
        )


@contextmanager
def open_browser(in_firefox=False):
    with sync_playwright() as playwright:
        if in_firefox:
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox(), firefox_user_prefs=_FIREFOX_ALONE
            )
        else:
            browser = playwright.chromium.launch(
                executable_path=chromium(),
                args=[*_NO_OUTSIDE_CALLS, _WITHOUT_FEATURES, "--disable-gpu"],
                ignore_default_args=["--hide-scrollbars"],
            )
        yield browser
        browser.close()


def new_page(browser, width=1500, height=950):
    context = browser.new_context(viewport={"width": width, "height": height})  # which can open further tabs
    context.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    return context.new_page()


@contextmanager
def open_page(width=1500, height=950):
    with open_browser() as browser:
        yield new_page(browser, width, height)


@contextmanager
def screen(url, width=1500, height=950):
    with open_page(width, height) as page:
        yield Screen(page, url)
