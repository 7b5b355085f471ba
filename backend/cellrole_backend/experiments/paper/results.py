"""Run a plan's experiments, on several cores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from cellrole_backend.experiments.curves import PASSIVE
from cellrole_backend.experiments.paper.classifiers import CLASSIFIERS, Grades, search_folds, tune
from cellrole_backend.experiments.paper.plan import Recipe, ReproductionPlan
from cellrole_backend.experiments.paper.preparation import SeedSplit
from cellrole_backend.experiments.paper.runs import Step, learning_curve, passive_baseline


@dataclass(frozen=True)
class Results:
    """The outcomes of a plan. Each outer list has an entry for each seed."""

    curves: dict[Recipe, list[list[Step]]]
    baselines: list[Step]
    classifiers: dict[str, list[Grades]]


def run_plan(
    trials: Sequence[SeedSplit], plan: ReproductionPlan, jobs: int | None, progress: Callable[[int, int], None]
) -> Results:
    """Run every experiment on every trial, on `jobs` cores or on all. Only the training times depend on `jobs`."""
    experiments: dict[Recipe | str, Callable[[SeedSplit], Any]] = {
        recipe: partial(learning_curve, recipe=recipe, queries=plan.queries) for recipe in plan.recipes
    }
    names = list(CLASSIFIERS) if "table1" in plan.parts else []
    if names:
        for trial in trials:
            search_folds(trial, plan.search_cells)  # a corpus that is too small is refused before the work
    for name in names:
        experiments[name] = partial(tune, name=name, iterations=plan.search_iterations, cells=plan.search_cells)
    if plan.recipes:
        experiments[PASSIVE] = passive_baseline

    calls = [delayed(_run)(key, experiment, trial) for key, experiment in experiments.items() for trial in trials]
    progress(0, len(calls))
    finished = {}
    for key, seed, outcome in Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)(calls):
        finished[key, seed] = outcome
        progress(len(finished), len(calls))
    by_key = defaultdict(list, {key: [finished[key, trial.seed] for trial in trials] for key in experiments})
    return Results(
        {recipe: by_key[recipe] for recipe in plan.recipes}, by_key[PASSIVE], {name: by_key[name] for name in names}
    )


def _run(key: Recipe | str, experiment: Callable[[SeedSplit], Any], trial: SeedSplit) -> tuple[Recipe | str, int, Any]:
    with threadpool_limits(1):
        return key, trial.seed, experiment(trial)
