"""Eight simulated annotators label without a pause on PostgreSQL, in a small pool and in a large one.

python -m benchmarks.team CORPORA/deco CORPORA/saus CORPORA/fuste
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.timing.loop import LOADING_SECONDS
from benchmarks.timing.pools import label_studio, project_of
from cellrole_converters.corpus import load_corpus
from tests.harness.rig import Rig

ANNOTATORS = 8


def run(rig: Rig, submits: int) -> float:
    """A failed submit or an empty queue raises. Gives the median seconds of a round."""
    started, backend = time.perf_counter(), rig.serve().wait_for("ready")
    size = rig.settled(seconds=LOADING_SECONDS)["sheets"]
    loading, process = time.perf_counter() - started, psutil.Process(backend.process.pid)
    team = [rig.annotator(f"annotator{number}") for number in range(ANNOTATORS)]
    rounds, memory, started = {}, 0, time.perf_counter()
    with ThreadPoolExecutor(ANNOTATORS) as threads:
        work = [threads.submit(each.label, len(range(at, submits, ANNOTATORS))) for at, each in enumerate(team)]
        while not all(each.done() for each in work):
            state = rig.state()
            rounds[state["round"]], memory = state["round_seconds"], max(memory, process.memory_info().rss)
            time.sleep(0.2)
    seconds, tasks = (
        time.perf_counter() - started,
        [annotation["task"] for each in work for annotation in each.result()],
    )
    taught = len(rig.settled(lambda state: len(state["taught"]) == len(set(tasks)))["taught"])
    print(
        f"{size:,} sheets: loaded in {loading:.0f} s; {len(tasks)} submits in {seconds:.0f} s on {len(set(tasks))} "
        f"sheets, {taught} taught; {len(rounds)} rounds, median {median(rounds.values()):.2f} s; "
        f"backend {memory / 2**20:.0f} MB; problems in its log: {backend.output.count('waiting')}",
        flush=True,
    )
    return median(rounds.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--submits", type=int, default=300)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000])
    options = parser.parse_args()
    sheets, medians = [sheet for folder in options.corpora for sheet in load_corpus(folder)], []
    with TemporaryDirectory() as scratch, label_studio(Path(scratch), on_postgresql=True) as server:
        for pool_size in options.sizes:
            with project_of(server, Path(scratch), sheets, pool_size) as project:
                medians.append(run(project, options.submits))
    print(f"A round takes {medians[-1] / medians[0]:.2f} times as long in the largest pool as in the smallest.")
