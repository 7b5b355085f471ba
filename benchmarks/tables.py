"""Score table boxes against a corpus's own, and check that extraction loses no cell.

python benchmarks/tables.py CORPORA/deco CORPORA/fuste CORPORA/saus
"""

import argparse
from pathlib import Path

import numpy as np

from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import PeoplesLabels, read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, TABLE
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.extraction import Extraction, extract_tables
from cellrole_converters.tables.table import GROUPS, MARKS, Table

TUNING_FOLDS = (0, 1)


def lost_cells(sheet: Sheet, found: Extraction) -> list[int]:
    """Cells that are not in exactly one place, or that their table claims without showing them."""
    claims = [found.leftovers, np.array([caption.cell for caption in found.captions], int)]
    counts = np.bincount(np.concatenate([*claims, *(table.cells for table in found.tables)]), minlength=len(sheet))
    return np.flatnonzero(counts != 1).tolist() + [cell for table in found.tables for cell in _unshown(sheet, table)]


def _unshown(sheet: Sheet, table: Table) -> list[int]:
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


def true_boxes(labelled: LabelledSheet) -> set[Box]:
    """Shrunk to their non-empty cells."""
    sheet = labelled.sheet
    contents = [sheet.cells_in(box) for box, label in labelled.ranges if label == TABLE]
    spans = [(sheet.rows[cells].tolist(), sheet.columns[cells].tolist()) for cells in contents if len(cells)]
    return {Box(min(rows), min(columns), max(rows) + 1, max(columns) + 1) for rows, columns in spans}


def report(name: str, corpus: list[LabelledSheet]) -> None:
    exact = boxes = lost = 0
    for labelled in corpus:
        structure = read_structure(
            load_starter(), labelled.sheet, PeoplesLabels(paint(labelled.sheet, labelled.ranges, DEFAULT_ROLES))
        )
        truth = true_boxes(labelled)
        exact, boxes = exact + 2 * len(truth & set(structure.boxes)), boxes + len(truth) + len(structure.boxes)
        lost += len(lost_cells(labelled.sheet, extract_tables(labelled.sheet, structure)))
    print(f"{name}: {exact / boxes:.3f}; {lost} of {sum(len(each.sheet) for each in corpus):,} cells lost", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    for folder in parser.parse_args().corpora:
        report(folder.name, load_corpus(folder))


if __name__ == "__main__":
    main()
