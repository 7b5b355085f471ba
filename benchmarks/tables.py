"""Score the boxes found when people have given every role, and check that extraction loses no cell.

    python -m benchmarks.tables CORPORA/office CORPORA/deco CORPORA/fuste --models by-fold

Lost cells are counted twice: with people's roles, and with the model's own.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.folds import held_out, parser_for, report
from benchmarks.scoring import Agreement, box_figures, compare_boxes
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import Labels
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.extraction import Extraction, extract_tables
from cellrole_converters.tables.table import GROUPS, MARKS, ExtractedTable


class Result(NamedTuple):
    """How well one sheet's boxes were found, and how many of its cells were lost."""

    boxes: Agreement
    cells: int
    lost_with_true_roles: int
    lost_with_own_roles: int


def lost_cells(sheet: Sheet, found: Extraction) -> list[int]:
    """List the cells that are not in exactly one part of the output, or that a table claims but does not show."""
    claims = [found.leftovers, np.array([caption.cell for caption in found.captions], int)]
    counts = np.bincount(np.concatenate([*claims, *(table.cells for table in found.tables)]), minlength=len(sheet))
    return np.flatnonzero(counts != 1).tolist() + [cell for table in found.tables for cell in _unshown(sheet, table)]


def _unshown(sheet: Sheet, table: ExtractedTable) -> list[int]:
    marks = next((column.values for column in table.columns if column.name == MARKS), [None] * len(table))
    shown, words = [], []
    for column in table.columns:
        words += column.header
        if column.name in (*GROUPS, MARKS):
            words += filter(None, set(column.values))
        elif column.cells is not None:
            shown += column.cells[~column.missing].tolist()
            valueless = np.flatnonzero(column.missing & (column.cells != NO_CELL))
            shown += [
                column.cells[at] for at in valueless if sheet.texts[column.cells[at]].strip() in (marks[at] or "")
            ]
    known = _letters("".join(words))
    rest = np.setdiff1d(table.cells, shown).tolist()
    return [cell for cell in rest if _letters(sheet.texts[cell].strip().removesuffix(".0")) not in known]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def examine(model: Model, labelled: LabelledSheet) -> Result:
    """Read one sheet twice, with its true roles and with the model's own."""
    sheet = labelled.sheet
    told = read_structure(model, sheet, Labels(labelled.labels.ranges))
    lost = (len(lost_cells(sheet, extract_tables(sheet, each))) for each in (told, read_structure(model, sheet)))
    return Result(compare_boxes(labelled, told.boxes), len(sheet), *lost)


def figures(results: list[Result]) -> dict[str, float]:
    """Sum up the sheets' results as the figures for boxes and the counts of cells."""
    boxes, *counts = zip(*results, strict=True)
    return box_figures(boxes) | dict(zip(Result._fields[1:], map(sum, counts), strict=True))


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    given = parser.parse_args(arguments)
    for folder in given.corpora:
        sheets = held_out(load_corpus(folder), given.models)
        report(folder.name, [(fold, examine(model, labelled)) for fold, model, labelled in sheets], figures)


if __name__ == "__main__":
    main()
