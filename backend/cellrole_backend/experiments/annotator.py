"""Simulated annotators, who know the true labels and drive the same cycle as people do."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cellrole_backend.experiments.scores import Example
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.paper_learner import digest_of_cells
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_backend.learning.stopping import Observation, Verdict, decide, observe
from cellrole_backend.structure.teaching import TaughtSheet, Teacher, with_templates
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
    """A sheet that was just labelled, the pre-labels that it came with, and the stop signal and the model after it."""

    example: Example
    prelabels: CellRoles
    verdict: Verdict
    model: Model


def model_on(cycle: Cycle, examples: Sequence[Example]) -> Model:
    """Give the model that a backend would have once it has caught up with these sheets, which the cycle knows."""
    return Teacher(cycle.role_set, cycle.settings, cycle.starter).model_beside(
        cycle.model, [*map(_taught_sheet, examples)]
    )


def _taught_sheet(example: Example) -> TaughtSheet:
    return TaughtSheet("", example.sheet, example.roles, example.boxes)


def annotate(cycle: Cycle, pool: Sequence[Example], notes: SampleCache, annotators: int = 1) -> Iterator[Submit]:
    """Label the pool, and yield after each retraining.

    Annotators submit in turn, so each works on a ranking and pre-labels that miss the others' open sheets.
    A template holds at once, but the whole model is trained only now and then, as beside a quick team.
    """
    for key, example in enumerate(pool):
        cycle.add(key, notes.digest(cycle, example))
    observations: list[Observation] = []
    open_sheets: deque[tuple[int, CellRoles]] = deque()

    model = trained = first = cycle.model
    teacher, taught, templates = Teacher(cycle.role_set, cycle.settings, cycle.starter), [], []

    def hand_out() -> None:
        for key, _ in cycle.rank(annotators - len(open_sheets), exclude=[key for key, _ in open_sheets]):
            open_sheets.append((key, pool[key].read(model)[0]))

    hand_out()
    while open_sheets:
        key, prelabels = open_sheets.popleft()
        example = pool[key]
        observations.append(observe(example.sheet, prelabels, example.roles, cycle.role_set))
        cycle.teach(key, notes.lesson(cycle, example))
        cycle.retrain()
        taught.append(_taught_sheet(example))
        if not first.takes_context:
            trained = cycle.model
        elif len(taught) % TRAINED_EVERY == 0:
            trained = teacher.trained(taught)
        if not cycle.settings.is_paper:
            templates.append(teacher.template_of(taught[-1]))
        model = with_templates(trained, templates)
        hand_out()
        yield Submit(example, prelabels, decide(observations, cycle.uncertainty, cycle.settings, len(pool)), model)
