"""Score the rows that extracted tables mark as derived, against the rows that hold a sum of other rows.

    python -m benchmarks.totals CORPORA/totals --models by-fold

The corpus has `files/` and a `totals.csv` with the columns file, cell, operator and parts. Rows with only another
aggregate count neither way. Cellrole also calls net rows and averages derived, which the corpus may leave unmarked, so
`false_but_labelled_derived` counts the false rows that are derived by the model-labelled sheets.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.folds import held_out, parser_for, report
from benchmarks.scoring import Agreement
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import read_rows
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.table import IS_DERIVED, SOURCE_ROW

MODEL_LABELLED = Path(__file__).parents[1] / "model-labelled" / "totals"


class TrueRows(NamedTuple):
    """The rows of one sheet that are worked out from other rows."""

    sums: set[int]
    aggregates: set[int]  # of any kind


class Result(NamedTuple):
    """How well one sheet's derived rows were found."""

    rows: Agreement
    false_but_labelled_derived: int


def read_true_rows(path: Path) -> dict[str, TrueRows]:
    """Read the true rows by file. An aggregate of cells in its own row is in a column of totals, and is left out."""
    files: dict[str, TrueRows] = defaultdict(lambda: TrueRows(set(), set()))
    for total in read_rows(path, ("file", "cell", "operator", "parts")):
        row = Box.from_a1(total["cell"]).top
        if any(Box.from_a1(part).top != row for part in total["parts"].split()):
            files[total["file"]].aggregates.add(row)
            if total["operator"] == "sum":
                files[total["file"]].sums.add(row)
    return files


def examine(model: Model, labelled: LabelledSheet, truth: TrueRows) -> Result:
    """Compare the rows that one sheet's tables mark as derived with its true sums."""
    sheet, marked = labelled.sheet, set()
    for table in extract_tables(sheet, read_structure(model, sheet)).tables:
        columns = {column.name: column for column in table.columns}
        marked.update((columns[SOURCE_ROW].typed()[columns[IS_DERIVED].typed()] - 1).tolist())
    marked -= truth.aggregates - truth.sums
    return Result(Agreement.of(truth.sums, marked), len((marked - truth.sums) & _labelled_derived(labelled)))


def _labelled_derived(labelled: LabelledSheet) -> set[int]:
    """Give the rows with more derived cells than data cells."""
    roles = labelled.roles(DEFAULT_ROLES)
    derived, data = (np.bincount(labelled.sheet.rows, roles == role) for role in (DERIVED, DATA))
    return set(np.flatnonzero(derived > data).tolist())


def figures(results: list[Result]) -> dict[str, float]:
    """Sum up the sheets' results, with F1 averaged over sheets and the rest pooled."""
    pooled = Agreement.pooled([each.rows for each in results])
    return {
        "row_f1": fmean(each.rows.f1 for each in results),
        "precision": pooled.hits / max(pooled.found, 1),
        "recall": pooled.hits / max(pooled.true, 1),
        "marked_rows": pooled.found,
        "false_rows": pooled.found - pooled.hits,
        "false_but_labelled_derived": sum(each.false_but_labelled_derived for each in results),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--labels", type=Path, default=MODEL_LABELLED, help="holds its labels.csv and split.csv")
    given = parser.parse_args(arguments)
    truth = read_true_rows(given.corpus / "totals.csv")
    sheets = held_out(load_corpus(given.labels, files=given.corpus / "files"), given.models)
    report(given.corpus.name, [(fold, examine(model, each, truth[each.file])) for fold, model, each in sheets], figures)


if __name__ == "__main__":
    main()
