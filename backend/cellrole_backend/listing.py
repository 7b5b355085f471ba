"""Listing a model's view of a sheet, as `predict` does: in rows of labels, and in lines of CSV."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TypeAlias

from cellrole_backend.reader import Reader
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.defusing import defuse
from cellrole_converters.labels import COLUMNS
from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import TABLE
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure

CELL_COLUMNS = ("file", "sheet", "cell", "text", "label", "confidence")


Rows: TypeAlias = Iterable[tuple[str, ...]]


@dataclass(frozen=True)
class Listing:
    """Lists sheets by ranges of one role or, with `by_cell`, by single cells."""

    reader: Reader
    by_cell: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the list's columns."""
        return (*(CELL_COLUMNS if self.by_cell else COLUMNS), *self._last_column("taught_by"))

    @property
    def header(self) -> str:
        """The first line of the CSV file."""
        return _lines([self.columns])

    def __call__(self, file: str, sha256: str, sheet: Sheet) -> tuple[str, bool]:
        """Give the sheet's lines, and whether another sheet taught it."""
        structure = self.reader.read(file, sha256, sheet)
        return _lines(self.rows(file, sheet, structure)), bool(structure.taught_by)

    def rows(self, file: str, sheet: Sheet, structure: Structure) -> Rows:
        """Give a sheet's rows, with a text for each of `columns`."""
        rows, last = (_cells if self.by_cell else _ranges)(sheet, structure), self._last_column(structure.taught_by)
        return ((file, sheet.name, *row, *last) for row in rows)

    def _last_column(self, text: str) -> tuple[str, ...]:
        """Give the column `taught_by`, which only a run that can carry labels has."""
        return (text,) if self.reader.labels or self.reader.model.templates else ()


def _ranges(sheet: Sheet, structure: Structure) -> Rows:
    boxes = [(box.a1, TABLE) for box in structure.boxes]
    blocks = [(box.a1, structure.role_set.names[role]) for box, role in merge_into_blocks(sheet, structure.roles)]
    return boxes + blocks


def _cells(sheet: Sheet, structure: Structure) -> Rows:
    cells = map(cell_name, sheet.rows.tolist(), sheet.columns.tolist())
    labels = map(structure.role_set.names.__getitem__, structure.roles.tolist())
    confidences = map("{:.2f}".format, structure.confidence.tolist())
    return zip(cells, sheet.texts.tolist(), labels, confidences, strict=True)


def _lines(rows: Rows) -> str:
    # Asked to end lines with "\n", older Pythons leave a "\r" unquoted, and what follows it would begin a new row.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(defuse, row) for row in rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)
