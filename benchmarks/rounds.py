"""The CPU time of one round: learn a sheet, retrain, rank, and pre-label two sheets.

python benchmarks/rounds.py CORPORA/deco CORPORA/saus CORPORA/fuste
"""

import argparse
import time
from pathlib import Path
from statistics import median

import numpy as np

from cellrole_backend.experiments.scores import Example
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.network import one_thread
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_converters.corpus import load_corpus
from cellrole_converters.roles import DEFAULT_ROLES

ROUNDS = 5


def round_seconds(examples: list[Example], preset: str, labelled: int, pool: int) -> float:
    """A pool larger than the corpora repeats their sheets."""
    cycle = Cycle(DEFAULT_ROLES, Settings.of(preset), load_starter())
    digests = [cycle.digest(example.sheet).to_bytes() for example in examples]
    lessons = [cycle.lesson(example.sheet, example.roles) for example in examples[:labelled]]
    for key in range(pool):
        cycle.add(key, Digest.from_bytes(bytes(bytearray(digests[key % len(examples)]))))
    for key in range(labelled):
        cycle.teach(key, lessons[key % len(lessons)])
    seconds, key = [], labelled
    for _ in range(ROUNDS):
        start, example = time.process_time(), examples[key % len(examples)]
        cycle.teach(key, cycle.lesson(example.sheet, example.roles))
        cycle.retrain()
        for key, _ in reversed(cycle.rank(2)):
            cycle.model.predict(examples[key % len(examples)].sheet)
        seconds.append(time.process_time() - start)
    return median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    examples = [example_of(one, DEFAULT_ROLES) for folder in parser.parse_args().corpora for one in load_corpus(folder)]
    examples = [examples[place] for place in np.random.default_rng(0).permutation(len(examples))]
    with one_thread():
        paper, ours = (round_seconds(examples, preset, 60, len(examples)) for preset in ("paper", "default"))
        print(f"60 of {len(examples)}: {ours:.2f} s, {paper / ours:.1f} times faster than the paper ({paper:.2f} s)")
        small, large = round_seconds(examples, "default", 100, 1_000), round_seconds(examples, "default", 1_000, 20_000)
        print(f"100 of 1,000: {small:.2f} s; 1,000 of 20,000: {large:.2f} s, {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
