"""When the stop signal comes, what more labels would have gained, and how good the forecast of right tables then is.

    python -m benchmarks.stop_signal CORPORA/office --models by-fold

Each fold is one project, whose starter has not seen it. A third of its files are kept apart to measure the gain. The
forecast is checked on those and on the sheets that are left. The same pool is then labelled with shuffled roles.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.accuracy import examine
from benchmarks.folds import held_out, parser_for
from cellrole_backend.experiments.annotator import SampleCache, annotate, model_on
from cellrole_backend.experiments.scores import HeldOutSheets
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.studio.annotations.forecast import Forecast, table_confidences
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.roles import DEFAULT_ROLES

SHUFFLED_SHEETS = 30


def run(sheets: list[LabelledSheet], starter: Model) -> str:
    kept_apart = set(sorted({each.sha256 for each in sheets})[::3])
    unlabelled = {example_of(each, DEFAULT_ROLES): each for each in sheets}
    pool = [example for example, each in unlabelled.items() if each.sha256 not in kept_apart]
    exam = HeldOutSheets([example for example, each in unlabelled.items() if each.sha256 in kept_apart])
    cycle, notes = Cycle(DEFAULT_ROLES, Settings(), starter), SampleCache()
    for submit in annotate(cycle, pool, notes):
        del unlabelled[submit.example]
        if submit.verdict.stop:
            break
    model = submit.model
    forecast = Forecast.of([table_confidences(model, each.sheet) for each in unlabelled.values()])
    right = sum(table.is_right for each in unlabelled.values() for table in examine(model, each).tables)
    at_signal, with_all = (exam.mark(each, in_full=False).macro3 for each in (model, model_on(cycle, pool)))

    random = np.random.default_rng(0)
    shuffled = [replace(example, roles=random.permutation(example.roles)) for example in pool]
    submits = islice(annotate(Cycle(DEFAULT_ROLES, Settings(), starter), shuffled, SampleCache()), SHUFFLED_SHEETS)
    return (
        f"{len(sheets) - len(unlabelled)} of {len(pool)} | {at_signal:.3f} | {with_all:.3f} | {forecast.tables} | "
        f"{forecast.right:.0f} | {right} | {sum(submit.verdict.stop for submit in submits)}"
    )


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    options = parser.parse_args()
    projects = defaultdict(list)
    for fold, _, each in held_out([one for path in options.corpora for one in load_corpus(path)], options.models):
        projects[fold].append(each)
    print("Fold | Sheets at the signal | macro3 | With all labels | Tables left | Expected | Right | Shuffled: signals")
    for fold, project in sorted(projects.items()):
        print(f"{fold} | {run(project, options.models[fold])}", flush=True)
