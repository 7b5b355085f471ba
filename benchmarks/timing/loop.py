"""The live loop over HTTP and in the browser, and the commands that read a project."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.timing.commands import CELLROLE, compared
from benchmarks.timing.pools import project_of
from benchmarks.timing.rows import Row, cost_of
from cellrole_backend.learning.cycle import SHORTLIST
from cellrole_backend.studio.projects.connection import disconnecting
from cellrole_backend.studio.projects.project import get_project, repair_settings
from cellrole_converters.corpus import LabelledSheet
from tests.harness.browser import screen
from tests.harness.processes import wait_until
from tests.harness.rig import Rig, Server

LOADING_SECONDS = 1800
_LOOKING_SECONDS = 0.3  # between getting a sheet and submitting it; people take far longer


def submit_times(rig: Rig, submits: int) -> list[float]:
    """Time each submit until the next sheet has arrived. The backend is still busy with the submits before."""
    times, handed = [], rig.owner.next_task()
    for _ in range(submits):
        result = rig.owner.result_for(handed)
        time.sleep(_LOOKING_SECONDS)
        started = time.perf_counter()
        rig.owner.submit(handed, result)
        handed = rig.owner.next_task()
        times.append(time.perf_counter() - started)
    return times


def round_times(rig: Rig, submits: int) -> list[float]:
    """Time each submit until the head of the queue reflects it."""
    times = []
    for _ in range(submits):
        rig.owner.label()
        started = time.perf_counter()
        rig.caught_up()
        times.append(time.perf_counter() - started)
    return times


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


def live_loop(server: Server, sheets: list[LabelledSheet], scratch: Path, size: int = 300) -> Iterator[Row]:
    """Label in one project, first with a backend, and then with none on the sheets that it has pre-labelled."""
    with project_of(server, scratch, sheets, size, labelled=size // 10) as rig:
        rig.serve().wait_for("ready")
        rig.settled(seconds=LOADING_SECONDS)
        to_sheet, in_browser, to_queue = submit_times(rig, 30), browser_times(rig, 8), round_times(rig, 5)
        rig.settled()
        rig.stop()
        with disconnecting(rig.studio, rig.project):
            repair_settings(rig.studio, get_project(rig.studio, rig.project))
        alone, alone_in_browser = submit_times(rig, 15), browser_times(rig, 8)
    yield Row("Submit to next sheet over HTTP, median", median(to_sheet), "No backend", median(alone))
    yield Row("The same, slowest of 30", max(to_sheet), "No backend, slowest of 15", max(alone))
    yield Row("Submit to next sheet in the browser, median", median(in_browser), "No backend", median(alone_in_browser))
    yield Row(f"Submit to new top sheet, in the background, {size:,} sheets, median", median(to_queue))


def cold_start(server: Server, sheets: list[LabelledSheet], scratch: Path, size: int = 2000) -> Iterator[Row]:
    """Start a backend with no cache, and time it until it hands out ranked sheets, and until it has read them all."""
    with project_of(server, scratch, sheets, size, cached=False) as rig:
        started = time.perf_counter()
        backend = psutil.Process(rig.serve().process.pid)

        def seconds_until(condition: Callable[[dict[str, Any]], object]) -> float:
            wait_until(lambda: condition(rig.state()), LOADING_SECONDS)
            return time.perf_counter() - started

        listed = seconds_until(lambda state: state.get("sheets"))
        first = seconds_until(lambda state: state["ready"])
        shortlist = seconds_until(lambda state: state["ranked_among"] >= min(size, SHORTLIST))
        whole = seconds_until(lambda state: not state["loading"])
        times = backend.cpu_times()
        rig.settled()
        rig.stop()
        started = time.perf_counter()
        rig.serve()
        warm = seconds_until(lambda state: state.get("ready") and not state["loading"])
    work = f"Cold start on {size:,} sheets"
    yield Row(f"{work}: all tasks listed", listed)
    yield Row(f"{work}: first ranked sheets", first)
    yield Row(f"{work}: ranked among {min(size, SHORTLIST):,}, the most that a round scores", shortlist)
    yield Row(f"{work}: all read", whole, "With its cache", warm)
    yield Row(f"{work}: CPU time of the workers", times.children_user + times.children_system)
    yield Row(f"{work}: CPU time of the backend itself", times.user + times.system)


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
