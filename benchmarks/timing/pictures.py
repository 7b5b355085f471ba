"""How long the largest sheets take to be ready in the browser."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing.loop import LOADING_SECONDS
from benchmarks.timing.pools import project_of
from benchmarks.timing.rows import Row
from cellrole_converters.corpus import LabelledSheet
from tests.harness.browser import screen
from tests.harness.rig import Server

_LARGEST = 5


def largest_sheets(server: Server, sheets: list[LabelledSheet], scratch: Path) -> Iterator[Row]:
    """From Label Studio's reply with the sheet until its picture and pre-labels are drawn and the page responds."""
    by_size = sorted(sheets, key=lambda each: len(each.sheet))
    with screen(server.url) as browser:
        browser.log_in(server.local.username, server.local.password)
        times = []
        for sheet in (by_size[0], *by_size[-_LARGEST:]):
            with project_of(server, scratch, [sheet], 1) as rig:
                rig.start()
                rig.settled(seconds=LOADING_SECONDS)
                browser.open_queue(rig.project)
                browser.page.evaluate("new Promise(done => requestAnimationFrame(() => requestIdleCallback(done)))")
                times.append(time.perf_counter() - browser.handed_at)
    for sheet, seconds in zip(by_size[-_LARGEST:], times[1:], strict=True):
        yield Row(f"Ready in the browser, {len(sheet.sheet):,} cells", seconds, "The smallest sheet", times[0])
