"""One sheet's part of an export: people's labels where they exist, the model's elsewhere, and the tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import PeoplesLabels, read_structure
from cellrole_backend.structure.teaching import TaughtSheet
from cellrole_backend.studio.export.label_rows import LabelRow, label_lines, peoples_rows
from cellrole_backend.studio.export.settling import SettledLabels
from cellrole_backend.studio.sheets.holders import SheetKey
from cellrole_backend.studio.sheets.versions import read_later_version
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.findings import has_doubt, rounded_down
from cellrole_converters.labels import MODEL, paint
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import Task
from cellrole_converters.writers.folder import RenderedSheet
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet

_NOTHING = SettledLabels([], [], [], no_table=False)


class ExportedSheet(NamedTuple):
    """One sheet's labels and tables, ready to be written."""

    key: SheetKey
    labels: bytes  # lines of CSV
    tables: RenderedSheet | None
    confidence: float | None  # see `sheet_confidence`


@dataclass(frozen=True)
class SheetExporter:
    """Reads sheets with the model, within people's labels. It can be sent to a worker process."""

    model: Model
    settled: Mapping[SheetKey, SettledLabels]
    wanted: frozenset[SheetKey]
    options: OutputOptions
    earlier: Mapping[SheetKey, TaughtSheet] = field(default_factory=dict)  # of sheets that nobody has labelled

    def __call__(self, file: str, sha256: str, sheet: Sheet) -> ExportedSheet | None:
        """Export a sheet of an original file. Give None if it is not wanted, or is left to `from_task`."""
        key = sha256, sheet.name
        is_wanted = key in self.wanted and self.settled.get(key, _NOTHING).fits(sheet)
        return self._export(file, sha256, sheet, sheet, is_whole=True) if is_wanted else None

    def from_task(self, task: Task) -> ExportedSheet:
        """Export a sheet whose file is gone. A task that holds only an excerpt gives labels, but no tables."""
        return self._export(task.file, task.sha256, in_place(task), task.sheet, task.complete)

    def _export(self, file: str, sha256: str, sheet: Sheet, shown: Sheet, is_whole: bool) -> ExportedSheet:
        """`shown` has the same cells as `sheet`, without the gaps that an excerpt leaves."""
        role_set, settled = self.model.role_set, self.settled.get((sha256, sheet.name), _NOTHING)
        given = paint(sheet, [*settled.seen, *settled.folded], role_set)
        labels = PeoplesLabels(given, settled.tables if is_whole else (), settled.no_table)
        if earlier := self.earlier.get((sha256, sheet.name)):
            structure = read_later_version(self.model, earlier, sheet if is_whole else shown)
        else:
            structure = read_structure(self.model, sheet if is_whole else shown, labels)
        guessed = np.where(given == UNLABELLED, structure.roles, UNLABELLED)
        rows = [*_model_rows(sheet, guessed, structure), *peoples_rows(sheet, settled, is_whole)]
        tables = None
        if is_whole:
            tables = render_sheet(file, sha256, sheet, structure, self.options)
            rows += [LabelRow(box, TABLE, MODEL, "") for box in structure.boxes if box not in settled.tables]
        lines = label_lines(file, sha256, sheet.name, rows, role_set)
        return ExportedSheet((sha256, sheet.name), lines, tables, sheet_confidence(structure, guessed, tables))


def sheet_confidence(structure: Structure, guessed: CellRoles, written: RenderedSheet | None = None) -> float | None:
    """Give the confidence of the least certain table, or else role. Give None if nothing was guessed."""
    roles = np.unique(guessed[guessed != UNLABELLED])
    if not len(roles):
        return None
    if has_doubt(structure.findings):  # a box gave no table
        return 0.0
    of_tables = [table.confidence for table in structure.tables]
    of_tables += (table.about.confidence or 0 for table in (written.tables if written else ()))  # lowered by doubts
    return rounded_down(min(of_tables or [float(structure.confidence[guessed == role].mean()) for role in roles]))


def _model_rows(sheet: Sheet, roles: CellRoles, structure: Structure) -> Iterator[LabelRow]:
    for box, role in merge_into_blocks(sheet, roles):
        cells = sheet.cells_in(box)
        confidence = structure.confidence[cells[roles[cells] == role]].mean()
        yield LabelRow(box, structure.role_set.names[role], MODEL, f"{confidence:.2f}")
