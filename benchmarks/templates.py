"""How far one labelled sheet carries, as with `extract --labels`.

    python -m benchmarks.templates families/ --unrelated office/ --models DIR

The files of the first corpus are named TEMPLATE-NN. Each template's first file is labelled, and the others are scored
without and with those labels. The sheets of --unrelated are then read with the same labels.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Result, figures
from benchmarks.folds import held_out, parser_for, report
from cellrole_backend.reader import Reader
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus


def first_files(families: Sequence[LabelledSheet]) -> list[LabelledSheet]:
    """Give the first file of each family, which is the one that gets labelled."""
    last_first = sorted(families, key=lambda each: each.file, reverse=True)
    return list({each.file.rpartition("-")[0]: each for each in last_first}.values())


def main(arguments: list[str] | None = None) -> None:
    """Score the families, and then the unrelated corpus if one is given."""
    parser = parser_for(__doc__)
    parser.add_argument("families", type=Path)
    parser.add_argument("--unrelated", type=Path, metavar="CORPUS", help="sheets of other layouts")
    given = parser.parse_args(arguments)
    firsts = first_files(families := load_corpus(given.families))
    readers = {fold: Reader.taught_by(model, firsts) for fold, model in given.models.items()}
    corpora = {"siblings": [each for each in families if each not in firsts]}
    for name, corpus in (corpora | ({"unrelated": load_corpus(given.unrelated)} if given.unrelated else {})).items():
        alone, taught, reached, changed = [], [], 0, 0
        for fold, model, each in held_out(corpus, given.models):
            before, after = read_structure(model, each.sheet), readers[fold].read(each.file, each.sha256, each.sheet)
            alone.append((fold, Result.of(each, before)))
            taught.append((fold, Result.of(each, after)))
            reached += bool(after.taught_by)
            changed += not (np.array_equal(before.roles, after.roles) and before.boxes == after.boxes)
        report(f"{name}, alone", alone, figures)
        report(f"{name}, taught", taught, figures)
        print(f"Of {len(alone)} {name}, the labels reach {reached} and change {changed}.")


if __name__ == "__main__":
    main()
