"""What labelling some sheets of a collection gains on its other sheets, and what it does to unrelated ones.

    python -m benchmarks.teaching CORPORA/elections --unrelated CORPORA/forum CORPORA/office --starter without-0.model

Random sheets are taught as `cellrole train` teaches them. Sheets that the starter has seen are left out everywhere.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import accuracy, confidence
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DEFAULT_ROLES

LARGEST_SHEET = 20_000  # cells
SHOWN = ("table_right", "macro3", "flawless3", "confidence", "right", "sure", "sure_right")


def figures(model: Model, sheets: Sequence[LabelledSheet]) -> dict[str, float]:
    """Score a model's tables and roles on these sheets, and its confidence."""
    results = [accuracy.examine(model, each) for each in sheets]
    return accuracy.figures(results) | confidence.figures([each.tables for each in results])


def report(name: str, found: Sequence[dict[str, float]]) -> None:
    """Print the mean of each figure over the draws."""
    means = {key: np.mean(values) for key in SHOWN if (values := [each[key] for each in found if key in each])}
    print(f"{name}:", *(f"{key}={mean:.3f}" for key, mean in means.items()), flush=True)


def unseen(corpora: Sequence[Path], starter: Model) -> list[LabelledSheet]:
    """Give the labelled sheets that are new to the starter and not too large."""
    sheets = (each for folder in corpora for each in load_corpus(folder) if len(each.sheet) <= LARGEST_SHEET)
    return [each for each in sheets if not starter.was_trained_on(sheet_hash(each.sheet))]


def main(arguments: list[str] | None = None) -> None:
    """Teach the starter ever more sheets, and print the figures of the rest and of the unrelated sheets."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--unrelated", nargs="*", type=Path, default=[])
    parser.add_argument("--starter", type=Path, required=True)
    parser.add_argument("--sheets", nargs="+", type=int, default=[1, 5, 15, 30])
    parser.add_argument("--draws", type=int, default=3)
    given = parser.parse_args(arguments)
    starter, random = Model.load(given.starter), np.random.default_rng(0)
    collection, unrelated = unseen([given.collection], starter), unseen(given.unrelated, starter)
    teacher = Teacher(DEFAULT_ROLES, Settings(), starter)
    for count in (0, *given.sheets):
        of_rest, of_unrelated = [], []
        for _ in range(given.draws if count else 1):
            drawn = [collection[at] for at in random.permutation(len(collection))]
            taught = drawn[:count]
            model = teacher.model_for(taught) if taught else starter
            of_rest.append(figures(model, drawn[count:]))
            of_unrelated += [figures(model, unrelated)] if unrelated else []
        report(f"{count} labelled, the other {len(collection) - count}", of_rest)
        if unrelated:
            report(f"{count} labelled, {len(unrelated)} unrelated", of_unrelated)


if __name__ == "__main__":
    main()
