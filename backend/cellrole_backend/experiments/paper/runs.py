"""One learning curve: a start set, then queries of whole sheets or of the top cells (section 3.3)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cellrole_backend.experiments.annotator import SampleCache, annotate
from cellrole_backend.experiments.paper.plan import Recipe
from cellrole_backend.experiments.paper.preparation import SeedSplit
from cellrole_backend.experiments.scores import macro_f1
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.paper_learner import digest_of_cells
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation
from cellrole_backend.learning.strategies import Floats
from cellrole_backend.learning.views import one_hot
from cellrole_converters.roles import PAPER_ROLES
from cellrole_converters.sheet import Indices


class Signals(NamedTuple):
    """What the stopping criteria see after a sheet is labelled."""

    observation: Observation
    uncertainty: float | None  # equation 5, for the sheet that would come next
    selected_accuracy: float | None  # equation 6
    deviation: float | None  # equation 7


class Step(NamedTuple):
    """The model's scores on the prepared test cells after one query."""

    sheets: int
    cells: int
    accuracy: float
    macro3: float
    signals: Signals | None = None  # only after a query of a whole sheet


def learning_curve(trial: SeedSplit, recipe: Recipe, queries: int) -> list[Step]:
    """Give the step after the start set, then one for each query, until `queries` are made or the pool is used up."""
    start_sheets = recipe.start_sheets(len(trial.pool))
    settings = Settings.of("paper", strategy=recipe.strategy, start_sheets=start_sheets, seed=trial.seed)
    cycle, notes = Cycle(PAPER_ROLES, settings), SampleCache()
    start_keys = _teach_start_set(cycle, trial, notes)
    start = _score(cycle, trial, len(start_keys), int(np.isin(trial.pool_cells.sheets, start_keys).sum()))
    if recipe.batch_cells:
        batches = _cell_batches(cycle, trial, start_keys, recipe.batch_cells)
    else:
        batches = _sheet_batches(cycle, trial, notes, start)
    return [start, *islice(batches, queries)]


def passive_baseline(trial: SeedSplit) -> Step:
    """Score the model that has all labels, which is where every curve ends once the pool is used up."""
    return learning_curve(trial, Recipe(start_share=1), queries=0)[0]


def top_cells(scores: Floats, count: int, random: np.random.Generator) -> Indices:
    """Give the indices of the highest scores. Ties are common, and are drawn by lot so that no sheet is favoured."""
    return np.lexsort((random.random(len(scores)), -scores))[:count]


def _teach_start_set(cycle: Cycle, trial: SeedSplit, notes: SampleCache) -> list[int]:
    for key, example in enumerate(trial.pool):
        cycle.add(key, notes.digest(cycle, example))
    keys: list[int] = []
    while missing := cycle.settings.start_sheets - len(keys):  # one ranking may not reach all of a large pool
        for key, _ in cycle.rank(missing):
            cycle.teach(key, notes.lesson(cycle, trial.pool[key]))
            keys.append(key)
    cycle.retrain()
    return keys


def _sheet_batches(cycle: Cycle, trial: SeedSplit, notes: SampleCache, start: Step) -> Iterator[Step]:
    cells = start.cells
    for sheets, (example, prelabels, progress, *_) in enumerate(annotate(cycle, trial.pool, notes), start.sheets + 1):
        cells += len(example.prepared)
        observation, verdict = example.observe(prelabels, ()), progress.verdict
        signals = Signals(observation, cycle.uncertainty, verdict.accuracy, verdict.deviation)
        yield _score(cycle, trial, sheets, cells, signals)


def _cell_batches(cycle: Cycle, trial: SeedSplit, start_keys: list[int], size: int) -> Iterator[Step]:
    koci, classes, sheets = trial.pool_cells
    known = np.isin(sheets, start_keys)
    random = np.random.default_rng(trial.seed)
    while len(unknown := np.flatnonzero(~known)):
        is_random = cycle.settings.strategy == "random"
        scores = np.zeros(len(unknown)) if is_random else cycle.score_cells([digest_of_cells(koci[unknown])]).scores
        batch = unknown[top_cells(scores, size, random)]
        known[batch] = True
        for key in np.unique(sheets[batch]).tolist():
            cells = np.flatnonzero(known & (sheets == key))
            cycle.teach(key, Lesson(trial.pool[key].hash, koci[cells], classes[cells], np.ones(len(cells), np.float32)))
        cycle.retrain()
        yield _score(cycle, trial, len(np.unique(sheets[known])), int(known.sum()))


def _score(cycle: Cycle, trial: SeedSplit, sheets: int, cells: int, signals: Signals | None = None) -> Step:
    koci, truth, _ = trial.test_cells
    guesses = cycle.model.classifier.probabilities(one_hot(koci)).argmax(axis=1).astype(np.int8)
    accuracy = float((guesses == truth).mean())
    return Step(sheets, cells, accuracy, macro_f1(truth, guesses), signals)
