"""The default preset beside the paper's."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing.commands import CELLROLE
from benchmarks.timing.rows import Row, cost_of
from cellrole_backend.experiments.annotator import Notes
from cellrole_backend.experiments.simulation import Plan, example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_converters.corpus import LabelledSheet

_LABELLED = 60


def retrain_and_rank(sheets: list[LabelledSheet]) -> Iterator[Row]:
    def seconds(preset: str) -> float:
        plan = Plan(Settings.of(preset))
        cycle, notes = Cycle(plan.roles, plan.settings, load_starter() if preset == "default" else None), Notes()
        examples = [example_of(each, plan.roles) for each in sheets]
        for key, example in enumerate(examples):
            cycle.add(key, notes.digest(cycle, example))
        for key in random.Random(0).sample(range(len(examples)), _LABELLED):
            cycle.teach(key, notes.lesson(cycle, examples[key]))
        times = []
        for _ in range(3):
            started = time.process_time()
            cycle.retrain()
            cycle.rank(12)
            times.append(time.process_time() - started)
        return min(times)

    with threadpool_limits(1):
        work = f"Retrain and rank, {_LABELLED} labelled of {len(sheets)}, CPU time"
        yield Row(work, seconds("default"), "`--preset paper`", seconds("paper"))


def simulate(corpora: list[Path], seeds: int, scratch: Path) -> Iterator[Row]:
    command = (CELLROLE, "simulate", *corpora, "--strategy", "committee", "--seeds", seeds, "--sheets", _LABELLED)
    ours, paper = (cost_of(*command, "--preset", preset, "-o", scratch / preset) for preset in ("default", "paper"))
    yield Row(f"`simulate --seeds {seeds} --sheets {_LABELLED}`, CPU time", ours.cpu, "`--preset paper`", paper.cpu)
