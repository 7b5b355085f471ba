"""Score table boxes against a corpus's own, and check that extraction loses no cell.

python benchmarks/tables.py CORPORA/deco CORPORA/fuste CORPORA/saus --predicted
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.training import train
from cellrole_backend.structure.old_boxes.boxes import find_tables
from cellrole_backend.structure.outline import outline
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, TABLE, CellRoles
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


def report(name: str, corpus: list[LabelledSheet], roles: dict[Sheet, CellRoles]) -> None:
    exact, boxes, lost, has_truth = Counter[str](), Counter[str](), 0, False
    for labelled in corpus:
        sheet = labelled.sheet
        truth, found = true_boxes(labelled), set(find_tables(sheet, roles[sheet]))
        for part in ("all", "tuning folds" if labelled.fold in TUNING_FOLDS else "other folds"):
            exact[part] += 2 * len(truth & found)
            boxes[part] += len(truth) + len(found)
        confidence, is_given = np.ones(len(sheet), np.float32), np.zeros(len(sheet), bool)
        structure = outline(sheet, DEFAULT_ROLES, roles[sheet], confidence, is_given, list(found), [1.0] * len(found))
        lost += len(lost_cells(sheet, extract_tables(sheet, structure)))
        has_truth |= bool(truth)
    scores = (
        ", ".join(f"{part} {exact[part] / boxes[part]:.3f}" for part in sorted(+boxes)) if has_truth else "no boxes"
    )
    print(f"{name}: {scores}; {lost} of {sum(len(each.sheet) for each in corpus):,} cells lost", flush=True)


def cross_validated(sheets: list[LabelledSheet], truth: dict[Sheet, CellRoles]) -> dict[Sheet, CellRoles]:
    """Each fold's roles from a model of the other folds, without the starter."""
    roles = {}
    for fold in {each.fold for each in sheets}:
        taught = [(each.sheet, truth[each.sheet]) for each in sheets if each.fold != fold]
        model = train(taught, DEFAULT_ROLES, Settings(), None)
        roles |= {each.sheet: model.predict(each.sheet).roles for each in sheets if each.fold == fold}
    return roles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--predicted", action="store_true", help="also from roles cross-validated over all given")
    arguments = parser.parse_args()
    corpora = {folder.name: load_corpus(folder) for folder in arguments.corpora}
    sheets = [each for corpus in corpora.values() for each in corpus]
    truth = {each.sheet: paint(each.sheet, each.ranges, DEFAULT_ROLES) for each in sheets}
    for name, corpus in corpora.items():
        report(f"{name}, true roles", corpus, truth)
    if arguments.predicted:
        predicted = cross_validated(sheets, truth)
        for name, corpus in corpora.items():
            report(f"{name}, predicted roles", corpus, predicted)


if __name__ == "__main__":
    main()
