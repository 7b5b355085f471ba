"""How many labels the loop needs, when it says to stop, and what the annotators draw.

    python benchmarks/label_efficiency.py CORPORA/deco CORPORA/saus CORPORA/fuste -o curves

Each seed holds out a fold in turn, and labels a fifth of the rest. No starter is used unless one is given.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean, median

import numpy as np

from cellrole_backend.experiments.annotator import Notes, annotate
from cellrole_backend.experiments.curves import PASSIVE, Point, first_stops, mean_curve, plot_curves, write_curves
from cellrole_backend.experiments.scores import Example
from cellrole_backend.experiments.simulation import Plan, learning_curves, split
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import decide, observe
from cellrole_converters.corpus import load_corpus
from cellrole_converters.roles import DATA, DEFAULT_ROLES

STRATEGIES = ("committee", "random")
FOUR = "four annotators"
SHOWN = (5, 10, 15, 20, 30, 40, 50, 60, 80)


def reaches(curve: dict[int, float], level: float) -> str:
    """When a curve first reaches a level, and from when it stays there."""
    above = [sheets for sheets, score in curve.items() if score >= level]
    if not above:
        return f"not in {max(curve)}"
    last_below = max(set(curve) - set(above), default=0)
    return f"{above[0]} (for good: {last_below + 1 if last_below < max(curve) else 'never'})"


def report_curves(points: list[Point], paper: list[Point]) -> None:
    ours, theirs = (mean_curve(some, PASSIVE)[0] for some in (points, paper))
    print(f"all labels: macro3 {ours:.3f}, and {theirs:.3f} by the paper preset")
    for figure in ("macro3", "flawless", "effort"):
        print(f"{figure}, at {SHOWN} sheets; with all labels {mean_curve(points, PASSIVE, figure)[0]:.3f}")
        for strategy in (*STRATEGIES, FOUR):
            curve = mean_curve(points, strategy, figure)
            print(f"  {strategy:16}", *(f"{curve[sheets]:.3f}" for sheets in SHOWN if sheets in curve))
    control = mean_curve(points, "random")
    for strategy in (*STRATEGIES, FOUR):
        curve = mean_curve(points, strategy)
        print(
            f"{strategy}: sheets to the paper's {reaches(curve, theirs)}, to within .01 {reaches(curve, ours - 0.01)}"
        )
        if behind := {
            sheets: round(control[sheets] - score, 3) for sheets, score in curve.items() if score < control[sheets]
        }:
            print(f"  behind random order at {behind}")


def report_stops(points: list[Point], strategy: str) -> None:
    passive = {point.seed: point for point in points if point.strategy == PASSIVE}
    stops = list(first_stops(points, strategy).values())
    gaps = {stop.seed: passive[stop.seed].macro3 - stop.macro3 for stop in stops}
    good = sum(gaps[stop.seed] <= 0.015 and stop.sheets < 0.2 * passive[stop.seed].sheets for stop in stops)
    print(f"{strategy}: stops before 20% of the pool and within .015 of all labels in {good} of {len(passive)} seeds")
    if stops:
        print(
            f"  after {median(stop.sheets for stop in stops)} sheets (median); gaps",
            *(f"{gap:.3f}" for gap in gaps.values()),
        )
        drawn = sum(stop.drawn for stop in stops) / sum(stop.drawn_unaided for stop in stops)
        print(f"  effort then {mean(stop.effort for stop in stops):.3f}; on the sheets labelled so far {drawn:.3f}")


def report_false_stops(pool: list[Example], sheets: int) -> None:
    """Neither shuffled labels nor a model that says "data" everywhere may bring the signal."""
    settings, random = Settings(), np.random.default_rng(0)
    shuffled = [replace(example, roles=random.permutation(example.roles)) for example in pool]
    verdicts = [
        submit.verdict for submit in islice(annotate(Cycle(DEFAULT_ROLES, settings), shuffled, Notes()), 2 * sheets)
    ]
    seen = [observe(one.sheet, np.full_like(one.roles, DATA), one.roles, DEFAULT_ROLES) for one in pool]
    all_data = [decide(seen[: count + 1], None, settings, len(pool)) for count in range(len(seen))]
    for name, found in (("shuffled labels", verdicts), ("data everywhere", all_data)):
        best = max(verdict.accuracy or 0 for verdict in found)
        print(
            f"{name}: {sum(verdict.stop for verdict in found)} signals in {len(found)} sheets; best accuracy {best:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--starter", type=Model.load)
    given = parser.parse_args()
    labelled = [one for folder in given.corpora for one in load_corpus(folder)]
    pools = [pool for pool, _ in split(labelled, [], DEFAULT_ROLES)]
    plan = Plan(Settings(), seeds=given.seeds, sheets=max(map(len, pools)) // 5, starter=given.starter)
    points = learning_curves(labelled, [], plan)
    crowded = learning_curves(labelled, [], replace(plan, strategies=["committee"], annotators=4))
    points += [point._replace(strategy=FOUR) for point in crowded]
    paper = learning_curves(labelled, [], Plan(Settings.of("paper"), [PASSIVE], min(given.seeds, len(pools))))
    given.output.mkdir(parents=True, exist_ok=True)
    write_curves(points, given.output / "curves.csv")
    write_curves(paper, given.output / "paper.csv")
    plot_curves(points, given.output / "curves.png")
    print(f"{len(labelled)} sheets; pools of {mean(map(len, pools)):.0f}")
    report_curves(points, paper)
    for strategy in ("committee", FOUR):
        report_stops(points, strategy)
    report_false_stops(pools[0], plan.sheets)


if __name__ == "__main__":
    main()
