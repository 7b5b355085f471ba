"""Predict each labelled sheet with a model that never saw its file, and write the predictions as labels.csv does.

    python benchmarks/accuracy.py CORPORA/deco CORPORA/saus CORPORA/fuste -o predictions

writes predictions/deco.csv and so on, for a scorer. By default each fold is predicted by `train` on the other folds,
with no starter.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.experiments.starter import corpus_lessons, fit_starter, generated_lessons
from cellrole_backend.learning.default_learner import LIVE, THOROUGH
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import PRESETS, Settings
from cellrole_backend.learning.training import fit_in_order, learner_for
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import COLUMNS, paint
from cellrole_converters.roles import DEFAULT_ROLES

Corpora = dict[str, list[LabelledSheet]]
Tests = Iterator[tuple[Model, str, LabelledSheet]]  # a model, and a corpus's sheet that it has not seen


def by_fold(corpora: Corpora, preset: str, live: bool) -> Tests:
    sheets = [(name, one) for name, corpus in corpora.items() for one in corpus]
    folds = folds_of([one for _, one in sheets])
    learner = learner_for(DEFAULT_ROLES, Settings.of(preset), None, LIVE if live else THOROUGH)
    lessons = [learner.lesson(one.sheet, paint(one.sheet, one.ranges, DEFAULT_ROLES)) for _, one in sheets]
    for held in sorted(set(folds)):
        model = fit_in_order(
            learner, (lesson for lesson, fold in zip(lessons, folds, strict=True) if fold != held)
        ).model
        yield from ((model, *sheet) for sheet, fold in zip(sheets, folds, strict=True) if fold == held)


def by_corpus(corpora: Corpora, row_headers: list[Path]) -> Tests:
    lessons = {name: corpus_lessons(corpus) for name, corpus in corpora.items()}
    always = [*(corpus_lessons(load_corpus(folder), row_headers=True) for folder in row_headers), generated_lessons()]
    for held, corpus in corpora.items():
        starter = fit_starter([*(lessons[name] for name in corpora if name != held), *always])
        yield from ((starter, held, one) for one in corpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--live", action="store_true", help="fit as a round of the live loop does")
    parser.add_argument("--starter", action="store_true", help="predict each corpus by a starter fitted on the others")
    parser.add_argument("--row-headers", action="append", default=[], type=Path, help="as for fitting the starter")
    given = parser.parse_args()
    corpora = {folder.name: load_corpus(folder) for folder in given.corpora}
    rows = {name: [COLUMNS] for name in corpora}
    tests = by_corpus(corpora, given.row_headers) if given.starter else by_fold(corpora, given.preset, given.live)
    for model, name, one in tests:
        blocks = merge_into_blocks(one.sheet, model.predict(one.sheet).roles)
        rows[name] += [(one.file, one.sheet.name, box.a1, DEFAULT_ROLES.names[role]) for box, role in blocks]
    given.output.mkdir(parents=True, exist_ok=True)
    for name, lines in rows.items():
        with (given.output / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)


if __name__ == "__main__":
    main()
