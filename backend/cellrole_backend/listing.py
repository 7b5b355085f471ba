"""A model's view of a sheet, as lines of CSV."""

import csv
from collections.abc import Iterable
from io import StringIO
from itertools import repeat

from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import TABLE
from cellrole_converters.sheet import Sheet

CELL_COLUMNS = ("file", "sheet", "cell", "text", "label", "confidence")


def list_ranges(model: Model, file: str, sha256: str, sheet: Sheet) -> str:
    structure = read_structure(model, sheet)
    ranges = [(box, TABLE) for box in structure.boxes]
    ranges += [(box, model.role_set.names[role]) for box, role in merge_into_blocks(sheet, structure.roles)]
    return _lines((file, sheet.name, box.a1, label) for box, label in ranges)


def list_cells(model: Model, file: str, sha256: str, sheet: Sheet) -> str:
    structure = read_structure(model, sheet)
    cells = map(cell_name, sheet.rows.tolist(), sheet.columns.tolist())
    labels = map(model.role_set.names.__getitem__, structure.roles.tolist())
    confidences = map("{:.2f}".format, structure.confidence.tolist())
    return _lines(zip(repeat(file), repeat(sheet.name), cells, sheet.texts.tolist(), labels, confidences))


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
