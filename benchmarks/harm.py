"""What a few labelled sheets do to the starter's reading of unrelated ones.

    python -m benchmarks.harm CORPORA/office CORPORA/poi --odd CORPORA/statsheets --starter without-0-and-1.model

The starter must not have seen the two folds. Sheets of the first are taught, and those of the second are read, with no
templates. The single sheets are those that the starter gets most wrong, and as many again drawn by lot.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.scoring import box_figures, compare_boxes, compare_roles, role_figures
from cellrole_backend.learning.default_learner import LIVE, THOROUGH, DefaultLearner
from cellrole_backend.learning.model import Model, sheet_hash
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.learning.training import fit_in_order
from cellrole_backend.structure.reading import read_alone
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES, DERIVED

LARGEST_SHEET = 2_000  # cells
SINGLES = 20  # of the worst sheets, and as many of the others
COUNTS = (5, 15, 60)
DRAWS = 5


def figures(model: Model, sheets: Sequence[LabelledSheet]) -> dict[str, float]:
    """Score a model's roles, totals and boxes on these sheets, with no templates."""
    read = [(labelled, read_alone(model, labelled.sheet).structure) for labelled in sheets]
    roles = [compare_roles(labelled, structure.roles) for labelled, structure in read]
    are_totals = [found for each in roles if (found := each == DERIVED).any()]
    return {
        **{name: value for name, value in role_figures(roles).items() if name in ("sheet_macro", "flawless3")},
        "totals": float(np.mean([2 * each.all(axis=0).sum() / each.sum() for each in are_totals])),
        **box_figures([compare_boxes(labelled, structure.boxes) for labelled, structure in read if labelled.boxes]),
    }


def report(name: str, models: Sequence[Model], sheets: Sequence[LabelledSheet], before: dict[str, float]) -> None:
    """Print how far the models' figures are from those `before`, on average and at worst."""
    after = [figures(model, sheets) for model in models]
    changes = {figure: [each[figure] - value for each in after] for figure, value in before.items()}
    shown = (f"{figure} {np.mean(found):+.3f} (worst {min(found):+.3f})" for figure, found in changes.items())
    print(f"{name}, {len(models)} times:", *shown, flush=True)


def small_sheets(corpora: Sequence[Path], fold: int, starter: Model) -> list[LabelledSheet]:
    """Give the labelled sheets of one fold that are quick to read and new to the starter."""
    sheets = (one for folder in corpora for one in load_corpus(folder) if one.fold == fold and one.ranges)
    return [
        one for one in sheets if len(one.sheet) <= LARGEST_SHEET and not starter.was_trained_on(sheet_hash(one.sheet))
    ]


def main() -> None:
    """Teach the starter ever more sheets, and print what that changes on the other fold."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path, help="in the starter's convention")
    parser.add_argument("--odd", nargs="*", type=Path, default=[], help="corpora that only give single sheets")
    parser.add_argument("--starter", type=Model.load, required=True)
    parser.add_argument("--folds", nargs=2, type=int, default=(0, 1))
    given = parser.parse_args()
    starter, random = given.starter, np.random.default_rng(0)
    pool, test = (small_sheets(given.corpora, fold, starter) for fold in given.folds)
    before = figures(starter, test)
    print(f"the starter, on {len(test)} sheets:", *(f"{name} {value:.3f}" for name, value in before.items()))
    learners = {"a round": DefaultLearner(DEFAULT_ROLES, starter, 0, LIVE)}
    learners["train"] = DefaultLearner(DEFAULT_ROLES, starter, 0, THOROUGH)
    lessons = [
        learners["train"].lesson(one.sheet, paint(one.sheet, one.ranges, DEFAULT_ROLES), one.boxes)
        for one in pool + small_sheets(given.odd, given.folds[0], starter)
    ]

    def share_right(lesson: Lesson) -> float:
        return float(np.mean(starter.classifier.probabilities(lesson.table).argmax(axis=1) == lesson.roles))

    ranked = sorted((lesson for lesson in lessons if len(lesson.roles)), key=share_right)
    worst, rest = ranked[:SINGLES], ranked[SINGLES:]
    singles = worst + [rest[index] for index in random.permutation(len(rest))[:SINGLES]]
    choices = {"1 sheet": [[lesson] for lesson in singles]}
    for count in COUNTS:
        choices[f"{count} sheets"] = [
            [lessons[at] for at in random.permutation(len(pool))[:count]] for _ in range(DRAWS)
        ]
    for way, learner in learners.items():
        for name, chosen in choices.items():
            report(f"{way}, {name}", [fit_in_order(learner, each).model for each in chosen], test, before)


if __name__ == "__main__":
    main()
