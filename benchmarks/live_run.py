"""A simulated annotator labels corpora through Label Studio's API until the stop signal.

python -m benchmarks.live_run CORPORA/deco CORPORA/saus CORPORA/fuste

The backend runs with --no-starter, since the starter model has seen the public corpora.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing.loop import LOADING_SECONDS, submit_times
from benchmarks.timing.pools import label_studio
from cellrole_backend.experiments.scores import HeldOutSheets
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.oversight.report import as_html
from cellrole_converters.corpus import LabelledSheet, load_corpus
from tests.harness.annotator import truth_of
from tests.harness.rig import Rig


def run(rig: Rig, sheets: list[LabelledSheet], report: Path | None) -> None:
    rig.tasks.create(sheet_task(each.file, each.sha256, each.sheet) for each in sheets)
    rig.serve("--no-starter").wait_for("ready")
    rig.settled(seconds=LOADING_SECONDS)
    times = []
    while not rig.caught_up()["stop"] and len(times) < len(sheets) - 1:
        times += submit_times(rig, 1)

    # Training is deterministic, so this is the backend's model.
    snapshot = Snapshot.take(rig.studio, lambda done, total: None)
    cycle = Cycle(rig.role_set, snapshot.recipe.settings)
    for labelling in snapshot.taught:
        cycle.teach(labelling.record.id, cycle.lesson(labelling.task.sheet, labelling.roles))
    cycle.retrain()
    taught = {(each.task.sha256, each.task.sheet.name) for each in snapshot.taught}
    rest = [example_of(each, rig.role_set) for each in sheets if (each.sha256, each.sheet.name) not in taught]
    marks = HeldOutSheets(rest).mark(cycle.model, in_full=True)
    print(rig.state()["banner"])
    print(f"On the other {len(rest)} sheets: macro3 {marks.macro3:.3f}, {marks.flawless:.0%} flawless")
    print(f"Submit to next sheet: median {median(times):.2f} s, 95th percentile {np.quantile(times, 0.95):.2f} s")
    if report:
        report.write_text(as_html(rig.status()), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--html", type=Path, help="write the project's report here")
    options = parser.parse_args()
    pool = [sheet for folder in options.corpora for sheet in load_corpus(folder)]
    with (
        TemporaryDirectory() as scratch,
        label_studio(Path(scratch), on_postgresql=False) as server,
        Rig(server, Path(scratch), truth_of(pool)) as project,
    ):
        run(project, pool, options.html)
