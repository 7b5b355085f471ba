"""Score long tables against observations whose labels are known.

    python -m benchmarks.observations CORPORA/tidy --models by-fold

The corpus has `files/` and an `observations.csv` with the columns file, cell and labels, in which ` | ` separates the
labels. An observation is right if it has a value and exactly the words of its labels, in any order. `observation_f1` is
the mean F1 of the files, and `flawless` the share of files with every observation right and none too many.

The errors of folds 0 to 3 were studied, so the line for the other folds is that of fold 4 alone. Folds 2 to 4 scored
.912 and .737 before folds 2 and 3 were studied.
"""

import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.folds import held_out, parser_for, report
from benchmarks.scoring import Agreement
from benchmarks.values import first_sheet
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.labels import read_rows
from cellrole_converters.sheet import Sheet
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.long import long_table
from cellrole_converters.tables.table import SOURCE_CELL, VALUE

Observations = dict[str, list[str]]  # the labels of each cell
_TUNING_FOLDS = (0, 1, 2, 3)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_TOTAL_WORDS = {"total", "all", "alt"}


def read_observations(path: Path) -> dict[str, Observations]:
    """Read the true labels of each cell, by file."""
    files = defaultdict[str, Observations](dict)
    for row in read_rows(path, ("file", "cell", "labels")):
        files[row["file"]][row["cell"]] = row["labels"].split(" | ")
    return files


def observations_of(model: Model, sheet: Sheet) -> Observations:
    """Give the labels that the sheet's long tables have for each cell with a value."""
    structure, found = read_structure(model, sheet), {}
    for outline, wide in zip(structure.tables, extract_tables(sheet, structure).tables, strict=True):
        if (table := long_table(sheet, outline, wide)) is not wide:
            texts = {column.name: column.texts() for column in table.columns}
            levels = list(texts.values())[: list(texts).index(VALUE)]
            rows = zip(texts[SOURCE_CELL], texts[VALUE], *levels, strict=True)
            found |= {cell: labels for cell, value, *labels in rows if value}
    return found


def agree(true_labels: list[str], found_labels: list[str]) -> bool:
    """Tell whether the labels have the same words.

    The corpus is uneven, so a last word of one character may be missing, and a total may be a parent.
    """
    true, found = ([_words(label) for label in labels] for labels in (true_labels, found_labels))
    needed = set().union(*(words[:-1] if len(words) > 1 and len(words[-1]) == 1 else words for words in true))
    allowed = set().union(*true, *(words for words in found if not _TOTAL_WORDS.isdisjoint(words)))
    return needed <= set().union(*found) <= allowed


def _words(label: str) -> list[str]:
    return [str(int(word)) if word.isdecimal() else word for word in _WORD.findall(label.casefold())]


def examine(truth: Observations, found: Observations) -> Agreement:
    """Count the observations of one sheet that are true, found, and both."""
    hits = sum(agree(truth[cell], found[cell]) for cell in truth.keys() & found.keys())
    return Agreement(hits=hits, true=len(truth), found=len(found))


def figures(results: list[Agreement]) -> dict[str, float]:
    """Sum up the sheets' results as the two figures of the benchmark."""
    return {
        "observation_f1": fmean(each.f1 for each in results),
        "flawless": fmean(each.hits == each.true == each.found for each in results),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    given = parser.parse_args(arguments)
    truth = read_observations(given.corpus / "observations.csv")
    sheets = held_out([first_sheet(given.corpus / "files" / file) for file in truth], given.models)
    results = [(fold, examine(truth[each.file], observations_of(model, each.sheet))) for fold, model, each in sheets]
    report(given.corpus.name, results, figures, _TUNING_FOLDS)


if __name__ == "__main__":
    main()
