"""Times the learning of the default preset beside that of the paper's."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.timing.commands import CELLROLE
from benchmarks.timing.rows import Row, cost_of
from cellrole_backend.experiments.scores import Example
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.network import one_thread
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.roles import DEFAULT_ROLES

_LABELLED = 60
_ROUNDS = 5


def rounds(sheets: list[LabelledSheet]) -> Iterator[Row]:
    """Time one round of each preset, and of the default preset on a small pool and a large one."""
    examples = [example_of(each, DEFAULT_ROLES) for each in random.Random(0).sample(sheets, len(sheets))]
    with one_thread():
        ours, paper = (_round_seconds(examples, preset, _LABELLED, len(examples)) for preset in ("default", "paper"))
        small, large = (_round_seconds(examples, "default", *size) for size in ((100, 1000), (1000, 20_000)))
    yield Row(f"Retrain and rank, {_LABELLED} labelled of {len(examples)}, CPU time", ours, "`--preset paper`", paper)
    yield Row("The same, 1,000 labelled of 20,000", large, "100 of 1,000", small)


def simulate(corpora: list[Path], seeds: int, scratch: Path) -> Iterator[Row]:
    """Time the command `simulate` with each preset."""
    command = (CELLROLE, "simulate", *corpora, "--strategy", "committee", "--seeds", seeds, "--sheets", _LABELLED)
    ours, paper = (cost_of(*command, "--preset", preset, "-o", scratch / preset) for preset in ("default", "paper"))
    yield Row(f"`simulate --seeds {seeds} --sheets {_LABELLED}`, CPU time", ours.cpu, "`--preset paper`", paper.cpu)


def _round_seconds(examples: list[Example], preset: str, labelled: int, pool: int) -> float:
    """Learn a sheet, retrain, rank and pre-label two sheets. A pool larger than the corpora repeats their sheets."""
    cycle = Cycle(DEFAULT_ROLES, Settings.of(preset), load_starter())
    digests = [cycle.digest(example.sheet).to_bytes() for example in examples]
    lessons = [cycle.lesson(example.sheet, example.roles) for example in examples[:labelled]]
    for key in range(pool):
        cycle.add(key, Digest.from_bytes(bytes(bytearray(digests[key % len(examples)]))))
    for key in range(labelled):
        cycle.teach(key, lessons[key % len(lessons)])
    seconds, key = [], labelled
    for _ in range(_ROUNDS):
        start, example = time.process_time(), examples[key % len(examples)]
        cycle.teach(key, cycle.lesson(example.sheet, example.roles))
        cycle.retrain()
        for key, _ in reversed(cycle.rank(2)):
            read_structure(cycle.model, examples[key % len(examples)].sheet)
        seconds.append(time.process_time() - start)
    return median(seconds)
