"""Simulated annotators, who know the true labels and drive the same cycle as people do."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cellrole_backend.experiments.scores import Example
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.paper_learner import digest_of_cells
from cellrole_backend.learning.progress import Progress
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_backend.learning.stopping import Observation
from cellrole_backend.structure.survey import Survey
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.roles import CellRoles

TRAINED_EVERY = 5  # sheets


class SampleCache:
    """A cache of the sheets' digests and lessons, which all cycles of one preset and starter can share."""

    def __init__(self) -> None:
        self._digests: dict[Example, Digest] = {}
        self._lessons: dict[Example, Lesson] = {}

    def digest(self, cycle: Cycle, example: Example) -> Digest:
        """Give a sheet's digest. The paper ranks its prepared cells, which takes labels that only a simulation has."""
        if example not in self._digests:
            if cycle.settings.is_paper:
                self._digests[example] = digest_of_cells(example.prepared_koci)
            else:
                self._digests[example] = cycle.digest(example.sheet)
        return self._digests[example]

    def lesson(self, cycle: Cycle, example: Example) -> Lesson:
        """Give a sheet's lesson, which is made only the first time."""
        if example not in self._lessons:
            self._lessons[example] = cycle.lesson(example.sheet, example.roles)
        return self._lessons[example]


class Submit(NamedTuple):
    """A sheet that was just labelled and the pre-labels that it came with, and how things stand after it."""

    example: Example
    prelabels: CellRoles
    progress: Progress
    model: Model
    pool_right: float | None  # the share of the pool's sheets that are right, with the labelled ones


def model_on(cycle: Cycle, examples: Sequence[Example]) -> Model:
    """Give the model that has learned these sheets, which the cycle knows. With no starter it is a round's."""
    teacher, sheets = Teacher(cycle.role_set, cycle.settings, cycle.starter), [each.labelled for each in examples]
    return teacher.model_for(sheets) if cycle.model.takes_context else teacher.with_templates(cycle.model, sheets)


class _SurveyedPool:
    """The unlabelled sheets as the model last read them, with which of those readings are wrong."""

    def __init__(self, pool: Sequence[Example], keys: Iterable[int]) -> None:
        self._pool, self.unlabelled, self.survey, self.wrong = pool, set(keys), Survey(), set[int]()

    def read_with(self, model: Model) -> None:
        for key in self.unlabelled:
            if not self.survey.is_current(key, model):
                example = self._pool[key]
                structure = example.structure(model)
                self.survey.note(key, model, example.sheet, structure)
                is_right = example.observe(structure.roles, structure.boxes).tables.is_right
                (self.wrong.discard if is_right else self.wrong.add)(key)

    def label(self, key: int) -> None:
        self.unlabelled.remove(key)
        self.wrong.discard(key)
        self.survey.forget(key)


def annotate(cycle: Cycle, pool: Sequence[Example], notes: SampleCache, annotators: int = 1) -> Iterator[Submit]:
    """Label the pool, and yield after each retraining.

    Annotators submit in turn, so each works on a ranking and pre-labels that miss the others' open sheets.
    A template holds at once, but new weights reach the pool only now and then, as beside a quick team.
    """
    for key, example in enumerate(pool):
        cycle.add(key, notes.digest(cycle, example))
    settings, teacher = cycle.settings, Teacher(cycle.role_set, cycle.settings, cycle.starter)
    surveyed = _SurveyedPool(pool, set(range(len(pool))) - cycle.taught)
    observations, taught = list[Observation](), list[LabelledSheet]()
    open_sheets: deque[tuple[int, CellRoles, Observation]] = deque()
    trained = cycle.model

    def hand_out() -> tuple[Progress, Model]:
        model = whole = teacher.with_templates(trained, taught)
        if not trained.takes_context:
            model = teacher.with_templates(cycle.model, taught)
        if not settings.is_paper:
            surveyed.read_with(whole)
        outlooks, held = dict(surveyed.survey.outlooks), {key for key, *_ in open_sheets}
        progress = Progress(settings, len(cycle.taught), len(pool), [*observations], outlooks, cycle.uncertainty)
        free = annotators - len(held)
        for key, _, picked in progress.next_sheets(cycle, free, surveyed.unlabelled - held, held)[:free]:
            roles, boxes = pool[key].read(model)
            chance = outlooks[key].chance if outlooks else None
            open_sheets.append((key, roles, pool[key].observe(roles, boxes)._replace(chance=chance, picked=picked)))
        return replace(progress, uncertainty=cycle.uncertainty), model

    hand_out()
    while open_sheets:
        key, prelabels, observation = open_sheets.popleft()
        observations.append(observation)
        surveyed.label(key)
        taught.append(pool[key].labelled)
        cycle.teach(key, notes.lesson(cycle, pool[key]))
        cycle.retrain()
        if len(taught) % TRAINED_EVERY == 0 and any(map(teacher.learns_from, taught)):
            trained = teacher.trained(taught) if trained.takes_context else cycle.model
        progress, model = hand_out()
        pool_right = None if settings.is_paper else 1 - len(surveyed.wrong) / len(pool)
        yield Submit(pool[key], prelabels, progress, model, pool_right)
