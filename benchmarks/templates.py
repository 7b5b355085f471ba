"""How far one labelled sheet carries.

    python -m benchmarks.templates families/ --unrelated office/ --models DIR

The files of the first corpus are named TEMPLATE-NN. Each template's first file is labelled, and the others are scored
without and with those labels. The sheets of --unrelated are then read with the same labels, and with one another's.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy import examine, figures
from benchmarks.folds import Models, held_out, parser_for, report
from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.learning.model import Model, sheet_hash
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import template_of, with_templates
from cellrole_backend.templates.carrying import find_matches
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import paint


def first_files(families: Sequence[LabelledSheet]) -> list[LabelledSheet]:
    """Give the first file of each family, which is the one that gets labelled."""
    last_first = sorted(families, key=lambda each: each.file, reverse=True)
    return list({each.file.rpartition("-")[0]: each for each in last_first}.values())


def templates_of(corpus: Sequence[LabelledSheet], models: Models) -> Iterator[Template | None]:
    """Make each sheet's template with the model of its fold."""
    for fold, each in zip(folds_of(corpus), corpus, strict=True):
        if model := models.get(fold):
            yield template_of(model, each.file, each.sheet, paint(each.sheet, each.ranges, model.role_set), each.boxes)


def score_siblings(families: Sequence[LabelledSheet], models: Models) -> None:
    """Print the figures of the families' other files, without and with the labels of the first."""
    firsts = first_files(families)
    templates, labelled = list(templates_of(firsts, models)), {each.file for each in firsts}
    siblings = [(fold, model, each) for fold, model, each in held_out(families, models) if each.file not in labelled]
    report("siblings, alone", [(fold, examine(model, each)) for fold, model, each in siblings], figures)
    taught = [(fold, with_templates(model, templates), each) for fold, model, each in siblings]
    report("siblings, taught", [(fold, examine(model, each)) for fold, model, each in taught], figures)
    reached = sum(bool(read_structure(model, each.sheet).taught_by) for _, model, each in taught)
    print(f"Labels were carried to {reached} of {len(siblings)} siblings.")


def list_changes(name: str, corpus: Sequence[LabelledSheet], library: Library, models: Models) -> None:
    """Print the sheets whose reading the library changes. No sheet is taught by its own labels."""
    reached, changed = [], 0
    for fold, model, each in held_out(corpus, models):
        if find_matches(library, each.sheet, sheet_hash(each.sheet), is_labelled=True):
            own = sheet_hash(each.sheet)
            taught = with_templates(model, (other for other in library.templates if other.sheet_hash != own))
            reached.append((fold, examine(model, each), examine(taught, each)))
            if teacher := _changed_by(model, taught, each):
                changed += 1
                print(f"  {each.file} {each.sheet.name} (fold {fold}) is changed by {teacher}")
    print(f"{name}: {len(reached)} sheets match a template, and {changed} change.")
    if reached:
        report("  those alone", [(fold, before) for fold, before, _ in reached], figures)
        report("  those taught", [(fold, after) for fold, _, after in reached], figures)


def _changed_by(model: Model, taught: Model, labelled: LabelledSheet) -> str:
    before, after = (read_structure(each, labelled.sheet) for each in (model, taught))
    return "" if np.array_equal(before.roles, after.roles) and before.boxes == after.boxes else after.taught_by


def main(arguments: list[str] | None = None) -> None:
    """Score the families, and then the unrelated corpus if one is given."""
    parser = parser_for(__doc__)
    parser.add_argument("families", type=Path)
    parser.add_argument("--unrelated", type=Path, metavar="CORPUS", help="sheets of other layouts")
    given = parser.parse_args(arguments)
    families = load_corpus(given.families)
    score_siblings(families, given.models)
    if given.unrelated:
        corpus = load_corpus(given.unrelated)
        for name, teachers in (("the first files", first_files(families)), ("one another", corpus)):
            library = NO_TEMPLATES.extended(templates_of(teachers, given.models))
            list_changes(f"{given.unrelated.name}, taught by {name}", corpus, library, given.models)


if __name__ == "__main__":
    main()
