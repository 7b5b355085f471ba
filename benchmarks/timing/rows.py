"""The rows of the table of timings, and the cost of a process."""

import subprocess
import sys
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement beside its baseline. It prints as a row of a Markdown table."""

    work: str
    ours: float
    baseline_name: str = ""
    baseline: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        ours = f"| {self.work} | {self.ours:.3g} {self.unit} |"
        if self.baseline is None:
            return f"{ours} | | |"
        return f"{ours} {self.baseline_name} | {self.baseline:.3g} {self.unit} | {self.ours / self.baseline:.2f} |"


HEAD = "| Work | Measured | Baseline | Its figure | Ratio |\n|---|---|---|---|---|"


class Cost(NamedTuple):
    """What a process took, in seconds of wall time and CPU time, and in memory."""

    wall: float
    cpu: float
    megabytes: float  # of the largest process


# A child's peak memory starts at its parent's, so a small process of its own starts the command and reports.
_METER = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def cost_of(*command: object, repeats: int = 1) -> Cost:
    """Run a command `repeats` times, and give the cost of the quickest run with its children. This needs Linux."""
    metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    return min(Cost(*map(float, subprocess.check_output(metered).split())) for _ in range(repeats))
