"""How much of a collection people check until 95% of its sheets are right, and how true the banner's "done" is.

    python -m benchmarks.checking CORPORA/forum CORPORA/office --models FOLDS --strategies committee random
    python -m benchmarks.checking CORPORA/elections --models FOLDS --whole

Each fold is one project, whose starter has not seen it. With --whole, a corpus that no starter has seen is one
project, which is labelled once with each starter. A run ends when the goal is both reached and announced.
"""

from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from joblib import Parallel, delayed

from benchmarks.folds import held_out, parser_for, report
from cellrole_backend.experiments.annotator import SampleCache, annotate
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.roles import DEFAULT_ROLES

NEAR_THE_GOAL = 0.03


class Run(NamedTuple):
    sheets: int
    to_goal: int  # sheets checked until the goal was truly reached
    to_done: int  # and until the banner said so
    right_when_done: float
    covered: float  # the share of the steps at which the interval of `status` held the truth


def run(sheets: list[LabelledSheet], starter: Model, settings: Settings) -> Run:
    pool, reached, done, covered = [example_of(each, DEFAULT_ROLES) for each in sheets], None, None, []
    for checked, submit in enumerate(annotate(Cycle(DEFAULT_ROLES, settings, starter), pool, SampleCache()), 1):
        assert submit.pool_right is not None
        if forecast := submit.progress.forecast:
            covered.append(
                forecast.low <= 1 - (1 - submit.pool_right) / (1 - checked / len(pool)) + 1e-9 <= forecast.high + 2e-9
            )
        reached = reached or (checked if submit.pool_right >= settings.goal else None)
        done = done or ((checked, submit.pool_right) if submit.progress.is_done else None)
        if reached and done:
            return Run(len(pool), reached, *done, fmean(covered or [1]))
    raise AssertionError("a pool that is all labelled is right")


def figures(runs: list[Run], goal: float) -> dict[str, float]:
    sheets = sum(each.sheets for each in runs)
    return {
        "sheets": sheets,
        "runs": len(runs),
        "checked_to_goal": sum(each.to_goal for each in runs) / sheets,
        "checked_to_done": sum(each.to_done for each in runs) / sheets,
        "right_when_done": fmean(each.right_when_done for each in runs),
        "near_the_goal": sum(abs(each.right_when_done - goal) <= NEAR_THE_GOAL for each in runs),
        "interval_held": fmean(each.covered for each in runs),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--strategies", nargs="+", default=["committee"])
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--folds", nargs="+", type=int, help="use only these")
    options = parser.parse_args(arguments)
    models = {fold: model for fold, model in options.models.items() if fold in (options.folds or [fold])}
    for path in options.corpora:
        corpus, projects = load_corpus(path), defaultdict(list)
        for fold, _, each in () if options.whole else held_out(corpus, models):
            projects[fold].append(each)
        chosen = dict.fromkeys(models, corpus) if options.whole else projects
        for strategy in options.strategies:
            jobs = (
                delayed(run)(each, models[fold], Settings(strategy=strategy, seed=fold))
                for fold, each in chosen.items()
            )
            runs = list(zip(chosen, Parallel(-1)(jobs), strict=True))
            report(f"{path.name}, {strategy}", runs, partial(figures, goal=Settings.goal))


if __name__ == "__main__":
    main()
