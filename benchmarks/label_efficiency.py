"""How many labels the ranking needs beside random order, and what share of the gain of all labels they give.

    python -m benchmarks.label_efficiency CORPORA/deco CORPORA/saus CORPORA/fuste -o curves
    python -m benchmarks.label_efficiency CORPORA/office --folds 0 1 --starter without-0-and-1.model -o curves

Each seed tests on the next fold and draws its pool from the others. No starter is used unless one is given. The model
is retrained after each batch of sheets, and its reading is scored as users see it.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cellrole_backend.experiments.annotator import SampleCache, model_on
from cellrole_backend.experiments.curves import PASSIVE, CurvePoint, mean_curve, plot_curves, write_curves
from cellrole_backend.experiments.scores import Example, HeldOutSheets
from cellrole_backend.experiments.simulation import folds_of, split
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_converters.corpus import load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DEFAULT_ROLES

STRATEGIES = ("committee", "random")
FIGURES = {"macro3": 1, "flawless": 1, "effort": -1}  # with the direction that is better
NEAR_ENOUGH = 0.01  # to the score with all labels


def label(
    cycle: Cycle, pool: Sequence[Example], notes: SampleCache, batch: int, sheets: int
) -> Iterator[list[Example]]:
    """Label the pool in the cycle's order, and yield the labelled sheets after each retraining."""
    for key, example in enumerate(pool):
        cycle.add(key, notes.digest(cycle, example))
    labelled = []
    for _ in range(sheets // batch):
        for key, _ in cycle.rank(batch):
            cycle.teach(key, notes.lesson(cycle, pool[key]))
            labelled.append(pool[key])
        cycle.retrain()
        yield labelled


def sheets_to_reach(curve: dict[int, float], level: float, direction: int) -> int | None:
    """Give the first number of sheets at which a curve is as good as `level`, or None if it never is."""
    return next((sheets for sheets, score in curve.items() if direction * (score - level) >= 0), None)


def report(points: list[CurvePoint], figure: str, before: float) -> None:
    """Print each strategy's curve for one figure. `before` is that figure with no labels."""
    curves = {strategy: mean_curve(points, strategy, figure) for strategy in STRATEGIES}
    with_all, last = mean_curve(points, PASSIVE, figure)[0], max(curves["random"])
    print(f"{figure}: {before:.3f} with no labels, {with_all:.3f} with all; at {list(curves['random'])} sheets")
    for strategy, curve in curves.items():
        levels = curves["random"][last], with_all - NEAR_ENOUGH * FIGURES[figure]
        to_random, to_all = (sheets_to_reach(curve, level, FIGURES[figure]) or "more" for level in levels)
        share = f"{(curve[last] - before) / (with_all - before):.2f}" if with_all != before else "none"
        print(f"  {strategy:10}", *(f"{score:.3f}" for score in curve.values()))
        print(f"    sheets to random's last: {to_random}; to within .01 of all: {to_all}; share of the gain: {share}")


def main(arguments: list[str] | None = None) -> None:
    """Run every strategy with every seed, write the curves, and print their summary."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sheets", type=int, default=60)
    parser.add_argument("--batch", type=int, default=5)
    parser.add_argument("--largest", type=int, default=5_000, help="sheets of more cells are left out")
    parser.add_argument("--folds", nargs="+", type=int, help="use only these")
    parser.add_argument("--starter", type=Model.load, help="sheets that it has seen are left out")
    given = parser.parse_args(arguments)
    corpus = [one for folder in given.corpora for one in load_corpus(folder)]
    labelled = [
        one
        for one, fold in zip(corpus, folds_of(corpus), strict=True)
        if len(one.sheet) <= given.largest and fold in (given.folds or [fold])
        if not (given.starter and given.starter.was_trained_on(sheet_hash(one.sheet)))
    ]
    splits = split(labelled, [], DEFAULT_ROLES)
    sheets = min(given.sheets, *(len(pool) for pool, _ in splits))
    notes, points, unlabelled = SampleCache(), list[CurvePoint](), []
    for seed in range(given.seeds):
        pool, test = splits[seed % len(splits)]
        exam = HeldOutSheets(test)
        unlabelled.append(exam.mark(first_model(DEFAULT_ROLES, given.starter), in_full=True))
        for strategy in (*STRATEGIES, PASSIVE):
            settings = Settings(strategy="random" if strategy == PASSIVE else strategy, seed=seed)
            cycle = Cycle(DEFAULT_ROLES, settings, given.starter)
            batch, last = (len(pool), len(pool)) if strategy == PASSIVE else (given.batch, sheets)
            for taught in label(cycle, pool, notes, batch, last):
                macro3, flawless, effort, right = exam.mark(model_on(cycle, taught), in_full=True)
                points.append(
                    CurvePoint(strategy, seed, len(taught), macro3, False, flawless, effort, table_right=right)
                )
    given.output.mkdir(parents=True, exist_ok=True)
    write_curves(points, given.output / "curves.csv")
    plot_curves(points, given.output / "curves.png")
    print(f"{len(labelled)} of {len(corpus)} sheets; pools of {np.mean([len(pool) for pool, _ in splits]):.0f}")
    for figure in FIGURES:
        report(points, figure, float(np.mean([getattr(marks, figure) for marks in unlabelled])))


if __name__ == "__main__":
    main()
