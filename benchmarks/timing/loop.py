"""The live loop over HTTP and in the browser, and the commands that read a project."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.timing.commands import CELLROLE, compared
from benchmarks.timing.pools import project_of
from benchmarks.timing.rows import Row, cost_of
from cellrole_converters.corpus import LabelledSheet
from tests.harness.browser import screen
from tests.harness.rig import Rig, Server

LOADING_SECONDS = 1800
_LOOKING_SECONDS = 0.3  # between getting a sheet and submitting it; people take far longer


def submit_times(rig: Rig, submits: int) -> tuple[list[float], list[float]]:
    """From each submit to the next sheet, and to the moment that the queue's head was written."""
    to_sheet, to_queue, handed = [], [], rig.owner.next_task()
    for _ in range(submits):
        result = rig.owner.result_for(handed)
        time.sleep(_LOOKING_SECONDS)
        before, started = rig.state().get("round"), time.perf_counter()
        rig.owner.submit(handed, result)
        submitted = time.perf_counter()
        is_served = before is None or rig.state()["round"] > before
        asked = time.perf_counter()
        handed = rig.owner.next_task()
        to_sheet.append(submitted - started + time.perf_counter() - asked)
        while not is_served and rig.state()["round"] == before:
            time.sleep(0.01)
        to_queue.append((submitted if is_served else time.perf_counter()) - started)
    return to_sheet, to_queue


def browser_times(rig: Rig, submits: int) -> list[float]:
    times = []
    with screen(rig.server.url) as browser:
        browser.log_in(rig.server.local.username, rig.server.local.password)
        browser.open_queue(rig.project)
        for _ in range(submits):
            time.sleep(_LOOKING_SECONDS)
            started = time.perf_counter()
            browser.submit()
            times.append(time.perf_counter() - started)
    return times


def live_loop(server: Server, sheets: list[LabelledSheet], scratch: Path) -> Iterator[Row]:
    with project_of(server, scratch, sheets, 1000, labelled=100) as rig:
        alone, alone_in_browser = submit_times(rig, 20)[0], browser_times(rig, 10)
    with project_of(server, scratch, sheets, 1000, labelled=100) as rig:
        rig.serve().wait_for("ready")
        rig.settled(seconds=LOADING_SECONDS)
        to_sheet, to_queue = submit_times(rig, 100)
        in_browser = browser_times(rig, 10)
    small = float(np.quantile(to_queue, 0.95))
    yield Row("Submit to new top sheet, 100 labelled of 1,000, 95th percentile", small, "The webhook's timeout", 1)
    yield Row("Submit to next sheet over HTTP, median", median(to_sheet), "No backend", median(alone))
    yield Row("The same, slowest of 100", max(to_sheet), "No backend, median", median(alone))
    yield Row("Submit to next sheet in the browser, median", median(in_browser), "No backend", median(alone_in_browser))
    with project_of(server, scratch, sheets, 20_000, labelled=1000) as rig:
        rig.serve().wait_for("ready")
        rig.settled(seconds=LOADING_SECONDS)
        large = float(np.quantile(submit_times(rig, 40)[1], 0.95))
    yield Row("Submit to new top sheet, 1,000 labelled of 20,000, 95th percentile", large, "100 of 1,000", small)


def project_commands(server: Server, scratch: Path) -> Iterator[Row]:
    """On the folders that `commands.at_ten_times` has written."""
    costs = []
    for folder in (scratch / "many", scratch / "few"):
        with project_of(server, scratch, [], 0) as rig:
            rows = (folder / "labels.csv").read_text("utf-8").splitlines(keepends=True)
            files = sorted({row.partition(",")[0] for row in rows[1:]})
            tenth = {"file", *files[::10]}
            (scratch / "tenth.csv").write_text("".join(row for row in rows if row.partition(",")[0] in tenth), "utf-8")
            commands = (
                ("add", folder / "files", "--labels", scratch / "tenth.csv"),
                ("status", "--html", scratch / "report.html"),
                ("export", "-o", folder.with_suffix(".export")),
                ("backup", "-o", scratch / "backup.gz"),
            )
            costs.append({each[0]: cost_of(CELLROLE, *each, "--home", rig.home.folder) for each in commands})
    many, few = costs
    for name in many:
        rows = compared(f"`{name}`, 1,000 sheets with a tenth labelled", many[name], "100", few[name])
        yield from rows if name == "export" else [next(rows)]
