"""How many of the true tables Cellrole and Docling find, on the folds that Cellrole was not tuned on.

    python -m benchmarks.against_docling CORPORA/office --models by-fold --docling DOCLING_ENV/bin/python

`table_exact` is the F1 of tables whose box holds exactly their cells. `table_right` also asks for exactly the true
header cells and totals. Docling always takes a table's first row for its header, and marks no totals.
Docling seeks tables only in xlsx files, so each sheet's texts and merges are
written to one. It is run with several gap tolerances, and each is reported.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from benchmarks.folds import TUNING_FOLDS, held_out, parser_for
from benchmarks.scoring import Agreement, compare_boxes
from cellrole_backend.experiments.scores import table_right
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, HEADER, CellRoles
from cellrole_converters.sheet import Sheet

GAP_TOLERANCES = (0, 1, 2)  # Docling's default is 0
MOST_CELLS = 10_000  # larger sheets would take most of the run's time

Reading = tuple[CellRoles, list[Box]]


def write_workbook(sheet: Sheet, path: Path) -> None:
    workbook = openpyxl.Workbook()
    for row, column, text in zip(sheet.rows.tolist(), sheet.columns.tolist(), sheet.texts.tolist(), strict=True):
        workbook.active.cell(row + 1, column + 1, ILLEGAL_CHARACTERS_RE.sub("?", text)).data_type = "s"
    for merge in sheet.merges.tolist():
        workbook.active.merge_cells(Box(*merge).a1)
    workbook.save(path)


def docling_tables(python: Path, gap_tolerance: int, sheets: list[Sheet], files: list[Path]) -> list[Reading]:
    command = [python, Path(__file__).with_name("docling_boxes.py"), str(gap_tolerance), *files]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    found = []
    for sheet, line in zip(sheets, lines, strict=True):
        boxes, roles = sheet.shrunk(map(Box._make, json.loads(line))), np.full(len(sheet), DATA, np.int8)
        for box in boxes:
            roles[sheet.cells_in(box._replace(bottom=box.top + 1))] = HEADER
        found.append((roles, boxes))
    return found


def report(name: str, sheets: list[LabelledSheet], found: list[Reading]) -> None:
    exact = Agreement.pooled([compare_boxes(each, boxes) for each, (_, boxes) in zip(sheets, found, strict=True)])
    right = table_right([example_of(each, DEFAULT_ROLES) for each in sheets], found)
    print(
        f"{name}: true={exact.true} given={exact.found} table_exact={exact.f1:.3f} table_right={right:.3f}", flush=True
    )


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
        sheets, truths = [each.sheet for _, each in chosen], [each for _, each in chosen]
        structures = (read_structure(model, each.sheet) for model, each in chosen)
        ours = [(each.roles, each.boxes) for each in structures]
        report(f"{corpus.name}, {len(sheets)} sheets, Cellrole", truths, ours)
        with TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{number}.xlsx") for number in range(len(sheets))]
            for sheet, file in zip(sheets, files, strict=True):
                write_workbook(sheet, file)
            for gap_tolerance in GAP_TOLERANCES:
                theirs = docling_tables(options.docling, gap_tolerance, sheets, files)
                report(f"{corpus.name}, Docling with gap_tolerance={gap_tolerance}", truths, theirs)
