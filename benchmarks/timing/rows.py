import os
import subprocess
import sys
import time
from typing import NamedTuple


class Row(NamedTuple):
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
    wall: float
    cpu: float
    megabytes: float  # of the largest process


def cost_of(*command: object, repeats: int = 1) -> Cost:
    """The quickest of some runs of a whole process, with its children."""
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        costs.append(Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes))
    return min(costs)
