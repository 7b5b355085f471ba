import pytest

from tests.harness.annotator import login_of
from tests.harness.browser import Screen, chromium, new_page, open_browser
from tests.harness.needs import need


@pytest.fixture(scope="module")
def browser():
    need(chromium(), "Chromium")
    with open_browser() as running:
        yield running


@pytest.fixture
def screen_of(browser):
    """Log a server's owner in on a new page. A fault in a script fails the test."""
    pages, faults = [], []

    def log_in(server, kind=Screen, theme="Light"):
        pages.append(page := new_page(browser, 1300, 760))
        page.add_init_script(f"localStorage.setItem('preferred-color-scheme', '{theme}')")
        page.on("pageerror", lambda error: "cellrole/screen.js" in (error.stack or "") and faults.append(error.stack))
        cookies, _ = login_of(server.url, server.local.username, server.local.password)  # the form loads two more pages
        page.context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies.items()])
        return kind(page, server.url)

    yield log_in
    for page in pages:
        page.context.close()
    assert not faults
