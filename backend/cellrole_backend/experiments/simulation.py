"""Makes learning curves by letting simulated annotators label a corpus, as `cellrole simulate` does."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from cellrole_backend.experiments.annotator import TRAINED_EVERY, SampleCache, annotate, model_on
from cellrole_backend.experiments.curves import PASSIVE, CurvePoint, plot_curves, write_curves
from cellrole_backend.experiments.scores import Example, HeldOutSheets
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import STRATEGIES, Settings
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import both_ends
from cellrole_converters.roles import DEFAULT_ROLES, PAPER_ROLES, RoleSet

_FOLDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SimulationPlan:
    """What to simulate. Each strategy is run once with each seed."""

    settings: Settings
    strategies: Sequence[str] = ("committee", "random", PASSIVE)
    seeds: int = 3  # counted from the settings' own
    sheets: int = 60
    annotators: int = 1
    starter: Model | None = None
    role_set: RoleSet | None = None  # the preset's own if None

    def __post_init__(self) -> None:
        if not self.strategies or not set(self.strategies) <= {*STRATEGIES, PASSIVE}:
            raise CellroleError(f"a strategy must be one of {', '.join(STRATEGIES)}, {PASSIVE}")
        if min(self.seeds, self.sheets, self.annotators) < 1:
            raise CellroleError("seeds, sheets and annotators must each be at least 1")

    @property
    def roles(self) -> RoleSet:
        """The roles to learn, which are the preset's own unless others were asked for."""
        return self.role_set or (PAPER_ROLES if self.settings.is_paper else DEFAULT_ROLES)


def simulate(
    corpora: Sequence[Path],
    tests: Sequence[Path],
    plan: SimulationPlan,
    output: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[CurvePoint]:
    """Write curves.csv and curves.png into `output`. With no `tests`, each seed holds out a fold in turn."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        labelled = [one for folder in corpora for one in load_corpus(folder)]
        held_out = [one for folder in tests for one in load_corpus(folder)]
        points = learning_curves(labelled, held_out, plan, progress)
        write_curves(points, output / "curves.csv")
        plot_curves(points, output / "curves.png")
    except OSError as error:
        raise CellroleError(f"{error.filename or output}: {error.strerror}") from error
    return points


def learning_curves(
    labelled: Sequence[LabelledSheet],
    held_out: Sequence[LabelledSheet],
    plan: SimulationPlan,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[CurvePoint]:
    """Run the plan, and give a point for each step of each run. `progress` is told the steps done and their total."""
    splits = split(labelled, held_out, plan.roles)
    seeds = {seed: splits[seed % len(splits)] for seed in range(plan.settings.seed, plan.settings.seed + plan.seeds)}
    if plan.starter and any(plan.starter.was_trained_on(one.hash) for _, test in seeds.values() for one in test):
        raise CellroleError("the starter was trained on some of the test sheets, so its scores would mean nothing")
    if plan.starter and any(plan.starter.was_trained_on(one.hash) for pool, _ in seeds.values() for one in pool):
        log.warning("The starter was trained on some sheets of the pool, which flatters pool_right.")
    strategies = list(dict.fromkeys(plan.strategies))
    total = sum(
        1 if name == PASSIVE else min(plan.sheets, len(pool)) for pool, _ in seeds.values() for name in strategies
    )
    notes, points = SampleCache(), list[CurvePoint]()
    for seed, (pool, test) in seeds.items():
        exam = HeldOutSheets(test)
        for strategy in strategies:
            settings = replace(plan.settings, seed=seed, strategy="random" if strategy == PASSIVE else strategy)
            cycle = Cycle(plan.roles, settings, plan.starter)
            run = _passive(cycle, pool, exam, notes) if strategy == PASSIVE else _active(cycle, pool, exam, notes, plan)
            for point in run:
                points.append(point)
                progress(len(points), total)
    return points


def split(
    labelled: Sequence[LabelledSheet], held_out: Sequence[LabelledSheet], role_set: RoleSet
) -> list[tuple[list[Example], list[Example]]]:
    """Give pairs of a pool and its test sheets: `held_out` if there is any, or else each fold in turn.

    A file is never on both sides.
    """
    examples = [example_of(one, role_set) for one in labelled]
    if held_out:
        test_files = {one.sha256 for one in held_out}
        pool = [example for example, one in zip(examples, labelled, strict=True) if one.sha256 not in test_files]
        if not pool:
            raise CellroleError("every file is among the test files, so none is left to learn from")
        return [(pool, [example_of(one, role_set) for one in held_out])]
    folds = folds_of(labelled)
    if len(set(folds)) < 2:
        raise CellroleError("holding out a fold takes labelled files of two folds or more; or give test sheets")
    pairs = list(zip(examples, folds, strict=True))
    return [
        ([one for one, fold in pairs if fold != held], [one for one, fold in pairs if fold == held])
        for held in sorted(set(folds))
    ]


def folds_of(labelled: Sequence[LabelledSheet]) -> list[int]:
    """Give each sheet's fold. Files that their corpus gives none are dealt out in the order of their hashes."""
    dealt = {file: number % _FOLDS for number, file in enumerate(sorted({one.sha256 for one in labelled}))}
    return [dealt[one.sha256] if one.fold is None else one.fold for one in labelled]


def example_of(labelled: LabelledSheet, role_set: RoleSet) -> Example:
    """Paint a sheet's labels on its cells. Of a huge sheet, only the top and the bottom are kept."""
    sheet, labels = labelled.sheet.only(both_ends(labelled.sheet)), labelled.labels
    return Example(sheet, labels.roles(sheet, role_set), role_set, labels.boxes, labels.no_table)


def _passive(cycle: Cycle, pool: Sequence[Example], exam: HeldOutSheets, notes: SampleCache) -> Iterator[CurvePoint]:
    for key, example in enumerate(pool):
        cycle.teach(key, notes.lesson(cycle, example))
    cycle.retrain()
    macro3, flawless, effort, right = exam.mark(model_on(cycle, pool), in_full=True)
    point = CurvePoint(PASSIVE, cycle.settings.seed, len(pool), macro3, False, flawless, effort, table_right=right)
    yield point._replace(pool_right=None if cycle.settings.is_paper else 1.0)


def _active(
    cycle: Cycle, pool: Sequence[Example], exam: HeldOutSheets, notes: SampleCache, plan: SimulationPlan
) -> Iterator[CurvePoint]:
    last = min(plan.sheets, len(pool))
    drawn, unaided, has_stopped = 0, 0, False
    submits = islice(annotate(cycle, pool, notes, plan.annotators), last)
    for sheets, (example, prelabels, progress, model, pool_right) in enumerate(submits, 1):
        verdict = progress.verdict
        drawn += example.corrections(prelabels)
        unaided += example.unaided_rectangles
        in_full = sheets % TRAINED_EVERY == 0 or sheets == last or (verdict.stop and not has_stopped)
        has_stopped |= verdict.stop
        macro3, flawless, effort, right = exam.mark(model, in_full)
        point = CurvePoint(
            cycle.settings.strategy, cycle.settings.seed, sheets, macro3, verdict.stop, flawless, effort, drawn, unaided
        )
        point = point._replace(table_right=right, pool_right=pool_right, left=progress.left, done=progress.is_done)
        yield point._replace(accuracy=verdict.accuracy, deviation=verdict.deviation, uncertainty=cycle.uncertainty)
