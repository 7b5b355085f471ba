"""How many of the true tables Cellrole and Docling find, on the folds that Cellrole was not tuned on.

    python -m benchmarks.against_docling CORPORA/office --models by-fold --docling DOCLING_ENV/bin/python

A table is found if a box holds exactly its cells. It also has the right header if its header rows are the true ones;
Docling always takes the first row. Docling seeks tables only in xlsx files, so each sheet's texts and merges are
written to one. It is run with several gap tolerances, and each is reported.
"""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from benchmarks.folds import TUNING_FOLDS, held_out, parser_for
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, HEADER, CellRoles
from cellrole_converters.sheet import Sheet

GAP_TOLERANCES = (0, 1, 2)  # Docling's default is 0
MOST_CELLS = 10_000  # larger sheets would take most of the run's time

Tables = dict[Box, frozenset[int]]  # each table's box, shrunk to its cells, and its header rows


def tables_by_roles(sheet: Sheet, boxes: Iterable[Box], roles: CellRoles) -> Tables:
    """A header row is one in which most cells are headers, so that labels at the start of a row do not count."""
    tables = {}
    for cells in filter(len, map(sheet.cells_in, boxes)):
        rows, is_header = sheet.rows[cells], roles[cells] == HEADER
        tables[sheet.box_around(cells)] = frozenset(np.flatnonzero(np.bincount(rows, is_header - 0.5) > 0).tolist())
    return tables


def write_workbook(sheet: Sheet, path: Path) -> None:
    workbook = openpyxl.Workbook()
    for row, column, text in zip(sheet.rows.tolist(), sheet.columns.tolist(), sheet.texts.tolist(), strict=True):
        workbook.active.cell(row + 1, column + 1, ILLEGAL_CHARACTERS_RE.sub("?", text)).data_type = "s"
    for merge in sheet.merges.tolist():
        workbook.active.merge_cells(Box(*merge).a1)
    workbook.save(path)


def docling_tables(python: Path, gap_tolerance: int, sheets: list[Sheet], files: list[Path]) -> list[Tables]:
    command = [python, Path(__file__).with_name("docling_boxes.py"), str(gap_tolerance), *files]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    found = []
    for sheet, line in zip(sheets, lines, strict=True):
        contents = filter(len, (sheet.cells_in(Box(*box)) for box in json.loads(line)))
        found.append({box: frozenset({box.top}) for box in map(sheet.box_around, contents)})
    return found


def report(name: str, truths: list[Tables], found: list[Tables]) -> None:
    pairs = list(zip(truths, found, strict=True))
    true_count = sum(map(len, truths))
    boxes = sum(len(truth.keys() & tables.keys()) for truth, tables in pairs)
    headers = sum(len(truth.items() & tables.items()) for truth, tables in pairs)
    print(
        f"{name}: true={true_count} given={sum(map(len, found))} found={boxes / true_count:.3f}",
        f"with_right_header={headers / true_count:.3f}",
        flush=True,
    )


def true_tables(labelled: LabelledSheet) -> Tables:
    return tables_by_roles(labelled.sheet, labelled.boxes, paint(labelled.sheet, labelled.ranges, DEFAULT_ROLES))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--docling", type=Path, required=True, help="a Python that has docling-slim[format-xlsx]")
    options = parser.parse_args()
    for corpus in options.corpora:
        chosen = [
            (model, labelled)
            for fold, model, labelled in held_out(load_corpus(corpus), options.models)
            if fold not in TUNING_FOLDS and len(labelled.sheet) <= MOST_CELLS
        ]
        sheets, truths = [each.sheet for _, each in chosen], [true_tables(each) for _, each in chosen]
        structures = (read_structure(model, each.sheet) for model, each in chosen)
        ours = [tables_by_roles(sheet, each.boxes, each.roles) for sheet, each in zip(sheets, structures, strict=True)]
        report(f"{corpus.name}, {len(sheets)} sheets, Cellrole", truths, ours)
        with TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{number}.xlsx") for number in range(len(sheets))]
            for sheet, file in zip(sheets, files, strict=True):
                write_workbook(sheet, file)
            for gap_tolerance in GAP_TOLERANCES:
                theirs = docling_tables(options.docling, gap_tolerance, sheets, files)
                report(f"{corpus.name}, Docling with gap_tolerance={gap_tolerance}", truths, theirs)
